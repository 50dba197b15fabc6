//! Finds the kernel and the line behind a failure.

use std::sync::Arc;

use object::{Object, ObjectSymbol};
use offload::{Address, Fault};

use super::findings::{self, Event};
use super::launch::Launch;
use super::ledger::Ledger;
use super::neighbour::Neighbour;
use crate::device::Started;

/// A recursion that overflows the stack would give many.
const MOST_CALLERS: usize = 4;

/// The launches that may have caused a fault, and the lines of their code that led to it, innermost first.
pub struct Blame {
    suspects: Vec<Arc<Launch>>,
    lines: Vec<String>,
}

/// A write that is found only when its memory is freed has no kernel running.
fn suspects(ledger: &Ledger) -> Vec<Arc<Launch>> {
    let books = ledger.lock();
    if books.running.is_empty() { books.latest.iter().cloned().collect() } else { books.running.clone() }
}

impl Blame {
    /// For a device that has ended without a word.
    pub fn without_fault(ledger: &Ledger) -> Self {
        Self { suspects: suspects(ledger), lines: Vec::new() }
    }

    pub fn of(device: &Started, ledger: &Ledger, fault: &Fault) -> Self {
        let (functions, mut lines) = trace(device, &fault.call_stack);
        lines.dedup();
        let mut suspects = suspects(ledger);
        let mut narrow = |fits: &dyn Fn(&Launch) -> bool| {
            if suspects.iter().any(|launch| fits(launch)) {
                suspects.retain(|launch| fits(launch));
            }
        };
        // What a compiler outlines from a kernel has the kernel's name, and more.
        let is_part = |function: &str, kernel: &str| {
            function
                .strip_prefix(kernel)
                .is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
        };
        narrow(&|launch| functions.iter().any(|function| is_part(function, &launch.kernel)));
        if let Some(near) = fault.access.and_then(|(_, address)| Neighbour::nearest(&ledger.lock(), address))
        {
            narrow(&|launch| launch.blocks.contains(&near.start));
        }
        Self { suspects, lines }
    }

    pub fn launch(&self) -> Option<&Launch> {
        self.suspects.first().map(|launch| &**launch)
    }

    pub fn report(&self, severity: Event, headline: String, details: Vec<String>) {
        let place =
            self.lines.first().map(String::as_str).or(self.launch().and_then(|it| it.place.as_deref()));
        findings::tell(severity, place, headline, || {
            let is_launch = |line: &str| {
                self.launch().and_then(|it| it.place.as_ref()).is_some_and(|it| it.ends_with(line))
            };
            let callers = self.lines.iter().skip(1).filter(|line| !is_launch(line)).take(MOST_CALLERS);
            let callers = callers.map(|line| format!("called from {line}"));
            let mut kernels: Vec<_> = self.suspects.iter().map(ToString::to_string).collect();
            kernels.sort();
            kernels.dedup();
            kernels.iter_mut().skip(1).for_each(|kernel| kernel.insert_str(0, "or "));
            let advice = (place.is_none() && !kernels.is_empty())
                .then(|| "Compile with -g to see names and source lines here.".into());
            callers.chain(kernels).chain(details).chain(advice).collect()
        });
    }
}

/// The functions and the lines of the frames that are in the program's images.
fn trace(device: &Started, call_stack: &[Address]) -> (Vec<String>, Vec<String>) {
    let mut frames = Vec::new();
    for (_, library, index) in device.programs.modules() {
        let Ok(file) = object::File::parse(&*library.images[index]) else { continue };
        let symbols = || file.symbols().chain(file.dynamic_symbols());
        let bias = library.kernels.iter().find_map(|entry| {
            let symbol = symbols().find(|symbol| symbol.name_bytes() == Ok(entry.name.as_bytes()))?;
            Some(
                device
                    .programs
                    .kernel(entry.key)
                    .ok()?
                    .handle
                    .address()
                    .ok()?
                    .wrapping_sub(symbol.address() as usize),
            )
        });
        for (depth, address) in call_stack.iter().enumerate() {
            let Some(address) = bias.map(|bias| address.wrapping_sub(bias) as u64) else { break };
            if let Some(function) = symbols().find(|it| address.wrapping_sub(it.address()) < it.size()) {
                let name = String::from_utf8_lossy(function.name_bytes().unwrap_or_default()).into_owned();
                frames.push((depth, name, offload_source::place_in(&file, address)));
            }
        }
    }
    frames.sort_by_key(|&(depth, ..)| depth);
    let (functions, lines): (Vec<_>, Vec<_>) =
        frames.into_iter().map(|(_, function, line)| (function, line)).unzip();
    (functions, lines.into_iter().flatten().collect())
}
