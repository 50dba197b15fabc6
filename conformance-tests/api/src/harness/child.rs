//! The process that runs one case.

use std::fmt::Display;
use std::panic;
use std::process::ExitCode;

use super::{Body, CASES, Failure, LIST_PLATFORMS, Outcome, Target, watchdog};
use crate::{Fixture, Info, OL_PLATFORM_INFO_UNAVAILABLE_REASON, Platform, init, shut_down};

pub fn main(task: &str) -> ExitCode {
    watchdog::start();
    panic::set_hook(Box::new(|report| fail(report)));
    let outcome = if task == LIST_PLATFORMS { list_platforms() } else { run(task) };
    if let Err(Failure(message)) = outcome {
        fail(&message);
    }
    ExitCode::SUCCESS
}

/// Ends the case from any thread. The message goes to standard output, which no case redirects.
fn fail(message: &dyn Display) -> ! {
    println!("{message}");
    // SAFETY: `_exit` has no preconditions. It skips exit handlers, which could wait on a shut gate.
    unsafe { libc::_exit(1) }
}

/// Prints each device's target, and for each platform with no devices its own and, after a tab, why.
fn list_platforms() -> Outcome {
    init()?;
    for platform in Platform::all()? {
        let reason = platform.text(OL_PLATFORM_INFO_UNAVAILABLE_REASON)?;
        let own = Target { platform: platform.backend()?, backend: platform.backend()? };
        if !reason.is_empty() {
            println!("{}\t{}", own.numbers(), reason.replace('\n', " "));
        }
        for device in platform.devices()? {
            println!("{}\t", Target { backend: device.backend()?, ..own }.numbers());
        }
    }
    Ok(shut_down()?)
}

fn run(name: &str) -> Outcome {
    let case = CASES.iter().find(|case| case.name() == name).ok_or("no such case")?;
    match case.body {
        Body::Process(body) => body(),
        Body::OnDevice(body) => {
            body(&Fixture::start()?)?;
            Ok(shut_down()?)
        }
    }
}
