//! Contexts, and what is made in them.

use std::ffi::CString;

use super::*;

/// An `ol_initial_value_t`.
#[derive(Clone)]
pub struct InitialValue {
    name: CString,
    bytes: Vec<u8>,
    optional: bool,
}

impl InitialValue {
    pub fn new<T: Pod>(name: &str, value: T) -> Self {
        let name = CString::new(name).expect("a name has no NUL");
        Self { name, bytes: bytemuck::bytes_of(&value).into(), optional: false }
    }

    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

impl Context {
    pub fn over(devices: &[Device]) -> Result<Self> {
        let mut array: Vec<_> = devices.iter().map(|device| device.raw()).collect();
        // SAFETY: the array comes with its own length, and the output has room.
        let context =
            output(|context| unsafe { ol!(olCreateContext(array.len(), array.as_mut_ptr(), context)) });
        overwrite(&mut array, ptr::null_mut());
        context
    }

    pub fn destroy(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olDestroyContext(self.raw())) }
    }

    pub fn queue(self, device: Device) -> Result<Queue> {
        // SAFETY: the output has room.
        output(|queue| unsafe { ol!(olCreateQueue(self.raw(), device.raw(), queue)) })
    }

    pub fn load(self, device: Device, image: &[u8]) -> Result<Program> {
        let mut bytes = image.to_vec();
        // SAFETY: the image comes with its own length, and the output has room.
        let program = output(|program| unsafe {
            ol!(olCreateProgram(self.raw(), device.raw(), bytes.as_ptr().cast(), bytes.len(), program))
        });
        overwrite(&mut bytes, 0);
        program
    }

    pub fn build(self, device: Device, modules: &[&[u8]], values: &[InitialValue]) -> Result<Program> {
        let (mut modules, mut values) =
            (Vec::from_iter(modules.iter().map(|it| it.to_vec())), values.to_vec());
        let module = |bytes: &Vec<u8>| ol_module_t { Data: bytes.as_ptr().cast(), Size: bytes.len() };
        let value = |it: &InitialValue| ol_initial_value_t {
            Name: it.name.as_ptr(),
            Value: it.bytes.as_ptr().cast(),
            Size: it.bytes.len(),
            Optional: it.optional,
        };
        let (raw_modules, raw_values) =
            (Vec::from_iter(modules.iter().map(module)), Vec::from_iter(values.iter().map(value)));
        // SAFETY: every array comes with its own length, each name is a C string, and the output has room.
        let program = output(|program| unsafe {
            ol!(olBuildProgram(
                self.raw(),
                device.raw(),
                raw_modules.len(),
                raw_modules.as_ptr(),
                raw_values.len(),
                raw_values.as_ptr(),
                program
            ))
        });
        let inputs = modules.iter_mut().chain(values.iter_mut().map(|value| &mut value.bytes));
        inputs.for_each(|bytes| overwrite(bytes, UNTOUCHED));
        program
    }

    /// Allocates with the entry point that serves `kind`.
    pub fn alloc(self, device: Device, kind: ol_alloc_type_t, size: usize) -> Result<Memory> {
        // SAFETY: the output has room.
        let address = output(|address| unsafe {
            match kind {
                OL_ALLOC_TYPE_HOST => ol!(olMemAllocHost(self.raw(), device.raw(), size, address)),
                _ => ol!(olMemAlloc(self.raw(), device.raw(), kind, size, address)),
            }
        })?;
        Ok(Memory::allocated(device, kind, address, size))
    }

    pub fn alloc_aligned(
        self,
        device: Device,
        kind: ol_alloc_type_t,
        size: usize,
        align: usize,
    ) -> Result<Memory> {
        // SAFETY: the output has room.
        let address = output(|address| unsafe {
            match kind {
                OL_ALLOC_TYPE_HOST => {
                    ol!(olMemAllocAlignedHost(self.raw(), device.raw(), size, align, address))
                }
                _ => ol!(olMemAllocAligned(self.raw(), device.raw(), kind, size, align, address)),
            }
        })?;
        Ok(Memory::allocated(device, kind, address, size))
    }

    pub fn trim(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olMemTrim(self.raw())) }
    }

    pub fn free(self, memory: Memory) -> Result {
        // SAFETY: the address is only looked up, and Rust holds no reference into an allocation.
        unsafe { ol!(olMemFree(self.raw(), memory.raw())) }
    }
}
