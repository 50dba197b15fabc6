//! The wrappers that the OpenMP suite does not reach, on a CPU device.

use std::time::Duration;

use offload::{Allocation, Code, Context, Library, MemoryKind, Place, Queue, Result};
use offload_capi as _;

#[test]
fn an_event_orders_two_queues_and_times_their_work() -> Result<()> {
    const SIZE: usize = 1 << 20;
    let library = Library::init()?;
    let device = library.devices()?[0];
    let context = Context::new(&[device])?;
    let (filler, reader) = (Queue::new(&context, device)?, Queue::new(&context, device)?);
    let memory = context.allocate(device, MemoryKind::Device, SIZE, 1)?;
    let mut seen = vec![0_u8; SIZE];

    let start = filler.record(true)?;
    // SAFETY: both ranges have `SIZE` bytes, and outlive the wait below.
    let end = unsafe {
        filler.fill(memory, b"ol", SIZE)?;
        reader.wait_for(&filler.record(false)?)?;
        let host = Place::host(seen.as_mut_ptr().expose_provenance());
        offload::copy(Some(&reader), host, Place::on(device, memory), SIZE)?;
        reader.record(true)?
    };
    end.synchronize()?;

    assert!(seen.chunks(2).all(|pair| pair == b"ol"));
    assert!(filler.is_idle()? && reader.is_idle()?);
    assert_ne!(end.since(&start)?, Duration::ZERO);
    assert_eq!(start.since(&end)?, Duration::ZERO);
    Ok(())
}

#[test]
fn using_what_a_dropped_context_owned_is_an_error() -> Result<()> {
    let library = Library::init()?;
    let device = library.devices()?[0];
    let context = Context::new(&[device])?;
    let queue = Queue::new(&context, device)?;
    let base = context.allocate(device, MemoryKind::Host, 100, 256)?;
    assert_eq!(context.allocation(base + 99)?, Allocation { base, size: 100 });

    drop(context);
    let error = queue.synchronize().unwrap_err();
    assert_eq!(error.code(), Code::INVALID_QUEUE);
    assert!(error.to_string().contains("stale"), "{error}");
    Ok(())
}
