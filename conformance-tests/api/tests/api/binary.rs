//! Which images a device takes.

use object::read::elf::{Dyn, ElfFile64, ProgramHeader};
use object::{Endianness, Object, ObjectSegment, elf};
use offload_api_tests::*;

/// Asserts that all four entry points that judge an image reject it.
#[track_caller]
pub fn assert_rejected(on: &Fixture, image: &[u8]) -> Outcome<[Error; 2]> {
    assert!(!on.device.takes(image)?, "{} bytes pass for an image", image.len());
    assert!(!visited(usize::MAX, |visit| Device::each_taking(image, visit))?.contains(&on.device));
    let checked = on.device.check_binary(image).refused(OL_ERRC_INVALID_BINARY);
    Ok([checked, on.context.load(on.device, image).refused(OL_ERRC_INVALID_BINARY)])
}

/// Loads a GPU's image of `kernels/basic.c`, and uses its kernels and its variables.
pub fn assert_works(on: &Fixture, image: &[u8]) -> Outcome {
    on.device.check_binary(image)?;
    let (program, out) = (on.context.load(on.device, image)?, on.alloc(16)?);
    let primes = program.global(on.device, "primes")?;
    assert_eq!(primes.read::<u32>()?, [2, 3, 5, 7]);
    primes.word(3).write(&[11u32])?;
    let read = on.launch(program, "read_primes")?;
    read.on(BLOCKING).refused(OL_ERRC_INVALID_ARGUMENT);
    read.pointer(out).on(BLOCKING)?;
    on.assert_computed(out, &[2u32, 3, 5, 11]);
    assert_eq!(visited(usize::MAX, |visit| program.each_symbol(OL_SYMBOL_KIND_KERNEL, visit))?.len(), 5);
    program.kernel("primes").refused(OL_ERRC_NOT_FOUND);
    Ok(program.destroy()?)
}

#[apply(case)]
fn a_device_takes_its_own_image_at_any_alignment(on: &Fixture) -> Outcome {
    let shifted = [&[0], on.image("basic")].concat();
    for image in [on.image("basic"), &shifted[1..]] {
        assert!(on.device.takes(image)?);
        on.device.check_binary(image)?;
    }
    Ok(())
}

#[apply(case)]
fn compatible_devices_are_those_that_take_the_image(on: &Fixture) -> Outcome {
    let image = on.image("basic");
    let expected: Vec<_> =
        Device::all()?.into_iter().filter(|device| device.takes(image) == Ok(true)).collect();
    assert_eq!(visited(usize::MAX, |visit| Device::each_taking(image, visit))?, expected);
    assert_eq!(visited(1, |visit| Device::each_taking(image, visit))?, expected[..1]);
    Ok(())
}

#[apply(cpu_case)]
fn an_image_of_no_known_format_starts_no_platform() -> Outcome {
    init()?;
    assert_eq!(visited(usize::MAX, |visit| Device::each_taking(&sample(4096), visit))?, []);
    for platform in Platform::all()? {
        assert!(!platform.info::<bool>(OL_PLATFORM_INFO_ACTIVE)?);
    }
    Ok(())
}

#[apply(case)]
fn an_empty_or_junk_image_is_rejected(on: &Fixture) -> Outcome {
    for image in [vec![], vec![0; 4096], sample(4096), [b"\x7fELF".as_slice(), &sample(4096)].concat()] {
        assert_rejected(on, &image)?;
    }
    Ok(())
}

#[apply(case)]
fn an_image_cut_at_any_length_is_rejected_unless_it_still_works(on: &Fixture) -> Outcome {
    let image = on.image_as("basic", Format::Native);
    let elf = ElfFile64::<Endianness>::parse(image)?;
    let ends = elf.segments().map(|segment| segment.file_range()).map(|(offset, size)| offset + size);
    let needed = usize::try_from(ends.max().ok_or("the image has no segment")?)?;
    // Each costs a peer several round trips, and its back end has had every length as a target of its own.
    for length in (0..needed).rev().step_by(if on.is_remote() { 97 } else { 1 }) {
        assert_rejected(on, &image[..length])?;
    }
    for length in (needed..image.len()).rev().step_by(61) {
        match on.context.load(on.device, &image[..length]) {
            Ok(program) => assert_eq!(program.global(on.device, "primes")?.read::<u32>()?, [2, 3, 5, 7]),
            Err(_) => drop(assert_rejected(on, &image[..length])?),
        }
    }
    Ok(())
}

