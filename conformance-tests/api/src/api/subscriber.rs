//! Subscribers, and a log of what one has heard.

use std::ffi::CStr;
use std::sync::Mutex;

use super::*;
use crate::process::keep;

impl Subscriber {
    pub fn new<F: Fn(&ol_activity_t) + Sync + 'static>(listener: F) -> Result<Self> {
        /// # Safety
        /// `record` is valid for this call, and `listener` points to an `F` that this thread may call.
        unsafe extern "C" fn hear<F: Fn(&ol_activity_t)>(
            record: *const ol_activity_t,
            listener: *mut c_void,
        ) {
            // SAFETY: this is the listener kept below, and the record is valid during the call.
            unsafe { (*listener.cast::<F>())(&*record) }
        }
        let listener = ptr::from_mut(keep(listener));
        // SAFETY: the callback and its data belong together, and the output has room.
        output(|subscriber| unsafe { ol!(olSubscribe(Some(hear::<F>), listener.cast(), subscriber)) })
    }

    pub fn leave(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olUnsubscribe(self.raw())) }
    }
}

pub fn flush_activities(wait: bool) -> Result {
    // SAFETY: it takes no pointers.
    unsafe { ol!(olFlushActivities(wait)) }
}

pub fn set_correlation_id(id: u64) -> Result<u64> {
    // SAFETY: the output has room.
    output(|previous| unsafe { ol!(olSetCorrelationId(id, previous)) })
}

pub fn timestamp() -> Result<u64> {
    // SAFETY: the output has room.
    output(|time| unsafe { ol!(olGetTimestamp(time)) })
}

/// A record, with copies of what it pointed to.
pub struct Heard {
    record: ol_activity_t,
    pub name: Option<String>,
    pub arguments: Vec<Vec<u8>>,
    pub rows: Option<usize>,
    pub line: Option<u32>,
}

// SAFETY: the record's pointers are never followed again.
unsafe impl Send for Heard {}

impl std::ops::Deref for Heard {
    type Target = ol_activity_t;

    fn deref(&self) -> &ol_activity_t {
        &self.record
    }
}

impl Heard {
    fn of(&record: &ol_activity_t) -> Self {
        // SAFETY: this runs during the callback, when whatever the record points to is valid.
        unsafe {
            let argument = |index| {
                std::slice::from_raw_parts((*record.ArgPtrs.add(index)).cast(), *record.ArgSizes.add(index))
                    .to_vec()
            };
            Self {
                record,
                name: record.SymbolName.as_ref().map(|name| CStr::from_ptr(name).to_string_lossy().into()),
                arguments: (0..record.NumArgs).map(argument).collect(),
                rows: record.Shape.as_ref().map(|shape| shape.Rows),
                line: record.CodeLocation.as_ref().map(|location| location.LineNumber),
            }
        }
    }
}

pub struct Log {
    pub subscriber: Subscriber,
    heard: &'static Mutex<Vec<Heard>>,
}

impl Log {
    pub fn start() -> Result<Self> {
        let heard: &Mutex<Vec<_>> = keep(Mutex::default());
        Ok(Self {
            subscriber: Subscriber::new(|record| heard.lock().unwrap().push(Heard::of(record)))?,
            heard,
        })
    }

    /// The records since this was last asked.
    pub fn take(&self) -> Vec<Heard> {
        std::mem::take(&mut self.heard.lock().unwrap())
    }

    /// The same as pairs, in the order of their beginnings. Each must be whole, with its times in order.
    #[track_caller]
    pub fn activities(&self) -> Vec<(Heard, Heard)> {
        let (begins, mut ends): (Vec<_>, Vec<_>) =
            self.take().into_iter().partition(|it| it.Phase == OL_ACTIVITY_PHASE_BEGIN);
        assert_eq!(begins.len(), ends.len(), "not every activity has ended");
        let (now, lasting) =
            (timestamp().unwrap(), |it: &Heard| (it.Kind, it.CorrelationId, it.ThreadId, it.Bytes));
        let pair = |begin: Heard| {
            let end = ends.remove(ends.iter().position(|end| end.Id == begin.Id).expect("an end"));
            assert_eq!((lasting(&begin), begin.Size), (lasting(&end), size_of::<ol_activity_t>()));
            let times = [1, begin.CallTime, end.StartTime, end.EndTime, now];
            assert!(times.is_sorted() && begin.CallTime == end.CallTime, "{times:?}");
            (begin, end)
        };
        begins.into_iter().map(pair).collect()
    }

    /// The end of the one activity since the last look.
    #[track_caller]
    pub fn only(&self, kind: ol_activity_kind_t) -> Heard {
        let mut activities = self.activities();
        assert_eq!(activities.iter().map(|(_, end)| end.Kind).collect::<Vec<_>>(), [kind]);
        activities.remove(0).1
    }
}
