//! Which NVIDIA device takes which image.

use offload_image::nvidia::Capability;
use offload_image::{Error, Image};

use crate::{Outcome, samples};

crate::tests![
    a_cubin_runs_within_its_major_version,
    the_newer_elf_abi_has_its_architecture_elsewhere,
    ptx_runs_on_later_devices,
    a_fat_binary_offers_its_closest_cubin_before_its_ptx,
    a_wrong_architecture_names_both_and_the_flag,
    what_cannot_be_loaded_says_how_to_rebuild,
];

fn device(number: u32) -> Capability {
    Capability { major: number / 10, minor: number % 10 }
}

fn takers(bytes: &[u8]) -> Vec<u32> {
    let image = Image::parse(bytes).unwrap();
    let takes = |&number: &u32| match image.check_for(device(number)) {
        Ok(()) => true,
        Err(Error::WrongArchitecture { .. }) => false,
        Err(other) => panic!("{other}"),
    };
    [75, 80, 86, 89, 90, 100, 103, 120].into_iter().filter(takes).collect()
}

fn refusal(bytes: &[u8]) -> String {
    Image::parse(bytes).unwrap().check_for(device(90)).unwrap_err().to_string()
}

/// PTX that defines one variable. It starts with a comment, since `fatbinary` drops the first line.
fn defining(architecture: &str, name: &str) -> Vec<u8> {
    format!("//\n.version 8.0\n.target {architecture}\n.address_size 64\n.visible .global .u32 {name} = 1;\n")
        .into()
}

fn a_cubin_runs_within_its_major_version() -> Outcome {
    assert_eq!(takers(&samples::cubin("sm_86")?), [86, 89]);
    assert_eq!(takers(&samples::cubin("sm_90a")?), [90]);
    Ok(())
}

/// CUDA 12.6 does not write that ABI, so its cubin gets the header and the section that ptxas 13.2 writes.
fn the_newer_elf_abi_has_its_architecture_elsewhere() -> Outcome {
    let mut cubin = samples::cubin("sm_90")?;
    cubin[7..9].copy_from_slice(&[0x41, 8]);
    cubin[48..52].copy_from_slice(&0x0600_6402_u32.to_le_bytes());
    assert_eq!(takers(&cubin), [100, 103]);

    for (is_exact, expected) in [(0, &[100, 103][..]), (1, &[100])] {
        let inputs = [("in", &*cubin), ("compat", &[4, 0x0b, 4, 0, 2, 9, 1, 0, 2, 9, is_exact, 0])];
        let marked = samples::run("llvm-objcopy-22", "--add-section .nv.compat=compat in out", &inputs)?;
        assert_eq!(takers(&marked), expected);
    }
    Ok(())
}

fn ptx_runs_on_later_devices() -> Outcome {
    assert_eq!(takers(&defining("sm_86", "x")), [86, 89, 90, 100, 103, 120]);
    assert_eq!(takers(&defining("sm_100f", "x")), [100, 103]);
    assert_eq!(takers(&defining("sm_100a", "x")), [100]);
    assert_eq!(takers(&defining("sm_100a", "left[to the compiler")), [100]);
    Ok(())
}

fn a_fat_binary_offers_its_closest_cubin_before_its_ptx() -> Outcome {
    let cubin = |number| {
        let architecture = format!("sm_{number}");
        samples::assemble(
            &format!("-arch {architecture}"),
            &defining(&architecture, &format!("cubin_{number}")),
        )
    };
    let (for_80, for_86, for_90a, ptx) =
        (cubin("80")?, cubin("86")?, cubin("90a")?, defining("sm_89", "ptx"));
    let binary =
        samples::fat_binary("", &[("86", &for_86), ("89", &ptx), ("90a", &for_90a), ("80", &for_80)])?;
    let image = Image::parse(&binary).unwrap();
    assert_eq!(image.architecture(), "sm_80, sm_86, sm_89, sm_90a");
    for (number, picked) in [(80, "cubin_80"), (89, "cubin_86"), (90, "cubin_90a"), (91, "ptx"), (120, "ptx")]
    {
        assert_eq!(
            *image.symbols_for(device(number)).unwrap().globals[0].name,
            *picked.as_bytes(),
            "{number}"
        );
    }
    assert_eq!(*image.symbols().unwrap().globals[0].name, *b"cubin_90a");
    assert!(!takers(&binary).contains(&75));
    Ok(())
}

fn a_wrong_architecture_names_both_and_the_flag() -> Outcome {
    for (bytes, name) in
        [(samples::cubin("sm_80")?, "sm_80"), (samples::shared_object("")?, std::env::consts::ARCH)]
    {
        let expected =
            format!("the image is for {name}, but the device is sm_90; rebuild with --offload-arch=sm_90");
        assert_eq!(refusal(&bytes), expected);
    }
    Ok(())
}

fn what_cannot_be_loaded_says_how_to_rebuild() -> Outcome {
    let unlinked = samples::assemble("-arch sm_90 -c", &samples::ptx("sm_90")?)?;
    let with_rpc = samples::assemble("-arch sm_90", &defining("sm_90", "__llvm_libc_rpc_client"))?;
    for (bytes, advice) in [
        (samples::bitcode("nvptx64-nvidia-cuda")?, "without -fopenmp-target-jit"),
        (samples::fat_binary("", &[("90", &unlinked)])?, "nvlink"),
        (unlinked, "nvlink"),
        (with_rpc, "-nogpulibc"),
        (defining("sm_90", "__llvm_rpc_client"), "-nogpulibc"),
    ] {
        assert!(refusal(&bytes).contains(advice), "{}", refusal(&bytes));
    }
    Ok(())
}
