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
        let mut looks = [PollFd::new(&self.output.watch, PollFlags::IN), PollFd::new(&alarm, PollFlags::IN)];
        let mut last_beat = Instant::now();
        loop {
            let _ = poll(&mut looks, HEARTBEAT.saturating_sub(last_beat.elapsed()).try_into().ok().as_ref());
            self.drain_pipes();
            if let Some(crash) = alarm.crash() {
                self.report(&crash);
            }
            if last_beat.elapsed() >= HEARTBEAT {
                self.send(&Reply::Heartbeat, &[]);
                last_beat = Instant::now();
            }
        }
    }

    pub(super) fn report(&self, crash: &Crash) -> ! {
        self.forward_output();
        let running = self.dispatch.running_kernels();
        let why = match running.iter().filter_map(|&it| self.programs.name_of(it)).collect::<Vec<_>>() {
            suspects if suspects.is_empty() => format!("it crashed outside any kernel: {crash}"),
            suspects => Error::fault(suspects, &crash.to_string()).to_string(),
        };
        self.send(&Reply::Faulted(crash.0.clone().into()), &[]);
        self.send(&Reply::Crashed(why), &[]);
        crash.mark_reported();
        self.end(Ending::Agreed, 0)
    }
}
