//! The real client, giving one order of every kind.

use std::alloc::Layout;

use offload_hal::*;
use offload_remote::{Link, RemotePlatform};
use offload_sys::{ol_device_info_t, ol_dimensions_t};

use crate::device::Card;

/// It goes on after a failure, as a program may, and gives the first.
pub fn work(link: Link) -> Result<()> {
    let devices =
        RemotePlatform::new(Vec::new(), None, vec![Box::new(Card::default())]).devices_behind(link)?;
    let (device, other) = (&*devices[0], &*devices[devices.len() - 1]);
    device.reaches(other);
    let outcomes = [
        device.property(ol_device_info_t::NAME).map(drop),
        device.limit(Limit::Heap).and_then(|size| device.set_limit(Limit::Heap, size)),
        with_memory(device, MemoryKind::Device, |address| copy(device, address)),
        with_memory(device, MemoryKind::Managed, |address| launch(device, address)),
    ];
    device.fault();
    outcomes.into_iter().collect()
}

fn with_memory(
    device: &dyn Device,
    kind: MemoryKind,
    work: impl FnOnce(Address) -> Result<()>,
) -> Result<()> {
    let layout = Layout::new::<[u64; 8]>();
    let address = device.allocate(kind, layout)?;
    let outcome = work(address);
    // SAFETY: it is that allocation, and the work is over.
    unsafe { device.release(kind, address, layout) };
    outcome
}

fn copy(device: &dyn Device, address: Address) -> Result<()> {
    let mut buffer = vec![7_u8; 24];
    let near = Location { address: buffer.as_mut_ptr().expose_provenance(), device: None };
    let (far, pitch) = (Location { address, device: Some(device) }, Pitch { row: 6, plane: 13 });
    let shape = &Shape { width: 5, rows: 2, planes: 2, to: pitch, from: pitch };
    let copies = [(far, near), (far, far), (near, far)].into_iter().flat_map(|(to, from)| {
        [Command::Copy { to, from, size: 24 }, Command::StridedCopy { to, from, shape }]
    });
    let queue = device.create_queue()?;
    let start = queue.record(true)?;
    let mut commands = [Command::Fill { address, pattern: b"ab", size: 24 }].into_iter().chain(copies);
    // SAFETY: the buffer has that size, and outlives the wait.
    let end = commands.try_for_each(|it| unsafe { queue.submit(it) }).and_then(|()| queue.record(true));
    queue.synchronize()?;
    end?.milliseconds_since(&*start).map(drop)
}

fn launch(device: &dyn Device, address: Address) -> Result<()> {
    device.check_image(b"image")?;
    let mut program = device.load(b"image", &[(b"import", 16)])?;
    program.construct()?;
    program.names(SymbolKind::Global)?;
    program.global(b"unlisted")?;
    for name in [&b"listed"[..], b"unlisted"] {
        let Some(kernel) = program.kernel(name)? else { continue };
        kernel.best_group_size(0)?;
        let two = ol_dimensions_t { x: 2, y: 1, z: 1 };
        let geometry = Geometry { groups: two, group_size: two, shared_memory: 8 };
        OwnedArguments::new([&address.to_ne_bytes()[..], b"four"].into_iter()).lend(|arguments| {
            let launch = Launch { cooperative: true, ..Launch::new(&*kernel, geometry, arguments) };
            // SAFETY: nothing runs it.
            unsafe { device.execute(Command::Launch(&launch)) }
        })?;
    }
    // SAFETY: it is a hint.
    unsafe { device.execute(Command::Prefetch { address, size: 8, to_host: true }) }?;
    program.destruct()
}
