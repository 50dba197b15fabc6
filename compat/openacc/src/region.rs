//! Compute constructs. GCC's outlined function holds every gang's work, so a launch is one call.

use std::cell::Cell;

use offload::Address;
use offload_support::{Attach, Section, Stream};

use crate::acc_prof::{Construct, Details, Event};
use crate::call::Call;
use crate::clauses::{Argument, Clauses, WORD};
use crate::directives::Directive;
use crate::error::Result;
use crate::kinds::Phase;

type Outlined = unsafe extern "C" fn(*mut usize);

thread_local! {
    static ON_DEVICE: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is running a region for a device.
pub fn is_on_device() -> bool {
    ON_DEVICE.get()
}

/// # Safety
/// The arguments are a compiler's.
pub unsafe fn compute(directive: &Directive<'_>, function: Address, dimensions: [i32; 3]) -> Result<()> {
    let Some(call) = directive.begin(Construct::Parallel)? else {
        let mut addresses: Vec<_> = directive.entries.iter().map(|entry| entry.address).collect();
        // SAFETY: as promised.
        unsafe { std::mem::transmute::<Address, Outlined>(function)(addresses.as_mut_ptr()) };
        return Ok(());
    };
    // SAFETY: as promised.
    call.origin.around(Event::ComputeStart, Details::Other, || unsafe {
        let mut clauses = Clauses::decode(&directive.entries, Phase::Structured)?;
        call.enter(&mut clauses)?;
        let launch = Launch::new(&call, &clauses, call.device.function(function)?);
        let profiled =
            call.profile.as_ref().and_then(|it| it.kernel(function, call.stream().map(Stream::queue)));
        let run = move || match profiled {
            Some(kernel) => kernel.run(|| launch.run()),
            None => launch.run(),
        };
        call.origin.around(Event::LaunchStart, Details::Launch(dimensions), || match call.stream() {
            Some(stream) => stream.queue().call(run),
            None => {
                run();
                Ok(())
            }
        })?;
        call.exit(&mut clauses)
    })
}

/// All that a region needs, apart from mapped memory.
struct Launch {
    function: Address,
    arguments: Vec<Address>,
    privates: Vec<Private>,
}

/// A copy that one launch has of some host memory.
struct Private {
    host: Section,
    address: Address,
    _storage: Vec<u8>,
}

impl Launch {
    /// # Safety
    /// The clauses are a compiler's, and have been entered.
    unsafe fn new(call: &Call, clauses: &Clauses, function: Address) -> Self {
        let mut launch = Self { function, arguments: Vec::new(), privates: Vec::new() };
        for argument in &clauses.arguments {
            let address = match *argument {
                Argument::Value(value) | Argument::UseDevice { host: value, .. } => value,
                Argument::Item(index) => clauses.items[index].translate(clauses.items[index].base),
                // SAFETY: as promised.
                Argument::Private { section, alignment } => unsafe { launch.copy(section, alignment) },
                // SAFETY: as promised.
                Argument::Pointer(attach) => unsafe { launch.point(call, &attach) },
            };
            launch.arguments.push(address);
        }
        launch
    }

    /// # Safety
    /// The section is readable.
    unsafe fn copy(&mut self, host: Section, alignment: usize) -> Address {
        let mut storage = vec![0_u8; host.size + alignment];
        let address = storage.as_mut_ptr().expose_provenance().next_multiple_of(alignment);
        let pointer = std::ptr::with_exposed_provenance_mut::<u8>;
        // SAFETY: as promised, and the storage has room behind the padding.
        unsafe { pointer(address).copy_from(pointer(host.start), host.size) };
        self.privates.push(Private { host, address, _storage: storage });
        address
    }

    fn private_at(&self, host: usize, size: usize) -> Option<Address> {
        let holds = |it: &&Private| it.host.start <= host && host.saturating_add(size) <= it.host.end();
        self.privates.iter().rev().find(holds).map(|it| it.address + (host - it.host.start))
    }

    /// Gives the private copy of a pointer, which may lie in a private descriptor or point to one.
    ///
    /// # Safety
    /// The pointer is readable.
    unsafe fn point(&mut self, call: &Call, &Attach { pointer, value, pointee, .. }: &Attach) -> Address {
        let mapped = || Some(call.device.environment.mapping_at(pointee)?.translate(pointee));
        let target = self.private_at(pointee, 1).or_else(mapped).unwrap_or(pointee);
        let value = value.wrapping_add(target.wrapping_sub(pointee));
        // SAFETY: as promised, and the place is a word of this launch's own.
        unsafe {
            let known = self.private_at(pointer.start, WORD);
            let place = known.unwrap_or_else(|| self.copy(Section { size: WORD, ..pointer }, WORD));
            std::ptr::with_exposed_provenance_mut::<usize>(place).write_unaligned(value);
            place
        }
    }

    /// # Safety
    /// The mapped memory is still there.
    unsafe fn run(mut self) {
        let was_on_device = ON_DEVICE.replace(true);
        // SAFETY: as promised, and the function takes one address for each entry.
        unsafe { std::mem::transmute::<Address, Outlined>(self.function)(self.arguments.as_mut_ptr()) };
        ON_DEVICE.set(was_on_device);
    }
}
