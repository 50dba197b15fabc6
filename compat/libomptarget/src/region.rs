//! A target region: map, launch, unmap.

use offload::{Address, Grid};
use offload_support::{Item, Pointer};
use smallvec::SmallVec;

use crate::abi::{Launch, LaunchSlot};
use crate::clauses::{Argument, Clauses};
use crate::construct::Construct;
use crate::info;

type Words = SmallVec<[usize; 24]>;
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

            let mut words = Words::new();
            push_arguments(&mut words, launch, &clauses, &privates);
            info::describe_launch(self, key, launch, &words);
            kernel.handle.launch_words(None, Grid::SINGLE, &words, launch.passing)?;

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
fn push_arguments(words: &mut Words, launch: &Launch, clauses: &Clauses, privates: &[Address]) {
    // A CPU kernel has no use for a launch environment, so its slot stays null.
    if launch.slot == LaunchSlot::First {
        words.push(0);
    }
    words.extend(clauses.arguments.iter().map(|&argument| match argument {
        Argument::Value(value) => value,
        Argument::Mapped { item, host } => clauses.items[item as usize].translate(host),
        Argument::Private(index) => {
            let item = &clauses.privates[index as usize];
            privates[index as usize].wrapping_sub(item.section.start.wrapping_sub(item.base))
        }
    }));
}
