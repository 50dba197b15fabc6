use std::sync::mpsc;

use offload_api_tests::*;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

#[apply(cpu_case)]
fn a_worker_does_not_inherit_a_pinned_submitters_affinity() -> Outcome {
    let all = sched_getaffinity(None)?;
    if all.count() == 1 {
        skip("the process has only one processor");
    }
    let on = Fixture::start()?;
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    sched_setaffinity(None, &one)?;
    let (send, receive) = mpsc::channel();
    on.queue.call(move || send.send(sched_getaffinity(None)).unwrap())?;
    // Waiting on the queue could run the function on this thread.
    assert_eq!(receive.recv()??, all);
    Ok(())
}
