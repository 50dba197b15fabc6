use std::ffi::c_void;
use std::mem::MaybeUninit;

pub use offload_sys::ol_kernel_parameter_t as Parameter;
use offload_sys::{ol_kernel_launch_prop_type_t as Property, *};
use smallvec::SmallVec;

use crate::error::{check, output};
use crate::{Address, Device, Queue, Result, query};

/// A launch with no more arguments than this allocates nothing.
const INLINE: usize = 24;

type Pointers = SmallVec<[*mut c_void; INLINE]>;

/// The geometry of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
    pub shared_memory: usize,
    /// All groups run at once, so that they can wait for each other.
    pub is_cooperative: bool,
}

impl Grid {
    pub const SINGLE: Self =
        Self { groups: [1; 3], group_size: [1; 3], shared_memory: 0, is_cooperative: false };

    /// The fewest groups along one axis that have at least `items` items.
    ///
    /// ```
    /// assert_eq!(offload::Grid::covering(1000, 256).groups, [4, 1, 1]);
    /// ```
    pub const fn covering(items: u32, group_size: u32) -> Self {
        // An empty group is for the launch to refuse.
        let groups = if group_size == 0 { 1 } else { items.div_ceil(group_size) };
        Self { groups: [groups, 1, 1], group_size: [group_size, 1, 1], ..Self::SINGLE }
    }

    #[inline(always)]
    fn raw(self) -> ol_kernel_launch_size_args_t {
        let dimensions = |[x, y, z]: [u32; 3]| ol_dimensions_t { x, y, z };
        ol_kernel_launch_size_args_t {
            dimensions: 3,
            num_groups: dimensions(self.groups),
            group_size: dimensions(self.group_size),
            dyn_shared_memory: self.shared_memory,
        }
    }
}

/// How a CPU kernel receives its arguments. On other devices, `Parameters` lets a word stand for a narrower parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordPassing {
    /// `void f(void **arguments)`
    PointerArray,
    /// `void f(uintptr_t first, uintptr_t second, ...)`
    Parameters,
    /// The same, but each parameter whose bit is set is a `float` or a `double`.
    WithFloats(u64),
}

/// Valid while its program is loaded.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    pub(crate) handle: ol_symbol_handle_t,
    pub(crate) device: Device,
}

impl Kernel {
    pub fn max_group_size(self) -> Result<u32> {
        self.number(ol_symbol_info_t::KERNEL_MAX_THREADS)
    }

    pub fn static_shared_memory(self) -> Result<u32> {
        self.number(ol_symbol_info_t::KERNEL_STATIC_BLOCK_MEM_SIZE)
    }

    /// The group size at which it keeps its device busiest.
    pub fn best_group_size(self) -> Result<u32> {
        // SAFETY: the only pointer is the output.
        Ok(unsafe { output(|size| olCalculateOptimalOccupancy(self.device.0, self.handle, 0, size)) }? as u32)
    }

    /// How many groups like those of `grid` the device can run at once.
    pub fn resident_groups(self, grid: Grid) -> Result<u32> {
        // SAFETY: the geometry is only read.
        unsafe {
            output(|count| {
                olGetKernelMaxCooperativeGroupCount(self.device.0, self.handle, &grid.raw(), count)
            })
        }
    }

    /// Fails if the image does not tell, as for a plain function of a CPU image.
    pub fn parameters(self) -> Result<Vec<Parameter>> {
        let name = ol_symbol_info_t::KERNEL_PARAMETERS;
        // SAFETY: the two forms of one query, whose elements have that type.
        unsafe {
            let size = output(|size| olGetSymbolInfoSize(self.handle, name, size))?;
            let mut parameters = vec![Parameter { offset: 0, size: 0 }; size / size_of::<Parameter>()];
            if size > 0 {
                check(olGetSymbolInfo(self.handle, name, size, parameters.as_mut_ptr().cast()))?;
            }
            Ok(parameters)
        }
    }

    /// By which other code on a CPU device can call it.
    pub fn address(self) -> Result<Address> {
        let name = ol_symbol_info_t::KERNEL_ADDRESS;
        // SAFETY: that is the query's type.
        unsafe { query::value(|size, value| olGetSymbolInfo(self.handle, name, size, value)) }
    }

