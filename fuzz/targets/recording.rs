//! Opens a recording's description, beside files that stay the same, and uses it as a replay does.

#![no_main]

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use offload_fuzz::{Seeds, sow, told, within};
use offload_recording::{Comparison, Record, Recording, Relocation, Setup};
use serde_json::{Value, json};

const RELEASED: &str = include_str!("../../tools/recording/tests/version_1.json");

static DESCRIPTION: LazyLock<PathBuf> = LazyLock::new(|| {
    // Beside the executable, since the fuzzer exits without dropping anything.
    let folder = std::env::current_exe().unwrap().with_extension("files");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("kernel.image"), "not really code").unwrap();
    fs::write(folder.join("first.memory"), "0123456789abcdef").unwrap();
    folder.join("launch.json")
});

fuzz_target!(init: sow(seeds), |text: &[u8]| {
    // Truncating it to nothing would make some file systems write it out each time.
    let mut file = fs::File::options().write(true).create(true).truncate(false).open(&*DESCRIPTION).unwrap();
    file.write_all(text).and_then(|()| file.set_len(text.len() as u64)).unwrap();
    within((1 << 16) + 512 * text.len(), || {
        told(Recording::open(&DESCRIPTION)).inspect(stage);
    });
});

fn stage(recording: &Recording) {
    const NEW: usize = 0x7d00_0000_0000;
    let (record, mut relocation) = (&recording.record, Relocation::default());
    assert!(!recording.image().is_empty());
    if let Setup::Cpu { image_address, image_size, .. } = record.device.setup {
        relocation.add(image_address.0..image_address.0 + image_size, NEW);
    }
    record.image.indirect.iter().for_each(|it| relocation.add(it.address.0..it.address.0 + it.size, NEW));
    record.memory.iter().for_each(|memory| relocation.add(memory.addresses(), NEW));
    let mut comparison = Comparison::default();
    for memory in &record.memory {
        let relocated = |piece| relocation.bytes(memory.address.0, recording.bytes(memory, piece));
        let (before, after) = (relocated(&memory.before), memory.after.as_ref().map(relocated));
        comparison.add(memory.title(), &before, after.as_ref().unwrap_or(&before), &before);
        if let Some(loaded) = &memory.loaded {
            relocation.learn(memory.address.0, recording.bytes(memory, loaded), &before, |_| false);
        }
    }
    record.launch.arguments.iter().for_each(|word| _ = relocation.word(word.0));
    let written = serde_json::to_string(record).unwrap();
    assert_eq!(serde_json::from_str::<Record>(&written).unwrap(), *record);
}

// Few changes to bytes leave JSON whole, so half of the changes are to its values.
fuzz_mutator!(|text: &mut [u8], size: usize, most: usize, seed: u32| {
    let edited = serde_json::from_slice(&text[..size]).ok().filter(|_| seed.is_multiple_of(2));
    match edited
        .map(|root| with_one_change(root, seed as usize / 2).to_string())
        .filter(|it| it.len() <= most)
    {
        Some(edited) => {
            text[..edited.len()].copy_from_slice(edited.as_bytes());
            edited.len()
        }
        None => fuzzer_mutate(text, size, most),
    }
});

/// Replaces one value with another of the description's, or with an extreme.
fn with_one_change(mut root: Value, choice: usize) -> Value {
    fn list<'a>(value: &'a Value, pointer: String, all: &mut Vec<(String, &'a Value)>) {
        match value {
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(index, it)| list(it, format!("{pointer}/{index}"), all));
            }
            Value::Object(items) => {
                items.iter().for_each(|(name, it)| list(it, format!("{pointer}/{name}"), all))
            }
            _ => {}
        }
        all.push((pointer, value));
    }
    let mut all = Vec::new();
    list(&root, String::new(), &mut all);
    let numbers = [0, 1, 16, 1 << 32, 1 << 60, u64::MAX].into_iter();
    let extremes: Vec<_> =
        numbers.flat_map(|number| [json!(number), json!(format!("{number:#x}"))]).collect();
    let values: Vec<_> =
        all.iter().map(|(_, value)| *value).chain(extremes.iter().cycle().take(all.len())).collect();
    let (pointer, value) =
        (all[choice % all.len()].0.clone(), values[choice / all.len() % values.len()].clone());
    root.pointer_mut(&pointer).into_iter().for_each(|place| *place = value.clone());
    root
}

fn seeds() -> Seeds {
    let mut on_gpu: Value = serde_json::from_str(RELEASED).unwrap();
    on_gpu.as_object_mut().unwrap().remove("checksum");
    let mut on_cpu = on_gpu.clone();
    on_cpu["device"]["setup"] = json!({"cpu": {
        "image_address": "0x7f0000000000", "image_size": 4096, "libomp": "libomp.so",
        "threads": 2, "teams": 0, "teams_thread_limit": 0,
    }});
    Ok(vec![RELEASED.into(), on_gpu.to_string().into(), on_cpu.to_string().into()])
}
