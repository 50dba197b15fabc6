use offload_api_tests::*;

use crate::binary::{assert_rejected, assert_works};

/// A copy of a code object that insists on one mode of the feature whose two bits of `e_flags` start at `shift`.
fn insisting(image: &[u8], shift: u32, is_on: bool) -> Vec<u8> {
    const FLAGS: std::ops::Range<usize> = 48..52;
    let (mut copy, flags) = (image.to_vec(), bytemuck::pod_read_unaligned::<u32>(&image[FLAGS]));
    copy[FLAGS].copy_from_slice(&(flags & !(3 << shift) | (2 + u32::from(is_on)) << shift).to_le_bytes());
    copy
}

#[apply(amdgpu_case)]
fn a_code_object_runs_from_any_alignment(on: &Fixture) -> Outcome {
    assert_works(on, &[&[0], on.image("basic")].concat()[1..])
}

#[apply(amdgpu_case)]
fn code_that_insists_on_a_mode_runs_only_in_that_mode(on: &Fixture) -> Outcome {
    let own = on.device.text(OL_DEVICE_INFO_COMPUTE_UNIT_KIND)?;
    for (feature, shift) in [("xnack", 8), ("sramecc", 10)] {
        for (sign, is_on) in [('+', true), ('-', false)] {
            let (mode, image) = (format!(":{feature}{sign}"), insisting(on.image("basic"), shift, is_on));
            let wanted = Unloaded(&image).text(OL_IMAGE_INFO_ARCHITECTURE)?;
            assert!(wanted.contains(&mode), "{wanted} lacks {mode}");
            if own.contains(&mode) {
                assert_works(on, &image)?;
            } else {
                assert_rejected(on, &image)?.iter().for_each(|error| error.mentions(&[&wanted, &own]));
            }
        }
    }
    Ok(())
}

#[apply(amdgpu_case)]
fn another_architecture_is_rejected_with_both_names_and_the_flag(on: &Fixture) -> Outcome {
    let own = on.device.text(OL_DEVICE_INFO_COMPUTE_UNIT_KIND)?;
    let flag = format!("--offload-arch={}", own.split(':').next().unwrap_or_default());
    for error in assert_rejected(on, on.image_as("basic", Format::OtherArchitecture))? {
        error.mentions(&[env!("OTHER_AMDGPU_ARCHITECTURE"), &own, &flag]);
    }
    Ok(())
}

#[apply(amdgpu_case)]
fn version_6_runs_if_the_runtime_knows_it(on: &Fixture) -> Outcome {
    let image = on.image_as("basic", Format::NewerVersion);
    on.device.check_binary(image)?;
    match on.context.load(on.device, image) {
        // The double knows it, so a fault of the library's cannot hide behind this.
        Err(error) if !harness::kernels_are_recorded() => {
            skip(&format!("it needs ROCm 6.3 or later: {error}"))
        }
        _ => assert_works(on, image),
    }
}

#[apply(amdgpu_case)]
fn version_4_unlinked_code_bitcode_and_rpc_clients_are_rejected_with_the_reason(on: &Fixture) -> Outcome {
    for (file, format, reason) in [
        ("basic", Format::OlderVersion, "version 4"),
        ("basic", Format::Unlinked, "link"),
        ("basic", Format::Bitcode, "bitcode"),
        ("rpc", Format::Native, "RPC"),
    ] {
        assert_rejected(on, on.image_as(file, format))?.iter().for_each(|error| error.mentions(&[reason]));
    }
    Ok(())
}
