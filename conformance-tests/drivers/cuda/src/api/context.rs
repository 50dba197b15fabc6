use std::sync::atomic::Ordering::SeqCst;

use crate::abi::{Handle, OptionalOut, Out};
use crate::context::{self, Context};
use crate::objects::new_handle;
use crate::settings::SETTINGS;
use crate::status::{Result, UNSUPPORTED_LIMIT, breach, ensure, require};
use crate::{hardware, lock, memory};

const STACK_SIZE: u32 = 0;
const MALLOC_HEAP_SIZE: u32 = 2;

/// A primary context can be made current while nobody retains it, though it cannot be used.
fn check_bindable(handle: Handle) -> Result {
    if context::is_primary(handle) { Ok(()) } else { Context::get(handle).map(drop) }
}

fn check_flags(flags: u32) -> Result {
    require!(flags <= 0xff, INVALID_VALUE, "{flags:#x} are not a context's flags");
    Ok(())
}

entry_points! {
    fn cuDevicePrimaryCtxRetain(pctx: Out<Handle>, dev: i32) {
        pctx.set(context::retain_primary(hardware::device(dev)?))
    }

    fn cuDevicePrimaryCtxRelease_v2(dev: i32) {
        context::release_primary(hardware::device(dev)?)
    }

    fn cuDevicePrimaryCtxGetState(dev: i32, flags: Out<u32>, active: Out<i32>) {
        active.set(context::primary_is_active(hardware::device(dev)?).into())?;
        flags.set(0)
    }

    /// The flags choose how a thread waits, which the double does in one way only.
    fn cuDevicePrimaryCtxSetFlags_v2(dev: i32, flags: u32) {
        hardware::device(dev)?;
        check_flags(flags)
    }

    fn cuCtxCreate_v2(pctx: Out<Handle>, flags: u32, dev: i32) {
        check_flags(flags)?;
        let handle = Context::create(new_handle(), hardware::device(dev)?);
        context::push(handle, false);
        pctx.set(handle)
    }

    fn cuCtxDestroy_v2(ctx: Handle) {
        require!(!context::is_primary(ctx), INVALID_CONTEXT, "a primary context is released, not destroyed");
        Context::get(ctx)?.destroy();
        if context::current_handle() == Some(ctx) {
            context::pop();
        }
        Ok(())
    }

    fn cuCtxGetCurrent(pctx: Out<Handle>) {
        pctx.set(context::current_handle().unwrap_or(0))
    }

    fn cuCtxSetCurrent(ctx: Handle) {
        if ctx == 0 {
            context::pop();
            return Ok(());
        }
        check_bindable(ctx).map(|()| context::replace_top(ctx))
    }

    fn cuCtxPushCurrent_v2(ctx: Handle) {
        check_bindable(ctx).map(|()| context::push(ctx, true))
    }

    fn cuCtxPopCurrent_v2(pctx: OptionalOut<Handle>) {
        pctx.set(context::pop().ok_or_else(|| breach!(INVALID_CONTEXT, "the thread has no context to pop"))?)
    }

    fn cuCtxGetDevice(device: Out<i32>) {
        // Failing is how this call says that there is no context.
        device.set(context::current_device().ok_or(crate::status::INVALID_CONTEXT)? as i32)
    }

    fn cuCtxSynchronize() {
        let context = context::current()?;
        context.wait();
        context.check()
    }

    fn cuCtxEnablePeerAccess(peerContext: Handle, Flags: u32) {
        let (context, peer) = (context::current()?, Context::get(peerContext)?);
        require!(Flags == 0, INVALID_VALUE, "the flags must be 0");
        require!(context != peer, INVALID_CONTEXT, "a context is not its own peer");
        ensure!(SETTINGS.peer_access && context.device != peer.device, PEER_ACCESS_UNSUPPORTED);
        let mut peers = lock(&context.peers);
        ensure!(!peers.contains(&peer), PEER_ACCESS_ALREADY_ENABLED);
        peers.push(peer);
        Ok(())
    }

    fn cuCtxGetLimit(pvalue: Out<usize>, limit: u32) {
        pvalue.set(*lock(&context::current()?.limits).get(limit as usize).ok_or(UNSUPPORTED_LIMIT)?)
    }

    fn cuCtxSetLimit(limit: u32, value: usize) {
        let context = context::current()?;
        context.wait();
        let mut granted = value;
        if limit == STACK_SIZE {
            ensure!(value <= hardware::MAX_STACK, INVALID_VALUE);
            granted = value.next_multiple_of(16);
        } else if limit == MALLOC_HEAP_SIZE {
            ensure!(!context.heap_in_use.load(SeqCst), INVALID_VALUE);
            ensure!(value <= memory::free_bytes(context.device), OUT_OF_MEMORY);
        }
        *lock(&context.limits).get_mut(limit as usize).ok_or(UNSUPPORTED_LIMIT)? = granted;
        Ok(())
    }
}
