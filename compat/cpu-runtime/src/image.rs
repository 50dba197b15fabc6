//! What the runtime adds as an image of its own. Each load is a separate copy, so its statics belong to one device.
//!
//! Whoever loads it fills in [`Facts`], and reads the addresses of its [`functions`] from the variable [`FUNCTIONS`].

use core::cell::UnsafeCell;
use core::ffi::{CStr, c_int};
use core::slice;

use crate::fortran::{self, Launch};
use crate::indirect::{self, Target};
use crate::{Function, forwarding, libomp};

pub const FACTS: &CStr = c"offload_device_facts";
pub const FUNCTIONS: &CStr = c"offload_functions";
/// A kernel that takes a pointer array with one argument: a [`LeagueHeader`], and behind it the words of a flang kernel.
pub const RUN_LEAGUE: &CStr = c"offload_run_league";
/// A kernel with no arguments, to be run alone when the table of indirect targets has changed.
pub const FORWARD_CALLS: &CStr = c"offload_forward_calls";
/// A kernel with no arguments, to be run once an image that calls libomp is loaded.
pub const START_LIBOMP: &CStr = c"offload_start_libomp";

/// It has no padding.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Facts {
    pub device_number: c_int,
    pub device_count: c_int,
    /// 0, or the address of a count that is followed by as many [`Target`]s.
    pub indirect_targets: usize,
    /// libomp's file name, padded with zeros.
    pub libomp: [u8; 64],
}

impl Facts {
    pub const UNKNOWN: Self = Self { device_number: 0, device_count: 0, indirect_targets: 0, libomp: [0; _] };

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: it has no padding.
        unsafe { slice::from_raw_parts(core::ptr::from_ref(self).cast(), size_of::<Self>()) }
    }
}

#[derive(Clone, Copy)]
pub struct LeagueHeader {
    pub kernel: usize,
    pub teams: u32,
    pub threads: u32,
    pub word_count: usize,
}

impl LeagueHeader {
    pub const WORDS: usize = 4;

    #[inline]
    pub fn encode(self) -> [usize; Self::WORDS] {
        [self.kernel, self.teams as usize, self.threads as usize, self.word_count]
    }

    fn decode([kernel, teams, threads, word_count]: [usize; Self::WORDS]) -> Self {
        Self { kernel, teams: teams as u32, threads: threads as u32, word_count }
    }
}

/// A variable that the loader of the image reads or writes.
#[repr(transparent)]
struct Exported<T>(UnsafeCell<T>);

// SAFETY: no code here writes to one, and what may change is read as volatile.
unsafe impl<T> Sync for Exported<T> {}

#[cfg_attr(feature = "standalone", unsafe(export_name = "offload_device_facts"))]
static DEVICE: Exported<Facts> = Exported(UnsafeCell::new(Facts::UNKNOWN));

/// A fact may change while kernels run, when the program opens a library.
macro_rules! fact {
    ($field:ident) => {
        // SAFETY: it lies in a static.
        unsafe { (&raw const (*DEVICE.0.get()).$field).read_volatile() }
    };
}

/// libomp would answer these as the host of a process that has no devices.
pub const ANSWERS: &[Function] = by_name! {
    omp_get_device_num,
    omp_get_device_num_ = omp_get_device_num,
    omp_is_initial_device,
    omp_is_initial_device_ = omp_is_initial_device,
    omp_get_num_devices,
    omp_get_num_devices_ = omp_get_num_devices,
    omp_get_initial_device = omp_get_num_devices,
    omp_get_initial_device_ = omp_get_num_devices,
    __llvm_omp_indirect_call_lookup,
};

/// What only an image from flang needs, and only in a server.
pub const FOR_FLANG: &[Function] = by_name![isatty];

const TABLES: [&[Function]; 3] = [ANSWERS, FOR_FLANG, &fortran::FUNCTIONS];
pub const FUNCTION_COUNT: usize = crate::total_length(&TABLES);
const ALL: [Function; FUNCTION_COUNT] = crate::joined(&TABLES);

/// In the order of [`FUNCTIONS`].
pub fn functions() -> impl Iterator<Item = &'static CStr> {
    ALL.into_iter().map(|function| function.name)
}

#[cfg_attr(feature = "standalone", unsafe(export_name = "offload_functions"))]
#[cfg_attr(not(feature = "standalone"), expect(dead_code))]
static ADDRESSES: Exported<[*const (); FUNCTION_COUNT]> = {
    let (mut addresses, mut index) = ([core::ptr::null(); _], 0);
    while index < FUNCTION_COUNT {
        addresses[index] = ALL[index].address;
        index += 1;
    }
    Exported(UnsafeCell::new(addresses))
};

/// # Safety
/// `argument` points to a [`LeagueHeader`] and then the words that its kernel expects, which this may overwrite.
#[cfg_attr(feature = "standalone", unsafe(export_name = "offload_run_league"))]
#[cfg_attr(not(feature = "standalone"), expect(dead_code))]
unsafe extern "C" fn run_league(argument: &*mut usize) {
    // SAFETY: the argument is this launch's own copy of a header and its words, which the kernel expects.
    unsafe {
        let LeagueHeader { kernel, teams, threads, word_count } = LeagueHeader::decode(*argument.cast());
        let words = slice::from_raw_parts_mut(argument.add(LeagueHeader::WORDS), word_count);
        Launch::around(kernel, teams, threads, words, |words| fortran::call(kernel, words));
    }
}

/// # Safety
/// No other call is under way, and the [`indirect_targets`] are in order.
#[cfg_attr(feature = "standalone", unsafe(export_name = "offload_forward_calls"))]
#[cfg_attr(not(feature = "standalone"), expect(dead_code))]
unsafe extern "C" fn forward_calls() {
    // SAFETY: it is run alone, and the table is in order.
    unsafe { forwarding::forward(indirect_targets()) }
}

#[cfg_attr(feature = "standalone", unsafe(export_name = "offload_start_libomp"))]
#[cfg_attr(not(feature = "standalone"), expect(dead_code))]
extern "C" fn start_libomp() {
    libomp::start_and_remove_its_file();
}

extern "C" fn omp_get_device_num() -> c_int {
    fact!(device_number)
}

extern "C" fn omp_is_initial_device() -> c_int {
    0
}

extern "C" fn omp_get_num_devices() -> c_int {
    fact!(device_count)
}

extern "C" fn __llvm_omp_indirect_call_lookup(host: usize) -> usize {
    indirect::translate(indirect_targets(), host)
}

pub(crate) fn indirect_targets() -> &'static [Target] {
    let table = core::ptr::with_exposed_provenance::<usize>(fact!(indirect_targets));
    // SAFETY: that is its layout, and a table is never freed.
    if table.is_null() { &[] } else { unsafe { slice::from_raw_parts(table.add(1).cast(), *table) } }
}

/// An image has its own Fortran runtime, which holds output back until it is unloaded unless that goes to a terminal.
extern "C" fn isatty(descriptor: c_int) -> c_int {
    // SAFETY: it takes any number.
    if descriptor == libc::STDOUT_FILENO { 1 } else { unsafe { libc::isatty(descriptor) } }
}

pub(crate) fn libomp_name() -> [u8; 64] {
    fact!(libomp)
}
