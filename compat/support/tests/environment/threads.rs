//! Threads whose directives meet in one mapping.

use std::sync::Barrier;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use offload_support::{Action, Attach, AttachWhen, Flags, Observer, Operation};

use crate::rig::{Rig, WORD, pattern, read_device, write_device};

const SIZE: usize = 4096;

/// Holds a directive just before `action`, to give a rival the chance to overtake it.
struct Gate {
    action: Action,
    reached: Sender<()>,
    overtaken: Receiver<()>,
}

impl Observer for Gate {
    fn before(&self, operation: &Operation) {
        if operation.action == self.action {
            self.reached.send(()).unwrap();
            // A rival that rightly waits never answers.
            let _ = self.overtaken.recv_timeout(Duration::from_millis(200));
        }
    }

    fn after(&self, _: &Operation) {}
}

fn interrupt(action: Action, directive: impl FnOnce(&Gate), rival: impl FnOnce() + Send) {
    let ((reached, start), (done, overtaken)) = (channel(), channel());
    thread::scope(|scope| {
        scope.spawn(move || {
            start.recv().unwrap();
            rival();
            drop::<Sender<()>>(done);
        });
        directive(&Gate { action, reached, overtaken });
    });
}

fn enter_and_read(rig: &Rig) -> Vec<u8> {
    let mut items = [rig.item(0..SIZE, Flags::TO)];
    rig.enter(&mut items, &[]).unwrap();
    read_device(items[0].translate(rig.origin), SIZE)
}

#[test]
fn every_thread_that_enters_sees_the_data() {
    const THREADS: usize = 4;
    let (rig, start) = (Rig::new(SIZE), Barrier::new(THREADS));
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                start.wait();
                for _ in 0..2000 {
                    assert!(enter_and_read(&rig) == rig.host());
                    rig.exit(&mut [rig.item(0..SIZE, Flags::empty())]).unwrap();
                }
            });
        }
    });
    assert_eq!(rig.environment.mappings(), []);
}

#[test]
fn entering_waits_for_a_mapping_that_is_being_made() {
    for action in [Action::Allocate, Action::ToDevice] {
        let mut rig = Rig::new(SIZE);
        // Recycled device memory must not happen to hold the right bytes.
        rig.write_host(0, &pattern(200 + action as u8, SIZE));
        interrupt(
            action,
            |gate| rig.enter_watched(&mut [rig.item(0..SIZE, Flags::TO)], &[], gate).unwrap(),
            || assert!(enter_and_read(&rig) == rig.host()),
        );
        assert_eq!(rig.environment.mappings()[0].counts.dynamic, 2);
    }
}

#[test]
fn entering_waits_for_results_that_are_on_their_way_out() {
    let (rig, results) = (Rig::new(SIZE), pattern(7, SIZE));
    enter_and_read(&rig);
    write_device(rig.device_address(0), &results);
    interrupt(
        Action::ToHost,
        |gate| rig.exit_watched(&mut [rig.item(0..SIZE, Flags::FROM)], gate).unwrap(),
        || assert!(enter_and_read(&rig) == results),
    );
    assert_eq!(rig.environment.mappings()[0].counts.dynamic, 1);
}

/// The rival records the attachment while the directive allocates, and is held before it writes the pointer.
#[test]
fn entering_does_not_trust_an_attachment_that_is_still_being_written() {
    let rig = Rig::new(SIZE);
    let (holder, pointee) = (|| rig.item(0..WORD, Flags::TO), || rig.item(64..128, Flags::TO));
    let attaches = [Attach { when: AttachWhen::Stale, ..rig.attach(0, 64) }];
    rig.enter(&mut [holder(), pointee()], &[]).unwrap();
    let ((allocating, start), (recorded, go_on), (done, finished)) = (channel(), channel(), channel());
    let (rig, attaches) = (&rig, &attaches);
    thread::scope(|scope| {
        scope.spawn(move || {
            start.recv().unwrap();
            let gate = Gate { action: Action::ToDevice, reached: recorded, overtaken: finished };
            rig.enter_watched(&mut [holder(), pointee()], attaches, &gate).unwrap();
        });
        let gate = Gate { action: Action::Allocate, reached: allocating, overtaken: go_on };
        let mut items = [holder(), pointee(), rig.item(256..512, Flags::empty())];
        rig.enter_watched(&mut items, attaches, &gate).unwrap();
        assert_eq!(read_device(rig.device_address(0), WORD), rig.device_address(64).to_ne_bytes());
        drop::<Sender<()>>(done);
    });
}

/// Each thread drops only its own reference, so the program has no race.
#[test]
fn the_last_release_spares_memory_that_another_exit_is_copying_out() {
    let (rig, results) = (Rig::new(SIZE), pattern(7, SIZE));
    enter_and_read(&rig);
    enter_and_read(&rig);
    write_device(rig.device_address(0), &results);
    interrupt(
        Action::ToHost,
        |gate| rig.exit_watched(&mut [rig.item(0..SIZE, Flags::FROM | Flags::ALWAYS)], gate).unwrap(),
        || rig.exit(&mut [rig.item(0..SIZE, Flags::empty())]).unwrap(),
    );
    assert!(rig.host() == results);
    assert_eq!(rig.environment.mappings(), []);
}
