//! Asks all that a back end or a tool asks of one image: ELF for any vendor, PTX, a fat binary or bitcode.

#![no_main]

use offload_fuzz::{Seeds, samples, sow, told, within};
use offload_image::nvidia::Capability;
use offload_image::{Elf, Image, Listing, Storage, read_variable, write_global, write_variable};

libfuzzer_sys::fuzz_target!(init: sow(seeds), |bytes: &[u8]| within(budget(bytes), || {
    as_any_device(bytes);
    as_the_cpu_loader(bytes);
    as_an_editor(bytes);
}));

/// In proportion to the input, or to what it honestly inflates to.
fn budget(bytes: &[u8]) -> usize {
    const FAT_BINARY: &[u8] = &[0x50, 0xed, 0x55, 0xba];
    const MOST_LZ4_RATIO: usize = 255;
    /// What zstd may make of a block before it finds it damaged.
    const ZSTD_BLOCKS: usize = 1 << 20;
    let from_zstd = |start| {
        let mut decoder = ruzstd::decoding::StreamingDecoder::new(&bytes[start..]).ok()?;
        Some(ZSTD_BLOCKS + std::io::copy(&mut decoder, &mut std::io::sink()).ok()? as usize)
    };
    let mut inflated = 0;
    if bytes.starts_with(FAT_BINARY) {
        let frames = bytes.windows(4).enumerate().filter(|(_, magic)| *magic == [0x28, 0xb5, 0x2f, 0xfd]);
        inflated = frames.map(|(start, _)| from_zstd(start).unwrap_or(ZSTD_BLOCKS)).sum();
        inflated += MOST_LZ4_RATIO * bytes.len();
    }
    (1 << 16) + 64 * bytes.len() + 8 * inflated
}

fn as_any_device(bytes: &[u8]) {
    let Some(image) = told(Image::parse(bytes)) else { return };
    assert!(!image.architecture().is_empty());
    let _ = (image.format(), image.vendor());
    told(image.check_for(Capability { major: 8, minor: 6 }));
    told(image.symbols_for(Capability { major: 9, minor: 0 }));
    let code = told(image.code_object_for(&["gfx90a:sramecc+:xnack-".into(), "gfx9-generic".into()]));
    for kernel in code.into_iter().flat_map(|code| code.kernels) {
        assert!(kernel.parameters().all(|it| it.offset + it.size <= kernel.kernarg_size as usize));
    }
    for global in told(image.symbols()).unwrap_or_default().globals.iter().take(4) {
        assert!(global.image_offset.is_none_or(|offset| offset + global.size <= bytes.len()));
        write_global(&mut bytes.to_vec(), global, &vec![0; global.size.min(64)]);
    }
}

fn as_the_cpu_loader(bytes: &[u8]) {
    let Some(elf) = told(Elf::parse(bytes)) else { return };
    let _ = (elf.is_shared_object(), elf.needed_libraries(), elf.static_shared_memory());
    told(elf.check_layout());
    told(elf.portable_kernels());
    for symbol in told(elf.exports()).unwrap_or_default() {
        assert!(symbol.file_offset.is_none_or(|offset| offset + symbol.size <= bytes.len()));
    }
    assert!(told(elf.isolated_copy(&[(b"imported", 0x1000)])).is_none_or(|copy| copy.len() == bytes.len()));
}

fn as_an_editor(bytes: &[u8]) {
    let Some(listing) = told(Listing::of(bytes)) else { return };
    assert!(listing.variables().all(|(_, size, value)| value.bytes.len() <= size));
    let Some((name, size, value)) = listing.variables().find(|(_, size, _)| *size <= 64) else { return };
    let read = told(read_variable(bytes, name, size));
    let mut copy = bytes.to_vec();
    match told(write_variable(&mut copy, name, &vec![0x5a; size])) {
        Some(()) => assert!(value.storage == Storage::Plain && read.is_some()),
        None => assert!(copy == bytes, "a write that failed changed the image"),
    }
}

fn seeds() -> Seeds {
    const PORTABLE: &[u8] = br#"#include <offload/device.h>
        extern int imported;
        OL_KERNEL(add, char n, double *x) { OL_SHARED int kept; x[olGlobalId(0)] = kept += n + imported; }"#;
    const SMALL: &str = "-Wl,-z,noseparate-code,-z,norelro";
    let include = concat!("-I", env!("CARGO_MANIFEST_DIR"), "/../include");
    let (cubin, ptx) = (samples::cubin("sm_90")?, samples::ptx("sm_80")?);
    Ok(vec![
        samples::shared_object("-fuse-ld=lld -Wl,--pack-dyn-relocs=relr,-z,nodelete")?,
        samples::shared_object("-fuse-ld=lld -Wl,-z,rel")?,
        samples::clang(&format!("-x c -shared -fPIC -fuse-ld=lld {SMALL} {include}"), PORTABLE)?,
        samples::clang("-x c -c", samples::SAMPLE_C)?,
        samples::code_object("gfx90a:xnack-")?,
        samples::bitcode("amdgcn-amd-amdhsa")?,
        samples::fat_binary("--compress=false", &[("90", &cubin), ("80", &ptx)])?,
        samples::fat_binary("--compress-all", &[("90", &cubin), ("80", &ptx)])?,
        samples::fat_binary("--compress-all", &[("80", samples::BY_HAND)])?,
        samples::zstd_fat_binary("90", &cubin)?,
        samples::assemble("-arch sm_80 -c", &ptx)?,
        samples::BY_HAND.to_vec(),
        cubin,
        ptx,
    ])
}
