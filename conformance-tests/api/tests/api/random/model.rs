//! What is known of each handle, and so which answers a call may give.

use std::collections::{BTreeSet, VecDeque};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, RwLock};

use fastrand::Rng;
use offload_api_tests::*;

/// Of each kind, so many are kept alive, and so many are remembered when they are dead.
const KEPT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Context,
    Queue,
    Event,
    Program,
    Kernel,
}

#[derive(Debug)]
pub struct Object {
    pub kind: Kind,
    pub handle: usize,
    pub device: Device,
    /// What it ends with.
    pub owner: Option<Arc<Object>>,
    /// A call that destroys it has begun.
    pub is_doomed: AtomicBool,
    /// That call has returned.
    pub is_dead: AtomicBool,
    /// Of a context. It is read while its memory is used, and written while anything but an event is destroyed: a copy
    /// to memory that has gone with its context is the caller's mistake, and cannot be refused.
    pub in_use: RwLock<()>,
}

/// A handle that is passed as one of some kind.
#[derive(Debug)]
pub struct Argument {
    pub kind: Kind,
    pub handle: usize,
    /// `None` if it was never issued, or is of another kind.
    pub object: Option<Arc<Object>>,
}

#[derive(Default)]
pub struct World {
    objects: [Mutex<VecDeque<Arc<Object>>>; 5],
    /// `None` for success.
    answers: Mutex<BTreeSet<Option<ol_errc_t>>>,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Context, Self::Queue, Self::Event, Self::Program, Self::Kernel];

    fn invalid(self) -> ol_errc_t {
        match self {
            Self::Context => OL_ERRC_INVALID_CONTEXT,
            Self::Queue => OL_ERRC_INVALID_QUEUE,
            Self::Event => OL_ERRC_INVALID_EVENT,
            Self::Program | Self::Kernel => OL_ERRC_INVALID_ARGUMENT,
        }
    }
}

impl Object {
    pub fn context(self: &Arc<Self>) -> &Arc<Self> {
        self.owner.as_ref().map_or(self, Self::context)
    }

    pub fn may_be_gone(&self) -> bool {
        self.is_doomed.load(SeqCst) || self.owner.as_deref().is_some_and(Self::may_be_gone)
    }

    pub fn is_gone(&self) -> bool {
        self.is_dead.load(SeqCst) || self.owner.as_deref().is_some_and(Self::is_gone)
    }
}

impl Argument {
    pub fn of(object: &Arc<Object>) -> Self {
        Self { kind: object.kind, handle: object.handle, object: Some(object.clone()) }
    }

    pub fn device(&self) -> Option<Device> {
        self.object.as_ref().map(|object| object.device)
    }

    /// Whether it is something of another context.
    pub fn is_outside(&self, context: &Object) -> bool {
        self.object.as_ref().is_some_and(|object| object.context().handle != context.handle)
    }
}

impl World {
    pub fn add(&self, kind: Kind, handle: usize, device: Device, owner: Option<Arc<Object>>) {
        let (is_doomed, is_dead, in_use) = Default::default();
        let mut objects = self.objects[kind as usize].lock().unwrap();
        if let Some(twin) = objects.iter().find(|it| it.handle == handle) {
            let owners = [&twin.owner, &owner].map(|it| it.as_ref().map(|owner| owner.handle));
            return assert!(kind == Kind::Kernel && owners[0] == owners[1], "{twin:?} was issued again");
        }
        objects.push_back(Arc::new(Object { kind, handle, device, owner, is_doomed, is_dead, in_use }));
        if objects.len() > 2 * KEPT {
            objects.iter().position(|it| it.is_gone()).map(|oldest| objects.remove(oldest));
        }
    }

    pub fn has_room_for(&self, kind: Kind) -> bool {
        self.objects[kind as usize].lock().unwrap().iter().filter(|it| !it.is_gone()).count() < KEPT
    }

    /// Most often a live handle that suits; sometimes any that is remembered, one of another kind, or a made-up one.
    pub fn pick(&self, random: &mut Rng, kind: Kind, suits: impl Fn(&Arc<Object>) -> bool) -> Argument {
        let luck = random.u8(..20);
        let from = if luck == 0 { Kind::ALL[random.usize(..Kind::ALL.len())] } else { kind };
        let objects = self.objects[from as usize].lock().unwrap();
        let choice: Vec<_> = objects.iter().filter(|it| luck < 4 || !it.is_gone() && suits(it)).collect();
        match random.choice(choice) {
            // Bit 55 is the top one of a generation.
            Some(object) if luck == 1 => Argument { kind, handle: object.handle ^ 1 << 55, object: None },
            Some(object) if from == kind => Argument::of(object),
            Some(object) => Argument { kind, handle: object.handle, object: None },
            None => Argument { kind, handle: std::ptr::from_ref(self).addr(), object: None },
        }
    }

    /// Makes the call, which must fail if there is a mistake or a dead argument, and may if one dies meanwhile.
    #[track_caller]
    pub fn judge<T>(
        &self,
        arguments: &[&Argument],
        mistakes: &[(bool, ol_errc_t)],
        call: impl FnOnce() -> Result<T>,
    ) -> Option<T> {
        let faults = |is_bad: fn(&Object) -> bool| -> Vec<_> {
            let bad = arguments.iter().filter(|it| it.object.as_deref().is_none_or(is_bad));
            let made = mistakes.iter().filter_map(|&(is_made, code)| is_made.then_some(code));
            bad.map(|it| it.kind.invalid()).chain(made).collect()
        };
        let certain = faults(Object::is_gone);
        let answer = call();
        let possible = faults(Object::may_be_gone);
        match &answer {
            Ok(_) => assert!(certain.is_empty(), "success, not one of {certain:?}, with {arguments:x?}"),
            Err(error) => assert!(possible.contains(&error.code), "{error}, with {arguments:x?}"),
        }
        self.answers.lock().unwrap().insert(answer.code());
        answer.ok()
    }

    /// For when no call is under way.
    pub fn judge_the_end(&self) {
        for object in self.objects.iter().flat_map(|objects| objects.lock().unwrap().clone()) {
            assert_eq!(object.may_be_gone(), object.is_gone(), "nobody could destroy {object:x?}");
        }
        // A run that met only one kind of answer would show nothing.
        let answers = self.answers.lock().unwrap();
        let codes = Kind::ALL.map(Kind::invalid).into_iter().chain([OL_ERRC_INVALID_SIZE, OL_ERRC_NOT_FOUND]);
        assert!(codes.map(Some).chain([None]).all(|code| answers.contains(&code)), "only {answers:?}");
    }
}
