//! Recordings that are damaged, edited or from elsewhere.

use serde_json::json;

use super::*;

#[track_caller]
fn assert_refused(studio: &Studio, parts: &[&str]) {
    let output = output_with_status(&mut studio.replay("--verify"), TROUBLE);
    assert_says(&output, &[&format!("offload: {}: ", studio.path().display())]);
    assert_says(&output, parts);
    assert!(!output.contains("verified") && !output.contains("panicked"), "{output}");
}

#[test]
fn every_file_is_checked() {
    let studio = Studio::with("saxpy");
    for path in [studio.files("image"), studio.files("memory")].concat() {
        let (whole, name) = (fs::read(&path).unwrap(), path.file_name().unwrap().to_str().unwrap());
        let mut altered = whole.clone();
        altered[whole.len() / 2] ^= 1;
        for (bytes, why) in [(&altered[..], "does not match its checksum"), (&whole[1..], "bytes instead of")]
        {
            fs::write(&path, bytes).unwrap();
            assert_refused(&studio, &[name, "damaged", why]);
        }
        fs::remove_file(&path).unwrap();
        assert_refused(&studio, &[name, "No such file"]);
        fs::write(&path, whole).unwrap();
    }
    assert_eq!(studio.verify(), 1);
}

#[test]
fn a_description_may_be_formatted_anew_but_not_changed_by_accident() {
    let studio = Studio::with("saxpy");
    let (text, compact) = (fs::read_to_string(studio.path()).unwrap(), studio.description().to_string());
    for same in [compact, format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        fs::write(studio.path(), same).unwrap();
        assert_eq!(studio.verify(), 1);
    }
    let utf_16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let wrong = [
        (text.replace("\"trip_count\": 1000", "\"trip_count\": 1001").into(), "does not match its checksum"),
        (
            text.replace("\"version\": 1", "\"version\": 2").into(),
            "has version 2, and this release reads only version 1",
        ),
        (text.as_bytes()[..text.len() / 2].to_vec(), "EOF while parsing"),
        (Vec::new(), "not a recording's JSON"),
        (b"[1]".to_vec(), "not a recording"),
        (utf_16, "not UTF-8"),
    ];
    for (bytes, why) in wrong {
        fs::write(studio.path(), bytes).unwrap();
        assert_refused(&studio, &[why]);
    }
    assert_says(
        &offload().args(["replay", "nowhere.json"]).fails_with(TROUBLE),
        &["nowhere.json", "No such file"],
    );
    assert_says(&offload().args(["replay", "/dev/zero"]).fails_with(TROUBLE), &["not a regular file"]);
}

#[test]
fn a_wrong_edit_is_named() {
    let studio = Studio::with("saxpy");
    let original = studio.description();
    let edits = [
        ("/launch/arguments/0", json!("12"), "\"12\" is not 0x and"),
        ("/launch/teams", json!([1]), "launch.teams: invalid length 1"),
        ("/launch/environment", json!("middle"), "unknown variant `middle`"),
        ("/launch", json!({"teems": 1}), "unknown field `teems`"),
        ("/kernel", json!("other"), "no kernel \"other\""),
        ("/kernel", json!("a\u{0}\u{1b}b"), "cannot be the name of a symbol"),
        ("/image/file", json!("other"), "does not list \"other\""),
        ("/image/file", original["memory"][0]["before"]["file"].clone(), "no device can run"),
        ("/memory/0/size", json!(1 << 30), "runs past the end of"),
        ("/memory/0/before/offset", json!(u64::MAX), "runs past the end of"),
        ("/memory/0/address", json!("0xffffffffffffffff"), "there cannot be 4000 bytes at"),
        ("/memory/0/after", Value::Null, "no outputs"),
        ("/memory/0/kind", json!("variable"), "no global variable named"),
        ("/device/setup", json!({"gpu": {"grid": [1, 1, 1], "block": [1, 1, 1]}}), "another kind of device"),
        ("/device/setup/cpu/libomp", json!("/nowhere/libomp.so.99"), "it needs libomp.so.99"),
    ];
    for (place, value, why) in edits {
        studio.edit(|description| {
            *description = original.clone();
            description.as_object_mut().unwrap().remove("checksum");
            *description.pointer_mut(place).unwrap() = value;
        });
        assert_refused(&studio, &[why]);
    }
}

#[test]
fn files_outside_the_folder_are_not_read() {
    let studio = Studio::with("saxpy");
    let [image] = studio.files("image").try_into().unwrap();
    let (mut old, outside) =
        (image.file_name().unwrap().to_str().unwrap().to_owned(), studio.0.path("outside"));
    fs::rename(&image, &outside).unwrap();
    for new in ["../outside", outside.to_str().unwrap(), "..", ""] {
        studio.edit(|description| {
            description["files"][new] = description["files"].as_object_mut().unwrap().remove(&old).unwrap();
            description["image"]["file"] = new.into();
        });
        assert_refused(&studio, &["is not in its folder"]);
        old = new.into();
    }
}

/// The range then spans the replaying process's own code, wherever that was loaded.
#[test]
fn addresses_that_are_taken_are_an_error() {
    let studio = Studio::with("saxpy");
    studio.edit(|description| memory(description, "x")["address"] = "0x7ff000000000".into());
    assert_refused(&studio, &["cannot have the addresses that it had", "taken"]);
}
