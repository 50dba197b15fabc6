//! A CPU device's queues, their workers, and what the core keeps alive for them.

use std::sync::Arc;

use offload::{Context, MemoryKind, Place, Queue};
use offload_process::sync::{Condvar, Mutex, unpoisoned};

use crate::DEVICES;
use crate::checker::{step, together};

crate::models! {
    tasks_run_once_and_in_order_whoever_drives: 400,
    work_goes_on_with_nobody_waiting_and_beside_a_blocked_task: 400,
    events_order_queues: 400,
    a_context_sees_out_the_work_of_destroyed_queues: 400,
    freed_memory_stays_until_its_commands_have_run: 400,
}

/// The letters of the tasks that have run, in order.
#[derive(Default)]
struct Diary {
    letters: Mutex<String>,
    written: Condvar,
}

impl Diary {
    /// Queues a task that writes `letter`, and expects those of `earlier` to be there.
    fn queue(self: &Arc<Self>, queue: &Queue, earlier: &'static str, letter: char) {
        let diary = self.clone();
        let task = move || {
            diary.expect(earlier);
            assert!(!diary.letters.lock().contains(letter), "{letter} ran twice");
            diary.letters.lock().push(letter);
            diary.written.notify_all();
        };
        queue.call(task).unwrap();
    }

    #[track_caller]
    fn expect(&self, letters: &str) {
        let written = self.letters.lock().clone();
        assert!(
            letters.chars().all(|letter| written.contains(letter)),
            "{written:?} lacks some of {letters:?}"
        );
    }

    /// Unlike a wait for a queue, this drives none.
    fn wait_for(&self, letter: char) {
        drop(unpoisoned(self.written.wait_while(self.letters.lock(), |written| !written.contains(letter))));
    }
}

fn start<const QUEUES: usize>() -> (Context, [Queue; QUEUES], Arc<Diary>) {
    let context = Context::new(&DEVICES[..1]).unwrap();
    let queues = [(); QUEUES].map(|()| Queue::new(&context, DEVICES[0]).unwrap());
    (context, queues, Arc::default())
}

fn tasks_run_once_and_in_order_whoever_drives() {
    let (_context, [queue], diary) = start();
    diary.queue(&queue, "", 'a');
    let submit_and_wait = |earlier, letter: char| {
        diary.queue(&queue, earlier, letter);
        queue.synchronize().unwrap();
        diary.expect(&letter.to_string());
    };
    together(&[
        &|| [("a", 'b'), ("ab", 'c')].into_iter().for_each(|(earlier, it)| submit_and_wait(earlier, it)),
        &|| submit_and_wait("a", 'x'),
        &|| {
            if queue.is_idle().unwrap() {
                diary.expect("a");
            }
        },
    ]);
    assert!(queue.is_idle().unwrap());
}

fn work_goes_on_with_nobody_waiting_and_beside_a_blocked_task() {
    let (_context, [blocked, other], diary) = start();
    // The second round meets workers that linger, sleep or are leaving.
    for (first, second) in [('a', 'b'), ('c', 'd')] {
        let own = diary.clone();
        blocked.call(move || own.wait_for(first)).unwrap();
        together(&[&|| diary.queue(&blocked, "a", second), &|| diary.queue(&other, "", first)]);
        diary.wait_for(second);
    }
}

fn events_order_queues() {
    let (_context, [first, second], diary) = start();
    diary.queue(&first, "", 'a');
    let event = first.record(false).unwrap();
    let there_and_back = || {
        second.wait_for(&event).unwrap();
        diary.queue(&second, "a", 'b');
        first.wait_for(&second.record(false).unwrap()).unwrap();
        diary.queue(&first, "ab", 'c');
        diary.wait_for('c');
    };
    let wait = || {
        event.synchronize().unwrap();
        diary.expect("a");
        assert!(event.is_complete().unwrap());
    };
    together(&[&there_and_back, &wait, &|| second.synchronize().unwrap()]);
}

fn a_context_sees_out_the_work_of_destroyed_queues() {
    let (context, [queue], diary) = start();
    diary.queue(&queue, "", 'a');
    diary.queue(&queue, "a", 'b');
    let (context, queue) = (Mutex::new(Some(context)), Mutex::new(Some(queue)));
    let destroy_context = || {
        drop(context.lock().take());
        diary.expect("ab");
    };
    together(&[&|| drop(queue.lock().take()), &destroy_context]);
}

/// A slab that went too early would be unmapped, and its copy would crash.
fn freed_memory_stays_until_its_commands_have_run() {
    let (context, [queue], _) = start();
    let copy_from_freed_memory = || {
        let (memory, mut found) = (context.allocate(DEVICES[0], MemoryKind::Device, 8, 1).unwrap(), 0_u64);
        let (to, from) = (Place::host((&raw mut found).expose_provenance()), Place::on(DEVICES[0], memory));
        queue.call(step).unwrap();
        // SAFETY: `found` outlives the wait, and nothing else is allocated meanwhile.
        unsafe { queue.fill(memory, &[7], 8).and_then(|()| offload::copy(Some(&queue), to, from, 8)) }
            .unwrap();
        context.free(memory).and_then(|()| context.trim()).and_then(|()| queue.synchronize()).unwrap();
        assert_eq!(found.to_ne_bytes(), [7; 8]);
    };
    together(&[&copy_from_freed_memory, &|| (0..2).for_each(|_| queue.synchronize().unwrap()), &|| {
        (0..3).for_each(|_| _ = queue.is_idle().unwrap())
    }]);
}
