//! The memory that a kernel could reach when it runs.

use std::collections::VecDeque;

use common::log::hex;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::abi::{Address, words};
use crate::executable::Loaded;
use crate::memory::{self, Kind};
use crate::settings::SETTINGS;

pub fn add(record: &mut Value, loaded: &Loaded, pointers: impl Iterator<Item = Address>) {
    let mut pending: VecDeque<_> = pointers.collect();
    let (mut globals, mut functions, mut reached) = (Vec::new(), Vec::new(), Vec::new());
    for symbol in loaded.symbols.iter().filter(|symbol| symbol.kernel.is_none()) {
        let (name, address) = (&symbol.name, loaded.address_of(symbol));
        if symbol.is_function {
            functions.push(json!({"name": name, "address": address}));
            continue;
        }
        let bytes = loaded.block.read(address, symbol.size.min(SETTINGS.snapshot));
        pending.extend(words(&bytes));
        globals.push(json!({"name": name, "address": address, "size": symbol.size, "bytes": hex(&bytes)}));
    }
    let mut seen = FxHashSet::default();
    while let Some(word) = pending.pop_front() {
        let Some(block) = memory::find(word, 0) else { continue };
        if block.kind != Kind::Global && seen.insert(block.address) {
            let bytes = block.read(block.address, SETTINGS.snapshot);
            pending.extend(words(&bytes));
            let kind = block.kind.name();
            reached.push(
                json!({"kind": kind, "address": block.address, "size": block.size, "bytes": hex(&bytes)}),
            );
        }
    }
    record["globals"] = globals.into();
    record["functions"] = functions.into();
    record["memory"] = reached.into();
}
