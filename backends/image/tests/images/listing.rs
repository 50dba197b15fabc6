//! What each format says about itself.

use offload_image::{Format, Image, Listing, Storage, Symbols, Vendor};

use crate::Outcome;
use crate::samples::{self, BY_HAND};

crate::tests![
    a_cubin_lists_its_entries_and_variables,
    ptx_lists_the_same_as_its_cubin,
    handwritten_ptx_lists_the_same_as_its_cubin,
    compressed_members_are_listed_without_offsets,
    a_shared_object_lists_its_exports,
    a_code_object_lists_its_descriptors_and_target,
    bitcode_tells_its_vendor,
    a_ptx_mistake_is_reported_with_its_line,
];

type Layout = Option<Vec<(usize, usize)>>;

fn kernels(symbols: &Symbols) -> Vec<(&str, Layout)> {
    let kernels = symbols.kernels.iter().map(|kernel| {
        let layout =
            kernel.parameters.as_ref().map(|all| all.iter().map(|it| (it.offset, it.size)).collect());
        (str::from_utf8(&kernel.name).unwrap(), layout)
    });
    sorted(kernels)
}

fn globals(symbols: &Symbols) -> Vec<(&str, usize)> {
    sorted(symbols.globals.iter().map(|global| (str::from_utf8(&global.name).unwrap(), global.size)))
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}

fn identity(bytes: &[u8]) -> (Format, Option<Vendor>, String) {
    let image = Image::parse(bytes).unwrap();
    (image.format(), image.vendor(), image.architecture())
}

fn symbols(bytes: &[u8]) -> Symbols {
    Image::parse(bytes).unwrap().symbols().unwrap()
}

const GLOBALS: [(&str, usize); 7] = [
    ("answer", 4),
    ("half", 8),
    ("mostly_zeros", 16),
    ("negative", 2),
    ("pointer", 8),
    ("scale", 8),
    ("zeros", 32),
];

#[track_caller]
fn assert_lists_the_gpu_sample(bytes: &[u8]) {
    let expected = [
        ("large", Some(vec![(0, 8), (8, 5000)])),
        ("mixed", Some(vec![(0, 1), (8, 8), (16, 24), (40, 2)])),
        ("none", Some(vec![])),
    ];
    assert_eq!(kernels(&symbols(bytes)), expected);
    assert_eq!(globals(&symbols(bytes)), GLOBALS);
}

fn a_cubin_lists_its_entries_and_variables() -> Outcome {
    for architecture in ["sm_80", "sm_90", "sm_90a"] {
        let cubin = samples::cubin(architecture)?;
        assert_eq!(identity(&cubin), (Format::Elf, Some(Vendor::Nvidia), architecture.into()));
        assert_lists_the_gpu_sample(&cubin);
    }
    assert_lists_the_gpu_sample(&samples::assemble("-arch sm_90 -c", &samples::ptx("sm_90")?)?);
    Ok(())
}

fn ptx_lists_the_same_as_its_cubin() -> Outcome {
    let ptx = samples::ptx("sm_90a")?;
    assert_eq!(identity(&ptx), (Format::Ptx, Some(Vendor::Nvidia), "sm_90a".into()));
    assert_lists_the_gpu_sample(&ptx);
    assert_lists_the_gpu_sample(&[&ptx, &b"\0.entry past_the_end() {}"[..]].concat());
    Ok(())
}

fn handwritten_ptx_lists_the_same_as_its_cubin() -> Outcome {
    let cubin = samples::assemble("-arch sm_80", BY_HAND)?;
    let (ours, nvidias) = (symbols(BY_HAND), symbols(&cubin));
    assert_eq!(kernels(&ours), kernels(&nvidias));
    assert_eq!(globals(&ours), globals(&nvidias));
    assert_eq!((ours.kernels.len(), ours.globals.len()), (3, 9));

    let mut unknown = Vec::new();
    for (name, size, value) in Listing::of(BY_HAND).unwrap().variables() {
        let padded = |start: &[u8]| [start, &vec![0; size - start.len()]].concat();
        match value.storage {
            Storage::Unknown => unknown.push(name.escape_ascii().to_string()),
            _ => {
                let assembled = offload_image::read_variable(&cubin, name, size).unwrap();
                assert_eq!(padded(&value.bytes), padded(&assembled), "{}", name.escape_ascii());
            }
        }
    }
    assert_eq!(unknown, ["grid", "sum"]);
    Ok(())
}

