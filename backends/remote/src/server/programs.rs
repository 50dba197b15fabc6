//! The images that the client has sent, and the programs and kernels that it has made from them.

use std::collections::HashMap;
use std::sync::Arc;

use offload_hal::{self as hal, Address, Error, Result, SymbolKind};
use offload_process::sync::Mutex;
use slab::Slab;

use super::unknown;
use crate::libraries;
use crate::protocol::{KernelFacts, Load, Loaded, Name, Variant};

/// Up to this many bytes of names of each kind go with a program, which saves a round trip for each.
const NAMES_UNASKED: usize = 1 << 20;

#[derive(Default)]
pub struct Programs {
    images: Mutex<HashMap<u32, Vec<u8>>>,
    /// In order of loading.
    programs: Mutex<Vec<(u32, Arc<Mutex<Program>>)>>,
    kernels: Mutex<Slab<Arc<Kernel>>>,
}

pub struct Program {
    pub hal: Box<dyn hal::Program>,
    device: u32,
    kernels: Vec<usize>,
}

pub struct Kernel {
    pub hal: Box<dyn hal::Kernel>,
    name: Name,
    device: u32,
}

/// What the report of a crash needs to know of a launch.
#[derive(Clone, Copy)]
pub struct Running {
    kernel: u32,
    first_word: Address,
}

impl Running {
    #[inline]
    pub fn new(kernel: u32, arguments: &[u8]) -> Self {
        Self { kernel, first_word: arguments.first_chunk().map_or(0, |&word| Address::from_ne_bytes(word)) }
    }
}

impl Programs {
    pub fn extend_image(&self, image: u32, offset: usize, bytes: &[u8]) -> Result<()> {
        let mut images = self.images.lock();
        let image = images.entry(image).or_default();
        image.truncate(offset);
        image
            .try_reserve(bytes.len())
            .map_err(|_| Error::OutOfMemory)
            .map(|()| image.extend_from_slice(bytes))
    }

    pub fn forget_image(&self, image: u32) -> Result<()> {
        self.images.lock().remove(&image).map(drop).ok_or_else(|| unknown("image", image))
    }

    fn make(&self, Variant { image, edits }: &Variant) -> Result<Vec<u8>> {
        // An empty image was never sent.
        let mut bytes = self.images.lock().get(image).cloned().unwrap_or_default();
        for (offset, edit) in edits {
            let place = bytes.get_mut(*offset..).and_then(|rest| rest.get_mut(..edit.len()));
            place.ok_or_else(|| unknown("such part of image", image))?.copy_from_slice(edit);
        }
        Ok(bytes)
    }

    pub fn load(&self, device: &dyn hal::Device, index: u32, load: &Load) -> Result<Loaded> {
        let images = load.images.iter().map(|variant| self.make(variant)).collect::<Result<Vec<_>>>()?;
        let imports: Vec<_> = load.imports.iter().map(|(name, address)| (&**name, *address)).collect();
        load.libraries.iter().for_each(libraries::provide);
        let hal = match images.as_slice() {
            [image] => device.load(image, &imports),
            _ => device.link(&images.iter().map(Vec::as_slice).collect::<Vec<_>>()),
        }?;

        let mut program = Program { hal, device: index, kernels: Vec::new() };
        let names = |kind| {
            let names = program.hal.names(kind).unwrap_or_default().into_iter();
            names.scan(NAMES_UNASKED, |room, name| {
                room.checked_sub(name.len() + 32).map(|rest| *room = rest).and(Some(name))
            })
        };
        let (kernels, globals) = (names(SymbolKind::Kernel), names(SymbolKind::Global));
        let globals =
            globals.filter_map(|name| program.hal.global(&name).ok()?.map(|it| (name, it))).collect();
        let kernels =
            kernels.filter_map(|name| self.look_up(&mut program, &name).ok()?.map(|it| (name, it))).collect();

        let mut programs = self.programs.lock();
        let id = programs.last().map_or(0, |(last, _)| last + 1);
        programs.push((id, Arc::new(Mutex::new(program))));
        Ok(Loaded { program: id, kernels, globals })
    }

    pub fn with<T>(&self, program: u32, work: impl FnOnce(&mut Program) -> Result<T>) -> Result<T> {
        let found = self.programs.lock().iter().find(|(id, _)| *id == program).map(|(_, it)| it.clone());
        work(&mut found.ok_or_else(|| unknown("program", program))?.lock())
    }

    pub fn look_up(&self, program: &mut Program, name: &[u8]) -> Result<Option<KernelFacts>> {
        let Some(hal) = program.hal.kernel(name)? else { return Ok(None) };
        let kernel = Arc::new(Kernel { hal, name: name.into(), device: program.device });
        let id = *program.kernels.push_mut(self.kernels.lock().insert(kernel.clone()));
        Ok(Some(KernelFacts {
            id: id as u32,
            static_shared_memory: kernel.hal.static_shared_memory(),
            max_group_size: kernel.hal.max_group_size(),
            parameters: kernel
                .hal
                .parameters()
                .map(|all| all.iter().map(|it| (it.offset, it.size)).collect()),
            limits: kernel.hal.limits(),
            address: kernel.hal.address(),
        }))
    }

    #[inline]
    pub fn kernel(&self, id: u32, device: u32) -> Result<Arc<Kernel>> {
        let kernel = self.kernels.lock().get(id as usize).filter(|kernel| kernel.device == device).cloned();
        kernel.ok_or_else(|| unknown("kernel", id))
    }

    /// A kernel whose arguments start with another's address is there to call that one, which is the name to give.
    pub fn name_of(&self, Running { kernel, first_word }: Running) -> Option<String> {
        let kernels = self.kernels.lock();
        let called = kernels.iter().map(|(_, it)| it).find(|it| it.hal.address() == Some(first_word));
        called.or(kernels.get(kernel as usize)).map(|kernel| String::from_utf8_lossy(&kernel.name).into())
    }

    /// The destructors run with no lock held.
    pub fn unload(&self, program: u32) -> Result<()> {
        let found = self.programs.lock().extract_if(.., |(id, _)| *id == program).next();
        let (_, program) = found.ok_or_else(|| unknown("program", program))?;
        program.lock().kernels.drain(..).for_each(|id| drop(self.kernels.lock().remove(id)));
        Ok(())
    }

    /// Newest first.
    pub fn unload_all(&self) {
        let newest = || self.programs.lock().last().map(|&(id, _)| id);
        while newest().is_some_and(|id| self.unload(id).is_ok()) {}
    }
}
