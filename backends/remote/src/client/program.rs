//! Programs and kernels, which are numbers at the far end.

use std::any::Any;
use std::collections::HashMap;

use offload_hal::{self as hal, Address, Global, KernelLimits, Launch, Result, SymbolKind};
use offload_sys::{ol_dimensions_t, ol_kernel_parameter_t};

use super::device::Target;
use super::images::Held;
use crate::libraries;
use crate::protocol::{Call, KernelFacts, Load, Loaded, Name};

pub struct RemoteProgram {
    target: Target,
    id: u32,
    kernels: HashMap<Name, KernelFacts>,
    globals: HashMap<Name, Global>,
    _images: Vec<Held>,
}

impl RemoteProgram {
    pub fn load(target: &Target, images: &[&[u8]], imports: &[(&[u8], usize)]) -> Result<Self> {
        let libraries =
            images.iter().filter(|_| target.is_cpu()).flat_map(|image| libraries::needed_by(image)).collect();
        let (held, images) = images.iter().map(|image| Held::send(target, image)).collect::<Result<_>>()?;
        let imports = imports.iter().map(|&(name, address)| (name.into(), address)).collect();
        let Loaded { program, kernels, globals } =
            target.call(Call::Load(Load { images, imports, libraries }))?;
        let (kernels, globals) = (kernels.into_iter().collect(), globals.into_iter().collect());
        Ok(Self { target: target.clone(), id: program, kernels, globals, _images: held })
    }
}

impl hal::Program for RemoteProgram {
    fn construct(&mut self) -> Result<()> {
        // A CPU image's constructors have run while it loaded.
        if self.target.is_cpu() { Ok(()) } else { self.target.call(Call::Construct(self.id)) }
    }

    fn destruct(&self) -> Result<()> {
        if self.target.is_cpu() { Ok(()) } else { self.target.call(Call::Destruct(self.id)) }
    }

    fn names(&self, kind: SymbolKind) -> Result<Vec<Name>> {
        self.target.call(Call::Names(self.id, kind))
    }

    fn kernel(&self, name: &[u8]) -> Result<Option<Box<dyn hal::Kernel>>> {
        let known = self.kernels.get(name).cloned().map(|facts| Ok(Some(facts)));
        let facts = known.unwrap_or_else(|| self.target.call(Call::Kernel(self.id, name.into())))?;
        Ok(facts.map(|facts| Box::new(RemoteKernel::new(&self.target, facts)) as _))
    }

    fn global(&self, name: &[u8]) -> Result<Option<Global>> {
        let known = self.globals.get(name).map(|&global| Ok(Some(global)));
        known.unwrap_or_else(|| self.target.call(Call::Global(self.id, name.into())))
    }
}

impl Drop for RemoteProgram {
    fn drop(&mut self) {
        // A server that is lost has let go of it too.
        let _ = self.target.call::<()>(Call::Unload(self.id));
    }
}

pub struct RemoteKernel {
    target: Target,
    facts: KernelFacts,
    parameters: Option<Vec<ol_kernel_parameter_t>>,
}

impl RemoteKernel {
    fn new(target: &Target, mut facts: KernelFacts) -> Self {
        let parameter = |(offset, size)| ol_kernel_parameter_t { offset, size };
        let parameters = facts.parameters.take().map(|all| all.into_iter().map(parameter).collect());
        Self { target: target.clone(), facts, parameters }
    }

    /// The kernel's number, if its device would take the launch. A refusal by the server would stick to the queue.
    #[inline]
    pub fn checked(launch: &Launch<'_>) -> Result<u32> {
        let kernel: &Self = (launch.kernel as &dyn Any)
            .downcast_ref()
            .expect("the core launches a kernel only on its own device");
        match &kernel.facts.limits {
            Some(limits) => limits.check(launch, kernel.parameters.as_deref())?,
            None => hal::check_cpu_launch(launch)?,
        }
        if launch.cooperative {
            hal::check_cooperative_grid(launch)?;
        }
        Ok(kernel.facts.id)
    }
}

impl hal::Kernel for RemoteKernel {
    fn static_shared_memory(&self) -> u32 {
        self.facts.static_shared_memory
    }

    fn max_group_size(&self) -> u32 {
        self.facts.max_group_size
    }

    fn parameters(&self) -> Option<&[ol_kernel_parameter_t]> {
        self.parameters.as_deref()
    }

    fn limits(&self) -> Option<KernelLimits> {
        self.facts.limits
    }

    fn address(&self) -> Option<Address> {
        self.facts.address
    }

    fn best_group_size(&self, shared_memory: usize) -> Result<usize> {
        self.target.call(Call::BestGroupSize { kernel: self.facts.id, shared_memory })
    }

    fn max_cooperative_groups(&self, group_size: ol_dimensions_t, shared_memory: usize) -> Result<u32> {
        self.target.call(Call::MostCooperativeGroups { kernel: self.facts.id, group_size, shared_memory })
    }
}
