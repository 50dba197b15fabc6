//! The memory that a kernel could reach when it runs.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::abi::words;
use crate::log::hex;
use crate::memory::{self, Kind};
use crate::module::Symbols;
use crate::settings::SETTINGS;

pub fn add(record: &mut Value, symbols: &Symbols, arguments: &[Vec<u8>]) {
    let mut pending: VecDeque<_> = arguments.iter().flat_map(|argument| words(argument)).collect();
    let (mut globals, mut reached) = (Vec::new(), Vec::new());
    memory::with_blocks(|blocks| {
        for (name, &(address, size)) in &symbols.variables {
            let bytes = blocks.near(address).map(|block| block.read(SETTINGS.snapshot)).unwrap_or_default();
            pending.extend(words(&bytes));
            globals.push(json!({"name": name, "address": address, "size": size, "bytes": hex(&bytes)}));
        }
        let mut seen = FxHashSet::default();
        while let Some(word) = pending.pop_front() {
            let Some(block) = blocks.near(word).filter(|block| seen.insert(block.address)) else { continue };
            let kind = match block.kind {
                Kind::Global => continue,
                Kind::Device | Kind::Mapped => "device",
                Kind::Pinned => "pinned",
                Kind::Managed => "managed",
                Kind::Registered => "registered",
            };
            let bytes = block.read(SETTINGS.snapshot);
            pending.extend(words(&bytes));
            reached.push(
                json!({"kind": kind, "address": block.address, "size": block.size, "bytes": hex(&bytes)}),
            );
        }
    });
    record["globals"] = globals.into();
    record["functions"] =
        symbols.functions.iter().map(|(name, address)| json!({"name": name, "address": address})).collect();
    record["memory"] = reached.into();
}
