use std::ffi::{c_uint, c_void};

use offload_api_tests::*;

#[apply(case)]
fn platforms_are_distinct_and_iteration_stops_when_told() -> Outcome {
    init()?;
    let all = Platform::all()?;
    assert!(!all.contains(&Platform::NULL));
    assert_eq!(all.iter().collect::<std::collections::BTreeSet<_>>().len(), all.len());
    assert_eq!(visited(1, |visit| Platform::each(visit))?, all[..1]);
    Ok(())
}

#[apply(cpu_case)]
fn listing_and_naming_platforms_starts_none() -> Outcome {
    init()?;
    for platform in Platform::all()? {
        assert_ne!(platform.name()?, "");
        assert!(!platform.info::<bool>(OL_PLATFORM_INFO_ACTIVE)?);
    }
    Ok(())
}

#[apply(cpu_case)]
fn a_started_platform_is_active_or_says_why_not() -> Outcome {
    init()?;
    for platform in Platform::all()? {
        let reason = platform.text(OL_PLATFORM_INFO_UNAVAILABLE_REASON)?;
        let active = platform.info::<bool>(OL_PLATFORM_INFO_ACTIVE)?;
        assert_eq!(active, reason.is_empty(), "{reason:?}");
        assert_eq!(active, !platform.devices()?.is_empty());
    }
    Ok(shut_down()?)
}

#[apply(case)]
fn a_platform_describes_itself(on: &Fixture) -> Outcome {
    assert_ne!(on.platform.text(OL_PLATFORM_INFO_VENDOR_NAME)?, "");
    let version = format!("v{OL_VERSION_MAJOR}.{OL_VERSION_MINOR}.{OL_VERSION_PATCH}");
    assert_eq!(on.platform.text(OL_PLATFORM_INFO_VERSION)?, version);
    Ok(())
}

pub extern "C" fn serve_nothing(_port: *mut c_void, _lanes: c_uint) -> c_uint {
    unreachable!("no kernel makes a request")
}

#[apply(case)]
fn rpc_callbacks_are_unsupported(on: &Fixture) -> Outcome {
    // SAFETY: the callback ignores its arguments.
    unsafe { ol!(olPlatformRegisterRPCCallback(on.platform.raw(), Some(serve_nothing))) }
        .refused(OL_ERRC_UNSUPPORTED);
    Ok(())
}
