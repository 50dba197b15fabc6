//! The GPU under test beside one of another vendor.

use offload_api_tests::*;

use crate::binary::assert_rejected;

/// Starts every platform. No kernel runs on the second GPU, whose architecture may be any.
fn start() -> Outcome<[Fixture; 2]> {
    init()?;
    for other in Device::all()? {
        if ![harness::backend(), OL_PLATFORM_BACKEND_HOST].contains(&other.backend()?) {
            return Ok([Fixture::on_target()?, Fixture::over(other)?]);
        }
    }
    skip("there is no GPU of another vendor")
}

#[apply(gpu_case)]
fn a_copy_runs_to_another_vendors_gpu() -> Outcome {
    let [on, other] = start()?;
    for size in [1, 4099, (9 << 20) + 1] {
        let (from, to) = (on.upload(&sample(size))?, other.alloc(size)?);
        BLOCKING.copy(to, from)?;
        assert!(to.read::<u8>()? == sample(size), "{size} bytes");
    }
    Ok(shut_down()?)
}

#[apply(gpu_case)]
fn another_vendors_devices_images_and_objects_are_refused() -> Outcome {
    let [on, other] = start()?;
    Context::over(&[on.device, other.device]).refused(OL_ERRC_INVALID_DEVICE);
    assert_rejected(&other, on.image("basic"))?;
    let count = on.kernel("count")?;
    Launch::new(other.device, count.kernel).on(BLOCKING).refused(OL_ERRC_INVALID_DEVICE);
    other.queue.copy(other.alloc(8)?, on.alloc(8)?).refused(OL_ERRC_INVALID_CONTEXT);
    let waited = other.queue.wait_for(&[on.queue.event()?]);
    // Remote devices are one platform, whoever made them.
    if other.platform == on.platform {
        waited?;
    } else {
        waited.refused(OL_ERRC_INVALID_EVENT);
    }
    Ok(shut_down()?)
}
