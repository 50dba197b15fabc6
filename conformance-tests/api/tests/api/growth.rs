//! Many queues and threads, large memory, and the limit on an image.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, ptr};

use offload_api_tests::*;

const QUEUES: usize = 1000;
const GIB: usize = 1 << 30;

/// The library's threads in a process.
#[derive(Default)]
struct Threads {
    count: usize,
    awake: usize,
    switches: usize,
}

impl Threads {
    fn now() -> Self {
        Self::in_process(std::process::id())
    }

    fn in_process(id: u32) -> Self {
        let tasks =
            fs::read_dir(format!("/proc/{id}/task")).expect("the process is on this machine").flatten();
        let statuses = tasks.filter_map(|task| fs::read_to_string(task.path().join("status")).ok());
        let mut threads = Self::default();
        for status in statuses.filter(|status| status.starts_with("Name:\toffload-")) {
            let switches = status.lines().filter_map(|line| line.split_once("ctxt_switches:\t"));
            threads.count += 1;
            threads.awake += usize::from(status.contains("State:\tR"));
            threads.switches += switches.map(|(_, count)| count.parse::<usize>().unwrap()).sum::<usize>();
        }
        threads
    }

    /// Waits until there are few, and they sleep. One that looks after peers wakes ten times a second.
    fn come_to_rest() -> Result {
        eventually(|| {
            let before = Self::now();
            pause();
            let after = Self::now();
            Ok(after.count <= QUEUES / 20 && after.awake == 0 && after.switches == before.switches)
        })
    }
}

/// Queues that each wait for an event, and then write their number and call the host.
struct Followers {
    queues: Vec<Queue>,
    numbers: Memory,
    calls: Arc<AtomicUsize>,
}

impl Followers {
    /// `event` is given the queue before, and says what the next is to wait for.
    fn new(on: &Fixture, numbers: Memory, event: impl Fn(Queue) -> Result<Event>) -> Result<Self> {
        let (mut queues, calls) = (Vec::new(), Arc::<AtomicUsize>::default());
        for index in 0..QUEUES {
            let (queue, calls) = (on.new_queue()?, calls.clone());
            queue.wait_for(&[event(*queues.last().unwrap_or(&on.queue))?])?;
            queue.fill(numbers.word(index), &(index as u32).to_ne_bytes())?;
            queue.call(move || _ = calls.fetch_add(1, Ordering::Relaxed))?;
            queues.push(queue);
        }
        Ok(Self { queues, numbers, calls })
    }

    fn rest_behind(self, gate: Gate) -> Outcome {
        Threads::come_to_rest()?;
        assert_eq!(self.calls.load(Ordering::Relaxed), 0);
        gate.open();
        self.queues.iter().rev().try_for_each(|queue| queue.sync())?;
        assert_eq!(self.calls.load(Ordering::Relaxed), QUEUES);
        assert_eq!(self.numbers.read::<u32>()?, Vec::from_iter(0..QUEUES as u32));
        Ok(())
    }
}

#[apply(case)]
fn queues_with_nothing_to_do_take_no_thread(on: &Fixture) -> Outcome {
    let word = on.alloc(4)?;
    for _ in 0..QUEUES {
        let queue = on.new_queue()?;
        queue.fill(word, &[1])?;
        queue.sync()?;
    }
    Ok(Threads::come_to_rest()?)
}

#[apply(case)]
fn queues_that_wait_for_one_event_take_no_thread(on: &Fixture) -> Outcome {
    let (numbers, gate) = (on.alloc(4 * QUEUES)?, on.queue.gate()?);
    let event = on.queue.event()?;
    Followers::new(on, numbers, |_| Ok(event))?.rest_behind(gate)
}

#[apply(case)]
fn queues_that_wait_for_each_other_take_no_thread(on: &Fixture) -> Outcome {
    let (numbers, gate) = (on.alloc(4 * QUEUES)?, on.queue.gate()?);
    Followers::new(on, numbers, Queue::event)?.rest_behind(gate)
}

#[apply(remote_case)]
fn queues_that_wait_for_a_peers_kernel_take_no_thread(on: &Fixture) -> Outcome {
    if !on.is_cpu() {
        skip("a GPU's kernel must not wait for the host");
    }
    let (numbers, word) = (on.alloc(4 * QUEUES)?, on.upload(&[0u32])?);
    on.launch(on.load("waiting")?, "wait_until_set")?.pointer(word).on(on.queue)?;
    let followers = Followers::new(on, numbers, |_| on.queue.event())?;
    eventually(|| Ok(Threads::now().count <= QUEUES / 20))?;
    assert_eq!(followers.calls.load(Ordering::Relaxed), 0);
    word.write(&[1u32])?;
    // With nobody waiting on a queue.
    Ok(eventually(|| Ok(followers.calls.load(Ordering::Relaxed) == QUEUES))?)
}

