//! Calls that take only handles. They race freely with the calls that destroy those.

use std::sync::atomic::Ordering::SeqCst;

use offload_api_tests::*;

use super::Caller;
use super::model::{Argument, Kind};

impl Caller<'_> {
    pub fn pick(&mut self, kind: Kind) -> Argument {
        self.world.pick(&mut self.random, kind, |_| true)
    }

    fn any_device(&mut self) -> Device {
        self.devices[self.random.usize(..self.devices.len())]
    }

    pub fn create(&mut self) {
        use Kind::*;
        let kind = [Context, Queue, Queue, Event, Event, Program, Kernel][self.random.usize(..7)];
        if !self.world.has_room_for(kind) {
            return;
        }
        let (world, any_device) = (self.world, self.any_device());
        let maker = match kind {
            Context => {
                let context = offload_api_tests::Context::over(&[any_device]).unwrap();
                return world.add(kind, context.0, any_device, None);
            }
            Queue | Program => self.pick(Context),
            Event => self.pick(Queue),
            Kernel => self.pick(Program),
        };
        let takes_device = maker.kind == Context;
        let device = maker.device().filter(|_| !(takes_device && self.once_in(10))).unwrap_or(any_device);
        let is_stranger = maker.device().is_some_and(|own| own != device);
        let made = world.judge(&[&maker], &[(is_stranger, OL_ERRC_INVALID_DEVICE)], || {
            make(kind, maker.handle, Fixture { device, ..*self.on })
        });
        if let Some((handle, maker)) = made.zip(maker.object) {
            // An event outlives its queue.
            let owner = if kind == Event { maker.context() } else { &maker };
            world.add(kind, handle, device, Some(owner.clone()));
        }
    }

    pub fn destroy(&mut self) {
        let kind = match self.random.u8(..14) {
            0 => Kind::Context,
            1..3 => Kind::Program,
            3..7 => Kind::Queue,
            _ => Kind::Event,
        };
        let victim = self.pick(kind);
        let context = victim.object.as_ref().filter(|_| kind != Kind::Event).map(|it| it.context());
        let _alone = context.map(|context| context.in_use.write());
        victim.object.iter().for_each(|object| object.is_doomed.store(true, SeqCst));
        let destroyed = self.world.judge(&[&victim], &[], || match kind {
            Kind::Context => Context(victim.handle).destroy(),
            Kind::Queue => Queue(victim.handle).destroy(),
            Kind::Event => Event(victim.handle).destroy(),
            Kind::Program | Kind::Kernel => Program(victim.handle).destroy(),
        });
        if let Some(((), object)) = destroyed.zip(victim.object.as_ref()) {
            assert!(!object.is_dead.swap(true, SeqCst), "{object:x?} was destroyed twice");
        }
    }

    pub fn use_handles(&mut self) {
        let (world, queue, event) = (self.world, self.pick(Kind::Queue), self.pick(Kind::Event));
        let (raw_queue, raw_event) = (Queue(queue.handle), Event(event.handle));
        match self.random.u8(..9) {
            0 => world.judge(&[&queue], &[], || raw_queue.sync()),
            1 => world.judge(&[&queue], &[], || raw_queue.is_done().map(drop)),
            2 => world.judge(&[&queue], &[], || raw_queue.call(std::thread::yield_now)),
            3 => world.judge(&[&queue, &event], &[], || raw_queue.wait_for(&[raw_event])),
            4 => world.judge(&[&event], &[], || raw_event.sync()),
            5 => world.judge(&[&event], &[], || raw_event.is_complete().map(drop)),
            6 => world.judge(&[&event], &[], || raw_event.record()),
            7 => {
                let context = world.judge(&[&queue], &[], || raw_queue.info(OL_QUEUE_INFO_CONTEXT));
                let answer = context.zip(queue.object);
                answer.map(|(context, queue)| assert_eq!(Context(queue.context().handle), context))
            }
            _ => self.launch(),
        };
    }

    fn launch(&mut self) -> Option<()> {
        let kernel = self.pick(Kind::Kernel);
        let context = kernel.object.as_ref().map(|it| it.context());
        let is_near = |handle| context.is_some_and(|it| it.handle == handle);
        let queue = self.world.pick(&mut self.random, Kind::Queue, |it| is_near(it.context().handle));
        let device = kernel.device().unwrap_or(self.on.device);
        let mistakes = [
            (queue.device().is_some_and(|its| its != device), OL_ERRC_INVALID_DEVICE),
            (context.is_some_and(|it| queue.is_outside(it)), OL_ERRC_INVALID_CONTEXT),
        ];
        let launch = Launch::new(device, Symbol(kernel.handle));
        self.world.judge(&[&queue, &kernel], &mistakes, || launch.on(Queue(queue.handle)))
    }
}

fn make(kind: Kind, maker: usize, on: Fixture) -> Result<usize> {
    match kind {
        Kind::Queue => Context(maker).queue(on.device).map(|it| it.0),
        Kind::Program => Context(maker).load(on.device, on.image("basic")).map(|it| it.0),
        Kind::Event => Queue(maker).event().map(|it| it.0),
        Kind::Kernel => Program(maker).kernel("count").map(|it| it.0),
        Kind::Context => unreachable!("a context has no maker"),
    }
}
