//! Which thread reads the connection, and which carries out each lane's orders.
//!
//! The *leader* reads, and carries out an order itself when that holds nobody up, so a lone client costs no hand-off. If that
//! takes long, the *deputy* reads in its place until it is free. Other orders go to *workers*, which leave when idle. The
//! leader is always the same thread, because a kernel's own runtime may keep a team for each thread that it has met.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use offload_process::sync::{Condvar, Mutex, MutexGuard, unpoisoned};
use offload_process::thread;
use offload_process::workers::IDLE_LIFETIME;

use super::Server;
use super::crash::HandlerStack;
use super::orders::Job;
use super::programs::Running;
use crate::pages;
use crate::protocol::{Broken, Inbox, LaneId, Order, Request, SLICE};

/// The deputy looks this often, until nothing has happened for [`DROWSY`] looks.
const TICK: Duration = Duration::from_millis(1);
const DROWSY: u32 = 100;

pub struct Dispatch {
    state: Mutex<State>,
    for_leader: Condvar,
    for_deputy: Condvar,
    for_workers: Condvar,
}

#[derive(Default)]
struct State {
    /// `None` while a thread reads.
    inbox: Option<Box<Inbox>>,
    busy: Vec<BusyLane>,
    /// Busy lanes that no thread has yet.
    ready: VecDeque<LaneId>,
    /// What the deputy read last, when the leader was already free.
    passed: Option<Job>,
    leader_works: bool,
    jobs_led: u64,
    deputy_dozes: bool,
    idle_workers: usize,
    /// A worker is on its way to look at `ready`.
    is_summoned: bool,
}

struct BusyLane {
    id: LaneId,
    /// That of the order under way.
    kernel: Option<Running>,
    waiting: VecDeque<Job>,
}

type Locked<'a> = MutexGuard<'a, State>;

impl Dispatch {
    pub fn new(inbox: Inbox) -> Self {
        let state = Mutex::new(State { inbox: Some(Box::new(inbox)), ..State::default() });
        Self { state, for_leader: Condvar::new(), for_deputy: Condvar::new(), for_workers: Condvar::new() }
    }

    pub fn running_kernels(&self) -> Vec<Running> {
        self.state.lock().busy.iter().filter_map(|lane| lane.kernel).collect()
    }

    /// A lane is let go a moment after its last reply.
    pub fn falls_idle(&self) -> bool {
        let (start, is_idle) = (Instant::now(), || self.state.lock().busy.is_empty());
        while !is_idle() && start.elapsed() < SLICE {
            std::thread::sleep(TICK);
        }
        is_idle()
    }
}

impl State {
    #[inline]
    fn index_of(&self, lane: LaneId) -> Option<usize> {
        self.busy.iter().position(|busy| busy.id == lane)
    }

    /// With none left, the lane is let go.
    #[inline]
    fn next_job(&mut self, lane: LaneId) -> Option<Job> {
        let index = self.index_of(lane)?;
        let job = self.busy[index].waiting.pop_front();
        match &job {
            Some(job) => self.busy[index].kernel = job.kernel(),
            None => drop(self.busy.swap_remove(index)),
        }
        job
    }
}

impl Server {
    pub fn lead(&'static self) -> ! {
        let _stack = HandlerStack::install();
        let dispatch = &self.dispatch;
        let mut state = dispatch.state.lock();
        loop {
            state.leader_works = false;
            if state.inbox.is_none() {
                drop(state);
                self.flush();
                state = unpoisoned(
                    dispatch.for_leader.wait_while(dispatch.state.lock(), |it| it.inbox.is_none()),
                );
            }
            let (mut inbox, passed) = (state.inbox.take().expect("it was waited for"), state.passed.take());
            drop(state);
            let mut job = self.own_job(&mut inbox, passed);
            let (lane, more_follow) = (job.lane, inbox.has_frame());

            state = dispatch.state.lock();
            let index = state.index_of(lane);
            state.inbox = Some(inbox);
            if index.is_some() {
                self.hand_on(&mut state, job);
                continue;
            }
            state.busy.push(BusyLane { id: lane, kernel: job.kernel(), waiting: VecDeque::new() });
            (state.leader_works, state.jobs_led) = (true, state.jobs_led + 1);
            if std::mem::take(&mut state.deputy_dozes) {
                dispatch.for_deputy.notify_one();
            }
            drop(state);
            // Replies to orders that came together go together, unless a kernel is between them.
            if !job.is_brief() {
                self.flush();
            }
            self.carry_out(&mut job, !more_follow);
            state = self.serve_lane(dispatch.state.lock(), lane);
        }
    }

