//! Declared variables. A file that leads to some gets a twin on each device, in which its regions run.

use std::sync::atomic::{AtomicU64, Ordering};

use offload::Address;
use offload_process::loaded::loads;
use offload_process::sync::Mutex;
use offload_support::Origin;
use offload_twin::{Code, Object, Target, Twins};

use crate::clauses::section;
use crate::device::Device;
use crate::error::Result;
use crate::report::ENVIRONMENT;

#[derive(Default)]
pub struct Globals {
    /// [`loads`] when the process was last searched.
    searched: AtomicU64,
    twins: Twins,
    /// The files whose variables are present, or whose regions have run.
    known: Mutex<Vec<Code>>,
}

impl Globals {
    pub fn lock(&self) -> impl Sized {
        (self.twins.lock(), self.known.lock())
    }
}

impl Device {
    /// Makes the variables of every loaded file present.
    ///
    /// Threads that race here repeat each other's work rather than wait, since one of them may be inside `dlopen`.
    pub fn declare_globals(&self) -> Result<()> {
        let loads = loads();
        if self.globals.searched.load(Ordering::Acquire) != loads {
            // A new file may lie where one with no twin did.
            self.globals.known.lock().retain(Code::is_twin);
            Object::all().iter().try_for_each(|object| self.declare(object))?;
            self.globals.searched.fetch_max(loads, Ordering::Release);
        }
        Ok(())
    }

    fn declare(&self, object: &Object) -> Result<()> {
        // SAFETY: it has just been found.
        let mut variables = unsafe { object.variables() };
        // A `link` variable is mapped like any other: GCC lets no routine name it, and passes a region its address.
        variables.retain(|it| it.size > 0 && !it.is_link);
        let start = object.span().start;
        if variables.is_empty() || self.globals.known.lock().iter().any(|code| code.holds(start)) {
            return Ok(());
        }
        let code = self.code_at(start)?;
        for variable in variables {
            let host = section(variable.address, variable.size)?;
            self.environment.associate(host, code.translate(host.start), Origin::Global)?;
        }
        self.globals.known.lock().push(code);
        Ok(())
    }

    /// The function to call for a region.
    pub fn function(&self, original: usize) -> Result<Address> {
        if let Some(code) = self.globals.known.lock().iter().find(|code| code.holds(original)) {
            return Ok(code.translate(original));
        }
        let code = self.code_at(original)?;
        self.globals.known.lock().push(code.clone());
        Ok(code.translate(original))
    }

    fn code_at(&self, address: usize) -> Result<Code> {
        let (context, device) = (self.environment.context(), self.handle);
        let target = Target { context, device, imports: &[], warn: |it| ENVIRONMENT.warn(it) };
        // SAFETY: there are no imports, and a file with a twin is made to stay.
        let code = unsafe { self.globals.twins.code_at(address, &target) }?;
        if code.is_twin() {
            Object::containing(address).inspect(Object::keep_loaded);
        }
        Ok(code)
    }
}
