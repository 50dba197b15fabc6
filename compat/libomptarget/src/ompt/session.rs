//! The events of one construct or routine. A tool that has both forms of a callback gets the EMI one.

use std::cell::Cell;
use std::ffi::{c_int, c_uint};
use std::sync::atomic::{AtomicU64, Ordering};

use offload_support::{Action, Flags, Item, Observer, Operation};

use super::callbacks::{self as ompt, BEGIN, Data, END, Id};
use super::tracing::{Body, DataOp, Journal, Kernel, Target};
use super::{Tool, lifetime};
use crate::construct::{Construct, Kind};
use crate::device::Started;
use crate::{devices, stack};

/// `ompt_target_data_op_t`
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DataOperation {
    Allocate = 1,
    ToDevice = 2,
    FromDevice = 3,
    Delete = 4,
    Associate = 5,
    Disassociate = 6,
}

/// One end of a data operation.
#[derive(Clone, Copy)]
pub struct Endpoint {
    address: usize,
    device: c_int,
}

impl Endpoint {
    /// What a deletion has for a destination.
    pub const NONE: Self = Self { address: 0, device: -1 };

    /// `None` is the host.
    pub fn on(device: Option<&Started>, address: usize) -> Self {
        Self { address, device: device.map_or_else(devices::count, |device| device.number) as c_int }
    }
}

/// Boxed, because the tool holds pointers into it. Dropping it ends the construct.
pub struct Session {
    tool: &'static Tool,
    device: &'static Started,
    /// Its `ompt_target_t`, if this is a construct.
    kind: Option<c_int>,
    code: usize,
    id: Id,
    task: *mut Data,
    target_task: *mut Data,
    target: Cell<Data>,
    operation: Cell<Id>,
    journal: Journal,
}

fn new_id() -> Id {
    static ISSUED: AtomicU64 = AtomicU64::new(1);
    ISSUED.fetch_add(1, Ordering::Relaxed)
}

impl Session {
    #[inline]
    pub fn for_construct(construct: &Construct) -> Option<Box<Self>> {
        const NOWAIT: c_int = 8;
        let tool = Tool::listening()?;
        let kind = match construct.kind {
            Kind::Region => 1,
            Kind::EnterData => 2,
            Kind::ExitData => 3,
            Kind::Update => 4,
        };
        Some(Self::begin(tool, construct.device, Some(kind + if construct.nowait { NOWAIT } else { 0 })))
    }

    #[inline]
    pub fn for_routine(device: &'static Started) -> Option<Box<Self>> {
        Some(Self::begin(Tool::listening()?, device, None))
    }

    /// Reports `work` as a routine's one data operation, between the source and destination that `ends` gives.
    #[inline]
    pub fn around<T>(
        device: &'static Started,
        kind: DataOperation,
        ends: impl FnOnce() -> (Endpoint, Endpoint),
        bytes: usize,
        work: impl FnOnce() -> T,
    ) -> T {
        let Some(session) = Self::for_routine(device) else { return work() };
        let (from, to) = ends();
        session.begin_data(kind, from, to, bytes);
        let outcome = work();
        session.end_data(kind, from, to, bytes);
        outcome
    }

    #[cold]
    fn begin(tool: &'static Tool, device: &'static Started, kind: Option<c_int>) -> Box<Self> {
        lifetime::enter(tool, device);
        // SAFETY: they take no arguments.
        let (task, target_task) = unsafe { ((tool.task_data)(), (tool.target_task_data)()) };
        let (code, id) = (stack::caller(), kind.map_or(0, |_| new_id()));
        let session = Box::new(Self {
            tool,
            device,
            kind,
            code,
            id,
            task,
            target_task,
            target: 0.into(),
            operation: 0.into(),
            journal: Journal::new(device),
        });
        session.target(BEGIN);
        session.note_target(BEGIN);
        session
    }

    pub fn is_traced(&self) -> bool {
        self.device.announced.trace.is_recording()
    }

    /// What the tool knows the construct by: the value that its EMI callback has set, or else the plain callback's id.
    fn target_id(&self) -> Id {
        Some(self.target.get()).filter(|&value| value != 0).unwrap_or(self.id)
    }

    fn note_target(&self, endpoint: c_int) {
        let Some(kind) = self.kind else { return };
        // SAFETY: libomp keeps a task's data while the task runs.
        let task = unsafe { self.task.as_ref() }.map_or(0, |&value| value);
        let (device, target, code) = (self.device.number as c_int, self.target_id(), self.code);
        self.journal.note(target, Body::Target(Target { kind, endpoint, device, task, target, code }));
    }

    fn target(&self, endpoint: c_int) {
        let (Some(kind), device) = (self.kind, self.device.number as c_int) else { return };
        // SAFETY: the tool's callbacks, with what OMPT says they take.
        unsafe {
            if let Some(ompt::TargetEmi(emi)) = self.tool.callback() {
                emi(kind, endpoint, device, self.task, self.target_task, self.target.as_ptr(), self.code);
            } else if let Some(ompt::Target(plain)) = self.tool.callback() {
                plain(kind, endpoint, device, self.task, self.id, self.code);
            }
        }
    }

    pub fn begin_data(&self, kind: DataOperation, from: Endpoint, to: Endpoint, bytes: usize) {
        self.operation.set(new_id());
        self.data(BEGIN, kind, from, to, bytes);
        self.journal.begin_operation();
    }

