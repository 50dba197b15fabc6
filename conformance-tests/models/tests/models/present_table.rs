//! A device's present table, with transfers that block and with lanes, over real queues.

use std::ptr::with_exposed_provenance;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use offload_support::{
    Attach, AttachWhen, Environment, Flags, Item, Label, Pinning, Section, Transfers, Watch,
};

use crate::DEVICES;
use crate::checker::{step, together};

crate::models! {
    regions_that_share_data_lose_no_result: 400,
    data_directives_meet_regions: 400,
    a_shared_pointer_is_attached_for_everybody: 400,
    a_failed_allocation_disturbs_no_other_thread: 400,
}

/// Words, on the host or on the device. They are atomic only so that threads can share them.
type Words = [AtomicUsize; 4];

const TO_FROM: Flags = Flags::TO.union(Flags::FROM);

/// The two kinds take turns.
fn environment() -> Environment {
    static IS_QUEUED: AtomicBool = AtomicBool::new(true);
    let transfers = if IS_QUEUED.fetch_not(Relaxed) { Transfers::Queued } else { Transfers::Blocking };
    Environment::new(DEVICES[0], Pinning::Off, transfers).unwrap()
}

fn section<T>(data: &T) -> Section {
    Section {
        start: std::ptr::from_ref(data).expose_provenance(),
        size: size_of::<T>(),
        label: Label::default(),
    }
}

fn item(data: &Words, flags: Flags) -> Item {
    Item::new(section(data), section(data).start, flags)
}

fn values(words: &Words) -> [usize; 4] {
    words.each_ref().map(|word| word.load(Relaxed))
}

/// # Safety
/// A kernel was given the address.
unsafe fn words_at<'a>(address: usize) -> &'a Words {
    // SAFETY: a CPU device's memory is in this process.
    unsafe { &*with_exposed_provenance(address) }
}

/// A target region, whose kernel gets the device's copy of the first item.
fn region(
    environment: &Environment,
    items: &mut [Item],
    attaches: &[Attach],
    kernel: impl FnOnce(&Words) + Send + 'static,
) {
    let lane = environment.lane();
    // SAFETY: the items' data outlives the region.
    unsafe { environment.begin_region(&lane, items, attaches, Watch::default()) }.unwrap();
    let address = items[0].translate(items[0].section.start);
    let run = move || {
        step();
        // SAFETY: this is the kernel.
        kernel(unsafe { words_at(address) });
        step();
    };
    let launch = |queue: Option<&offload::Queue>| match queue {
        Some(queue) => queue.call(run),
        None => {
            run();
            Ok(())
        }
    };
    lane.submit(launch).and_then(|()| lane.fetch_results()).and_then(|()| lane.finish()).unwrap();
    // SAFETY: as above, and the lane is finished.
    unsafe { environment.end_region(&lane, items, Watch::default()) }.unwrap();
}

fn add_one(environment: &Environment, data: &Words, index: usize) {
    region(environment, &mut [item(data, TO_FROM)], &[], move |data| _ = data[index].fetch_add(1, Relaxed));
}

fn regions_that_share_data_lose_no_result() {
    let (environment, data) = (environment(), [10, 20, 30, 40].map(AtomicUsize::new));
    let add = |index| add_one(&environment, &data, index);
    together(&[&|| (0..2).for_each(|_| add(0)), &|| add(1), &|| add(2)]);
    assert_eq!((values(&data), environment.mappings()), ([12, 21, 31, 40], vec![]));
}

fn data_directives_meet_regions() {
    let (environment, data) = (environment(), [10, 20, 30, 40].map(AtomicUsize::new));
    let hold = |index: usize| {
        let mut items = [item(&data, Flags::TO)];
        // SAFETY: the data outlives the directives, and the device's copy is this thread's until the second.
        unsafe {
            environment.enter(&mut items, &[], Watch::default()).unwrap();
            words_at(items[0].translate(section(&data).start))[index].fetch_add(1, Relaxed);
            environment.exit(&mut [item(&data, Flags::FROM)], Watch::default()).unwrap();
        }
    };
    together(&[&|| hold(0), &|| hold(1), &|| add_one(&environment, &data, 2)]);
    assert_eq!((values(&data), environment.mappings()), ([11, 21, 31, 40], vec![]));
}

fn a_shared_pointer_is_attached_for_everybody() {
    let (environment, pointee) = (environment(), [10, 20, 30, 40].map(AtomicUsize::new));
    let host = section(&pointee).start;
    let holder = [host, 1, 2, 3].map(AtomicUsize::new);
    let attach = Attach { pointer: section(&holder[0]), value: host, pointee: host, when: AttachWhen::Stale };
    let follow = |index: usize| {
        let mut items = [item(&holder, TO_FROM), item(&pointee, TO_FROM)];
        region(&environment, &mut items, &[attach], move |holder| {
            let pointer = holder[0].load(Relaxed);
            assert!(pointer != host && pointer != 0, "the pointer is not attached");
            // SAFETY: the kernel was given it, in the holder.
            let pointee = unsafe { words_at(pointer) };
            pointee[index].fetch_add(1, Relaxed);
        });
    };
    together(&[&|| follow(0), &|| follow(1), &|| follow(2)]);
    assert_eq!((values(&holder), values(&pointee)), ([host, 1, 2, 3], [11, 21, 31, 40]));
    assert_eq!(environment.mappings(), []);
}

/// The failing directive may be the one that made the shared entry, or may find it there.
fn a_failed_allocation_disturbs_no_other_thread() {
    let (environment, data) = (environment(), [10, 20, 30, 40].map(AtomicUsize::new));
    let fail = || {
        let impossible = Section { start: 1 << 60, size: 1 << 60, label: Label::default() };
        let mut items = [item(&data, Flags::TO), Item::new(impossible, impossible.start, Flags::empty())];
        // SAFETY: only the first item is copied.
        unsafe { environment.enter(&mut items, &[], Watch::default()) }.unwrap_err();
    };
    let read = || {
        region(&environment, &mut [item(&data, Flags::TO)], &[], |data| {
            assert_eq!(values(data), [10, 20, 30, 40])
        });
    };
    together(&[&fail, &read, &read]);
    assert_eq!(environment.mappings(), []);
}
