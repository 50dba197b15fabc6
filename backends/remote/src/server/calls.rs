//! The orders that have answers.

use std::alloc::Layout;

use offload_hal::{Error, Result};
use offload_sys::ol_device_info_t;
use serde::Serialize;

use super::Server;
use crate::protocol::{Call, DeviceFacts, Failure, Inventory};

impl Server {
    pub fn answer(&self, index: u32, call: &Call, payload: &[u8], buffer: &mut Vec<u8>) -> Result<()> {
        let (programs, device) = (&self.programs, || self.device(index));
        let runs_code =
            matches!(*call, Call::Load(_) | Call::Construct(_) | Call::Destruct(_) | Call::Unload(_));
        let outcome = match *call {
            Call::Devices => write(buffer, self.start_devices()),
            Call::Properties => write(
                buffer,
                device().map(|device| {
                    let names = (0..).map(ol_device_info_t).take_while(|name| name.name().is_some());
                    names
                        .map(|name| (name.0, device.property(name).map_err(Failure::from)))
                        .collect::<Vec<_>>()
                }),
            ),
            Call::Limit(limit) => write(buffer, device()?.limit(limit)),
            Call::SetLimit(limit, value) => write(buffer, device()?.set_limit(limit, value)),
            Call::Time => write(buffer, Ok(self.born.elapsed().as_nanos() as u64)),

            Call::Allocate { kind, size, alignment } => {
                write(buffer, self.allocate(index, kind, layout(size, alignment)?))
            }
            Call::Release(address) => write(buffer, self.release(address)),
            Call::Show { address, size, how } => write(buffer, self.show(index, address, size, how)),
            Call::Hide(address) => write(buffer, self.hide(address)),

            Call::Guard { arena, poison } => write(buffer, self.memory.guards.start(arena, poison)),
            Call::AllocateGuarded { size, alignment } => {
                write(buffer, self.memory.guards.allocate(layout(size, alignment)?))
            }
            Call::FreeGuarded(address) => write(buffer, self.free_guarded(address)),

            Call::ExtendImage { image, offset } => {
                write(buffer, programs.extend_image(image, offset, payload))
            }
            Call::ForgetImage(image) => write(buffer, programs.forget_image(image)),
            Call::Load(ref load) => write(buffer, programs.load(device()?, index, load)),
            Call::Construct(program) => write(buffer, programs.with(program, |it| it.hal.construct())),
            Call::Destruct(program) => write(buffer, programs.with(program, |it| it.hal.destruct())),
            Call::Unload(program) => write(buffer, programs.unload(program)),
            Call::Names(program, kind) => write(buffer, programs.with(program, |it| it.hal.names(kind))),
            Call::Kernel(program, ref name) => {
                write(buffer, programs.with(program, |it| programs.look_up(it, name)))
            }
            Call::Global(program, ref name) => {
                write(buffer, programs.with(program, |it| it.hal.global(name)))
            }
            Call::BestGroupSize { kernel, shared_memory } => {
                write(buffer, programs.kernel(kernel, index)?.hal.best_group_size(shared_memory))
            }
            Call::MostCooperativeGroups { kernel, group_size, shared_memory } => write(
                buffer,
                programs.kernel(kernel, index)?.hal.max_cooperative_groups(group_size, shared_memory),
            ),
        };
        if runs_code {
            self.forward_output();
            self.send_patches();
        }
        outcome
    }

    fn start_devices(&self) -> Result<Inventory> {
        let (mut started, mut excuses) = (Vec::new(), Vec::new());
        for platform in &self.platforms {
            match platform.start() {
                Ok(devices) => started.extend(devices.into_iter().map(|device| (platform.backend(), device))),
                Err(error) => excuses.push(format!("{}: {error}", platform.name())),
            }
        }
        let describe = |index: usize| {
            let (backend, device) = &started[index];
            let reaches = |&other: &usize| {
                other == index || started[other].1.description().is_host || device.reaches(&*started[other].1)
            };
            DeviceFacts {
                backend: backend.0,
                description: device.description().clone(),
                targets: device.targets(),
                reaches: (0..started.len()).filter(reaches).map(|other| other as u32).collect(),
            }
        };
        let devices = (0..started.len()).map(describe).collect();
        let kept = self.devices.set(started.into_iter().map(|(_, device)| device).collect());
        kept.map(|()| Inventory { devices, excuses }).map_err(|_| Error::Unsupported("starting twice"))
    }
}

fn layout(size: usize, alignment: usize) -> Result<Layout> {
    Layout::from_size_align(size, alignment).ok().filter(|_| size > 0).ok_or(Error::OutOfMemory)
}

/// A byte comes first, so that no answer is empty.
fn write(buffer: &mut Vec<u8>, answer: Result<impl Serialize>) -> Result<()> {
    postcard::to_io(&(0_u8, answer?), buffer).expect("every answer can be written to memory");
    Ok(())
}
