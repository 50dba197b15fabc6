//! Reading and changing images that are not loaded. Only running one needs a device.

use offload_api_tests::*;

const CPU: ol_platform_backend_t = OL_PLATFORM_BACKEND_HOST;
const CUDA: ol_platform_backend_t = OL_PLATFORM_BACKEND_CUDA;
const AMD: ol_platform_backend_t = OL_PLATFORM_BACKEND_AMDGPU;
const PRIMES: [u32; 4] = [2, 3, 5, 7];

/// Runs `check` on `kernels/basic.c` in each of `formats`, and asserts that this starts no platform.
fn on_images(
    formats: &[(ol_platform_backend_t, Format)],
    check: impl Fn(Unloaded, ol_platform_backend_t, Format) -> Outcome,
) -> Outcome {
    init()?;
    for &(backend, format) in formats {
        eprintln!("in a {format:?} image for {}", name_of(backend, "ol_platform_backend_t"));
        let shifted = [&[0], image_as(backend, "basic", format)].concat();
        check(Unloaded(&shifted[1..]), backend, format)?;
    }
    for platform in Platform::all()? {
        assert!(!platform.info::<bool>(OL_PLATFORM_INFO_ACTIVE)?);
    }
    Ok(())
}

/// Those that need the fewest tools come first, since the first that is missing ends the case.
const READABLE: [(ol_platform_backend_t, Format); 7] = [
    (CPU, Format::Native),
    (CUDA, Format::Text),
    (AMD, Format::Native),
    (CUDA, Format::Native),
    (CUDA, Format::Fat),
    (CUDA, Format::CompressedFat),
    (CUDA, Format::FatText),
];

fn holds_plain_values(format: Format) -> bool {
    matches!(format, Format::Native | Format::Fat)
}

#[apply(case)]
fn an_image_tells_its_format_architecture_and_back_end() -> Outcome {
    on_images(&READABLE, |image, backend, format| {
        let (expected, architectures) = match format {
            Format::Native => (OL_IMAGE_FORMAT_ELF, 1),
            Format::Text => (OL_IMAGE_FORMAT_PTX, 1),
            _ => (OL_IMAGE_FORMAT_FAT_BINARY, 2),
        };
        assert_eq!(image.info::<ol_image_format_t>(OL_IMAGE_INFO_FORMAT)?, expected);
        assert_eq!(image.info::<ol_platform_backend_t>(OL_IMAGE_INFO_BACKEND)?, backend);
        let names = image.text(OL_IMAGE_INFO_ARCHITECTURE)?;
        assert_eq!(names.split(", ").count(), architectures, "{names}");
        let own = match backend {
            CUDA => env!("CUDA_ARCHITECTURE"),
            AMD => env!("AMDGPU_ARCHITECTURE"),
            _ => std::env::consts::ARCH,
        };
        assert!(names.split(", ").any(|name| name == own), "{names}");
        Ok(())
    })
}

#[apply(case)]
fn an_image_lists_its_kernels_and_then_its_variables() -> Outcome {
    on_images(&READABLE, |image, _, format| {
        let mut symbols = visited(usize::MAX, |visit| image.each_symbol(visit))?;
        assert_eq!(visited(1, |visit| image.each_symbol(visit))?, symbols[..1]);
        let (kernels, variables) = symbols.split_at_mut(5);
        [kernels, variables].iter_mut().for_each(|part| part.sort_by(|a, b| a.name().cmp(b.name())));

        let kernel = |name: &str, parameters: &[[usize; 2]]| ImageSymbol::Kernel {
            name: name.into(),
            parameters: Some(parameters.into()),
        };
        let variable = |name: &str, storage, words: &[u32]| ImageSymbol::Variable {
            name: name.into(),
            storage,
            value: bytemuck::cast_slice(words).into(),
        };
        let storage =
            if holds_plain_values(format) { OL_IMAGE_STORAGE_PLAIN } else { OL_IMAGE_STORAGE_ENCODED };
        let expected = [
            kernel("add", &[[0, 8], [8, 8], [16, 8]]),
            kernel("count", &[]),
            kernel("read_primes", &[[0, 8]]),
            kernel("store", &[[0, 8], [8, 4]]),
            kernel("write_primes", &[[0, 8]]),
            variable("counter", OL_IMAGE_STORAGE_ZERO, &[0]),
            variable("primes", storage, &PRIMES),
        ];
        assert_eq!(symbols, expected);
        Ok(())
    })
}

#[apply(case)]
fn an_initial_value_is_read_whole_and_by_its_exact_name() -> Outcome {
    on_images(&READABLE, |image, _, _| {
        assert_eq!(image.read_global::<[u32; 4]>("primes")?, PRIMES);
        assert_eq!(image.read_global::<u32>("counter")?, 0);
        image
            .read_global::<[u8; 15]>("primes")
            .refused(OL_ERRC_INVALID_SIZE)
            .mentions(&["primes", "15", "16"]);
        image.read_global::<[u8; 17]>("primes").refused(OL_ERRC_INVALID_SIZE);
        for name in ["prime", "primes2", "", "count", "%s\n"] {
            image.read_global::<u32>(name).refused(OL_ERRC_NOT_FOUND).mentions(&[name.trim_end()]);
        }
        Ok(())
    })
}

