//! What `offload profile` and `LIBOMPTARGET_PROFILE` are told of a construct or a routine.

use offload_profile::{Directive, Routine, Scope, Spelling, Style};
use offload_support::{Item, Observer, Operation};

use crate::abi::Variable;
use crate::clauses::{Argument, Clauses};
use crate::construct::{Construct, Kind};
use crate::device::Started;

/// The way in for `OFFLOAD_TOOL_LIBRARIES`, by which a program that has no OpenMP gets the profiler.
#[unsafe(no_mangle)]
extern "C" fn offload_tool_start() {
    offload_profile::start();
}

#[inline]
pub fn routine() -> Option<Routine> {
    Routine::begin(Style::OpenMpRoutine)
}

/// Dropping it ends the construct.
pub struct Profile {
    scope: Box<Scope>,
    device: &'static Started,
}

impl Profile {
    pub fn of(&Construct { kind, source, nowait, device, .. }: &Construct) -> Option<Self> {
        let (title, style) = match kind {
            Kind::Region => ("omp target", Style::OpenMpMap),
            Kind::EnterData => ("omp target enter data", Style::OpenMpMap),
            Kind::ExitData => ("omp target exit data", Style::OpenMpMap),
            Kind::Update => ("omp target update", Style::OpenMpUpdate),
        };
        let directive = Directive {
            title,
            style,
            device: device.handle,
            place: Some(Spelling { raw: source.raw(), decode: &|| source.place() }),
            lacks_file: source.lacks_file(),
            is_region: kind == Kind::Region,
            // Even with `nowait`, the construct's own task waits.
            is_async: false,
            may_wander: nowait && kind == Kind::Region,
        };
        // SAFETY: only a `nowait` region outlives its call.
        Some(Self { scope: unsafe { Scope::begin(&directive) }?, device })
    }

    /// Says who can find the mappings that the clauses have entered.
    pub fn entered(&self, clauses: &Clauses) {
        let address = |item: u32| {
            let item: &Item = &clauses.items[item as usize];
            item.is_mapped().then(|| item.translate(item.section.start))
        };
        let arguments = clauses.arguments.iter().filter_map(|argument| match *argument {
            Argument::Mapped { item, .. } => Some(item),
            Argument::Value(_) | Argument::Private(_) => None,
        });
        let items = arguments.chain(clauses.captures.iter().map(|capture| capture.item)).filter_map(address);
        let environment = &self.device.environment;
        // A pointer that is not itself on the device is no way there.
        let attached =
            clauses.attaches.iter().filter(|it| environment.mapping_at(it.pointer.start).is_some());
        let pointees = attached.filter_map(|it| environment.mapping_at(it.pointee));
        self.scope.expose(items.chain(pointees.map(|mapping| mapping.device)));
        for lent in clauses.answers.iter().filter_map(|answer| address(answer.item)) {
            offload_profile::lend(self.device.handle, lent);
        }
    }

    pub fn begin_privates(&self) {
        self.scope.end_mappings();
    }
}

impl Observer for Profile {
    fn before(&self, operation: &Operation) {
        let variable = Variable(operation.host.label);
        self.scope.before(operation, Some(Spelling { raw: variable.raw(), decode: &|| variable.name() }));
    }

    fn after(&self, operation: &Operation) {
        self.scope.after(operation);
    }
}
