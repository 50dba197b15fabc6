//! One loaded copy.

use std::ops::Range;
use std::path::PathBuf;

use offload::{Address, Program};

use crate::{Error, Object, Result, Target, Variable, edit};

/// None of its constructors or destructors run. Dropping it unloads it.
pub struct Twin {
    _program: Program,
    pub path: PathBuf,
    /// The addresses of the original.
    pub original: Range<usize>,
    /// From an address there to the same place here.
    shift: usize,
    /// Each variable that the original lists, and where the copy's own definition of it is.
    pub variables: Vec<(Variable, Address)>,
    /// See [`edit::Image`].
    pub borrowed: Vec<usize>,
}

impl Twin {
    /// # Safety
    /// Each import is what the object's code expects, and the object stays loaded for as long as the copy is used.
    pub unsafe fn load(object: &Object, target: &Target<'_>) -> Result<Self> {
        if !object.is_position_independent() {
            return Err(Error::new(object, "it is not position-independent; build it with -fPIE -pie"));
        }
        let load = || -> std::result::Result<_, Box<dyn std::error::Error>> {
            let image = edit::as_image(&object.read()?, object)?;
            // SAFETY: as promised, and the image has no constructors.
            let program =
                unsafe { Program::load(target.context, target.device, &image.bytes, target.imports) }?;
            let bias = program.kernel(edit::ANCHOR)?.address()? - object.anchor.1;
            Ok((program, bias, image.borrowed))
        };
        let (program, bias, borrowed) = load().map_err(|cause| Error::new(object, cause))?;
        // SAFETY: the original is loaded, and so is the copy, which has its layout.
        let (originals, copies) = unsafe { (object.variables(), object.variables_at(bias)) };
        Ok(Self {
            _program: program,
            path: object.path().into(),
            original: object.span(),
            shift: bias.wrapping_sub(object.bias),
            variables: originals.into_iter().zip(copies.iter().map(|it| it.address)).collect(),
            borrowed,
        })
    }

    /// The copy's address for one of the original's.
    #[inline]
    pub fn translate(&self, address: usize) -> Option<Address> {
        self.original.contains(&address).then(|| address.wrapping_add(self.shift))
    }

    pub fn lists(&self, variable: &Variable) -> bool {
        self.variables.iter().any(|(it, _)| it == variable)
    }
}
