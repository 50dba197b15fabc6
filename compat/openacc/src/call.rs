//! One directive or routine under way: where its work goes, and who watches.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use offload_profile::Scope;
use offload_support::{Action, Observer, Operation, Section, Stream, Watch};

use crate::acc_prof::{Construct, Details, Event, Origin};
use crate::device::Device;
use crate::error::Result;
use crate::{profile, queues};

/// New device memory is filled with this. It makes a huge number of any type, and a pointer that faults.
const UNSET: u8 = 0x7b;

pub struct Call {
    pub device: &'static Device,
    /// `None` if the call is synchronous.
    pub stream: Option<Arc<Stream>>,
    pub origin: Origin,
    /// The mappings that it has made.
    pub fresh: RefCell<Vec<Section>>,
    /// What a tool left with the start of a copy.
    tool_word: Cell<usize>,
    pub profile: Option<Box<Scope>>,
}

impl Call {
    pub fn new(device: &'static Device, construct: Construct, queue: i32) -> Result<Self> {
        let number = queues::number(queue)?;
        Ok(Self {
            device,
            stream: number.map(|number| device.stream(number)).transpose()?,
            origin: Origin { device: device.number, construct, queue: number.unwrap_or(queues::SYNCHRONOUS) },
            fresh: RefCell::default(),
            tool_word: Cell::new(0),
            // SAFETY: a call is never kept beyond the program's.
            profile: offload_profile::is_on()
                .then(|| unsafe { profile::scope(device, construct, number.is_some()) })
                .flatten(),
        })
    }

    pub fn stream(&self) -> Option<&Stream> {
        self.stream.as_deref()
    }

    pub fn watch(&self) -> Watch<'_> {
        Watch(Some(self))
    }
}

fn details(operation: &Operation) -> Details {
    Details::Data { size: operation.host.size, host: operation.host.start, device: operation.device }
}

impl Observer for Call {
    fn before(&self, operation: &Operation) {
        let tell = |event| self.tool_word.set(self.origin.tell(event, details(operation), 0));
        match operation.action {
            Action::Allocate => {}
            Action::Free => [Event::Delete, Event::Free].into_iter().for_each(tell),
            Action::ToDevice => tell(Event::UploadStart),
            Action::ToHost => tell(Event::DownloadStart),
        }
        self.profile.iter().for_each(|scope| scope.before(operation, None));
    }

    fn after(&self, operation: &Operation) {
        self.profile.iter().for_each(|scope| scope.after(operation));
        let tell = |event| _ = self.origin.tell(event, details(operation), self.tool_word.take());
        match operation.action {
            Action::Allocate if operation.device != 0 => {
                // SAFETY: the memory is new, and a CPU device's.
                unsafe { mark_unset(operation.device, operation.host.size) };
                self.fresh.borrow_mut().push(operation.host);
                [Event::Alloc, Event::Create].into_iter().for_each(tell);
            }
            Action::Allocate | Action::Free => {}
            Action::ToDevice => tell(Event::UploadEnd),
            Action::ToHost => tell(Event::DownloadEnd),
        }
    }
}

/// The allocator hands back what was last freed, whose old contents would hide a missing copy.
///
/// # Safety
/// The memory is writable.
pub unsafe fn mark_unset(address: usize, size: usize) {
    // SAFETY: as promised.
    unsafe { std::ptr::with_exposed_provenance_mut::<u8>(address).write_bytes(UNSET, size) }
}
