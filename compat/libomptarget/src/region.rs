//! A target region: map, launch, unmap.

use offload::Address;
use offload_support::{Item, Pointer};
use smallvec::SmallVec;

use crate::abi::Launch;
use crate::clauses::{Argument, Clauses};
use crate::construct::Construct;
use crate::cpu_launch::CpuLaunch;
use crate::error::Result;
use crate::image::Kernel;
use crate::witness::Witness;
use crate::{info, libomp};

/// A region between its start and its end. It must not move once it has been launched.
pub struct Region {
    pub construct: Construct,
    clauses: Clauses,
    /// The device addresses of [`Clauses::privates`].
    privates: SmallVec<[Address; 4]>,
    call: CpuLaunch,
    witness: Witness,
}

impl Region {
    #[inline(always)]
    pub fn new(construct: Construct, kernel: Kernel, launch: &Launch) -> Self {
        let (call, witness) = (CpuLaunch::new(kernel.handle, launch), Witness::of(&construct));
        Self { construct, clauses: Clauses::default(), privates: SmallVec::new(), call, witness }
    }

    /// Maps the data, and works out the kernel's arguments.
    ///
    /// # Safety
    /// `launch` is a compiler's, for the kernel that `key` stands for, and the data that it names stays valid
    /// until the region is [finished](Self::finish).
    #[inline(always)]
    pub unsafe fn enter(&mut self, key: usize, launch: &Launch) -> Result<()> {
        let Self { construct, clauses, privates, call, witness } = self;
        let environment = &construct.device.environment;
        // SAFETY: as promised.
        unsafe {
            construct.decode(&launch.maps, clauses)?;
            if !clauses.items.is_empty() {
                environment.enter(&mut clauses.items, &clauses.attaches, witness.watch())?;
                witness.mapped(&clauses.items, true);
            }
            for item in &clauses.privates {
                privates.push(environment.private_copy(
                    item,
                    &captures_in(item, clauses),
                    witness.watch(),
                )?);
            }
        }
        call.words.extend(clauses.arguments.iter().map(|&argument| match argument {
            Argument::Value(value) => value,
            Argument::Mapped { item, host } => clauses.items[item as usize].translate(host),
            Argument::Private(index) => {
                let item = &clauses.privates[index as usize];
                privates[index as usize].wrapping_sub(item.section.start.wrapping_sub(item.base))
            }
        }));
        info::describe_launch(construct, key, launch, &call.words);
        Ok(())
    }

    /// Has `launch` run the kernel, or arrange for it to be run.
    #[inline(always)]
    pub fn submit<T>(&mut self, launch: impl FnOnce(&mut CpuLaunch) -> T) -> T {
        self.witness.submit(self.call.teams, || launch(&mut self.call))
    }

    /// # Safety
    /// The kernel has run.
    #[inline(always)]
    pub unsafe fn finish(&mut self) -> Result<()> {
        let (environment, watch) = (&self.construct.device.environment, self.witness.watch());
        if !self.clauses.items.is_empty() {
            // SAFETY: promised to `enter`.
            unsafe { environment.exit(&mut self.clauses.items, watch) }?;
        }
        for (item, &address) in self.clauses.privates.iter().zip(&self.privates) {
            environment.discard(item.section, address, watch)?;
        }
        Ok(())
    }
}

/// Runs a region from start to end on this thread.
///
/// # Safety
/// As for [`Region::enter`].
#[inline]
pub unsafe fn run(construct: Construct, key: usize, launch: &Launch) -> Result<()> {
    let kernel = construct.device.programs.kernel(key)?;
    let mut region = Region::new(construct, kernel, launch);
    // SAFETY: as promised, and in that order.
    unsafe {
        region.enter(key, launch)?;
        region.submit(|call| {
            let _alone =
                (kernel.sees_its_thread && !construct.alone).then(|| libomp::leave_team(call.teams == 0));
            call.run()
        })?;
        region.finish()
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
