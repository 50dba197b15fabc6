//! The thread that speaks up while kernels run: heartbeats, their output, and a crash.

use std::time::{Duration, Instant};

use offload_hal::Error;
use rustix::event::{PollFd, PollFlags, poll};

use super::Server;
use super::crash::{Alarm, Crash};
use crate::protocol::Reply;
use crate::transport::Ending;

const HEARTBEAT: Duration = Duration::from_millis(250);

impl Server {
    pub fn herald(&self, alarm: Alarm) {
        let pipes = self.output.pipes.iter().flatten().map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN));
        let mut looks: Vec<_> = pipes.chain([PollFd::new(&alarm, PollFlags::IN)]).collect();
        let mut last_beat = Instant::now();
        loop {
            let _ = poll(&mut looks, HEARTBEAT.saturating_sub(last_beat.elapsed()).try_into().ok().as_ref());
            self.drain_pipes();
            // A kernel may close a standard stream.
            looks.retain(|look| !look.revents().contains(PollFlags::HUP));
            if let Some(crash) = alarm.crash() {
                self.report(&crash);
            }
            if last_beat.elapsed() >= HEARTBEAT {
                self.send(&Reply::Heartbeat, &[]);
                last_beat = Instant::now();
            }
        }
    }

    fn report(&self, crash: &Crash) -> ! {
        self.forward_output();
        let running = self.dispatch.running_kernels();
        let why = match running.iter().filter_map(|&id| self.programs.kernel_name(id)).collect::<Vec<_>>() {
            suspects if suspects.is_empty() => format!("it crashed outside any kernel: {crash}"),
            suspects => Error::fault(suspects, &crash.to_string()).to_string(),
        };
        self.send(&Reply::Crashed(why), &[]);
        crash.mark_reported();
        self.end(Ending::Agreed, 0)
    }
}