#[apply(case)]
fn queues_that_were_busy_at_once_give_their_threads_back(on: &Fixture) -> Outcome {
    const BUSY: usize = 32;
    const FEW: usize = 8;
    if !on.is_cpu() {
        skip("a GPU's kernel must not wait for the host");
    }
    let (program, word, runner) = (on.load("waiting")?, on.upload(&[0u32])?, on.observer()?.process_id()?);
    let queues = (0..BUSY).map(|_| on.new_queue()).collect::<Result<Vec<_>>>()?;
    // The second round needs the threads again.
    for _ in 0..2 {
        word.write(&[0u32])?;
        for &queue in &queues {
            on.launch(program, "wait_until_set")?.pointer(word).on(queue)?;
        }
        eventually(|| Ok(Threads::in_process(runner).count >= BUSY - 1))?;
        word.write(&[1u32])?;
        queues.iter().try_for_each(|queue| queue.sync())?;
        eventually(|| Ok(Threads::in_process(runner).count <= FEW))?;
    }
    Ok(())
}

#[apply(case)]
fn sixty_four_threads_each_get_their_own_data_back(on: &Fixture) -> Outcome {
    on_threads(64, |index| {
        let (queue, memory, back) = (on.new_queue()?, on.alloc(8)?, Memory::zeroed(8));
        for round in 0..4 {
            queue.copy(memory, Memory::host(&[index as u32, round]))?;
            queue.copy(back, memory)?;
            queue.sync()?;
            assert_eq!(back.read::<u32>()?, [index as u32, round]);
        }
        Ok(())
    })
    .map(drop)
}

/// Only a few pages are touched.
#[apply(case)]
fn offsets_and_pitches_beyond_4_gib_keep_their_high_bits(on: &Fixture) -> Outcome {
    if on.device.info::<u64>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)? < 7 * GIB as u64 {
        skip("the device has less than 7 GiB");
    }
    let array = on.alloc(5 * GIB)?;
    let [low, high, last] = [8, 4 * GIB + 8, 5 * GIB - 8].map(|offset| array.range(offset, 8));
    low.write(&[1u64])?;
    on.queue.fill(high, &2u64.to_ne_bytes())?;
    on.queue.copy(last, low)?;
    on.queue.sync()?;
    assert_eq!([low.read::<u64>()?, high.read()?, last.read()?], [[1], [2], [1]]);

    let rows = Memory::zeroed(16);
    let shape = ol_strided_copy_t {
        Size: size_of::<ol_strided_copy_t>(),
        Width: 8,
        Rows: 2,
        Planes: 1,
        DstRowPitch: 8,
        DstPlanePitch: 16,
        SrcRowPitch: 4 * GIB,
        SrcPlanePitch: 8 * GIB,
    };
    on.queue.copy_strided(rows, low, shape)?;
    on.queue.sync()?;
    assert_eq!(rows.read::<u64>()?, [1, 2]);
    array.range(5 * GIB - 4, 8).write(&[0u64]).refused(OL_ERRC_INVALID_SIZE);
    Ok(())
}

#[apply(case)]
fn a_large_copy_is_shared_among_threads_and_arrives_whole() -> Outcome {
    let on = Fixture::start()?;
    let words = Vec::from_iter(0..(5 << 20) + 3_u32);
    let array = on.alloc(4 * words.len() + 4)?.range(4, 4 * words.len());
    array.write(&words)?;
    let has_helpers = Threads::now().count > 0;
    assert!(array.read::<u32>()? == words);
    assert_eq!(has_helpers, on.device.info::<u32>(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)? > 1);
    Ok(())
}

/// Touching the image would crash.
#[apply(case)]
fn an_image_that_cannot_fit_is_refused_unread(on: &Fixture) -> Outcome {
    let memory = on.device.info::<u64>(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)? as usize;
    let limit = if on.is_cpu() { memory / 3 } else { memory };
    let (context, device, size) = (on.context.raw(), on.device.raw(), limit + 1);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the mapping is new, and comes with its own length. The output has room.
    let refusals = unsafe {
        let image = libc::mmap(ptr::null_mut(), size, libc::PROT_NONE, flags, -1, 0);
        assert_ne!(image, libc::MAP_FAILED);
        [
            ol!(olCheckBinary(device, image, size)),
            ol!(olCreateProgram(context, device, image, size, &mut ptr::null_mut())),
        ]
    };
    for refusal in refusals.map(|it| it.refused(OL_ERRC_OUT_OF_RESOURCES)) {
        refusal.mentions(&[&format!("has {size} bytes"), &format!("at most {limit}")]);
    }
    Ok(())
}
