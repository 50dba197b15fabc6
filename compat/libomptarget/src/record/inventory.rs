//! The memory that is live on a device when a kernel starts. What allocators and lanes only keep for later is not.

use std::collections::BTreeMap;

use offload::{Address, MemoryKind};
use offload_recording::Kind;
use offload_support::{Privates, Section};

use super::Recorder;
use super::module::Module;
use crate::abi::Variable;
use crate::clauses::Clauses;

pub struct Entry<'a> {
    pub name: Option<String>,
    pub kind: Kind,
    pub size: usize,
    /// For a variable of the image.
    pub loaded: Option<&'a [u8]>,
}

pub struct Inventory<'a> {
    recorder: &'a Recorder,
    module: &'a Module,
    /// By address. No two overlap.
    pub entries: BTreeMap<Address, Entry<'a>>,
}

impl<'a> Inventory<'a> {
    /// What may lie inside something else comes after it: a program can map data into its own allocations.
    pub fn take(
        recorder: &'a Recorder,
        module: &'a Module,
        clauses: &Clauses,
        privates: &Privates,
        arguments: &[usize],
    ) -> Self {
        let (device, mut all) = (recorder.device, Self { recorder, module, entries: BTreeMap::new() });
        for variable in &module.variables {
            let (name, loaded) = (Some(variable.name.clone()), &variable.loaded);
            all.insert(
                variable.address,
                Entry { name, kind: Kind::Variable, size: loaded.len(), loaded: Some(loaded) },
            );
        }
        for (address, size, kind) in device.heap.allocations() {
            all.add(None, kind, address, size);
        }
        let mappings =
            device.environment.mappings().into_iter().map(|mapping| (mapping.host, mapping.device));
        let copies =
            clauses.privates.iter().enumerate().map(|(index, item)| (item.section, privates.address(index)));
        for (Section { size, label, .. }, address) in mappings.chain(copies) {
            all.add(Variable(label).name(), MemoryKind::Device, address, size);
        }
        // Such as what OpenACC allocated.
        for &word in arguments {
            if recorder.reserved.contains(&word)
                && !all.overlaps(word, 1)
                && let Ok(allocation) = device.environment.context().allocation(word)
            {
                all.add(None, MemoryKind::Device, allocation.base, allocation.size);
            }
        }
        all
    }

    fn add(&mut self, name: Option<String>, kind: MemoryKind, address: Address, size: usize) {
        let kind = match kind {
            // A constant, which comes back with its image.
            _ if self.module.addresses.contains(&address) => return,
            _ if self.recorder.reserved.contains(&address) => Kind::Fixed,
            MemoryKind::Device => Kind::Device,
            MemoryKind::Managed => Kind::Managed,
            MemoryKind::Host => Kind::Host,
        };
        self.insert(address, Entry { name, kind, size, loaded: None });
    }

    fn insert(&mut self, address: Address, entry: Entry<'a>) {
        if entry.size > 0 && !self.overlaps(address, entry.size) {
            self.entries.insert(address, entry);
        }
    }

    fn overlaps(&self, address: Address, size: usize) -> bool {
        self.entries
            .range(..address + size)
            .next_back()
            .is_some_and(|(start, entry)| start + entry.size > address)
    }
}
