use crate::abi::{Address, Handle, In};
use crate::hardware::MAX_PITCH;
use crate::status::{Result, breach, require};
use crate::transfer::{self, Extent, Order, Place, Space};

/// One half of a `CUDA_MEMCPY2D`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Plane {
    x: usize,
    y: usize,
    memory_type: u32,
    host: Address,
    device: Address,
    array: Handle,
    pitch: usize,
}

/// One half of a `CUDA_MEMCPY3D` or a `CUDA_MEMCPY3D_PEER`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Volume {
    origin: [usize; 3],
    level_of_detail: usize,
    memory_type: u32,
    host: Address,
    device: Address,
    array: Handle,
    /// Reserved, unless the copy is between peers.
    context: Handle,
    pitch: usize,
    height: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Description<Side, const RANK: usize> {
    source: Side,
    destination: Side,
    extent: [usize; RANK],
}

impl From<Plane> for Volume {
    fn from(Plane { x, y, memory_type, host, device, array, pitch }: Plane) -> Self {
        Self {
            origin: [x, y, 0],
            level_of_detail: 0,
            memory_type,
            host,
            device,
            array,
            context: 0,
            pitch,
            height: 0,
        }
    }
}

impl Volume {
    fn place(self, role: &str, [width, rows, depth]: Extent, peers: bool) -> Result<Place> {
        let Self { origin: [x, y, z], pitch, height, .. } = self;
        require!(self.level_of_detail == 0, INVALID_VALUE, "the {role}'s LOD must be 0");
        require!(peers || self.context == 0, INVALID_VALUE, "the {role}'s reserved field must be null");
        require!(
            pitch <= MAX_PITCH,
            INVALID_VALUE,
            "the {role}'s pitch, {pitch}, is above CU_DEVICE_ATTRIBUTE_MAX_PITCH"
        );
        require!(
            pitch >= x.saturating_add(width) || (pitch == 0 && rows <= 1 && depth <= 1),
            INVALID_VALUE,
            "the {role}'s pitch, {pitch}, is less than {x} + {width}"
        );
        require!(
            height >= y.saturating_add(rows) || (height == 0 && depth <= 1),
            INVALID_VALUE,
            "the {role}'s height, {height}, is less than {y} + {rows}"
        );
        let (space, base) = match self.memory_type {
            1 => (Space::Host, self.host),
            2 if peers => (Space::Peer(self.context), self.device),
            2 => (Space::Device, self.device),
            4 => (Space::Unified, self.device),
            other => return Err(breach!(INVALID_VALUE, "the {role}'s memory type is {other}")),
        };
        let pitches = [pitch, pitch.saturating_mul(height)];
        Ok(Place { space, address: base + (x + y * pitches[0] + z * pitches[1]) as u64, pitches })
    }
}

fn copy<Side: Into<Volume>, const RANK: usize>(
    copy: Description<Side, RANK>,
    peers: bool,
    order: Order,
) -> Result {
    let extent = std::array::from_fn(|axis| copy.extent.get(axis).copied().unwrap_or(1));
    let destination = copy.destination.into().place("destination", extent, peers)?;
    transfer::copy(destination, copy.source.into().place("source", extent, peers)?, extent, order)
}

entry_points! {
    fn cuMemcpy2D_v2(pCopy: In<Description<Plane, 2>>) {
        copy(pCopy.get(), false, Order::Synchronous)
    }

    fn cuMemcpy2DAsync_v2(pCopy: In<Description<Plane, 2>>, hStream: Handle) {
        copy(pCopy.get(), false, Order::On(hStream))
    }

    fn cuMemcpy3D_v2(pCopy: In<Description<Volume, 3>>) {
        copy(pCopy.get(), false, Order::Synchronous)
    }

    fn cuMemcpy3DAsync_v2(pCopy: In<Description<Volume, 3>>, hStream: Handle) {
        copy(pCopy.get(), false, Order::On(hStream))
    }

    fn cuMemcpy3DPeerAsync(pCopy: In<Description<Volume, 3>>, hStream: Handle) {
        copy(pCopy.get(), true, Order::On(hStream))
    }
}
