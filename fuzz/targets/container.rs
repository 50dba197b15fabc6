//! Finds the images in offload containers and fat binaries, bare or in the sections of a program.

#![no_main]

use offload_fuzz::{Seeds, samples, sow, told, within};
use offload_image::{Image, find_images};

libfuzzer_sys::fuzz_target!(init: sow(seeds), |file: &[u8]| within((1 << 16) + 8 * file.len(), || {
    for image in told(find_images(file)).unwrap_or_default() {
        let (inner, outer) = (image.as_ptr_range(), file.as_ptr_range());
        assert!(outer.start <= inner.start && inner.end <= outer.end);
        told(Image::parse(image)).map(|image| (image.vendor(), image.architecture()));
    }
}));

fn seeds() -> Seeds {
    const PTX: &[u8] = b".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }\n";
    let cubin = samples::assemble("-arch sm_90", PTX)?;
    let (first, second) = (samples::containers(PTX, &cubin)?, samples::version_2_container(PTX));
    let binary = samples::fat_binary("--compress-all", &[("90", &cubin), ("80", PTX)])?;
    let mut seeds = vec![samples::fat_binary("--compress=false", &[("90", &cubin)])?];
    for (section, package) in
        [(".llvm.offloading", first), (".llvm.offloading", second), (".nv_fatbin", binary)]
    {
        let source = format!(".section {section}, \"a\"\n.rept 2\n.balign 16\n.incbin \"package\"\n.endr\n");
        for link in ["-c", "-shared -nostdlib -fuse-ld=lld"] {
            let inputs = [("in.s", source.as_bytes()), ("package", &package)];
            seeds.push(samples::run("clang-22", &format!("{link} in.s -o out"), &inputs)?);
        }
        seeds.push(package);
    }
    Ok(seeds)
}
