//! What a remote device adds to the API, and what lies between two peers.

use offload_api_tests::*;

/// The same kind of device on another peer.
fn other_peer(on: &Fixture) -> Outcome<Fixture> {
    let (peer, mut devices) = (on.device.text(OL_DEVICE_INFO_PEER), on.platform.devices()?.into_iter());
    let other =
        devices.find(|it| it.text(OL_DEVICE_INFO_PEER) != peer && it.backend() == on.device.backend());
    Fixture::over(other.unwrap_or_else(|| skip("there is only one peer")))
}

#[apply(case)]
fn a_device_tells_what_drives_it_and_where(on: &Fixture) -> Outcome {
    let (backend, peer) = (on.device.backend()?, on.device.text(OL_DEVICE_INFO_PEER)?);
    if on.is_remote() {
        assert_ne!(backend, OL_PLATFORM_BACKEND_REMOTE);
        assert!(!peer.is_empty() && on.device.text(OL_DEVICE_INFO_UID)?.starts_with(&format!("{peer}/")));
    } else {
        assert_eq!((backend, peer.as_str()), (on.platform.backend()?, ""));
    }
    Ok(())
}

#[apply(remote_case)]
fn remote_devices_come_first(on: &Fixture) -> Outcome {
    assert_eq!(Platform::all()?[0], on.platform);
    assert!(Device::all()?.starts_with(&on.platform.devices()?));
    Ok(())
}

#[apply(cpu_case)]
fn kernels_run_in_another_process_only_if_the_device_is_remote() -> Outcome {
    let on = Fixture::start()?;
    assert_eq!(on.observer()?.process_id()? != std::process::id(), on.is_remote());
    Ok(())
}

#[apply(remote_case)]
fn a_forked_child_is_refused_the_peer_and_leaves_it_to_the_parent(on: &Fixture) -> Outcome {
    crate::gpu::process::assert_a_forked_child_is_refused(on)
}

#[apply(remote_case)]
fn plain_host_memory_is_out_of_reach(on: &Fixture) -> Outcome {
    assert!(!on.device.can_access(on.context, Memory::zeroed(8))?);
    Ok(())
}

#[apply(remote_case)]
fn the_hosts_and_a_kernels_changes_to_neighbouring_bytes_are_both_kept(on: &Fixture) -> Outcome {
    for kind in [OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED] {
        let (memory, add) = (on.alloc_as(kind, 16)?, on.kernel("add")?);
        let add = add.pointer(memory).pointer(memory.word(1)).pointer(memory.word(2));
        for round in 1..4u32 {
            // SAFETY: the memory is the host's to write, and no work is running.
            unsafe { memory.word(1).raw().cast::<[u32; 3]>().write([round, 10 * round, 7]) };
            add.on(on.queue)?;
            on.queue.sync()?;
            on.assert_computed(memory.on_host(), &[11 * round, round, 10 * round, 7]);
        }
    }
    Ok(())
}

#[apply(remote_case)]
fn peers_do_not_share_a_context(on: &Fixture) -> Outcome {
    Context::over(&[on.device, other_peer(on)?.device]).refused(OL_ERRC_INVALID_DEVICE);
    Ok(())
}

#[apply(remote_case)]
fn a_copy_runs_between_two_peers(on: &Fixture) -> Outcome {
    let other = other_peer(on)?;
    for size in [1, 4099, (3 << 20) + 1] {
        let (from, to) = (on.upload(&sample(size))?, other.alloc(size)?);
        BLOCKING.copy(to, from)?;
        assert!(to.read::<u8>()? == sample(size), "{size} bytes");
    }
    Ok(())
}

#[apply(remote_case)]
fn a_copy_runs_between_a_peer_and_a_device_of_this_process(on: &Fixture) -> Outcome {
    crate::gpu::memory::assert_a_copy_runs_to_and_from_a_cpu_device(on)
}
