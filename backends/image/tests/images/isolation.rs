//! The copy of an image that goes to the system's loader.

use offload_image::Elf;

use crate::{Outcome, samples};

crate::tests![libgcc_stays_only_for_an_image_that_uses_it];

fn libgcc_stays_only_for_an_image_that_uses_it() -> Outcome {
    let needs = |image: &[u8]| Elf::parse(image).unwrap().needed_libraries().join(&b' ');
    for (operator, expected) in [("+", "libm.so.6 libc.so.6"), ("/", "libgcc_s.so.1 libm.so.6 libc.so.6")] {
        let source = format!("__int128 kernel(__int128 a, __int128 b) {{ return a {operator} b; }}");
        let flags = "-x c -shared -fPIC -nodefaultlibs -Wl,--no-as-needed -lgcc_s -lm -lc";
        let image = samples::clang(flags, source.as_bytes())?;
        assert_eq!(needs(&image), b"libgcc_s.so.1 libm.so.6 libc.so.6");
        assert_eq!(needs(&Elf::parse(&image).unwrap().isolated_copy(&[]).unwrap()), expected.as_bytes());
    }
    Ok(())
}
