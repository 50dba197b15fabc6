//! Finding images in files.

use offload_image::find_images;

use crate::Outcome;
use crate::samples::{self, BY_HAND, SAMPLE_C};

crate::tests![
    containers_follow_each_other,
    a_version_2_container_has_several_entries,
    a_linked_file_holds_the_packages_of_its_inputs,
    a_bare_image_is_its_own_only_image,
    other_files_are_named,
];

fn containers_follow_each_other() -> Outcome {
    let file = samples::containers(b"first", b"second image")?;
    assert_eq!(find_images(&file).unwrap(), [&b"first"[..], b"second image"]);
    Ok(())
}

fn a_version_2_container_has_several_entries() -> Outcome {
    let mut file = samples::version_2_container(b"first");
    assert_eq!(find_images(&file).unwrap(), [&b"first"[..], b"last"]);
    file[4] = 3;
    let message = find_images(&file).unwrap_err().to_string();
    assert_eq!(message, "the offload container has version 3; only 1 and 2 are known");
    Ok(())
}

fn a_linked_file_holds_the_packages_of_its_inputs() -> Outcome {
    let binary = samples::fat_binary("", &[("80", BY_HAND)])?;
    let section = |name| format!(".section {name}, \"a\"\n.balign 256\n.incbin \"package\"\n");
    let object = |name, package: &[u8]| {
        samples::run(
            "clang-22",
            "-c in.s -o out",
            &[("in.s", section(name).as_bytes()), ("package", package)],
        )
    };
    let (containers, fat) = (
        object(".llvm.offloading", &samples::version_2_container(b"first"))?,
        object(".nv_fatbin", &binary)?,
    );
    let inputs = [("a.o", &*containers), ("b.o", &fat)];
    let library = samples::run("clang-22", "-shared -nostdlib a.o a.o b.o b.o -o out", &inputs)?;
    assert_eq!(find_images(&library).unwrap(), [&b"first"[..], b"last", b"first", b"last", &binary, &binary]);
    Ok(())
}

fn a_bare_image_is_its_own_only_image() -> Outcome {
    for image in [BY_HAND, &samples::cubin("sm_90")?, &samples::shared_object("")?] {
        assert!(find_images(image).unwrap() == [image]);
    }
    for host_only in [samples::clang("-x c -c", SAMPLE_C)?, samples::clang("-x c", b"int main() {}")?] {
        assert!(find_images(&host_only).unwrap().is_empty());
    }
    Ok(())
}

fn other_files_are_named() -> Outcome {
    for (file, what) in
        [(&b""[..], "empty"), (b"!<arch>\n", "a static archive"), (SAMPLE_C, "in an unknown format")]
    {
        let message = find_images(file).unwrap_err().to_string();
        assert!(message.starts_with(&format!("the file is {what}, not")), "{message}");
    }
    Ok(())
}
