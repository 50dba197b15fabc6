//! What `shim/` calls, in the order of `shim/runtime.h`.
//!
//! An `unsafe` function asks of its caller what OpenACC or GCC's ABI asks; that is all that its `unsafe` blocks rely on.

use std::ffi::{CStr, c_char, c_int};
use std::fmt;

use offload_support::Direction;

use crate::acc_prof::{self, Callback, Construct};
use crate::call::Call;
use crate::clauses::{Entry, section};
use crate::directives::Directive;
use crate::kinds::{Kind, Phase};
use crate::raw::{Action, RawDirective, list, run_directive};
use crate::report::or_end;
use crate::{devices, memory, properties, queues, region};

type Number<'a> = Option<&'a c_int>;

/// Declares the functions, and a table of them in the same order.
macro_rules! runtime {
    ($(fn $name:ident($($parameter:ident: $kind:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {
        #[repr(C)]
        pub struct Runtime {
            $($name: unsafe extern "C" fn($($kind),*) $(-> $result)?,)*
        }

        static RUNTIME: Runtime = Runtime { $($name),* };

        $(
            /// # Safety
            /// See the module.
            unsafe extern "C" fn $name($($parameter: $kind),*) $(-> $result)? $body
        )*
    };
}

#[unsafe(no_mangle)]
extern "C" fn __offload_openacc_1() -> &'static Runtime {
    &RUNTIME
}

/// A routine's name, which is a literal of the shim's.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Name(*const c_char);

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: see the type.
        unsafe { CStr::from_ptr(self.0) }.to_string_lossy().fmt(out)
    }
}

runtime! {
    fn compute(directive: &RawDirective, function: usize, dimensions: &[c_int; 3]) {
        // SAFETY: see the module.
        or_end("a compute construct", || unsafe { region::compute(&directive.read(), function, *dimensions) })
    }

    fn directive(directive: &RawDirective, action: Action) {
        // SAFETY: see the module.
        unsafe { run_directive(directive, action) }
    }

    fn data(name: Name, action: Action, kind: c_int, address: usize, size: usize, queue: c_int) -> usize {
        let phase = match action {
            Action::Enter => Phase::Enter,
            Action::Exit => Phase::Exit,
            _ => Phase::Update,
        };
        // To a routine, no bytes mean no action.
        let is_empty = size == 0 && matches!(Kind::decode(kind as u8, phase), Ok(Kind::Data(_)));
        let entries = vec![Entry { address: if is_empty { 0 } else { address }, size, code: kind as u16 }];
        let directive = Directive { entries, is_for_host: false, queue, waits: &[] };
        // SAFETY: see the module.
        or_end(name, || unsafe { directive.run(Construct::Routine, phase) })
    }

    fn device_count(kind: c_int) -> c_int {
        or_end("acc_get_num_devices", || devices::count(kind)) as c_int
    }

    fn device_type() -> c_int {
        or_end("acc_get_device_type", devices::current_type)
    }

    fn device_number(kind: c_int) -> c_int {
        or_end("acc_get_device_num", || devices::current_number(kind))
    }

    fn select(name: Name, kind: c_int, number: Number<'_>) {
        or_end(name, || devices::select(kind, number.copied()))
    }

    fn init(name: Name, kind: c_int, number: Number<'_>) {
        or_end(name, || devices::init(kind, number.copied()))
    }

    fn shut_down(name: Name, kind: c_int, number: Number<'_>) {
        or_end(name, || devices::shut_down(kind, number.copied()))
    }

    fn property(number: c_int, kind: c_int, property: c_int) -> usize {
        or_end("acc_get_property", || properties::number(kind, number, property))
    }

    fn property_text(number: c_int, kind: c_int, property: c_int) -> *const c_char {
        let text = or_end("acc_get_property_string", || properties::text(kind, number, property));
        text.map_or(std::ptr::null(), CStr::as_ptr)
    }

    fn on_device(kind: c_int) -> bool {
        devices::runs_on(kind)
    }

    fn default_async() -> c_int {
        queues::default()
    }

    fn set_default_async(queue: c_int) {
        or_end("acc_set_default_async", || queues::set_default(queue))
    }

    fn test(name: Name, queue: Number<'_>, device: Number<'_>) -> bool {
        or_end(name, || devices::numbered(device.copied())?.map_or(Ok(true), |it| it.is_idle(queue.copied())))
    }

    fn wait(name: Name, awaited: Number<'_>, queue: c_int, device: Number<'_>) {
        or_end(name, || match devices::numbered(device.copied())? {
            Some(device) => Call::new(device, Construct::Routine, queue)?.wait(awaited.copied()),
            None => Ok(()),
        })
    }

    fn wait_any(name: Name, count: c_int, first: *const c_int, device: Number<'_>) -> c_int {
        // SAFETY: see the module.
        let awaited = unsafe { list(first, count.max(0) as usize) };
        let index = or_end(name, || match devices::numbered(device.copied())? {
            Some(device) => device.wait_for_any(awaited),
            None => Ok(awaited.iter().position(|&queue| queue != queues::SYNCHRONOUS)),
        });
        index.map_or(-1, |index| index as c_int)
    }

    fn allocate(size: usize) -> usize {
        if size == 0 { 0 } else { or_end("acc_malloc", || memory::allocate(size)) }
    }

    fn free(address: usize) {
        if address != 0 {
            // SAFETY: see the module.
            or_end("acc_free", || unsafe { memory::free(address) });
        }
    }

    fn map(host: usize, device: usize, size: usize) {
        or_end("acc_map_data", || memory::map(section(host, size)?, device))
    }

    fn unmap(host: usize) {
        or_end("acc_unmap_data", || memory::unmap(section(host, 1)?.start))
    }

    fn device_address(host: usize) -> usize {
        or_end("acc_deviceptr", || memory::device_address(host))
    }

    fn host_address(device: usize) -> usize {
        or_end("acc_hostptr", || memory::host_address(device))
    }

    fn is_present(host: usize, size: usize) -> bool {
        or_end("acc_is_present", || memory::is_present(section(host, size)?))
    }

    fn copy(name: Name, kind: c_int, to: usize, from: usize, size: usize, queue: c_int) {
        let direction = [None, Some(Direction::ToDevice), Some(Direction::ToHost)][kind as usize];
        if size > 0 {
            // SAFETY: see the module.
            or_end(name, || unsafe { memory::copy(direction, to, from, size, queue) });
        }
    }

    fn copy_between(name: Name, to: usize, from: usize, size: usize, target: c_int, source: c_int, queue: c_int) {
        if size > 0 {
            // SAFETY: see the module.
            or_end(name, || unsafe {
                memory::copy_between((section(to, size)?, target), (section(from, size)?, source), queue)
            });
        }
    }

    fn subscribe(is_added: bool, event: c_int, callback: Option<Callback>, how: c_int) {
        or_end("acc_prof_register", || acc_prof::subscribe(is_added, event, callback, how))
    }
}
