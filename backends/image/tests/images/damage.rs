//! Damaged images get an error, and cost little memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use offload_image::nvidia::Capability;
use offload_image::{Error, Image, Listing, find_images, write_global, write_variable};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, TestRunner};

use crate::samples::{self, first_member};
use crate::{Missing, Outcome};

crate::tests![
    every_truncation_of_a_binary_is_refused,
    a_section_past_the_end_is_refused,
    a_member_inflates_only_to_its_stated_size,
    no_damage_causes_a_panic_or_a_large_allocation,
];

/// The samples have a few KiB. A zstd decoder sets aside the window that its input asks for, up to 100 MiB.
const LARGEST_ALLOCATION: usize = 129 << 20;

thread_local!(static LARGEST_SEEN: Cell<usize> = const { Cell::new(0) });

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_SEEN.set(LARGEST_SEEN.get().max(layout.size()));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Also gives the size of the largest allocation that `work` made.
fn watched<T>(work: impl FnOnce() -> T) -> (T, usize) {
    LARGEST_SEEN.set(0);
    (work(), LARGEST_SEEN.get())
}

fn binaries() -> Result<Vec<Vec<u8>>, Missing> {
    let (cubin, ptx) = (samples::cubin("sm_90")?, samples::ptx("sm_80")?);
    Ok(vec![
        samples::fat_binary("--compress=false", &[("90", &cubin), ("80", &ptx)])?,
        samples::fat_binary("--compress-all", &[("90", &cubin), ("80", &ptx)])?,
        samples::zstd_fat_binary("90", &cubin)?,
        samples::shared_object("-Wl,-z,noseparate-code")?,
        samples::code_object("gfx90a")?,
        samples::version_2_container(&cubin),
        cubin,
    ])
}

fn every_truncation_of_a_binary_is_refused() -> Outcome {
    for whole in binaries()? {
        assert!(find_images(&whole).is_ok());
        for length in 4..whole.len() {
            assert!(matches!(find_images(&whole[..length]), Err(Error::Truncated { .. })), "{length}");
        }
    }
    Ok(())
}

fn a_section_past_the_end_is_refused() -> Outcome {
    let cubin = samples::cubin("sm_90")?;
    let table = usize::from_le_bytes(cubin[40..48].try_into().unwrap());
    let size_of_fifth = table + 4 * 64 + 32;
    for (mut bytes, start) in [(samples::fat_binary("", &[("90", &cubin)])?, first_member::CUBIN), (cubin, 0)]
    {
        samples::put(&mut bytes, start + size_of_fifth, 1 << 20);
        assert!(matches!(Image::parse(&bytes), Err(Error::Truncated { part: "section", .. })));
    }
    Ok(())
}

fn a_member_inflates_only_to_its_stated_size() -> Outcome {
    let mut cubin = samples::cubin("sm_90")?;
    cubin.resize(2 << 20, 0);
    let lz4 = samples::fat_binary("--compress-all", &[("90", &cubin)])?;
    for mut binary in [lz4, samples::zstd_fat_binary("90", &cubin)?] {
        for (claim, limit) in [(100, 1 << 20), (1 << 30, 8 << 20), (u64::MAX, 1 << 20)] {
            samples::put(&mut binary, first_member::INFLATED_SIZE, claim);
            let (result, largest) = watched(|| Image::parse(&binary).unwrap().symbols());
            assert!(matches!(result, Err(Error::Damaged(_))) && largest < limit, "{claim}: {largest}");
        }
    }
    Ok(())
}

/// Asks everything that can be asked. Tells whether some image was listed.
fn exercise(file: &[u8]) -> bool {
    let mut listed = false;
    for bytes in find_images(file).unwrap_or_default() {
        let Ok(image) = Image::parse(bytes) else { continue };
        let _ = (image.vendor(), image.architecture(), image.check_for(Capability { major: 8, minor: 0 }));
        let mut copy = bytes.to_vec();
        for global in image.symbols().unwrap_or_default().globals {
            assert!(global.image_offset.is_none_or(|offset| offset + global.size <= bytes.len()));
            write_global(&mut copy, &global, b"four");
        }
        let _ = write_variable(&mut copy, b"answer", b"four");
        if let Ok(listing) = Listing::of(bytes) {
            assert!(listing.variables().all(|(_, size, value)| value.bytes.len() <= size));
            listed = true;
        }
    }
    listed
}

fn no_damage_causes_a_panic_or_a_large_allocation() -> Outcome {
    let replacement = prop_oneof![
        any::<u8>().prop_map(|byte| vec![byte]),
        prop::sample::select(&b"{}()[],;=\"/*.0-\0"[..]).prop_map(|mark| vec![mark]),
        prop::sample::select(&[0, 1 << 31, i64::MAX, -8, -1][..])
            .prop_map(|word| word.to_le_bytes().to_vec()),
    ];
    let edits = prop::collection::vec((any::<Index>(), 0..3, replacement), 1..6);
    let damage = (edits, prop::option::weighted(0.1, any::<Index>()));
    for whole in [binaries()?, vec![samples::ptx("sm_80")?, samples::BY_HAND.to_vec()]].concat() {
        let listed = Cell::new(0);
        let mut runner = TestRunner::new(Config { failure_persistence: None, ..Config::default() });
        let outcome = runner.run(&damage, |(edits, cut)| {
            let mut bytes = whole.clone();
            for (place, region, new) in edits {
                // Headers lie at the start, and an ELF file's tables at the end.
                let last = bytes.len() - 8;
                let at = [place.index(128), last - place.index(last.min(2048)), place.index(last)]
                    [region as usize];
                bytes[at - at % new.len()..][..new.len()].copy_from_slice(&new);
            }
            bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
            let (was_listed, largest) = watched(|| exercise(&bytes));
            listed.set(listed.get() + usize::from(was_listed));
            prop_assert!(largest < LARGEST_ALLOCATION, "{largest} bytes at once");
            Ok(())
        });
        outcome.unwrap();
        assert_ne!(listed.get(), 0, "no case got past the first checks");
    }
    Ok(())
}
