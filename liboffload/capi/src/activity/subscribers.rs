//! Who subscribes, and how they are called.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use offload_process::fork::{self, Side};
use offload_process::published::Published;
use offload_process::sync::Mutex;
use offload_sys::{ol_activity_t, ol_subscriber_handle_t};

use super::queued;
use crate::objects::SUBSCRIBERS;
use crate::{Result, lifecycle};

pub struct Subscriber {
    callback: unsafe extern "C" fn(*const ol_activity_t, *mut c_void),
    data: usize,
    has_left: AtomicBool,
    /// The threads that are in the callback, or about to be.
    callers: AtomicIsize,
}

/// The subscribers of one moment.
pub struct Audience(Arc<Vec<Arc<Subscriber>>>);

static AUDIENCE: Published<Vec<Arc<Subscriber>>> = Published::empty();
static CHANGING: Mutex<()> = Mutex::new(());

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub fn is_in_callback() -> bool {
    IN_CALLBACK.get()
}

impl Audience {
    /// `None` for a call from a callback, which would otherwise report on itself for ever.
    pub fn now() -> Option<Self> {
        AUDIENCE.read().filter(|_| !is_in_callback()).map(|list| Self(list.to_arc()))
    }

    pub fn has_left(&self) -> bool {
        self.0.iter().all(|subscriber| subscriber.has_left.load(Ordering::Relaxed))
    }

    pub fn tell(&self, record: &ol_activity_t) {
        IN_CALLBACK.set(true);
        for subscriber in self.0.iter() {
            // Either this sees that it has left, or `unsubscribe` sees this caller.
            subscriber.callers.fetch_add(1, Ordering::SeqCst);
            if !subscriber.has_left.load(Ordering::SeqCst) {
                // SAFETY: the callback is the subscriber's, and gets the subscriber's data.
                unsafe {
                    (subscriber.callback)(record, std::ptr::with_exposed_provenance_mut(subscriber.data))
                };
            }
            subscriber.callers.fetch_sub(1, Ordering::Release);
        }
        IN_CALLBACK.set(false);
    }
}

/// # Safety
/// The call is valid from any thread until [`unsubscribe`] returns.
pub unsafe fn subscribe(
    callback: unsafe extern "C" fn(*const ol_activity_t, *mut c_void),
    data: *mut c_void,
) -> Result<ol_subscriber_handle_t> {
    prepare_for_fork();
    let data = data.expose_provenance();
    let subscriber = Arc::new(Subscriber { callback, data, has_left: false.into(), callers: 0.into() });
    let handle = SUBSCRIBERS.insert(subscriber.clone())?;
    change(|list| list.push(subscriber));
    Ok(handle)
}

pub fn unsubscribe(handle: ol_subscriber_handle_t) -> Result<()> {
    let subscriber = SUBSCRIBERS.remove(handle)?;
    subscriber.has_left.store(true, Ordering::SeqCst);
    change(|list| list.retain(|other| !Arc::ptr_eq(other, &subscriber)));
    queued::discard_unheard();
    wait_while(|| !is_in_callback() && subscriber.callers.load(Ordering::SeqCst) > 0);
    Ok(())
}

fn change(edit: impl FnOnce(&mut Vec<Arc<Subscriber>>)) {
    let _changing = CHANGING.lock();
    let mut list = AUDIENCE.read().as_deref().cloned().unwrap_or_default();
    edit(&mut list);
    lifecycle::set_has_subscribers(!list.is_empty());
    AUDIENCE.replace((!list.is_empty()).then(|| Arc::new(list)));
}

/// Such waits are rare and short. Polling spares every delivery a wake-up.
pub fn wait_while(is_busy: impl Fn() -> bool) {
    while is_busy() {
        std::thread::sleep(Duration::from_micros(50));
    }
}

fn prepare_for_fork() {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(|| {
        fork::hold_last_across_fork(queued::hold_across_fork);
        fork::hold_last_across_fork(|| {
            let locks = (CHANGING.lock(), SUBSCRIBERS.lock());
            Box::new(move |side| {
                if side == Side::Child {
                    super::THREAD_ID.set(0);
                    let audience = AUDIENCE.read();
                    audience
                        .iter()
                        .flat_map(|list| list.iter())
                        .for_each(|it| it.callers.store(0, Ordering::Relaxed));
                }
                drop(locks);
            })
        });
    });
}
