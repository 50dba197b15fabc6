use offload_api_tests::*;

use crate::binary::{assert_rejected, assert_works};
use crate::program::assert_priorities_are_kept;

fn ptx(on: &Fixture, file: &str) -> Outcome<&'static str> {
    Ok(str::from_utf8(on.image_as(file, Format::Text))?)
}

/// `kernels/basic.c` as PTX that claims to be for `target`.
fn ptx_for(on: &Fixture, target: &str) -> Outcome<String> {
    let text = ptx(on, "basic")?;
    let line = text.lines().find(|line| line.starts_with(".target")).ok_or("the PTX has no target")?;
    Ok(text.replace(line, &format!(".target {target}")))
}

#[apply(cuda_case)]
fn a_cubin_runs_from_any_alignment(on: &Fixture) -> Outcome {
    assert_works(on, &[&[0], on.image_as("basic", Format::Native)].concat()[1..])
}

#[apply(cuda_case)]
fn a_fat_binary_runs_its_cubin_or_else_its_ptx_compressed_or_not(on: &Fixture) -> Outcome {
    for format in [Format::Fat, Format::CompressedFat, Format::FatText] {
        let image = on.image_as("basic", format);
        assert_works(on, image)?;
        for length in (0..image.len()).step_by(97) {
            assert_rejected(on, &image[..length])?;
        }
    }
    Ok(())
}

#[apply(cuda_case)]
fn ptx_runs_with_or_without_a_nul_and_for_an_older_architecture(on: &Fixture) -> Outcome {
    let text = ptx(on, "basic")?;
    for image in [text.into(), format!("{text}\0"), ptx_for(on, "sm_60")?] {
        assert_works(on, image.as_bytes())?;
    }
    Ok(())
}

#[apply(cuda_case)]
fn constructors_and_destructors_run_from_ptx_too(on: &Fixture) -> Outcome {
    assert_priorities_are_kept(on, on.load_as("priorities", Format::Text)?)
}

#[apply(cuda_case)]
fn ptx_that_does_not_compile_gives_the_compilers_log(on: &Fixture) -> Outcome {
    let broken = ptx(on, "basic")?.replacen("ret;", "frobnicate;", 1);
    on.context.load(on.device, broken.as_bytes()).refused(OL_ERRC_COMPILE_FAILURE).mentions(&["frobnicate"]);
    assert_works(on, ptx(on, "basic")?.as_bytes())
}

#[apply(cuda_case)]
fn ptx_that_calls_a_missing_function_names_it(on: &Fixture) -> Outcome {
    on.load_as("unresolved", Format::Text).refused(OL_ERRC_COMPILE_FAILURE).mentions(&["defined_nowhere"]);
    Ok(())
}

#[apply(cuda_case)]
fn another_architecture_is_rejected_with_both_names_and_the_flag(on: &Fixture) -> Outcome {
    let own = on.device.text(OL_DEVICE_INFO_COMPUTE_UNIT_KIND)?;
    let (flag, other) = (format!("--offload-arch={own}"), env!("OTHER_CUDA_ARCHITECTURE"));
    for error in assert_rejected(on, ptx_for(on, "sm_990")?.as_bytes())? {
        error.mentions(&["sm_990", &flag]);
    }
    for error in assert_rejected(on, on.image_as("basic", Format::OtherArchitecture))? {
        error.mentions(&[other, &flag]);
    }
    Ok(())
}

#[apply(cuda_case)]
fn bitcode_and_rpc_clients_are_rejected_with_the_reason(on: &Fixture) -> Outcome {
    for (file, format, reason) in [("basic", Format::Bitcode, "bitcode"), ("rpc", Format::Text, "RPC")] {
        for error in assert_rejected(on, on.image_as(file, format))? {
            error.mentions(&[reason]);
        }
    }
    Ok(())
}