    pub fn end_data(&self, kind: DataOperation, from: Endpoint, to: Endpoint, bytes: usize) {
        let operation = DataOp {
            operation: self.operation.get(),
            kind: kind as c_int,
            from: from.address,
            from_device: from.device,
            to: to.address,
            to_device: to.device,
            bytes,
            end_time: 0,
            code: self.code,
        };
        self.journal.note(self.target_id(), Body::Data(operation));
        self.data(END, kind, from, to, bytes);
    }

    fn data(&self, endpoint: c_int, kind: DataOperation, from: Endpoint, to: Endpoint, bytes: usize) {
        // The plain form comes once, and an allocation has no address until it ends.
        let is_plain_moment = (endpoint == END) == (kind == DataOperation::Allocate);
        let Self { target_task, id, code, .. } = *self;
        let (target, operation, kind) = (self.target.as_ptr(), &self.operation, kind as c_int);
        // SAFETY: the tool's callbacks, with what OMPT says they take.
        unsafe {
            if let Some(ompt::DataOpEmi(emi)) = self.tool.callback() {
                emi(
                    endpoint,
                    target_task,
                    target,
                    operation.as_ptr(),
                    kind,
                    from.address,
                    from.device,
                    to.address,
                    to.device,
                    bytes,
                    code,
                );
            } else if is_plain_moment && let Some(ompt::DataOp(plain)) = self.tool.callback() {
                plain(
                    id,
                    operation.get(),
                    kind,
                    from.address,
                    from.device,
                    to.address,
                    to.device,
                    bytes,
                    code,
                );
            }
        }
    }

    /// Brackets the submission of a kernel.
    pub fn submit<T>(&self, teams: u32, work: impl FnOnce() -> T) -> T {
        self.operation.set(new_id());
        let emi = self.tool.callback::<ompt::SubmitEmi>();
        let tell = |endpoint| {
            // SAFETY: the tool's callbacks, with what OMPT says they take.
            emi.map(|emi| unsafe { emi.0(endpoint, self.target.as_ptr(), self.operation.as_ptr(), teams) })
        };
        if tell(BEGIN).is_none()
            && let Some(ompt::Submit(plain)) = self.tool.callback()
        {
            // SAFETY: as above.
            unsafe { plain(self.id, self.operation.get(), teams) };
        }
        self.journal.begin_operation();
        let outcome = work();
        let kernel = Kernel {
            operation: self.operation.get(),
            requested_teams: teams,
            granted_teams: teams,
            end_time: 0,
        };
        self.journal.note(self.target_id(), Body::Kernel(kernel));
        tell(END);
        outcome
    }

    /// Reports the items that have a device copy, once they have been entered or left.
    pub fn mapped(&self, items: &[Item], entering: bool) {
        let (emi, plain) = (self.tool.callback::<ompt::MapEmi>(), self.tool.callback::<ompt::Map>());
        if emi.is_none() && plain.is_none() {
            return;
        }
        let items = items.iter().filter(|item| item.section.size > 0 && item.is_mapped());
        let mut host: Vec<_> = items.clone().map(|item| item.section.start).collect();
        let mut device: Vec<_> = items.clone().map(|item| item.translate(item.section.start)).collect();
        let mut bytes: Vec<_> = items.clone().map(|item| item.section.size).collect();
        let mut flags: Vec<_> = items.map(|item| map_flags(item.flags, entering)).collect();
        let count = host.len() as c_uint;
        let (host, device, bytes, flags) =
            (host.as_mut_ptr(), device.as_mut_ptr(), bytes.as_mut_ptr(), flags.as_mut_ptr());
        // SAFETY: the tool's callbacks, with what OMPT says they take.
        unsafe {
            match (emi, plain) {
                _ if count == 0 => {}
                (Some(emi), _) => emi.0(self.target.as_ptr(), count, host, device, bytes, flags, self.code),
                (None, Some(plain)) => plain.0(self.id, count, host, device, bytes, flags, self.code),
                (None, None) => {}
            }
        }
    }

    fn describe(&self, operation: &Operation) -> (DataOperation, Endpoint, Endpoint) {
        let host = Endpoint::on(None, operation.host.start);
        let device = Endpoint::on(Some(self.device), operation.device);
        match operation.action {
            Action::Allocate => (DataOperation::Allocate, host, device),
            Action::ToDevice => (DataOperation::ToDevice, host, device),
            Action::ToHost => (DataOperation::FromDevice, device, host),
            Action::Free => (DataOperation::Delete, device, Endpoint::NONE),
        }
    }
}

impl Observer for Session {
    fn before(&self, operation: &Operation) {
        let (kind, from, to) = self.describe(operation);
        self.begin_data(kind, from, to, operation.host.size);
    }

    fn after(&self, operation: &Operation) {
        let (kind, from, to) = self.describe(operation);
        self.end_data(kind, from, to, operation.host.size);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.journal.hand_in();
        self.note_target(END);
        self.target(END);
        // Only now, since a tool may free the construct's data when it reads the last record.
        self.journal.hand_in();
        lifetime::leave(self.device);
    }
}

/// `ompt_target_map_flag_t`
fn map_flags(flags: Flags, entering: bool) -> c_uint {
    let bit = |flag, bit| if flags.contains(flag) { bit } else { 0 };
    let map_type = match bit(Flags::TO, 0x1) | bit(Flags::FROM, 0x2) | bit(Flags::DELETE, 0x10) {
        0 if entering => 0x4,
        0 => 0x8,
        named => named,
    };
    map_type | bit(Flags::PARTIAL, 0x20)
}
