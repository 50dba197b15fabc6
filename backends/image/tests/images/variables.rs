//! Initial values.

use offload_image::nvidia::Capability;
use offload_image::{Error, Image, Listing, Storage, read_variable, write_global, write_variable};

use crate::{Missing, Outcome, samples};

crate::tests![
    every_format_gives_the_values_of_the_source,
    a_write_changes_the_variable_and_nothing_else,
    a_value_that_would_not_last_is_not_written,
    packed_relocations_count_too,
    a_fat_binary_is_written_in_every_member_or_in_none,
    a_wrong_name_or_size_is_reported,
];

/// The images whose variables have bytes of their own.
fn plain_images() -> Result<[Vec<u8>; 4], Missing> {
    let cubin = samples::cubin("sm_90")?;
    let binary = samples::fat_binary("", &[("90", &cubin)])?;
    Ok([cubin, binary, samples::shared_object("")?, samples::code_object("gfx90a")?])
}

fn encoded_images() -> Result<[Vec<u8>; 2], Missing> {
    Ok([samples::ptx("sm_90")?, samples::fat_binary("--compress-all", &[("90", &samples::cubin("sm_90")?)])?])
}

fn storage(image: &[u8], name: &str) -> Storage {
    Listing::of(image).unwrap().variables().find(|(other, ..)| *other == name.as_bytes()).unwrap().2.storage
}

fn every_format_gives_the_values_of_the_source() -> Outcome {
    let values: [(&str, &[u8]); 6] = [
        ("answer", &42_i32.to_le_bytes()),
        ("negative", &(-2_i16).to_le_bytes()),
        ("half", &0.5_f64.to_le_bytes()),
        ("zeros", &[0; 32]),
        ("mostly_zeros", &7_u128.to_le_bytes()),
        ("scale", &[1_f32, 2.0].map(f32::to_le_bytes).concat()),
    ];
    let plain = plain_images()?.map(|image| (image, Storage::Plain));
    for (image, usual) in plain.into_iter().chain(encoded_images()?.map(|image| (image, Storage::Encoded))) {
        for (name, expected) in values {
            let mut value = read_variable(&image, name.as_bytes(), expected.len()).unwrap();
            value.resize(expected.len(), 0);
            assert_eq!(value, expected, "{name}");
        }
        let found = ["answer", "zeros", "pointer"].map(|name| storage(&image, name));
        assert_eq!(found, [usual, Storage::Zero, Storage::Relocated]);
    }
    Ok(())
}

fn a_write_changes_the_variable_and_nothing_else() -> Outcome {
    for original in plain_images()? {
        let symbols = Image::parse(&original).unwrap().symbols().unwrap();
        // One of them lies next to `pointer`, whose relocation must not count.
        for name in ["answer", "negative", "half", "mostly_zeros", "scale"].map(str::as_bytes) {
            let global = symbols.global(name).unwrap();
            let (value, mut by_name, mut by_offset) =
                (vec![0xab; global.size], original.clone(), original.clone());
            write_variable(&mut by_name, name, &value).unwrap();
            assert!(write_global(&mut by_offset, global, &value));
            assert!(by_name == by_offset);
            assert_eq!(read_variable(&by_name, name, global.size).unwrap(), value);
            assert_eq!(by_name.iter().zip(&original).filter(|(new, old)| new != old).count(), global.size);
        }
    }
    Ok(())
}

#[track_caller]
fn assert_not_written(original: &[u8], name: &str, why: &str) {
    let symbols = Image::parse(original).unwrap().symbols().unwrap();
    let (global, mut image) = (symbols.global(name.as_bytes()).unwrap(), original.to_vec());
    let value = vec![0xab; global.size];
    assert!(!write_global(&mut image, global, &value));
    let message = write_variable(&mut image, &global.name, &value).unwrap_err().to_string();
    assert!(message.contains(name) && message.contains(why), "{message}");
    assert!(image == original);
}

fn a_value_that_would_not_last_is_not_written() -> Outcome {
    for image in plain_images()? {
        assert_not_written(&image, "zeros", "has no bytes in the image");
        assert_not_written(&image, "pointer", "holds an address");
    }
    for image in encoded_images()? {
        assert_not_written(&image, "answer", "PTX text or compressed code");
    }
    Ok(())
}

fn packed_relocations_count_too() -> Outcome {
    let image = samples::shared_object("-Wl,-Bsymbolic,-z,pack-relative-relocs")?;
    assert!(image.windows(9).any(|name| name == b".relr.dyn"));
    assert_not_written(&image, "pointer", "holds an address");
    Ok(())
}

fn a_fat_binary_is_written_in_every_member_or_in_none() -> Outcome {
    let (for_80, for_90) = (samples::cubin("sm_80")?, samples::cubin("sm_90")?);
    let mut binary = samples::fat_binary("", &[("80", &for_80), ("90", &for_90)])?;
    write_variable(&mut binary, b"answer", b"four").unwrap();
    let offsets = [8, 9].map(|major| {
        let symbols = Image::parse(&binary).unwrap().symbols_for(Capability { major, minor: 0 }).unwrap();
        symbols.global(b"answer").unwrap().image_offset.unwrap()
    });
    assert_ne!(offsets[0], offsets[1]);
    assert_eq!(offsets.map(|offset| &binary[offset..][..4]), [b"four"; 2]);

    let with_ptx = samples::fat_binary("", &[("90", &for_90), ("80", &samples::ptx("sm_80")?)])?;
    let mut binary = with_ptx.clone();
    assert!(matches!(write_variable(&mut binary, b"answer", b"four"), Err(Error::OutOfReach { .. })));
    assert!(binary == with_ptx);
    Ok(())
}

fn a_wrong_name_or_size_is_reported() -> Outcome {
    let mut image = samples::shared_object("")?;
    for (name, size, expected) in [
        ("answer", 8, r#"the variable "answer" has 4 bytes, but the value has 8"#),
        ("helper", 4, r#"the image has no global variable "helper""#),
        ("\x1b[2J", 4, r#"the image has no global variable "\u{1b}[2J""#),
    ] {
        assert_eq!(read_variable(&image, name.as_bytes(), size).unwrap_err().to_string(), expected);
        assert_eq!(
            write_variable(&mut image, name.as_bytes(), &vec![0; size]).unwrap_err().to_string(),
            expected
        );
    }
    let symbols = Image::parse(&image).unwrap().symbols().unwrap();
    assert!(!write_global(&mut image, symbols.global(b"answer").unwrap(), &[0; 8]));
    Ok(())
}
