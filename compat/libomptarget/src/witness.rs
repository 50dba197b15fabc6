//! Whoever is watching one construct: a tool, the `LIBOMPTARGET_INFO` log, both or, usually, nobody.

use offload_support::{Item, Observer, Operation, Watch};

use crate::construct::Construct;
use crate::info::Log;
use crate::ompt::Session;

pub struct Witness {
    log: Option<Log>,
    tool: Option<Box<Session>>,
}

impl Witness {
    #[inline]
    pub fn of(construct: &Construct) -> Self {
        Self { log: Log::of(construct.device, construct.source), tool: Session::for_construct(construct) }
    }

    #[inline]
    pub fn watch(&self) -> Watch<'_> {
        Watch((self.log.is_some() || self.tool.is_some()).then_some(self))
    }

    /// A trace times each copy where it is reported, so none may be made ahead of that.
    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.tool.as_ref().is_some_and(|tool| tool.is_traced())
    }

    #[inline]
    pub fn mapped(&self, items: &[Item], entering: bool) {
        if let Some(tool) = &self.tool {
            tool.mapped(items, entering);
        }
    }

    #[inline]
    pub fn submit<T>(&self, teams: u32, work: impl FnOnce() -> T) -> T {
        match &self.tool {
            Some(tool) => tool.submit(teams, work),
            None => work(),
        }
    }
}

impl Observer for Witness {
    fn before(&self, operation: &Operation) {
        if let Some(tool) = &self.tool {
            tool.before(operation);
        }
    }

    fn after(&self, operation: &Operation) {
        if let Some(tool) = &self.tool {
            tool.after(operation);
        }
        if let Some(log) = &self.log {
            log.record(operation);
        }
    }
}
