//! One device, from its initialisation to its shutdown.

use std::sync::Arc;

use offload::{Address, Context, Device, Queue};
use offload_process::sync::Mutex;

use crate::abi::{Arguments, Dimensions, Entry, ImageVersion};
use crate::cpu::Cpu;
use crate::cuda::Cuda;
use crate::error::Result;
use crate::memory::Heap;

/// What differs between the two kinds of device. Each keeps its own images, by the address that libgomp names them by.
pub enum Code {
    Cpu(Cpu),
    Cuda(Cuda),
}

pub struct Session {
    pub device: Device,
    pub is_remote: bool,
    // Programs and events go before their context.
    pub code: Code,
    pub heap: Heap,
    pub queues: Mutex<Vec<Arc<Queue>>>,
    pub context: Context,
}

impl Session {
    pub fn open(device: Device, number: usize, is_cpu: bool) -> Result<Self> {
        Ok(Self {
            device,
            is_remote: device.peer()?.is_some(),
            code: if is_cpu { Code::Cpu(Cpu::new(number)) } else { Code::Cuda(Cuda::new(device)?) },
            heap: Heap::default(),
            queues: Mutex::default(),
            context: Context::new(&[device])?,
        })
    }

    pub fn is_cpu(&self) -> bool {
        matches!(self.code, Code::Cpu(_))
    }

    pub fn close(&self) -> Result<()> {
        self.finish_queues()?;
        match &self.code {
            Code::Cpu(_) => Ok(()),
            Code::Cuda(cuda) => cuda.unload_all(self),
        }
    }

    pub fn finish_queues(&self) -> Result<()> {
        // A queue's callbacks may run on this thread, so the list is not kept locked.
        let queues = self.queues.lock().clone();
        Ok(queues.iter().try_for_each(|queue| queue.synchronize())?)
    }

    /// On a GPU, GCC's plugin does synchronous work on CUDA's default stream, which waits for every queue. Programs
    /// rely on that unawares.
    pub fn before_synchronous_work(&self) -> Result<()> {
        if self.is_cpu() { Ok(()) } else { self.finish_queues() }
    }

    /// Gives an entry for each function, then each variable, and then libgomp's own variable.
    ///
    /// # Safety
    /// `image` was registered with that version, and stays until it is unloaded.
    pub unsafe fn load(&self, version: ImageVersion, image: usize) -> Result<Vec<Entry>> {
        // SAFETY: as promised.
        unsafe {
            match &self.code {
                Code::Cpu(cpu) => cpu.load(self, version, image),
                Code::Cuda(cuda) => cuda.load(self, version, image),
            }
        }
    }

    pub fn unload(&self, image: usize) -> Result<()> {
        self.finish_queues()?;
        match &self.code {
            Code::Cpu(cpu) => cpu.unload(image),
            Code::Cuda(cuda) => cuda.unload(self, image)?,
        }
        Ok(())
    }

    /// With no queue, returns when the region has.
    ///
    /// # Safety
    /// `function` is a region as libgomp knows it on this device, and the arguments are its own.
    pub unsafe fn run_openacc(
        &self,
        queue: Option<&Queue>,
        function: Address,
        arguments: Arguments,
        dimensions: Dimensions,
    ) -> Result<()> {
        // SAFETY: as promised.
        unsafe {
            match &self.code {
                Code::Cpu(cpu) => cpu.run_openacc(self, queue, function, arguments),
                Code::Cuda(cuda) => cuda.run_openacc(self, queue, function, arguments, dimensions),
            }
        }
    }
}
