//! What `offload profile` is told of a directive or a routine.

use offload_profile::{Directive, Routine, Scope, Style};
use offload_source::Module;
use offload_support::Item;

use crate::acc_prof::Construct;
use crate::call::Call;
use crate::clauses::{Argument, Clauses};
use crate::device::Device;

/// # Safety
/// The scope ends before the program's call returns.
#[cold]
pub unsafe fn scope(device: &Device, construct: Construct, is_async: bool) -> Option<Box<Scope>> {
    let (title, style) = match construct {
        Construct::Parallel => ("acc compute", Style::OpenAccMap),
        Construct::Data => ("acc data", Style::OpenAccMap),
        Construct::EnterData => ("acc enter data", Style::OpenAccMap),
        Construct::ExitData => ("acc exit data", Style::OpenAccMap),
        Construct::Declare => ("acc declare", Style::OpenAccMap),
        Construct::Update => ("acc update", Style::OpenAccUpdate),
        Construct::Wait => ("acc wait", Style::OpenAccUpdate),
        Construct::Routine => ("acc routine", Style::OpenAccRoutine),
    };
    let (device, is_region) = (device.handle, construct == Construct::Parallel);
    // SAFETY: as promised.
    unsafe {
        Scope::begin(&Directive {
            title,
            style,
            device,
            place: None,
            lacks_file: false,
            is_region,
            is_async,
            may_wander: false,
        })
    }
}

/// For the routines that make no [`Call`].
pub fn routine() -> Option<Routine> {
    Routine::begin(Style::OpenAccRoutine)
}

impl Call {
    /// Says which of the mappings that the clauses have entered a kernel can find.
    pub fn expose(&self, clauses: &Clauses) {
        let Some(scope) = &self.profile else { return };
        // A routine returns the device's address, and device code may name a static variable directly.
        let is_open = |item: &&Item| {
            matches!(self.origin.construct, Construct::Parallel | Construct::Routine)
                || Module::at(item.section.start).is_some()
        };
        let pointers = clauses.arguments.iter().filter_map(|argument| match argument {
            Argument::Pointer(attach) => Some(attach),
            _ => None,
        });
        let hosts = clauses.attaches.iter().chain(pointers).map(|attach| attach.pointee);
        let hosts = hosts.chain(clauses.items.iter().filter(is_open).map(|item| item.section.start));
        scope.expose(hosts.filter_map(|host| Some(self.device.environment.mapping_at(host)?.device)));
    }
}
