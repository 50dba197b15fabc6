//! Every directive but the compute constructs.
//!
//! Every `unsafe` function asks that the directive is a compiler's, or a routine's with valid arguments.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use offload_support::{Flags, Item, Section};

use crate::acc_prof::Construct;
use crate::call::Call;
use crate::clauses::{Argument, Clauses, Entry, section};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kinds::Phase;
use crate::{devices, queues};

pub struct Directive<'a> {
    pub entries: Vec<Entry>,
    /// Its `if` clause is false.
    pub is_for_host: bool,
    pub queue: i32,
    pub waits: &'a [i32],
}

impl Directive<'_> {
    /// Acts on the `wait` clause. `None` where the host is the device, and data clauses do nothing.
    pub fn begin(&self, construct: Construct) -> Result<Option<Call>> {
        let Some(device) = (if self.is_for_host { None } else { devices::current()? }) else {
            return Ok(None);
        };
        let call = Call::new(device, construct, self.queue)?;
        // GCC lists the default queue for a `wait` with no argument.
        if self.waits.contains(&queues::DEFAULT) {
            call.wait(None)?;
        } else {
            self.waits.iter().try_for_each(|&queue| call.wait(Some(queue)))?;
        }
        Ok(Some(call))
    }

    /// `enter data`, `exit data` or `update`. Gives the device's address for the first item.
    ///
    /// # Safety
    /// See the module.
    pub unsafe fn run(&self, construct: Construct, phase: Phase) -> Result<usize> {
        let first = self.entries.first().map_or(0, |entry| entry.address);
        let Some(call) = self.begin(construct)? else { return Ok(first) };
        // SAFETY: as promised.
        unsafe {
            let mut clauses = Clauses::decode(&self.entries, phase)?;
            match phase {
                Phase::Enter | Phase::Structured => call.enter(&mut clauses),
                Phase::Exit => call.exit(&mut clauses),
                Phase::Update => call.update(&mut clauses),
            }?;
            Ok(clauses.items.first().filter(|item| item.is_mapped()).map_or(0, |item| item.translate(first)))
        }
    }

    /// Starts a `data` or `host_data` construct, and puts the latter's results in `addresses`.
    ///
    /// # Safety
    /// See the module.
    pub unsafe fn open(&self, addresses: &mut [usize]) -> Result<()> {
        let mut mapped = None;
        if let Some(call) = self.begin(Construct::Data)? {
            // SAFETY: as promised.
            let mut clauses = unsafe { Clauses::decode(&self.entries, Phase::Structured) }?;
            for (address, argument) in addresses.iter_mut().zip(&clauses.arguments) {
                if let Argument::UseDevice { host, if_present } = *argument {
                    *address = match call.device.environment.mapping_at(host) {
                        Some(mapping) => mapping.translate(host),
                        None if if_present => host,
                        None => return Err(Error::absent(section(host, 1)?)),
                    };
                    offload_profile::lend(call.device.handle, *address);
                }
            }
            if !clauses.items.is_empty() {
                // SAFETY: as promised.
                unsafe { call.enter(&mut clauses) }?;
                mapped = Some((call.device, clauses));
            }
        }
        let outer = ManuallyDrop::into_inner(INNERMOST.take());
        INNERMOST.set(ManuallyDrop::new(Some(Box::new(DataRegion { mapped, outer }))));
        Ok(())
    }

    /// A `declare` within a function. GCC calls it at the start of the scope, and again at its end.
    ///
    /// # Safety
    /// See the module.
    pub unsafe fn declare(&self, is_end: bool) -> Result<()> {
        let Some(call) = self.begin(Construct::Declare)? else { return Ok(()) };
        // SAFETY: as promised.
        let mut clauses =
            unsafe { Clauses::decode(&self.entries, if is_end { Phase::Exit } else { Phase::Enter }) }?;
        let made = clauses.items.iter().filter(|item| !item.flags.contains(Flags::PRESENT));
        let sections: Vec<_> = made.map(|item| (call.device.number, item.section)).collect();
        let stale: Vec<_> = DECLARED.with_borrow_mut(|declared| {
            let is_reused = |old: &mut (usize, Section)| {
                sections.iter().any(|new| new.0 == old.0 && new.1.overlaps(&old.1))
            };
            let stale = declared.extract_if(.., is_reused).collect();
            declared.extend(sections.iter().filter(|_| !is_end));
            stale
        });
        // SAFETY: as promised, and nothing is copied for what is stale.
        unsafe {
            if is_end {
                return call.exit(&mut clauses);
            }
            // GCC ends neither `copyin` nor `device_resident`. A variable that is declared in the place of one shows it dead.
            let mut stale: Vec<_> =
                stale.iter().map(|&(_, it)| Item::new(it, it.start, Flags::DELETE)).collect();
            call.device.environment.exit(&mut stale, call.watch())?;
            // Nor does it end `present`, which therefore only checks.
            for item in clauses.items.iter_mut().filter(|item| item.flags.contains(Flags::PRESENT)) {
                item.flags |= Flags::UNCOUNTED;
            }
            call.enter(&mut clauses)
        }
    }
}

struct DataRegion {
    mapped: Option<(&'static Device, Clauses)>,
    outer: Option<Box<DataRegion>>,
}

// With no destructors, so that they also work while the process exits.
thread_local! {
    static INNERMOST: Cell<ManuallyDrop<Option<Box<DataRegion>>>> = const { Cell::new(ManuallyDrop::new(None)) };
    /// What `declare` has mapped and not ended, with the device's number.
    static DECLARED: RefCell<ManuallyDrop<Vec<(usize, Section)>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// Ends this thread's innermost `data` or `host_data` construct.
///
/// # Safety
/// Its variables are still valid.
pub unsafe fn close() -> Result<()> {
    let region = ManuallyDrop::into_inner(INNERMOST.take());
    let region = region.ok_or_else(|| Error::misuse("this thread is in no data construct"))?;
    INNERMOST.set(ManuallyDrop::new(region.outer));
    let Some((device, mut clauses)) = region.mapped else { return Ok(()) };
    // SAFETY: as promised.
    unsafe { Call::new(device, Construct::Data, queues::SYNCHRONOUS)?.exit(&mut clauses) }
}
