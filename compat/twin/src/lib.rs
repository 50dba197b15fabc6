//! A second copy of an executable or a shared library from GCC, as its image on a CPU device.
//!
//! GCC builds no image for a CPU, and its regions name declared variables by the host's symbols. In a second copy the
//! same code names variables of its own.

mod edit;
mod loaded;

use std::path::PathBuf;

use offload::{Address, Context, Device, Import, Program};

pub use self::loaded::{Object, Variable};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[error("cannot load {path:?} on the CPU device: {why}")]
pub struct Error {
    path: PathBuf,
    why: String,
}

/// A loaded copy. None of its constructors or destructors run. Dropping it unloads it.
pub struct Twin {
    _program: Program,
    /// From an address in the original to the same place here.
    shift: usize,
    variables: Vec<Variable>,
}

impl Twin {
    /// `device` is a CPU device of this process. What `imports` does not name binds as it does in the original.
    ///
    /// # Safety
    /// Each import is what the object's code expects, and the object stays loaded for as long as the copy is used.
    pub unsafe fn load(
        object: &Object,
        context: &Context,
        device: Device,
        imports: &[Import<'_>],
    ) -> Result<Self> {
        let failure = |why: String| Error { path: object.path().into(), why };
        if !object.is_position_independent() {
            return Err(failure("it is not position-independent; build it with -fPIE -pie".into()));
        }
        let file = object.read().map_err(|cause| failure(cause.to_string()))?;
        let image = edit::as_image(&file, object).map_err(|cause| failure(cause.to_string()))?;
        // SAFETY: as promised, and the image has no constructors.
        let program = unsafe { Program::load(context, device, &image, imports) };
        let program = program.map_err(|cause| failure(cause.to_string()))?;
        let anchor = program.kernel(edit::ANCHOR).and_then(|it| it.address());
        let bias = anchor.map_err(|cause| failure(cause.to_string()))? - object.anchor.1;
        // SAFETY: the copy is loaded there, and has the original's layout.
        let variables = unsafe { object.variables_at(bias) };
        Ok(Self { _program: program, shift: bias.wrapping_sub(object.bias), variables })
    }

    /// The copy of a function of the original.
    #[inline]
    pub fn function(&self, original: usize) -> Address {
        original.wrapping_add(self.shift)
    }

    /// In the order of [`Object::variables`].
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }
}
