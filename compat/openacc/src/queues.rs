//! Async arguments, and waiting.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use offload_support::Stream;

use crate::acc_prof::{Details, Event};
use crate::call::Call;
use crate::device::Device;
use crate::error::{Error, Result};

/// `acc_async_noval`. It is also the number of the queue that it means at first.
pub const DEFAULT: i32 = -1;
pub const SYNCHRONOUS: i32 = -2;
/// `acc_async_default`.
const FIRST_DEFAULT: i32 = -3;
/// What `acc_get_default_async` calls that queue, since `acc_async_noval` would not bring it back. Few programs count so far.
const FIRST_DEFAULT_NUMBER: i32 = 1 << 30;

thread_local! {
    static DEFAULT_QUEUE: Cell<i32> = const { Cell::new(DEFAULT) };
}

pub fn default() -> i32 {
    Some(DEFAULT_QUEUE.get()).filter(|&it| it != DEFAULT).unwrap_or(FIRST_DEFAULT_NUMBER)
}

pub fn set_default(argument: i32) -> Result<()> {
    DEFAULT_QUEUE.set(number(argument)?.unwrap_or(SYNCHRONOUS));
    Ok(())
}

/// The queue that an async argument means, if any.
pub fn number(argument: i32) -> Result<Option<i32>> {
    match if argument == DEFAULT { default() } else { argument } {
        SYNCHRONOUS => Ok(None),
        FIRST_DEFAULT | FIRST_DEFAULT_NUMBER => Ok(Some(DEFAULT)),
        number @ 0.. => Ok(Some(number)),
        _ => Err(Error::NoSuchQueue(argument)),
    }
}

impl Device {
    pub fn stream(&self, number: i32) -> Result<Arc<Stream>> {
        if let Some(stream) = self.streams.lock().get(&number) {
            return Ok(stream.clone());
        }
        let new = self.environment.stream()?;
        Ok(self.streams.lock().entry(number).or_insert_with(|| new.clone()).clone())
    }

    pub fn all_streams(&self) -> Vec<Arc<Stream>> {
        self.streams.lock().values().cloned().collect()
    }

    /// Those that exist of what an async argument means; with none, all.
    fn streams_for(&self, argument: Option<i32>) -> Result<Vec<Arc<Stream>>> {
        let Some(argument) = argument else { return Ok(self.all_streams()) };
        Ok(number(argument)?
            .and_then(|number| self.streams.lock().get(&number).cloned())
            .into_iter()
            .collect())
    }

    pub fn is_idle(&self, argument: Option<i32>) -> Result<bool> {
        self.streams_for(argument)?
            .iter()
            .try_fold(true, |idle, stream| Ok(idle && stream.queue().is_idle()?))
    }

    /// The index of a queue that is idle, once there is one. `None` if the list names no queue.
    pub fn wait_for_any(&self, arguments: &[i32]) -> Result<Option<usize>> {
        const LONGEST_PAUSE: Duration = Duration::from_millis(1);
        let mut pause = Duration::from_micros(10);
        while arguments.iter().any(|&argument| argument != SYNCHRONOUS) {
            for (index, &argument) in arguments.iter().enumerate() {
                if argument != SYNCHRONOUS && self.is_idle(Some(argument))? {
                    return Ok(Some(index));
                }
            }
            std::thread::sleep(pause);
            pause = LONGEST_PAUSE.min(2 * pause);
        }
        Ok(None)
    }
}

impl Call {
    /// Holds the call's own queue back, or else this thread, until a queue or all of them have done what they have now.
    pub fn wait(&self, argument: Option<i32>) -> Result<()> {
        let awaited = self.device.streams_for(argument)?;
        let Some(own) = &self.stream else {
            // A tool hears of the queue that is waited for.
            let origin = crate::acc_prof::Origin { queue: argument.unwrap_or(SYNCHRONOUS), ..self.origin };
            return origin.around(Event::WaitStart, Details::Other, || {
                awaited.iter().try_for_each(|stream| stream.queue().synchronize())?;
                Ok(self.device.environment.sweep().map(drop)?)
            });
        };
        self.origin.around(Event::WaitStart, Details::Other, || {
            let mut others = awaited.iter().filter(|stream| !Arc::ptr_eq(stream, own));
            Ok(others.try_for_each(|stream| own.queue().wait_for(&stream.queue().record(false)?))?)
        })
    }
}
