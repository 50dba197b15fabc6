//! The `interop` and `dispatch` constructs, and the routines that read their objects.
//!
//! A construct waits for its dependences and its queue even with `nowait`, which OpenMP allows.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use super::{FAILURE, SUCCESS};
use crate::abi::Source;
use crate::error::Result;
use crate::interop::{self, Completion, Interop, Value};
use crate::libomp::{self, Dependence};
use crate::{devices, report};

/// `omp_interop_rc_t`
const NO_VALUE: c_int = 1;
const EMPTY: c_int = -1;
const OUT_OF_RANGE: c_int = -2;
const IS_INT: c_int = -3;
const IS_POINTER: c_int = -4;
const IS_TEXT: c_int = -5;
const OTHER: c_int = -6;

/// LLVM's `interop_ctx_t`. `thread` is libomp's number for the caller, and flag 1 asks for the object of a `dispatch`.
#[repr(C)]
pub struct Caller {
    _version: u32,
    flags: u32,
    thread: i32,
}

/// LLVM's `dep_pack_t`: the dependences that may alias, and those that do not.
#[repr(C)]
pub struct Dependences {
    counts: [i32; 2],
    lists: [*const Dependence; 2],
}

impl Dependences {
    fn of(count: i32, list: *const Dependence) -> Self {
        Self { counts: [count, 0], lists: [list, null()] }
    }
}

/// Waits for the dependences, then does `work`. Like any construct, it ends the program if it fails.
unsafe fn construct<T>(
    source: Source,
    caller: &Caller,
    after: Option<&Dependences>,
    work: impl FnOnce() -> Result<T>,
) -> T {
    for (&count, &list) in after.iter().flat_map(|it| it.counts.iter().zip(&it.lists)) {
        // SAFETY: the compiler's list.
        unsafe { libomp::wait_for(caller.thread, count, list) };
    }
    work().unwrap_or_else(|error| report::fatal(format_args!("{source}interop: {error}")))
}

/// `interop init`. `kind` is 0 for `target` and 1 for `targetsync`. `after` may be null, here and below.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_interop_get(
    source: Source,
    kind: i32,
    device: i64,
    _preference_count: i32,
    _preferences: *const c_void,
    caller: &Caller,
    after: Option<&Dependences>,
) -> *const Interop {
    const TARGETSYNC: i32 = 1;
    const IMPLICIT: u32 = 0x1;
    let get = || {
        let Some(device) = devices::for_construct(device)? else { return Ok(null()) };
        if caller.flags & IMPLICIT != 0 {
            return interop::implicit(caller.thread, device, kind == TARGETSYNC).map(std::ptr::from_ref);
        }
        Ok(Box::into_raw(Box::new(Interop::new(device, kind == TARGETSYNC)?)).cast_const())
    };
    // SAFETY: the compiler's arguments.
    unsafe { construct(source, caller, after, get) }
}

/// `interop use`: waits for the object's queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_interop_use60(
    source: Source,
    object: *const Interop,
    caller: &Caller,
    after: Option<&Dependences>,
) -> c_int {
    // SAFETY: the compiler's arguments, and an object is null or ours.
    unsafe {
        construct(source, caller, after, || {
            object.as_ref().map_or(Ok(FAILURE), |it| it.synchronize().map(|()| SUCCESS))
        })
    }
}

/// `interop destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_interop_release(
    source: Source,
    object: *const Interop,
    caller: &Caller,
    after: Option<&Dependences>,
) -> c_int {
    // SAFETY: the compiler's arguments; an object that is not implicit is the box from `__tgt_interop_get`.
    unsafe {
        let status = __tgt_interop_use60(source, object, caller, after);
        if status == SUCCESS && !interop::is_implicit(object) {
            drop(Box::from_raw(object.cast_mut()));
        }
        status
    }
}

