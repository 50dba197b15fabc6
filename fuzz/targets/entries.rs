//! Decodes what a library registers. Its pointers are a compiler's, so they are made valid; all else is the input's.

#![no_main]

// libomptarget is a C library, so its decoder is compiled in here.
#[allow(dead_code)]
#[path = "../../compat/libomptarget/src/abi/descriptor.rs"]
mod descriptor;
#[allow(dead_code)]
#[path = "../../compat/libomptarget/src/library.rs"]
mod library;
mod abi {
    pub mod cuda_source {
        /// Nothing that a library registers has one.
        pub enum Signature {}
    }
}

use std::ffi::CStr;

use descriptor::Descriptor;
use offload_fuzz::{Seeds, sow, within};

const NAMES: [&CStr; 4] = [c"kernel", c"", c"linked_decl_tgt_ref_ptr", c"\xff\n"];
static VARIABLES: [u8; 256 + 8] = [0x11; _];

/// How a compiler lays out an entry, in words.
struct Layout {
    size: usize,
    /// The name follows it.
    address: usize,
    first_word: Option<u64>,
}

const CLANG_19: Layout = Layout { size: 4, address: 0, first_word: None };
const CLANG_20: Layout = Layout { size: 7, address: 2, first_word: Some(0) };
const LLVM_REPLAY: Layout = Layout { first_word: Some(0xffff_ffff), ..CLANG_20 };

libfuzzer_sys::fuzz_target!(init: sow(seeds), |input: &[u8]| {
    // The rest is an image, and then the table.
    let [layout, image_count, image_size, rest @ ..] = input else { return };
    let Some((image, table)) = rest.split_at_checked((*image_size).into()) else { return };
    let layout = &[CLANG_19, CLANG_20, LLVM_REPLAY][usize::from(layout % 3)];
    let table = with_valid_pointers(table, layout);
    let ends = |bytes: &[u8]| [bytes.as_ptr_range().start, bytes.as_ptr_range().end].map(|it| it.expose_provenance());
    let ([start, end], table_ends) = (ends(image), table.as_ptr_range());
    let images = [[start, end, 0, 0], [0; 4], [end, start, 0, 0]];
    let count = isize::from(image_count.cast_signed()).min(3).cast_unsigned();
    let pointers = [images.as_ptr().cast(), table_ends.start, table_ends.end];
    let [images, first, last] = pointers.map(|it| it.expose_provenance());

    within(4096 + 16 * input.len(), || {
        // SAFETY: a descriptor is a pointer to those four words, and all that they point to is there.
        let library = unsafe {
            std::mem::transmute::<&[usize; 4], Descriptor>(&[count, images, first, last]).decode(false)
        };
        library.clang_version();
        assert!(library.images.iter().all(|it| **it == *image || it.is_empty()));
        let kernels = library.kernels.iter().map(|it| (it.key, 0, &it.name));
        let globals = library.globals.iter().map(|it| (it.address, it.size, &it.name));
        let indirect = library.indirect.iter().map(|it| (it.host.start, it.host.len(), &it.name));
        for (address, size, name) in kernels.chain(globals).chain(indirect) {
            assert!(VARIABLES.as_ptr_range().contains(&(address as *const u8)) && NAMES.contains(&&**name));
            assert!(address.checked_add(size).is_some(), "an entry passes the end of memory");
        }
    });
});

/// Whole entries, in which a pointer is null or leads to one of ours.
fn with_valid_pointers(table: &[u8], layout: &Layout) -> Vec<u64> {
    let mut words: Vec<_> = table.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect();
    words.truncate(words.len() - words.len() % layout.size);
    for entry in words.chunks_mut(layout.size) {
        entry[0] = layout.first_word.unwrap_or(entry[0]);
        let [address, name] = [0, 1].map(|it| entry[layout.address + it] as usize);
        let variable = (address != 0).then(|| VARIABLES[address % 256..].as_ptr().expose_provenance());
        entry[layout.address] = variable.unwrap_or(0) as u64;
        // clang 19 names every entry, and its tables are known by that.
        let has_name = name != 0 || layout.first_word.is_none();
        let name = has_name.then(|| NAMES[name % NAMES.len()].as_ptr().expose_provenance());
        entry[layout.address + 1] = name.unwrap_or(0) as u64;
    }
    words
}

fn seeds() -> Seeds {
    const IMAGE: &[u8] = b"Debian clang version 22.1.0";
    // A kernel, a variable, a link, an indirect function, a requirement and a virtual table.
    let entries = [(4, 0, 0), (4, 4, 0), (2, 8, 1), (4, 8, 8), (1, 0, 0x10), (4, 40, 0x20)];
    let short = entries.map(|(name, size, flags)| [8, name, size, flags | 8 << 32]);
    let long = |start: u64| entries.map(|(name, size, flags)| [0, start | flags << 32, 8, name, size, 8, 0]);
    let tables = [short.concat(), long(0x1_0001).concat(), long(0).concat()];
    let seed = |(table, layout): (Vec<u64>, u8)| {
        let start = [&[layout, 1, IMAGE.len() as u8], IMAGE].concat();
        start.into_iter().chain(table.into_iter().flat_map(u64::to_ne_bytes)).collect()
    };
    Ok(tables.into_iter().zip(0..).map(seed).collect())
}
