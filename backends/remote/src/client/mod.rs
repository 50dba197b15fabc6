//! The back end: the near end of every connection.

mod device;
mod event;
mod images;
mod keeper;
mod landing;
mod lane;
mod launch;
mod ledger;
mod lookout;
mod memory;
mod peer;
mod program;
mod queue;
mod step;
mod transfer;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use offload_hal::{self as hal, Error, Result};
use offload_process::env::Environment;
use offload_process::sync::Mutex;
use offload_sys::ol_platform_backend_t;

use self::images::Library;
use self::peer::{Greeting, Peer};
use crate::Entry;
use crate::transport::{Link, local, mpi, ssh};

/// A peer, or why it cannot be used.
type Contact = std::result::Result<Arc<Peer>, String>;

pub struct RemotePlatform {
    entries: Vec<Entry>,
    longest_silence: Option<Duration>,
    common: Arc<Common>,
    /// So that threads which race to start the platform log in once.
    contacts: Mutex<Option<Vec<Contact>>>,
}

/// What a platform's peers share.
struct Common {
    /// This process's own back ends, which can tell what a peer's devices load. They are never started.
    judges: Vec<Box<dyn hal::Platform>>,
    images: Library,
}

impl RemotePlatform {
    pub fn new(
        entries: Vec<Entry>,
        longest_silence: Option<Duration>,
        judges: Vec<Box<dyn hal::Platform>>,
    ) -> Self {
        let common = Arc::new(Common { judges, images: Library::default() });
        Self { entries, longest_silence, common, contacts: Mutex::default() }
    }

    /// The devices of a server that no entry names.
    pub fn devices_behind(&self, link: Link) -> Result<Vec<Arc<dyn hal::Device>>> {
        let peer = self.greet("unnamed".into(), Ok(link))?.into_peer(&self.common)?;
        Ok(peer.devices().map(|it| Arc::new(it) as _).collect())
    }

    /// All the servers start before any is waited for.
    fn connect(&self) -> Vec<Contact> {
        let mut names = Vec::new();
        let mut greet = |name: &str, link| {
            let earlier = names.iter().filter(|&known| known == name).count();
            names.push(name.to_owned());
            self.greet(if earlier == 0 { name.into() } else { format!("{name}#{}", earlier + 1) }, link)
        };
        let greetings: Vec<_> = (self.entries.iter())
            .map(|entry| match entry {
                Entry::Local => Some(greet("local", local::connect())),
                Entry::Ssh(destination) => Some(greet(&destination.name, ssh::connect(destination))),
                Entry::Mpi => None,
            })
            .collect();
        let (mut contacts, mut job) = (Vec::new(), Some(|| self.join_job()));
        for greeting in greetings {
            match greeting {
                Some(greeting) => contacts.push(self.meet(greeting)),
                None => contacts.extend(job.take().into_iter().flat_map(|join| join())),
            }
        }
        contacts
    }

    /// MPI starts once in a process, so its peers outlive the platform.
    fn join_job(&self) -> Vec<Contact> {
        static RANKS: Mutex<Option<Vec<Contact>>> = Mutex::new(None);
        let join = || match mpi::connect(keeper::farewell) {
            Ok(links) => {
                let greet =
                    |link: Link| self.greet(format!("mpi:{}", link.connection.rank().unwrap_or(0)), Ok(link));
                let greetings: Vec<_> = links.into_iter().map(greet).collect();
                greetings.into_iter().map(|greeting| self.meet(greeting)).collect()
            }
            Err(error) => vec![Err(format!("peer mpi cannot be reached: {error}"))],
        };
        RANKS.lock().get_or_insert_with(join).clone()
    }

    fn greet(&self, name: String, link: std::io::Result<Link>) -> Result<Greeting> {
        let link =
            link.map_err(|error| Error::Unavailable(format!("peer {name} cannot be reached: {error}")))?;
        Greeting::send(name, link, self.longest_silence)
    }

    fn meet(&self, greeting: Result<Greeting>) -> Contact {
        greeting.and_then(|greeting| greeting.into_peer(&self.common)).map_err(|error| error.to_string())
    }
}

impl hal::Platform for RemotePlatform {
    fn backend(&self) -> ol_platform_backend_t {
        ol_platform_backend_t::REMOTE
    }

    fn name(&self) -> &str {
        "Remote"
    }

    fn vendor(&self) -> &str {
        "Various"
    }

    fn recognises(&self, image: &[u8]) -> bool {
        !self.entries.is_empty()
            && self.common.judges.iter().any(|judge| judge.recognises(image))
            && (!self.entries.contains(&Entry::Mpi) || mpi::may_connect())
    }

    fn check_image(&self, _targets: &[String], _image: &[u8]) -> Result<()> {
        Err(Error::Unsupported("a peer's peer"))
    }

    /// A peer that cannot be used must not keep the program from its other devices, but the user did ask for it.
    fn start(&self) -> Result<Vec<Arc<dyn hal::Device>>> {
        if self.entries.is_empty() {
            return Err(Error::Unavailable("OFFLOAD_REMOTE names no peer".into()));
        }
        let mut contacts = self.contacts.lock();
        let is_first = contacts.is_none();
        let contacts = contacts.get_or_insert_with(|| self.connect());
        let excuses: Vec<_> = contacts.iter().filter_map(|contact| contact.as_ref().err().cloned()).collect();
        excuses.iter().filter(|_| is_first).for_each(|excuse| Environment::of("liboffload").warn(excuse));
        let devices: Vec<_> =
            contacts.iter().flatten().flat_map(Peer::devices).map(|it| Arc::new(it) as _).collect();
        if devices.is_empty() {
            let why = if excuses.is_empty() {
                "the MPI job has no server for this rank".into()
            } else {
                excuses.join("; ")
            };
            return Err(Error::Unavailable(why));
        }
        Ok(devices)
    }
}
