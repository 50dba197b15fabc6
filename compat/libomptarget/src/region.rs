//! A target region: map, launch, unmap.

use offload::Address;
use offload_support::{Item, Pointer};
use smallvec::SmallVec;

use crate::abi::Launch;
use crate::clauses::{Argument, Clauses};
use crate::construct::Construct;
use crate::cpu_launch::{CpuLaunch, Words};
use crate::info;

/// The device addresses of [`Clauses::privates`].
type Privates = SmallVec<[Address; 4]>;

impl Construct {
    /// # Safety
    /// `launch` is a compiler's, for the kernel that `key` stands for, and the data that it names is valid.
    #[inline]
    pub unsafe fn run_region(&self, key: usize, launch: &Launch) {
        let environment = &self.device.environment;
        let mut clauses = Clauses::default();
        // SAFETY: as promised.
        self.carry_out(|watch| unsafe {
            let kernel = self.device.programs.kernel(key)?;
            self.decode(&launch.maps, &mut clauses)?;
            if !clauses.items.is_empty() {
                environment.enter(&mut clauses.items, &clauses.attaches, watch)?;
            }
            let mut privates = Privates::new();
            for item in &clauses.privates {
                privates.push(environment.private_copy(item, &captures_in(item, &clauses), watch)?);
            }

            let mut call = CpuLaunch::new(kernel.handle, launch);
            push_arguments(&mut call.words, &clauses, &privates);
            info::describe_launch(self, key, launch, &call.words);
            call.start(None)?;

            for (item, &address) in clauses.privates.iter().zip(&privates) {
                environment.discard(item.section, address, watch)?;
            }
            if !clauses.items.is_empty() {
                environment.exit(&mut clauses.items, watch)?;
            }
            Ok(())
        });
    }
}

fn captures_in(private: &Item, clauses: &Clauses) -> SmallVec<[Pointer; 8]> {
    let inside = private.section.start..private.section.end().saturating_sub(size_of::<usize>() - 1);
    let captures = clauses.captures.iter().filter(|capture| inside.contains(&capture.pointer));
    captures
        .map(|capture| (capture.pointer, &clauses.items[capture.item as usize]))
        .filter(|(_, item)| item.is_mapped())
        .map(|(host, item)| Pointer { host, value: item.translate(item.section.start) })
        .collect()
}

#[inline]
fn push_arguments(words: &mut Words, clauses: &Clauses, privates: &[Address]) {
    words.extend(clauses.arguments.iter().map(|&argument| match argument {
        Argument::Value(value) => value,
        Argument::Mapped { item, host } => clauses.items[item as usize].translate(host),
        Argument::Private(index) => {
            let item = &clauses.privates[index as usize];
            privates[index as usize].wrapping_sub(item.section.start.wrapping_sub(item.base))
        }
    }));
}
