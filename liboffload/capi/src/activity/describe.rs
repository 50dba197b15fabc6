//! The record of each kind of activity, from its call's arguments.

use std::ffi::{CString, c_void};
use std::ptr::with_exposed_provenance_mut;

use offload_sys::{ol_activity_kind_t as Kind, *};

use crate::Result;
use crate::objects::{ContextObject, QUEUES, SYMBOLS};

/// A record, beside what it is to point to.
pub struct Subject {
    pub(super) record: ol_activity_t,
    pub(super) name: Option<CString>,
    pub(super) shape: Option<ol_strided_copy_t>,
}

// SAFETY: the record's pointers are only passed on, and those that a subscriber may follow are cleared on the caller's thread.
unsafe impl Send for Subject {}

/// One side of a copy, as the caller names it.
pub type End = (*const c_void, Option<ol_device_handle_t>);

impl Subject {
    fn new(kind: Kind, device: ol_device_handle_t, fill_in: impl FnOnce(&mut ol_activity_t)) -> Self {
        // SAFETY: every field is a number, a handle or a pointer.
        let blank: ol_activity_t = unsafe { std::mem::zeroed() };
        let mut record = ol_activity_t { size: size_of_val(&blank), kind, device, ..blank };
        fill_in(&mut record);
        Self { record, name: None, shape: None }
    }

    fn on(mut self, queue: Option<ol_queue_handle_t>) -> Result<Self> {
        if let Some(queue) = queue {
            (self.record.queue, self.record.device) = (queue, QUEUES.get(queue)?.device);
        }
        Ok(self)
    }

    fn of(mut self, symbol: ol_symbol_handle_t) -> Result<Self> {
        self.record.symbol = symbol;
        self.name = CString::new(&*SYMBOLS.get(symbol)?.name).ok();
        Ok(self)
    }

    pub fn load(device: ol_device_handle_t, images: &[&[u8]]) -> Self {
        Self::new(Kind::LOAD, device, |it| it.bytes = images.iter().map(|image| image.len()).sum())
    }

    pub fn unload(device: ol_device_handle_t, program: ol_program_handle_t) -> Self {
        Self::new(Kind::UNLOAD, device, |it| it.program = program)
    }

    pub fn allocation(device: ol_device_handle_t, kind: ol_alloc_type_t, size: usize) -> Self {
        Self::new(Kind::ALLOC, device, |it| (it.alloc_type, it.bytes) = (kind, size))
    }

    pub fn free(owner: &ContextObject, address: *mut c_void) -> Result<Self> {
        let allocation = owner.context.allocation(address.addr())?;
        let device = owner.handle_of(&allocation.device).unwrap_or_default();
        Ok(Self::new(Kind::FREE, device, |it| {
            (it.dst, it.bytes, it.alloc_type) =
                (address, allocation.size, crate::api::type_of(allocation.kind));
        }))
    }

    pub fn copy(queue: Option<ol_queue_handle_t>, to: End, from: End) -> Result<Self> {
        let copy = Self::new(Kind::COPY, to.1.or(from.1).unwrap_or_default(), |it| {
            (it.dst, it.dst_device) = (to.0.cast_mut(), to.1.unwrap_or_default());
            (it.src, it.src_device) = (from.0, from.1.unwrap_or_default());
        });
        copy.on(queue)
    }

    pub fn sized(mut self, size: usize) -> Self {
        self.record.bytes = size;
        self
    }

    pub fn shaped(mut self, shape: &ol_strided_copy_t) -> Self {
        self.shape = Some(ol_strided_copy_t { size: size_of_val(shape), ..*shape });
        self.sized(shape.width.saturating_mul(shape.rows).saturating_mul(shape.planes))
    }

    /// A copy between a global and the host's `value`.
    pub fn global(
        symbol: ol_symbol_handle_t,
        value: *const c_void,
        size: usize,
        is_read: bool,
    ) -> Result<Self> {
        let object = SYMBOLS.get(symbol)?;
        let global = (
            with_exposed_provenance_mut::<c_void>(object.global()?.address()).cast_const(),
            Some(object.device),
        );
        let (to, from) = if is_read { ((value, None), global) } else { (global, (value, None)) };
        Self::copy(None, to, from)?.sized(size).of(symbol)
    }

    pub fn fill(queue: ol_queue_handle_t, address: *mut c_void, size: usize) -> Result<Self> {
        Self::new(Kind::FILL, ol_device_handle_t::NULL, |it| (it.dst, it.bytes) = (address, size))
            .on(Some(queue))
    }

    pub fn launch(
        queue: Option<ol_queue_handle_t>,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        size: &ol_kernel_launch_size_args_t,
        (pointers, sizes): (&[*mut c_void], &[usize]),
    ) -> Result<Self> {
        let launch = Self::new(Kind::LAUNCH, device, |it| {
            (it.launch_size, it.num_args) = (*size, pointers.len());
            (it.arg_ptrs, it.arg_sizes) = (pointers.as_ptr().cast_mut(), sizes.as_ptr());
        });
        launch.on(queue)?.of(kernel)
    }

    pub fn host_function(queue: ol_queue_handle_t) -> Result<Self> {
        Self::new(Kind::HOST_FUNCTION, ol_device_handle_t::NULL, |_| ()).on(Some(queue))
    }

    /// An event's queue may be gone.
    pub fn wait(device: ol_device_handle_t, queue: ol_queue_handle_t) -> Self {
        Self::new(Kind::WAIT, device, |it| it.queue = queue)
    }
}
