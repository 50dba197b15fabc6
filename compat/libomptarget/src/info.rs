//! What `LIBOMPTARGET_INFO` prints. Its bits are LLVM's.

use std::fmt::{Display, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use offload::Grid;
use offload_support::launch::Mode;
use offload_support::{Action, Flags, Item, Operation, Origin};

use crate::abi::{Launch, Source, Variable};
use crate::clauses::Clauses;
use crate::construct::Construct;
use crate::device::Started;
use crate::report;
use crate::settings::SETTINGS;

const CLAUSES: u32 = 0x1;
const ALREADY_MAPPED: u32 = 0x2;
pub const TABLE_ON_FAILURE: u32 = 0x4;
const MAPPING_CHANGES: u32 = 0x8;
const LAUNCHES: u32 = 0x10;
const TRANSFERS: u32 = 0x20;

const UNREAD: u64 = u64::MAX;
static LEVEL: AtomicU64 = AtomicU64::new(UNREAD);

pub fn set_level(level: u32) {
    LEVEL.store(level.into(), Ordering::Relaxed);
}

/// Whether it is known that nothing is wanted.
#[inline]
pub fn is_off() -> bool {
    LEVEL.load(Ordering::Relaxed) == 0
}

#[inline]
pub fn wants(bits: u32) -> bool {
    // Unread, every bit is set, so the usual answer takes one test.
    LEVEL.load(Ordering::Relaxed) & u64::from(bits) != 0 && level() & bits != 0
}

#[cold]
fn level() -> u32 {
    let _ = LEVEL.compare_exchange(UNREAD, SETTINGS.info.into(), Ordering::Relaxed, Ordering::Relaxed);
    LEVEL.load(Ordering::Relaxed) as u32
}

fn print(device: &Started, source: Source, message: impl Display) {
    report::print("info", format_args!("{source}device {}: {message}", device.number));
}

/// Prints allocations and transfers as they happen.
pub struct Log {
    device: &'static Started,
    source: Source,
}

impl Log {
    /// It has no branch.
    #[inline]
    pub fn may_be_wanted() -> bool {
        LEVEL.load(Ordering::Relaxed) & u64::from(MAPPING_CHANGES | TRANSFERS) != 0
    }

    pub fn of(device: &'static Started, source: Source) -> Option<Self> {
        wants(MAPPING_CHANGES | TRANSFERS).then_some(Self { device, source })
    }

    pub fn record(&self, &Operation { action, host, device }: &Operation) {
        let (bit, verb, link) = match action {
            Action::Allocate if device == 0 => return,
            Action::Allocate => (MAPPING_CHANGES, "mapped", "to"),
            Action::Free => (MAPPING_CHANGES, "unmapped", "from"),
            Action::ToDevice => (TRANSFERS, "copied in", "to"),
            Action::ToHost => (TRANSFERS, "copied out", "from"),
        };
        if wants(bit) {
            print(
                self.device,
                self.source,
                format_args!("{verb} {} ({host}) {link} {device:#x}", Variable(host.label)),
            );
        }
    }
}

#[inline]
pub fn describe_construct(construct: &Construct, clauses: &Clauses) {
    if wants(CLAUSES | ALREADY_MAPPED) {
        print_construct(construct, clauses);
    }
}

#[cold]
fn print_construct(&Construct { kind, source, device, .. }: &Construct, clauses: &Clauses) {
    let mapped = || clauses.items.iter().chain(clauses.strided.iter().map(|strided| &strided.hull));
    if wants(CLAUSES) {
        let line = |what: &str, item: &Item| {
            format!("\n  {what} {} ({})", Variable(item.section.label), item.section)
        };
        let privates = clauses.privates.iter().map(|item| line("firstprivate", item));
        let lines: String = mapped().map(|item| line(map_type(item), item)).chain(privates).collect();
        print(device, source, format_args!("{}{lines}", kind.name()));
    }
    if wants(ALREADY_MAPPED) {
        for item in mapped() {
            if let Some(mapping) = device.environment.mapping_at(item.section.start) {
                let (name, address) = (Variable(item.section.label), mapping.translate(item.section.start));
                let references = mapping.counts.dynamic + mapping.counts.structured;
                print(
                    device,
                    source,
                    format_args!("{name} is present at {address:#x}, with {references} references"),
                );
            }
        }
    }
}

fn map_type(item: &Item) -> &'static str {
    match (item.flags.contains(Flags::TO), item.flags.contains(Flags::FROM)) {
        _ if item.section.size == 0 => "pointer",
        (true, true) => "tofrom",
        (true, false) => "to",
        (false, true) => "from",
        (false, false) if item.flags.contains(Flags::DELETE) => "delete",
        (false, false) => "alloc",
    }
}

#[inline]
pub fn describe_launch(construct: &Construct, key: usize, launch: &Launch, words: &[usize]) {
    if wants(LAUNCHES) {
        let name = construct.device.programs.kernel_name(key).unwrap_or_default();
        let asked = |count: u32| if count == 0 { "any number of".into() } else { count.to_string() };
        let (teams, threads) = (asked(launch.teams[0]), asked(launch.threads[0]));
        let message = format!(
            "launching {name:?} with {teams} teams of {threads} threads and {} arguments",
            words.len()
        );
        print(construct.device, construct.source, message);
    }
}

#[inline]
pub fn describe_gpu_launch(construct: &Construct, key: usize, mode: Mode, grid: &Grid, words: &[usize]) {
    if wants(LAUNCHES) {
        let name = construct.device.programs.kernel_name(key).unwrap_or_default();
        let count =
            |[x, y, z]: [u32; 3]| if (y, z) == (1, 1) { x.to_string() } else { format!("{x}x{y}x{z}") };
        let (teams, threads, mode) = (count(grid.groups), count(grid.group_size), mode.name());
        let message = format!(
            "launching {name:?} with {teams} teams of {threads} threads and {} arguments, in {mode} mode",
            words.len()
        );
        print(construct.device, construct.source, message);
    }
}

#[cold]
pub fn dump_table(device: &Started) {
    let mappings = device.environment.mappings();
    let mut table = format!("{} mappings", mappings.len());
    if !mappings.is_empty() {
        let _ = write!(
            table,
            "\n  {:<18} {:<18} {:>12} {:>9} {:>5}  name",
            "host", "device", "bytes", "dynamic", "hold"
        );
    }
    for mapping in mappings {
        let (host, name) = (mapping.host, Variable(mapping.host.label).name().unwrap_or_default());
        let dynamic = match mapping.origin {
            Origin::Directive => mapping.counts.dynamic.to_string(),
            Origin::Global | Origin::Associated => "infinite".into(),
        };
        let (start, size, hold) = (host.start, host.size, mapping.counts.structured);
        let _ = write!(
            table,
            "\n  {start:<#18x} {:<#18x} {size:>12} {dynamic:>9} {hold:>5}  {name}",
            mapping.device
        );
    }
    print(device, Source::UNKNOWN, table);
}
