use std::collections::BTreeSet;

use offload_api_tests::*;

#[apply(cpu_case)]
fn iteration_is_repeatable_and_stops_when_told() -> Outcome {
    init()?;
    let all = Device::all()?;
    assert_eq!(Device::all()?, all);
    for limit in 1..=all.len() {
        assert_eq!(visited(limit, |visit| Device::each(visit))?, all[..limit]);
    }
    Ok(shut_down()?)
}

#[apply(cpu_case)]
fn every_device_has_its_own_uid() -> Outcome {
    init()?;
    let all = Device::all()?;
    let uids = all.iter().map(|device| device.text(OL_DEVICE_INFO_UID)).collect::<Result<BTreeSet<_>>>()?;
    assert_eq!(uids.len(), all.len());
    Ok(shut_down()?)
}

#[apply(case)]
fn the_type_matches_the_platform(on: &Fixture) -> Outcome {
    let cpu = if on.is_remote() { OL_DEVICE_TYPE_CPU } else { OL_DEVICE_TYPE_HOST };
    let expected = if on.is_cpu() { cpu } else { OL_DEVICE_TYPE_GPU };
    assert_eq!(on.device.info::<ol_device_type_t>(OL_DEVICE_INFO_TYPE)?, expected);
    Ok(())
}

#[apply(case)]
fn no_text_is_empty(on: &Fixture) -> Outcome {
    for property in
        (OL_DEVICE_INFO_NAME..=OL_DEVICE_INFO_DRIVER_VERSION).chain([OL_DEVICE_INFO_COMPUTE_UNIT_KIND])
    {
        assert_ne!(on.device.text(property)?, "", "{}", name_of(property, "ol_device_info_t"));
    }
    Ok(())
}

#[apply(case)]
fn limits_and_rates_are_positive(on: &Fixture) -> Outcome {
    let name = |property| name_of(property, "ol_device_info_t");
    let narrow = [OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE, OL_DEVICE_INFO_MAX_WORK_SIZE, OL_DEVICE_INFO_NUM_LANES]
        .into_iter()
        .chain(OL_DEVICE_INFO_VENDOR_ID..=OL_DEVICE_INFO_ADDRESS_BITS)
        .chain(OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR..=OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE)
        .chain(OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE..=OL_DEVICE_INFO_LAUNCH_MAX_NUM_WORK_GROUPS);
    for property in narrow {
        assert_ne!(on.device.info::<u32>(property)?, 0, "{}", name(property));
    }
    for property in [
        OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE,
        OL_DEVICE_INFO_GLOBAL_MEM_SIZE,
        OL_DEVICE_INFO_TIMESTAMP_FREQUENCY,
    ] {
        assert_ne!(on.device.info::<u64>(property)?, 0, "{}", name(property));
    }
    for property in
        [OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION, OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION]
    {
        assert!(!on.device.info::<[u32; 3]>(property)?.contains(&0), "{}", name(property));
    }
    Ok(())
}

#[apply(case)]
fn values_that_may_be_zero_have_their_documented_sizes(on: &Fixture) -> Outcome {
    for (property, size) in [
        (OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE, 8),
        (OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF, 4),
        (OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT, 1),
        (OL_DEVICE_INFO_DRIVER_ID, 4),
        (OL_DEVICE_INFO_HARDWARE_PARALLELISM, 8),
        (OL_DEVICE_INFO_LAUNCH_MAX_GRID_SIZE, 8),
        (OL_DEVICE_INFO_PREFERRED_LOCATION_HOST, 1),
        (OL_DEVICE_INFO_MAX_DIRECT_WRITE_SIZE, 8),
    ] {
        assert_eq!(on.device.info_size(property)?, size, "{}", name_of(property, "ol_device_info_t"));
    }
    Ok(())
}

#[apply(case)]
fn a_precision_has_capabilities_exactly_when_it_is_supported(on: &Fixture) -> Outcome {
    assert!(on.device.info::<bool>(OL_DEVICE_INFO_SINGLE_FP_SUPPORT)?);
    for (support, capabilities) in [
        (OL_DEVICE_INFO_SINGLE_FP_SUPPORT, OL_DEVICE_INFO_SINGLE_FP_CONFIG),
        (OL_DEVICE_INFO_DOUBLE_FP_SUPPORT, OL_DEVICE_INFO_DOUBLE_FP_CONFIG),
        (OL_DEVICE_INFO_HALF_FP_SUPPORT, OL_DEVICE_INFO_HALF_FP_CONFIG),
    ] {
        assert_eq!(on.device.info::<bool>(support)?, on.device.info::<u32>(capabilities)? != 0);
    }
    Ok(())
}

#[apply(case)]
fn a_default_launch_is_within_the_limits(on: &Fixture) -> Outcome {
    let value = |property| on.device.info::<u32>(property);
    assert!(
        value(OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE)? <= value(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE)?
    );
    assert!(
        value(OL_DEVICE_INFO_LAUNCH_DEFAULT_NUM_WORK_GROUPS)?
            <= value(OL_DEVICE_INFO_LAUNCH_MAX_NUM_WORK_GROUPS)?
    );
    Ok(())
}

#[apply(case)]
fn every_device_has_a_stack_limit_and_only_nvidias_a_heap(on: &Fixture) -> Outcome {
    for (limit, name) in enumerators("ol_device_limit_t") {
        if (on.is_cpu() || on.is_amd()) && limit == OL_DEVICE_LIMIT_HEAP_SIZE {
            on.device.limit(limit).refused(OL_ERRC_UNSUPPORTED);
            on.device.set_limit(limit, 4096).refused(OL_ERRC_UNSUPPORTED);
        } else {
            assert_ne!(on.device.limit(limit)?, 0, "{name}");
        }
    }
    on.device.limit(OL_DEVICE_LIMIT_FORCE_UINT32).refused(OL_ERRC_INVALID_ENUMERATION);
    on.device.set_limit(OL_DEVICE_LIMIT_FORCE_UINT32, 4096).refused(OL_ERRC_INVALID_ENUMERATION);
    Ok(())
}