/// This and the next two are the older forms of those three. Its `kind` counts from 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_interop_init(
    source: Source,
    thread: i32,
    object: &mut *const Interop,
    kind: i32,
    device: i32,
    count: i32,
    list: *const Dependence,
) {
    let (caller, after) = (Caller { _version: 0, flags: 0, thread }, Dependences::of(count, list));
    // SAFETY: the compiler's arguments. This older call counts the kinds from 1.
    *object = unsafe { __tgt_interop_get(source, kind - 1, device.into(), 0, null(), &caller, Some(&after)) };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_interop_use(
    source: Source,
    thread: i32,
    object: &mut *const Interop,
    _device: i32,
    count: i32,
    list: *const Dependence,
) {
    let (caller, after) = (Caller { _version: 0, flags: 0, thread }, Dependences::of(count, list));
    // SAFETY: the compiler's arguments.
    unsafe { __tgt_interop_use60(source, *object, &caller, Some(&after)) };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tgt_interop_destroy(
    source: Source,
    thread: i32,
    object: &mut *const Interop,
    _device: i32,
    count: i32,
    list: *const Dependence,
) {
    let (caller, after) = (Caller { _version: 0, flags: 0, thread }, Dependences::of(count, list));
    // SAFETY: the compiler's arguments.
    unsafe { __tgt_interop_release(source, std::mem::replace(object, null()), &caller, Some(&after)) };
}

/// libomp calls this at a barrier or `taskwait`, to wait for the thread's `dispatch` constructs.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_target_sync(source: Source, thread: i32) {
    if let Err(error) = interop::implicit_of(thread).into_iter().try_for_each(Interop::synchronize) {
        report::fatal(format_args!("{source}dispatch: {error}"));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ompx_interop_add_completion_callback(
    object: Option<&Interop>,
    function: Option<Completion>,
    data: *mut c_void,
) -> c_int {
    // SAFETY: the caller's function and data.
    object.zip(function).map_or(OTHER, |(object, function)| unsafe {
        object.on_completion(function, data);
        SUCCESS
    })
}

/// Gives the property as a word if it is of the `wanted` type, and 0 otherwise.
fn read(object: Option<&Interop>, property: c_int, code: Option<&mut c_int>, wanted: c_int) -> usize {
    let (found, word) = match object.map(|object| object.property(property)) {
        None => (EMPTY, 0),
        Some(None) => (OUT_OF_RANGE, 0),
        Some(Some(Value::Missing)) => (NO_VALUE, 0),
        Some(Some(Value::Int(value))) => (IS_INT, value as usize),
        Some(Some(Value::Pointer(value))) => (IS_POINTER, value),
        Some(Some(Value::Number(value))) => (if wanted == IS_POINTER { IS_POINTER } else { IS_INT }, value),
        Some(Some(Value::Text(value))) => (IS_TEXT, value.as_ptr().expose_provenance()),
    };
    if let Some(code) = code {
        *code = if found == wanted { SUCCESS } else { found };
    }
    if found == wanted { word } else { 0 }
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_interop_int(
    object: Option<&Interop>,
    property: c_int,
    code: Option<&mut c_int>,
) -> isize {
    read(object, property, code, IS_INT) as isize
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_interop_ptr(
    object: Option<&Interop>,
    property: c_int,
    code: Option<&mut c_int>,
) -> *mut c_void {
    null_mut::<c_void>().with_addr(read(object, property, code, IS_POINTER))
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_interop_str(
    object: Option<&Interop>,
    property: c_int,
    code: Option<&mut c_int>,
) -> *const c_char {
    std::ptr::with_exposed_provenance(read(object, property, code, IS_TEXT))
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_interop_name(_object: *const Interop, property: c_int) -> *const c_char {
    interop::name_of(property).map_or(null(), CStr::as_ptr)
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_interop_type_desc(object: Option<&Interop>, property: c_int) -> *const c_char {
    object.and_then(|object| object.type_of(property)).map_or(null(), CStr::as_ptr)
}

/// libomp forwards `omp_get_interop_rc_desc` under this spelling.
#[unsafe(no_mangle)]
pub extern "C" fn omp_get_interop_rec_desc(_object: *const Interop, code: c_int) -> *const c_char {
    let text: &CStr = match code {
        NO_VALUE => c"the property has no value for this object",
        SUCCESS => c"success",
        EMPTY => c"the object is omp_interop_none",
        OUT_OF_RANGE => c"there is no such property",
        IS_INT => c"the property is an integer; use omp_get_interop_int",
        IS_POINTER => c"the property is a pointer; use omp_get_interop_ptr",
        IS_TEXT => c"the property is a string; use omp_get_interop_str",
        OTHER => c"some other error",
        _ => return null(),
    };
    text.as_ptr()
}