    /// Reads until there is a job that holds nobody up.
    #[inline]
    fn own_job(&'static self, inbox: &mut Inbox, mut passed: Option<Job>) -> Job {
        loop {
            match passed.take().or_else(|| self.read(inbox)) {
                Some(job) if job.is_alone || job.is_brief() => return job,
                Some(job) => self.hand_on(&mut self.dispatch.state.lock(), job),
                None => {}
            }
        }
    }

    pub fn deputise(&'static self) {
        let dispatch = &self.dispatch;
        let (mut state, mut quiet_looks) = (dispatch.state.lock(), 0);
        loop {
            let jobs_led = state.jobs_led;
            state.deputy_dozes = quiet_looks > DROWSY;
            state = unpoisoned(dispatch.for_deputy.wait_while(state, |state| state.deputy_dozes));
            state = unpoisoned(dispatch.for_deputy.wait_timeout(state, TICK)).0;
            quiet_looks = if state.jobs_led == jobs_led && !state.leader_works { quiet_looks + 1 } else { 0 };
            if state.jobs_led == jobs_led && state.leader_works {
                let mut inbox = state.inbox.take().expect("the leader does not read while it works");
                while state.leader_works {
                    drop(state);
                    let job = self.read(&mut inbox);
                    state = dispatch.state.lock();
                    match job {
                        Some(job) if state.leader_works => self.hand_on(&mut state, job),
                        job => state.passed = job,
                    }
                }
                state.inbox = Some(inbox);
                dispatch.for_leader.notify_one();
            }
        }
    }

    /// Takes in one frame, if one comes soon, and gives what is left to do about it.
    #[inline]
    fn read(&self, inbox: &mut Inbox) -> Option<Job> {
        if !inbox.has_frame() {
            self.flush();
        }
        self.try_read(inbox).unwrap_or_else(|broken| self.give_up(&broken))
    }

    #[inline]
    fn try_read(&self, inbox: &mut Inbox) -> Result<Option<Job>, Broken> {
        let Some((request, length)) = inbox.next(SLICE)? else { return Ok(None) };
        let (lane, device, is_alone, order) = match request {
            Request::Order { lane, device, is_alone, order } => (lane, device, is_alone, order),
            Request::Patch(address) => {
                self.memory.mirrors.apply(address, &inbox.payload(length)?);
                return Ok(None);
            }
            Request::Goodbye => self.say_goodbye(),
        };
        if let Order::Write(address) = order
            && self.dispatch.state.lock().index_of(lane).is_none()
            && let Some(place) = self.own_memory(device, address, length)
        {
            // SAFETY: it is this write's turn, and the memory is there.
            inbox.payload_into(unsafe { pages::bytes_mut(place, length) })?;
            self.reply(lane, Ok(&[]), false);
            return Ok(None);
        }
        Ok(Some(Job { lane, device, is_alone, order, payload: inbox.payload(length)? }))
    }

    /// Puts a job behind its lane's others, or else has a worker take it.
    fn hand_on(&'static self, state: &mut State, job: Job) {
        if let Some(index) = state.index_of(job.lane) {
            return state.busy[index].waiting.push_back(job);
        }
        state.ready.push_back(job.lane);
        state.busy.push(BusyLane { id: job.lane, kernel: None, waiting: [job].into() });
        self.summon(state);
    }

    /// One at a time, so that a burst of short jobs does not start a thread for each.
    fn summon(&'static self, state: &mut State) {
        if state.ready.is_empty() || std::mem::replace(&mut state.is_summoned, true) {
            return;
        }
        if state.idle_workers > 0 {
            self.dispatch.for_workers.notify_one();
        } else if let Err(error) = thread::spawn(c"offload-lane", thread::kernel_stack(), || self.work()) {
            // Waiting for a thread that is there could be for ever.
            self.give_up(&Broken::Transport(error));
        }
    }

    fn work(&'static self) {
        thread::use_first_processors();
        let _stack = HandlerStack::install();
        let mut state = self.dispatch.state.lock();
        loop {
            state.is_summoned = false;
            while let Some(lane) = state.ready.pop_front() {
                self.summon(&mut state);
                state = self.serve_lane(state, lane);
            }
            state.idle_workers += 1;
            let (woken, wait) = unpoisoned(self.dispatch.for_workers.wait_timeout(state, IDLE_LIFETIME));
            state = woken;
            state.idle_workers -= 1;
            if wait.timed_out() && !state.is_summoned {
                return;
            }
        }
    }

    #[inline]
    fn serve_lane<'a>(&'a self, mut state: Locked<'a>, lane: LaneId) -> Locked<'a> {
        while let Some(mut job) = state.next_job(lane) {
            drop(state);
            self.carry_out(&mut job, true);
            state = self.dispatch.state.lock();
        }
        state
    }
}
