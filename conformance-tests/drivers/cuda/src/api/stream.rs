use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::abi::{Address, Handle, Out};
use crate::objects::new_handle;
use crate::status::{Code, INVALID_HANDLE, NOT_READY, Result, ensure, require};
use crate::stream::{EVENTS, Event, Kind, Record, STREAMS, Stream};
use crate::{call, context, lock};

const DISABLE_TIMING: u32 = 2;

type HostFunction = Option<extern "C" fn(Address)>;
type Callback = Option<extern "C" fn(Handle, Code, Address)>;

fn last_record(event: &Event) -> Option<Record> {
    lock(&event.record).clone()
}

fn destroy_event(event: Handle) -> Result {
    EVENTS.get(event).map(|_| EVENTS.remove(event))
}

entry_points! {
    fn cuStreamCreate(phStream: Out<Handle>, Flags: u32) {
        let context = context::current()?;
        require!(Flags <= 1, INVALID_VALUE, "{Flags:#x} are not a stream's flags");
        let (handle, kind) = (new_handle(), if Flags == 0 { Kind::Blocking } else { Kind::NonBlocking });
        phStream.set(STREAMS.insert(handle, Stream { handle, context, kind, queue: Arc::default() }))
    }

    /// What is queued still runs.
    fn cuStreamDestroy_v2(hStream: Handle) {
        STREAMS.get(hStream).map(|_| STREAMS.remove(hStream))
    }

    fn cuStreamGetCtx(hStream: Handle, pctx: Out<Handle>) {
        pctx.set(Stream::get(hStream)?.context.handle)
    }

    fn cuStreamSynchronize(hStream: Handle) {
        Stream::get(hStream)?.wait()
    }

    fn cuStreamQuery(hStream: Handle) {
        let stream = Stream::get(hStream)?;
        ensure!(stream.queue.tail().is_reached(), NOT_READY);
        stream.context.check()
    }

    fn cuStreamWaitEvent(hStream: Handle, hEvent: Handle, Flags: u32) {
        let (stream, event) = (Stream::get(hStream)?, EVENTS.get(hEvent)?);
        require!(Flags == 0, INVALID_VALUE, "the flags must be 0 outside a capture");
        if let Some(record) = last_record(&event) {
            stream.submit(move || record.point.wait());
        }
        Ok(())
    }

    fn cuLaunchHostFunc(hStream: Handle, function: HostFunction, userData: Address) {
        let run = move || function.into_iter().for_each(|function| function(userData));
        Stream::with_any_context(hStream)?.submit(move || call::as_host_function(run));
        Ok(())
    }

    /// Unlike a host function, a callback also runs after a fault.
    fn cuStreamAddCallback(hStream: Handle, callback: Callback, userData: Address, flags: u32) {
        require!(flags == 0, INVALID_VALUE, "the flags must be 0");
        let stream = Stream::get(hStream)?;
        let context = stream.context.clone();
        stream.submit_always(move || {
            let status = context.check().map_or_else(|failure| failure.code, |()| 0);
            call::as_host_function(|| {
                callback.into_iter().for_each(|callback| callback(hStream, status, userData))
            });
        });
        Ok(())
    }

    fn cuEventCreate(phEvent: Out<Handle>, Flags: u32) {
        let context = context::current()?;
        require!(Flags < 4, INVALID_VALUE, "{Flags:#x} are not the flags of an event in one process");
        let event = Event { context, timed: Flags & DISABLE_TIMING == 0, record: None.into() };
        phEvent.set(EVENTS.insert(new_handle(), event))
    }

    /// LLVM asks for this version.
    fn cuEventDestroy(hEvent: Handle) {
        destroy_event(hEvent)
    }

    fn cuEventDestroy_v2(hEvent: Handle) {
        destroy_event(hEvent)
    }

    fn cuEventRecord(hEvent: Handle, hStream: Handle) {
        let (event, stream) = (EVENTS.get(hEvent)?, Stream::get(hStream)?);
        require!(
            event.context == stream.context,
            INVALID_HANDLE,
            "the event and the stream are of different contexts"
        );
        let time = Arc::new(OnceLock::new());
        let stamp = time.clone();
        stream.submit_always(move || _ = stamp.set(Instant::now()));
        *lock(&event.record) = Some(Record { point: stream.queue.tail(), time });
        Ok(())
    }

    fn cuEventSynchronize(hEvent: Handle) {
        let event = EVENTS.get(hEvent)?;
        last_record(&event).inspect(|record| record.point.wait());
        event.context.check()
    }

    fn cuEventQuery(hEvent: Handle) {
        let event = EVENTS.get(hEvent)?;
        ensure!(last_record(&event).is_none_or(|record| record.point.is_reached()), NOT_READY);
        event.context.check()
    }

    fn cuEventElapsedTime(pMilliseconds: Out<f32>, hStart: Handle, hEnd: Handle) {
        let (start, end) = (EVENTS.get(hStart)?, EVENTS.get(hEnd)?);
        ensure!(start.context == end.context && start.timed && end.timed, INVALID_HANDLE);
        let (start, end) = last_record(&start).zip(last_record(&end)).ok_or(INVALID_HANDLE)?;
        let (&start, &end) = start.time.get().zip(end.time.get()).ok_or(NOT_READY)?;
        let seconds = end.duration_since(start).as_secs_f32() - start.duration_since(end).as_secs_f32();
        pMilliseconds.set(seconds * 1000.0)
    }
}
