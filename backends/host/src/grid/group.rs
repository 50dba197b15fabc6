//! Runs groups on one thread.
//!
//! A row starts as one fiber, in which the kernel's own loop goes through every item. If the first item of a group calls
//! a barrier, the others get a fiber each, and all take turns until the group ends. So nobody need know beforehand
//! whether a kernel has barriers, and one that has none pays for one fiber a row.

use std::ffi::CStr;
use std::fmt;
use std::mem::MaybeUninit;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use offload_hal::{Address, Error, Geometry, Result};
use offload_process::fork::LazyHolder;
use offload_process::sync::Mutex;
use offload_process::thread;
use offload_sys::ol_dimensions_t;

use super::contract::{Entry, Work};
use super::fiber::{Arrival, Fiber, barrier};
use super::schedule::Row;
use super::stacks::Stacks;
use crate::machine;

/// What is the same for every group of a launch.
pub struct Call<'a> {
    pub name: &'a str,
    pub entry: Entry,
    /// The array of their addresses.
    pub arguments: Address,
    pub geometry: Geometry,
    pub stack_size: usize,
}

/// The memory that a thread needs to run groups.
#[derive(Default)]
pub struct Runner {
    /// As large as a thread's, so that a kernel with no barrier has as much as a plain one.
    first_stack: Stacks,
    other_stacks: Stacks,
    shared_memory: Vec<MaybeUninit<Line>>,
}

#[repr(align(64))]
struct Line(#[expect(dead_code, reason = "kernels read it")] [u8; 64]);

impl Runner {
    /// Idle runners are kept, one for each processor, since mapping stacks takes far longer than a small launch.
    pub fn borrow<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        static IDLE: Mutex<Vec<Runner>> = Mutex::new(Vec::new());
        static ACROSS_FORK: LazyHolder = LazyHolder::new(|| {
            let idle = IDLE.lock();
            Box::new(move |_| drop(idle))
        });
        ACROSS_FORK.add();
        let mut runner = IDLE.lock().pop().unwrap_or_default();
        let outcome = work(&mut runner);
        let mut idle = IDLE.lock();
        if idle.len() < machine::processor_count() as usize {
            idle.push(runner);
        }
        outcome
    }

    /// Once another group `has_failed`, the row is abandoned within a round of barriers.
    ///
    /// # Safety
    /// The call is valid, and the row lies in its grid.
    pub unsafe fn run(
        &mut self,
        call: &Call<'_>,
        Row { x, y, z }: Row,
        has_failed: &AtomicBool,
    ) -> Result<()> {
        static THREAD_STACK: LazyLock<usize> = LazyLock::new(thread::kernel_stack);
        let Geometry { groups, group_size, shared_memory } = call.geometry;
        self.first_stack.reserve(1, call.stack_size.max(*THREAD_STACK))?;
        self.shared_memory.reserve(shared_memory.div_ceil(size_of::<Line>()));
        let [num_groups, group_size] = [groups, group_size].map(|ol_dimensions_t { x, y, z }| [x, y, z]);
        let mut work = Work {
            num_groups,
            group_size,
            first_group: [x.start, y, z],
            end_group: x.end,
            first_item: [0; 3],
            end_item: group_size,
            shared_memory: self.shared_memory.as_mut_ptr().cast(),
            barrier,
            has_failed,
        };
        let mut others = Vec::new();
        while work.first_group[0] < x.end && !has_failed.load(Ordering::Relaxed) {
            // SAFETY: as promised; the last fiber on this stack is gone.
            let mut first = unsafe { Fiber::new(self.first_stack.lend(0), call, work) };
            let Some(&arrival) = first.resume() else { break };
            work.first_group[0] = arrival.group;
            // SAFETY: as promised.
            unsafe { self.take_turns(call, work, first, arrival, &mut others) }?;
            work.first_group[0] += 1;
        }
        Ok(())
    }

    /// Finishes the first group of `work`, in which `first` has come to a barrier.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn take_turns(
        &mut self,
        call: &Call<'_>,
        work: Work,
        mut first: Fiber,
        arrival: Arrival,
        others: &mut Vec<Fiber>,
    ) -> Result<()> {
        let mut expected = Some(arrival);
        if arrival.item != 0 {
            return Err(divergence(call, &work, None, arrival.item, expected));
        }
        let count = work.group_size.iter().product::<u32>() as usize - 1;
        others.clear();
        self.other_stacks.reserve(count, call.stack_size)?;
        let [width, height, _] = work.group_size;
        let (mut item, end_group) = ([0; 3], work.first_group[0] + 1);
        others.extend((0..count).map(|index| {
            item = match item {
                [x, y, z] if x + 1 < width => [x + 1, y, z],
                [_, y, z] if y + 1 < height => [0, y + 1, z],
                [_, _, z] => [0, 0, z + 1],
            };
            let work = Work { end_group, first_item: item, end_item: item.map(|index| index + 1), ..work };
            // SAFETY: as promised; the last fibers on these stacks are gone.
            unsafe { Fiber::new(self.other_stacks.lend(index), call, work) }
        }));
        // SAFETY: `run` has borrowed it.
        while !unsafe { &*work.has_failed }.load(Ordering::Relaxed) {
            for (item, fiber) in (1..).zip(others.iter_mut()) {
                let found = fiber.resume();
                if found.map(|it| it.line) != expected.map(|it| it.line) {
                    return Err(divergence(call, &work, expected, item, found.copied()));
                }
            }
            if expected.is_none() {
                break;
            }
            expected = first.resume().copied();
        }
        Ok(())
    }
}

/// `first` is what became of the group's first item, and `other` of the one numbered `item`.
#[cold]
fn divergence(
    call: &Call<'_>,
    work: &Work,
    first: Option<Arrival>,
    item: u32,
    other: Option<Arrival>,
) -> Error {
    let fate = |arrival: Option<Arrival>| {
        fmt::from_fn(move |out| match arrival {
            Some(Arrival { file, line, .. }) => {
                // SAFETY: the kernel's `__FILE__`, and its image is still loaded.
                write!(out, "waits at {}:{line}", unsafe { CStr::from_ptr(file) }.to_string_lossy())
            }
            None => out.write_str("has returned"),
        })
    };
    let ([width, height, _], group) = (work.group_size, work.first_group);
    let item = [item % width, item / width % height, item / (width * height)];
    let (first, other) = (fate(first), fate(other));
    let cause = format!(
        "not all items of group {group:?} reach a barrier: item [0, 0, 0] {first}, but item {item:?} {other}"
    );
    Error::Kernel { name: call.name.into(), cause }
}
