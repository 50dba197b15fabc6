//! Regions whose copies are queued, as on a GPU. A host function stands for the kernel, or holds the queue.

use std::ffi::c_void;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use offload::sys::olLaunchHostFunction;
use offload_support::{Direction, Flags, Item, Lane, Pinning, Pointer, Privates, Transfers, Watch};

use crate::rig::{Rig, WORD, pattern, read_device, write_device};

const SIZE: usize = 4096;

fn rig() -> Rig {
    let mut rig = Rig::with(SIZE, Pinning::Off, Transfers::Queued);
    // Recycled device memory must not happen to hold the right bytes.
    rig.write_host(0, &pattern(99, SIZE));
    rig
}

fn call_on(lane: &Lane<'_>, work: impl FnOnce() + Send + 'static) {
    type Work = Box<dyn FnOnce() + Send>;
    /// # Safety
    /// `work` is a leaked `Box<Work>`, which this frees.
    unsafe extern "C" fn run(work: *mut c_void) {
        // SAFETY: the box made below, which is run once.
        unsafe { Box::from_raw(work.cast::<Work>())() }
    }
    let work = Box::<Work>::into_raw(Box::new(Box::new(work)));
    let submitted = lane.submit(|queue| {
        // SAFETY: the function takes that box.
        assert!(unsafe { olLaunchHostFunction(queue.unwrap().as_raw(), Some(run), work.cast()) }.is_null());
        Ok(())
    });
    submitted.unwrap();
}

/// Holds the lane until the result is dropped.
fn hold(lane: &Lane<'_>) -> Sender<()> {
    let (opener, opened) = channel();
    call_on(lane, move || _ = opened.recv());
    opener
}

fn begin(rig: &Rig, lane: &Lane<'_>, flags: Flags) -> [Item; 1] {
    let mut items = [rig.item(0..SIZE, flags)];
    // SAFETY: the section lies in the rig's memory.
    unsafe { rig.environment.begin_region(lane, &mut items, &[], Watch::default()) }.unwrap();
    items
}

fn end(rig: &Rig, lane: &Lane<'_>, mut items: [Item; 1]) {
    lane.finish().unwrap();
    // SAFETY: the section lies in the rig's memory.
    unsafe { rig.environment.end_region(lane, &mut items, Watch::default()) }.unwrap();
}

#[test]
fn a_second_region_waits_on_its_lane_for_data_that_is_arriving() {
    let rig = rig();
    let (first, second) = (rig.environment.lane(), rig.environment.lane());
    let gate = hold(&first);
    let (sent, found) = (begin(&rig, &first, Flags::TO), begin(&rig, &second, Flags::TO));

    let (address, (report, seen)) = (rig.device_address(0), channel());
    call_on(&second, move || report.send(read_device(address, SIZE)).unwrap());
    assert!(seen.recv_timeout(Duration::from_millis(100)).is_err(), "the kernel overtook the data");
    // It waits for the first region's copy, not for its kernel.
    let kernel = hold(&first);
    drop(gate);
    assert!(seen.recv().unwrap() == rig.host());

    end(&rig, &second, found);
    drop(kernel);
    end(&rig, &first, sent);
    assert_eq!(rig.environment.mappings(), []);
}

#[test]
fn a_regions_memory_serves_the_next_and_is_freed_by_a_directive_or_a_reset() {
    let rig = rig();
    let region = || {
        let lane = rig.environment.lane();
        let (items, address) = (begin(&rig, &lane, Flags::TO), rig.device_address(0));
        end(&rig, &lane, items);
        address
    };
    let is_allocated = |address| rig.environment.context().allocation(address).is_ok();
    let kept = region();
    assert!(is_allocated(kept) && region() == kept);

    rig.enter(&mut [rig.item(0..SIZE, Flags::TO)], &[]).unwrap();
    assert_eq!(rig.device_address(0), kept);
    rig.exit(&mut [rig.item(0..SIZE, Flags::FROM)]).unwrap();
    assert!(!is_allocated(kept));

    let kept = region();
    rig.environment.clear(Watch::default()).unwrap();
    assert!(!is_allocated(kept));
}

#[test]
fn memory_is_not_freed_while_another_region_has_a_copy_to_it_queued() {
    let rig = rig();
    let lane = rig.environment.lane();
    let gate = hold(&lane);
    let items = begin(&rig, &lane, Flags::TO);
    std::thread::scope(|scope| {
        let deleter = scope.spawn(|| rig.exit(&mut [rig.item(0..SIZE, Flags::DELETE)]).unwrap());
        std::thread::sleep(Duration::from_millis(100));
        assert!(!deleter.is_finished());
        drop(gate);
    });
    end(&rig, &lane, items);
    assert_eq!(rig.environment.mappings(), []);
}

