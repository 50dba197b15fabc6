//! Whoever is watching one construct: a tool, one of the runtime's [own](Own) or, usually, nobody.

use offload_support::{Observer, Operation, Watch};

use crate::check::Check;
use crate::clauses::Clauses;
use crate::construct::Construct;
use crate::info::Log;
use crate::ompt::{self, Session};
use crate::profile::Profile;
use crate::record::{self, Take};

pub struct Witness {
    own: Option<Box<Own>>,
    tool: Option<Box<Session>>,
}

/// The runtime's own watchers, which share one branch.
struct Own {
    log: Option<Log>,
    check: Option<Check>,
    take: Option<Take>,
    profile: Option<Profile>,
}

impl Own {
    #[cold]
    fn of(construct: &Construct) -> Option<Box<Self>> {
        let (log, check) = (Log::of(construct.device, construct.source), Check::of(construct));
        let (take, profile) = (Take::of(construct), Profile::of(construct));
        (log.is_some() || check.is_some() || take.is_some() || profile.is_some())
            .then(|| Box::new(Self { log, check, take, profile }))
    }
}

impl Witness {
    /// Whether no construct in this process has one, but for the log's.
    #[inline(always)]
    pub fn is_nobody() -> bool {
        !(offload_profile::is_on() || record::is_on() || ompt::is_listening())
    }

    #[inline]
    pub fn of(construct: &Construct) -> Self {
        let may_watch = Log::may_be_wanted()
            | offload_profile::is_on()
            | construct.device.ledger.is_some()
            | record::is_on();
        Self { own: may_watch.then(|| Own::of(construct)).flatten(), tool: Session::for_construct(construct) }
    }

    #[inline]
    pub fn watch(&self) -> Watch<'_> {
        Watch((self.own.is_some() || self.tool.is_some()).then_some(self))
    }

    #[inline]
    pub fn check(&self) -> Option<&Check> {
        self.own.as_ref()?.check.as_ref()
    }

    #[inline]
    pub fn profile(&self) -> Option<&Profile> {
        self.own.as_ref()?.profile.as_ref()
    }

    #[inline]
    pub fn take(&self) -> Option<&Take> {
        self.own.as_ref()?.take.as_ref()
    }

    /// A trace times each copy where it is reported, so none may be made ahead of that.
    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.tool.as_ref().is_some_and(|tool| tool.is_traced())
    }

    #[inline]
    pub fn mapped(&self, clauses: &Clauses, entering: bool) {
        self.profile().filter(|_| entering).inspect(|profile| profile.entered(clauses));
        if let Some(tool) = &self.tool {
            tool.mapped(&clauses.items, entering);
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
        // First, since it may read the device, and a tool's trace would take that for the operation.
        self.profile().inspect(|profile| profile.before(operation));
        if let Some(tool) = &self.tool {
            tool.before(operation);
        }
        self.check().inspect(|check| check.before(operation));
    }

    fn after(&self, operation: &Operation) {
        self.profile().inspect(|profile| profile.after(operation));
        if let Some(tool) = &self.tool {
            tool.after(operation);
        }
        self.check().inspect(|check| check.after(operation));
        if let Some(log) = self.own.as_ref().and_then(|own| own.log.as_ref()) {
            log.record(operation);
        }
    }
}