    fn number(self, name: ol_symbol_info_t) -> Result<u32> {
        // SAFETY: both callers ask for a `u32`.
        unsafe { query::value(|size, value| olGetSymbolInfo(self.handle, name, size, value)) }
    }

    /// Launches with the bytes of each [argument](crate::Argument). With no queue, returns when the kernel has.
    ///
    /// # Safety
    /// The arguments are what the kernel expects, and the memory they name stays valid until it has run.
    pub unsafe fn launch(self, queue: Option<&Queue>, grid: Grid, arguments: &[&[u8]]) -> Result<()> {
        let (mut pointers, sizes): (Pointers, SmallVec<[usize; INLINE]>) =
            arguments.iter().map(|bytes| (bytes.as_ptr().cast_mut().cast(), bytes.len())).unzip();
        // SAFETY: as promised.
        unsafe { self.launch_raw(queue, grid, &mut pointers, sizes.as_ptr(), WordPassing::PointerArray) }
    }

    /// The same, with one word per argument.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    #[inline(always)]
    pub unsafe fn launch_words(
        self,
        queue: Option<&Queue>,
        grid: Grid,
        words: &[usize],
        passing: WordPassing,
    ) -> Result<()> {
        static SIZES: [usize; INLINE] = [size_of::<usize>(); INLINE];
        if words.len() > INLINE {
            // SAFETY: as promised.
            return unsafe { self.launch_many_words(queue, grid, words, passing) };
        }
        let mut room = [MaybeUninit::uninit(); INLINE];
        room.iter_mut().zip(words).for_each(|(pointer, word)| _ = pointer.write(address_of(word)));
        // SAFETY: as promised, and there is now a pointer for each word.
        unsafe {
            self.launch_raw(queue, grid, room[..words.len()].assume_init_mut(), SIZES.as_ptr(), passing)
        }
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    #[cold]
    unsafe fn launch_many_words(
        self,
        queue: Option<&Queue>,
        grid: Grid,
        words: &[usize],
        passing: WordPassing,
    ) -> Result<()> {
        let (mut pointers, sizes): (Vec<_>, Vec<_>) =
            words.iter().map(|word| (address_of(word), size_of_val(word))).unzip();
        // SAFETY: as promised.
        unsafe { self.launch_raw(queue, grid, &mut pointers, sizes.as_ptr(), passing) }
    }

    /// # Safety
    /// As for [`launch`](Self::launch), and there is a size for each pointer.
    #[inline(always)]
    unsafe fn launch_raw(
        self,
        queue: Option<&Queue>,
        grid: Grid,
        pointers: &mut [*mut c_void],
        sizes: *const usize,
        passing: WordPassing,
    ) -> Result<()> {
        let size = grid.raw();
        let (values, list);
        let properties = match (passing, grid.is_cooperative) {
            (WordPassing::PointerArray, false) => std::ptr::null(),
            (WordPassing::Parameters, false) => AS_WORDS.as_ptr(),
            _ => {
                let floats = if let WordPassing::WithFloats(mask) = passing { mask } else { 0 };
                values = (grid.is_cooperative, floats, passing != WordPassing::PointerArray);
                list = [
                    property(Property::IS_COOPERATIVE, &values.0),
                    property(Property::FLOAT_ARGUMENTS, &values.1),
                    property(Property::WORD_ARGUMENTS, &values.2),
                    OL_KERNEL_LAUNCH_PROP_END,
                ];
                list.as_ptr()
            }
        };
        let queue = Queue::handle(queue);
        // SAFETY: as promised, and the list is terminated.
        unsafe {
            // The plain form would only copy its stack arguments and call this one.
            check(olLaunchKernelWithCodeLoc(
                queue,
                self.device.0,
                self.handle,
                &size,
                properties,
                pointers.len(),
                pointers.as_mut_ptr(),
                sizes,
                std::ptr::null_mut(),
            ))
        }
    }
}

const AS_WORDS: &[ol_kernel_launch_prop_t] =
    &[property(Property::WORD_ARGUMENTS, &true), OL_KERNEL_LAUNCH_PROP_END];

/// The library only reads the value.
const fn property<T>(r#type: Property, value: &T) -> ol_kernel_launch_prop_t {
    ol_kernel_launch_prop_t { r#type, data: std::ptr::from_ref(value).cast_mut().cast() }
}

#[inline]
fn address_of(word: &usize) -> *mut c_void {
    std::ptr::from_ref(word).cast_mut().cast()
}
