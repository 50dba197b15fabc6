//! `version_1.json` must open in every later release, so never change it. Its checksums come from xxHash's own library.

use std::fs;

use offload_recording::{Environment, Fallback, Folder, Kind, Recording, Setup, Word};
use serde_json::Value;
use tempfile::TempDir;

const DESCRIPTION: &str = include_str!("version_1.json");

fn open() -> (TempDir, Recording) {
    let folder = TempDir::new().unwrap();
    let files = [
        ("launch.json", DESCRIPTION),
        ("kernel.image", "not really code"),
        ("first.memory", "0123456789abcdef"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let recording = Recording::open(&folder.path().join("launch.json")).unwrap();
    (folder, recording)
}

#[test]
fn it_opens() {
    let (_folder, recording) = open();
    let (record, launch) = (&recording.record, &recording.record.launch);
    assert_eq!((record.kernel.as_str(), recording.image()), ("ké \"\\\n\x1b", &b"not really code"[..]));
    assert_eq!(record.device.setup, Setup::Gpu { grid: [4, 1, 1], block: [128, 1, 1] });
    assert_eq!(launch.arguments, [Word(0x2000_0000_0000), Word(usize::MAX)]);
    assert_eq!((launch.environment, launch.fallback), (Environment::Last, Fallback::Device));
    let memory =
        record.memory.iter().map(|it| (it.kind, str::from_utf8(recording.bytes(it, &it.before)).unwrap()));
    assert_eq!(
        Vec::from_iter(memory),
        [(Kind::Fixed, "01234567"), (Kind::Variable, "2345"), (Kind::Host, "f")]
    );
}

/// A release that writes anything else must give it another version.
#[test]
fn it_is_what_is_written() {
    let (folder, recording) = open();
    let path = Folder::create(folder.path()).unwrap().add(&recording.record).unwrap();
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(parse(&fs::read_to_string(&path).unwrap()), parse(DESCRIPTION));
    assert!(path.ends_with("k______-0001.json"), "{path:?}");
}