fn compressed_members_are_listed_without_offsets() -> Outcome {
    let (cubin, ptx) = (samples::cubin("sm_90")?, samples::ptx("sm_90")?);
    for binary in [
        samples::fat_binary("--compress-all", &[("90", &cubin)])?,
        samples::fat_binary("--compress-all", &[("90", &ptx)])?,
        samples::zstd_fat_binary("90", &cubin)?,
    ] {
        assert_eq!(identity(&binary), (Format::FatBinary, Some(Vendor::Nvidia), "sm_90".into()));
        assert_lists_the_gpu_sample(&binary);
        assert!(symbols(&binary).globals.iter().all(|global| global.image_offset.is_none()));
    }
    Ok(())
}

fn a_shared_object_lists_its_exports() -> Outcome {
    for bytes in [samples::shared_object("")?, samples::clang("-x c -c -fPIC", samples::SAMPLE_C)?] {
        assert_eq!(identity(&bytes), (Format::Elf, Some(Vendor::Cpu), std::env::consts::ARCH.into()));
        let symbols = symbols(&bytes);
        assert_eq!(kernels(&symbols), [("helper", None), ("none", None)]);
        assert_eq!(globals(&symbols), GLOBALS);
        let read_only = symbols.globals.iter().filter(|global| !global.is_writable);
        assert_eq!(read_only.map(|global| &*global.name).collect::<Vec<_>>(), [b"scale"]);
    }
    Ok(())
}

fn a_code_object_lists_its_descriptors_and_target() -> Outcome {
    for target_id in ["gfx90a", "gfx90a:xnack+", "gfx942:sramecc+:xnack-", "gfx1100", "gfx11-generic"] {
        let bytes = samples::code_object(target_id)?;
        assert_eq!(identity(&bytes), (Format::Elf, Some(Vendor::Amd), target_id.into()));
        assert_eq!(kernels(&symbols(&bytes)), [("none", Some(vec![]))]);
        assert_eq!(globals(&symbols(&bytes)), GLOBALS);
    }
    Ok(())
}

fn bitcode_tells_its_vendor() -> Outcome {
    for (triple, vendor, architecture) in [
        ("nvptx64-nvidia-cuda", Vendor::Nvidia, "nvptx64"),
        ("amdgcn-amd-amdhsa", Vendor::Amd, "amdgcn"),
        ("x86_64-pc-linux-gnu", Vendor::Cpu, "x86_64"),
    ] {
        assert_eq!(
            identity(&samples::bitcode(triple)?),
            (Format::Bitcode, Some(vendor), architecture.into())
        );
    }
    Ok(())
}

fn a_ptx_mistake_is_reported_with_its_line() -> Outcome {
    for (rest, expected) in [
        (".address_size 64", "line 2 lacks the .target directive"),
        (".target gfx90a", "line 2 lacks an architecture such as sm_90"),
        (".target sm_90\n.entry f() {\n{ ret; }", "line 4 lacks a closing bracket"),
        (".target sm_90\n.global .b8 x[y];", "line 3 lacks a number"),
        (".target sm_90\n.global .b64 x[0xffffffffffffffff];", "line 3 lacks a size that fits"),
    ] {
        let text = format!(".version 8.0\n{rest}");
        let error = Image::parse(text.as_bytes()).and_then(|image| image.symbols()).unwrap_err();
        assert_eq!(error.to_string(), format!("the image's PTX cannot be read: {expected}"));
    }
    Ok(())
}