#[test]
fn an_update_waits_for_data_that_is_arriving() {
    let rig = rig();
    let (lane, before) = (rig.environment.lane(), rig.host().to_vec());
    let gate = hold(&lane);
    let items = begin(&rig, &lane, Flags::TO);
    write_device(rig.device_address(0), &pattern(1, SIZE));
    std::thread::scope(|scope| {
        scope.spawn(|| rig.update(&mut [rig.item(0..SIZE, Flags::FROM)], Direction::ToHost).unwrap());
        std::thread::sleep(Duration::from_millis(100));
        drop(gate);
    });
    assert!(rig.host() == before);
    end(&rig, &lane, items);
}

/// Runs a kernel that writes `pattern(1)`, fetches that, and then changes the device's copy to `pattern(2)`.
fn fetch_and_overwrite(rig: &Rig, lane: &Lane<'_>) -> [Item; 1] {
    let items = begin(rig, lane, Flags::FROM);
    let address = rig.device_address(0);
    call_on(lane, move || write_device(address, &pattern(1, SIZE)));
    lane.fetch_results().unwrap();
    lane.finish().unwrap();
    assert!(rig.host() == pattern(99, SIZE), "results reached the program before they were due");
    write_device(address, &pattern(2, SIZE));
    items
}

#[test]
fn results_that_were_fetched_ahead_are_not_copied_again() {
    let rig = rig();
    let lane = rig.environment.lane();
    end(&rig, &lane, fetch_and_overwrite(&rig, &lane));
    assert!(rig.host() == pattern(1, SIZE));
}

#[test]
fn results_are_copied_again_if_another_directive_has_used_the_data() {
    let rig = rig();
    let lane = rig.environment.lane();
    let items = fetch_and_overwrite(&rig, &lane);
    rig.enter(&mut [rig.item(0..8, Flags::empty())], &[]).unwrap();
    rig.exit(&mut [rig.item(0..8, Flags::empty())]).unwrap();
    end(&rig, &lane, items);
    assert!(rig.host() == pattern(2, SIZE));
}

#[test]
fn results_stay_on_the_device_while_another_directive_holds_the_data() {
    let rig = rig();
    let lane = rig.environment.lane();
    let items = fetch_and_overwrite(&rig, &lane);
    rig.enter(&mut [rig.item(0..SIZE, Flags::empty())], &[]).unwrap();
    end(&rig, &lane, items);
    assert!(rig.host() == pattern(99, SIZE));
}

#[test]
fn a_private_array_keeps_the_alignment_of_its_variable() {
    let rig = rig();
    let aligned = rig.origin.next_multiple_of(16) - rig.origin;
    let items = [1..4, aligned + 16..aligned + 60].map(|bytes| rig.item(bytes, Flags::TO));
    let (lane, mut privates) = (rig.environment.lane(), Privates::default());
    // SAFETY: the sections lie in the rig's memory.
    unsafe { privates.make(&lane, &items, |_| [], Watch::default()) }.unwrap();
    lane.finish().unwrap();
    assert_eq!(privates.address(1) % 16, 0);
    privates.discard(&lane, Watch::default()).unwrap();
}

#[test]
fn small_private_copies_travel_together_and_keep_their_alignment() {
    let rig = rig();
    let aligned = rig.origin.next_multiple_of(64) - rig.origin;
    let items = [1..4, aligned + 64..aligned + 128, 1024..SIZE].map(|bytes| rig.item(bytes, Flags::TO));
    let captured = Pointer { host: items[1].section.start + WORD, value: 0x1234 };
    let pointers = |item: &Item| Vec::from_iter((item.section.size == 64).then_some(captured));
    let (lane, mut privates) = (rig.environment.lane(), Privates::default());
    // SAFETY: the sections lie in the rig's memory, and the pointer in one of them.
    unsafe { privates.make(&lane, &items, pointers, Watch::default()) }.unwrap();
    lane.finish().unwrap();

    assert_eq!(privates.address(1) % 64, 0);
    let allocation =
        |index| rig.environment.context().allocation(privates.address(index)).map(|it| it.base).ok();
    assert!(allocation(0) == allocation(1) && allocation(1) != allocation(2));
    let mut expected = rig.host().to_vec();
    expected[captured.host - rig.origin..][..WORD].copy_from_slice(&captured.value.to_ne_bytes());
    for (index, Item { section, .. }) in items.iter().enumerate() {
        assert!(
            read_device(privates.address(index), section.size)
                == expected[section.start - rig.origin..][..section.size]
        );
    }
    privates.discard(&lane, Watch::default()).unwrap();
    // The lane keeps small allocations for its next region.
    drop(lane);
    rig.environment.clear(Watch::default()).unwrap();
    assert_eq!([0, 1, 2].map(allocation), [None; 3]);
}
