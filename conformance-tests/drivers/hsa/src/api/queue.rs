use crate::abi::{Address, Handle, Optional, Out};
use crate::agent::{Agent, GROUP_SEGMENT_SIZE};
use crate::handlers::{self, QueueCallback};
use crate::settings::SETTINGS;
use crate::status::{ensure, require};
use crate::{call, machine};

entry_points! {
    fn hsa_queue_create(
        agent: Handle,
        size: u32,
        queue_type: u32,
        callback: Optional<QueueCallback>,
        data: Address,
        private_segment_size: u32,
        group_segment_size: u32,
        queue: Out<Address>,
    ) {
        let (agent, most) = (Agent::get_gpu(agent)?, SETTINGS.queue_size);
        require!(size.is_power_of_two() && size <= most, INVALID_ARGUMENT, "{size} is not a power of two up to {most}");
        require!(queue_type <= 2, INVALID_ARGUMENT, "{queue_type} is not a type of queue");
        require!(
            group_segment_size <= GROUP_SEGMENT_SIZE || group_segment_size == u32::MAX,
            INVALID_ARGUMENT,
            "no kernel can have a group segment of {group_segment_size} bytes"
        );
        let mut machine = machine::lock();
        let existing = machine.queues.values().filter(|queue| queue.agent == agent).count();
        ensure!(existing < SETTINGS.queues as usize, OUT_OF_RESOURCES);
        let created = crate::queue::create(&mut machine, agent, size.max(SETTINGS.least_queue_size()), queue_type);
        created.callback = callback.0.map(|callback| (callback, data));
        queue.set(created.address())
    }

    fn hsa_queue_destroy(queue: Address) {
        let mut guard = machine::lock();
        // ROCr waits for the handlers' thread to let go of the queue.
        require!(!handlers::is_this_thread(), INVALID_QUEUE, "a handler destroyed a queue, which never returns");
        while guard.handlers.told == Some(queue) {
            guard = machine::wait(guard, None);
        }
        let doomed = guard.queue(queue)?;
        let unfinished = doomed.queued.len() + doomed.active.len();
        require!(
            unfinished == 0 || guard.has_stopped_queue,
            INVALID_QUEUE,
            "the queue has {unfinished} packets that are not complete"
        );
        if let Some(mut doomed) = guard.queues.remove(&queue) {
            doomed.stop(&mut guard.signals);
        }
        guard.doorbells.retain(|_, owner| *owner != queue);
        machine::wake();
        Ok(())
    }

    fn hsa_amd_profiling_set_profiler_enabled(queue: Address, enable: i32) {
        machine::lock().queue(queue)?.is_profiled = enable != 0;
        Ok(())
    }
}

operations! {
    fn hsa_queue_load_read_index_scacquire(queue: Address) -> u64 {
        call::is_only_a_poll();
        Ok(machine::lock().queue(queue)?.poll_read_index())
    }

    fn hsa_queue_load_write_index_relaxed(queue: Address) -> u64 {
        call::is_only_a_poll();
        Ok(machine::lock().queue(queue)?.write_index())
    }

    fn hsa_queue_add_write_index_relaxed(queue: Address, value: u64) -> u64 {
        let mut machine = machine::lock();
        let queue = machine.queue(queue)?;
        let before = queue.write_index();
        queue.set_write_index(before.wrapping_add(value)).map(|()| before)
    }

    fn hsa_queue_store_write_index_screlease(queue: Address, value: u64) -> () {
        machine::lock().queue(queue)?.set_write_index(value)
    }
}