#[apply(cpu_case)]
fn a_position_independent_executable_is_rejected() -> Outcome {
    assert_rejected(&Fixture::start()?, &std::fs::read("/proc/self/exe")?).map(drop)
}

/// A copy of `image` in which `field`, a word of it, points far outside.
fn with_wild<T>(image: &[u8], field: &T) -> Vec<u8> {
    let (mut copy, offset) = (image.to_vec(), std::ptr::from_ref(field).addr() - image.as_ptr().addr());
    copy[offset..][..size_of::<T>()].copy_from_slice(&(1u64 << 40).to_ne_bytes());
    copy
}

#[apply(cpu_case)]
fn an_image_whose_segments_lie_outside_it_is_rejected() -> Outcome {
    let on = Fixture::start()?;
    let image = on.image("basic");
    let file = ElfFile64::<Endianness>::parse(image)?;
    for segment in file.elf_program_headers() {
        if [elf::PT_LOAD, elf::PT_DYNAMIC].contains(&segment.p_type(file.endian())) {
            for field in [&segment.p_offset, &segment.p_vaddr, &segment.p_filesz] {
                assert_rejected(&on, &with_wild(image, field))?;
            }
        }
    }
    Ok(())
}

#[apply(cpu_case)]
fn an_image_whose_dynamic_tables_lie_outside_it_is_rejected() -> Outcome {
    use elf::{DT_INIT_ARRAY, DT_INIT_ARRAYSZ, DT_RELA, DT_RELASZ, DT_STRSZ, DT_STRTAB, DT_SYMTAB};
    let on = Fixture::start()?;
    let image = on.image("basic");
    let file = ElfFile64::<Endianness>::parse(image)?;
    let entries = file.elf_program_headers().iter().find_map(|it| it.dynamic(file.endian(), image).ok()?);
    let entries = entries.ok_or("the image has no dynamic segment")?;
    for tag in [DT_SYMTAB, DT_STRTAB, DT_STRSZ, DT_RELA, DT_RELASZ, DT_INIT_ARRAY, DT_INIT_ARRAYSZ] {
        let entry = entries.iter().find(|it| it.d_tag(file.endian()) == tag).ok_or("a table is missing")?;
        assert_rejected(&on, &with_wild(image, &entry.d_val))?;
    }
    Ok(())
}

#[apply(cpu_case)]
fn an_image_for_another_processor_is_rejected_with_both_names() -> Outcome {
    const MACHINE_OFFSET: usize = 18;
    let on = Fixture::start()?;
    let (machine, name) = if cfg!(target_arch = "aarch64") { (62u16, "x86_64") } else { (183, "aarch64") };
    let mut image = on.image("basic").to_vec();
    image[MACHINE_OFFSET..][..2].copy_from_slice(&machine.to_ne_bytes());
    for error in assert_rejected(&on, &image)? {
        error.mentions(&[name, std::env::consts::ARCH]);
    }
    Ok(())
}

#[apply(gpu_case)]
fn an_image_for_another_platform_is_rejected(on: &Fixture) -> Outcome {
    let cpu = Fixture::on(Platform::host()?)?;
    assert_rejected(on, cpu.image("basic"))?;
    assert_rejected(&cpu, on.image("basic")).map(drop)
}

#[apply(cpu_case)]
fn an_image_with_an_unresolvable_import_does_not_load() -> Outcome {
    Fixture::start()?.load("unresolved").refused(OL_ERRC_INVALID_BINARY).mentions(&["defined_nowhere"]);
    Ok(())
}