#[apply(case)]
fn only_a_plain_value_can_be_written_and_nothing_else_changes() -> Outcome {
    on_images(&READABLE, |image, _, format| {
        image.with_global("counter", 1u32).refused(OL_ERRC_UNSUPPORTED).mentions(&["counter"]);
        image.with_global("prime", [0u32; 4]).refused(OL_ERRC_NOT_FOUND);
        image.with_global("primes", 0u64).refused(OL_ERRC_INVALID_SIZE);
        let changed = image.with_global("primes", [0xeeu8; 16]);
        // The fat binary holds PTX too, which would keep the old value.
        if format != Format::Native {
            changed.refused(OL_ERRC_UNSUPPORTED);
            return Ok(());
        }
        let changed = changed?;
        assert_eq!(Unloaded(&changed).read_global::<[u8; 16]>("primes")?, [0xee; 16]);
        assert_eq!(changed.iter().zip(image.0).filter(|(new, old)| new != old).count(), 16);
        Ok(())
    })
}

#[apply(case)]
fn a_program_starts_with_the_value_written_into_its_image(on: &Fixture) -> Outcome {
    let image = Unloaded(on.image_as("basic", Format::Native)).with_global("primes", [11u32, 13, 17, 19])?;
    let (program, out) = (on.context.load(on.device, &image)?, on.alloc(16)?);
    assert_eq!(program.global(on.device, "primes")?.read::<u32>()?, [11, 13, 17, 19]);
    on.launch(program, "read_primes")?.pointer(out).on(BLOCKING)?;
    on.assert_computed(out, &[11u32, 13, 17, 19]);
    Ok(())
}

#[apply(case)]
fn a_value_that_holds_an_address_cannot_be_written() -> Outcome {
    init()?;
    let image = Unloaded(image(CPU, "constants"));
    image.with_global("relocated_constant", 0usize).refused(OL_ERRC_UNSUPPORTED);
    assert_eq!(Unloaded(&image.with_global("constant", 8u32)?).read_global::<u32>("constant")?, 8);
    Ok(())
}

#[apply(case)]
fn bitcode_is_recognised_but_not_read() -> Outcome {
    on_images(&[(CUDA, Format::Bitcode), (AMD, Format::Bitcode)], |image, _, _| {
        assert_eq!(image.info::<ol_image_format_t>(OL_IMAGE_INFO_FORMAT)?, OL_IMAGE_FORMAT_BITCODE);
        image.each_symbol(&mut |_| unreachable!()).refused(OL_ERRC_UNSUPPORTED);
        image.read_global::<u32>("counter").refused(OL_ERRC_UNSUPPORTED);
        image.with_global("primes", PRIMES).refused(OL_ERRC_UNSUPPORTED);
        Ok(())
    })
}

#[apply(case)]
fn a_bare_image_holds_itself() -> Outcome {
    on_images(&READABLE, |image, _, _| {
        let found = visited(usize::MAX, |visit| image.each_image(visit))?;
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.as_ptr_range())), [image.0.as_ptr_range()]);
        Ok(())
    })
}

#[apply(case)]
fn a_container_holds_its_images_in_order() -> Outcome {
    on_images(&[(CUDA, Format::Container)], |file, _, _| {
        let expected = [Format::Text, Format::Bitcode].map(|format| image_as(CUDA, "basic", format));
        assert!(visited(usize::MAX, |visit| file.each_image(visit))? == expected);
        assert!(visited(1, |visit| file.each_image(visit))? == expected[..1]);
        Unloaded(&file.0[..file.0.len() - 100]).each_image(&mut |_| true).refused(OL_ERRC_INVALID_BINARY);
        Ok(())
    })
}

#[apply(case)]
fn junk_and_half_an_image_are_refused_by_every_call() -> Outcome {
    let formats = [(CPU, Format::Native), (AMD, Format::Native), (CUDA, Format::Native), (CUDA, Format::Fat)];
    on_images(&formats, |image, _, _| {
        for bytes in [&[], &sample(4096)[..], &image.0[..20], &image.0[..image.0.len() / 2]] {
            let bad = Unloaded(bytes);
            bad.each_image(&mut |_| unreachable!()).refused(OL_ERRC_INVALID_BINARY);
            bad.each_symbol(&mut |_| unreachable!()).refused(OL_ERRC_INVALID_BINARY);
            bad.info_bytes(OL_IMAGE_INFO_ARCHITECTURE).refused(OL_ERRC_INVALID_BINARY);
            bad.read_global::<[u32; 4]>("primes").refused(OL_ERRC_INVALID_BINARY);
            bad.with_global("primes", PRIMES).refused(OL_ERRC_INVALID_BINARY);
        }
        Ok(())
    })
}
