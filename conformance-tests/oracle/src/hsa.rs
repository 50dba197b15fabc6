//! The HSA double as three kinds of machine, and what a dispatch holds beyond any GPU's launch.

use std::path::Path;

use offload_openmp_tests::{Compiler, Target};
use serde::Deserialize;

use crate::driver::{Driver, EVERY_MODE, Scope};
use crate::facts::Facts;
use crate::intended;
use crate::launch::{Bytes, Launch, words};

const MEMORY_POOL: &str = "__omp_rtl_device_memory_pool";

pub struct Hsa {
    architecture: &'static str,
    /// What makes the double's devices of that architecture.
    variables: &'static [(&'static str, &'static str)],
    scope: Scope,
}

pub const MACHINES: &[Hsa] = &[
    Hsa {
        architecture: "gfx90a",
        variables: &[],
        scope: Scope {
            programs: &["launches/"],
            compilers: &[
                (Compiler::Clang19, 200, EVERY_MODE),
                (Compiler::Clang22, 200, &["bare", "CUDA source"]),
            ],
            intended: &[
                intended::NEWEST_IMAGE_FIRST,
                intended::TEAMS_FILL_A_PACKET,
                intended::ONLY_LISTED_ARGUMENTS,
                intended::WHOLE_DYNAMIC_SIZE,
                intended::EACH_IMAGE_KEEPS_A_HEAP,
                intended::THREE_DIMENSIONS,
                intended::SHARED_MEMORY_OPERAND,
            ],
            tests_sensitivity: true,
        },
    },
    // Its wavefronts have 32 lanes.
    Hsa {
        architecture: "gfx1100",
        variables: &[("HSA_DOUBLE_ISA", "gfx1100")],
        scope: Scope {
            programs: &["launches/geometry"],
            compilers: &[(Compiler::Clang19, 200, &["generic", "SPMD", "generic-SPMD", "bare"])],
            intended: &[
                intended::TEAMS_FILL_A_PACKET,
                intended::ONLY_LISTED_ARGUMENTS,
                intended::WHOLE_DYNAMIC_SIZE,
            ],
            tests_sensitivity: false,
        },
    },
    // Both runtimes choose zero copy here.
    Hsa {
        architecture: "gfx942",
        variables: &[("HSA_DOUBLE_APU", "1")],
        scope: Scope {
            programs: &["launches/data"],
            compilers: &[(Compiler::Clang19, 70, &["SPMD", "generic-SPMD"])],
            intended: &[intended::FUNCTION_ADDRESSES_STAY, intended::GLOBALS_START_AS_DECLARED],
            tests_sensitivity: false,
        },
    },
];

/// A dispatch packet but for its signal and its addresses, and its kernarg block.
#[derive(Clone, Debug, Deserialize)]
pub struct Packet {
    barrier: bool,
    acquire: u32,
    pub release: u32,
    dimensions: u32,
    pub items: [u32; 3],
    group_segment_size: u32,
    pub private_segment_size: u32,
    pub kernarg: Bytes,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Parameter {
    pub kind: String,
    pub offset: usize,
    size: usize,
}

impl Driver for Hsa {
    fn target(&self) -> Target {
        Target::Amdgpu { architecture: self.architecture.into() }
    }

    fn scope(&self) -> &Scope {
        &self.scope
    }

    fn folder_variable(&self) -> &'static str {
        "OFFLOAD_HSA_DOUBLE"
    }

    fn settings(&self, log: &Path, snapshot_bytes: usize) -> Vec<(String, String)> {
        let mut settings = vec![
            ("HSA_DOUBLE_LOG".into(), log.display().to_string()),
            ("HSA_DOUBLE_SNAPSHOT".into(), snapshot_bytes.to_string()),
        ];
        settings.extend(self.variables.iter().map(|&(name, value)| (name.into(), value.into())));
        settings
    }

    fn allowances(&self) -> &[(&str, &str)] {
        &[("HSA_DOUBLE_READERS", "loose")]
    }

    fn restate(&self, launch: &Launch, facts: &mut Facts) {
        add_packet(launch, launch.packet.as_ref().expect("the HSA double logs each launch's packet"), facts);
        if let Some(pool) = launch.global(MEMORY_POOL) {
            facts.remove(&format!("global {MEMORY_POOL}"));
            facts.insert("heap".into(), heap(launch, pool));
        }
    }
}

fn add_packet(launch: &Launch, packet: &Packet, facts: &mut Facts) {
    let fields = [
        ("barrier bit", packet.barrier.into()),
        ("acquire fence", packet.acquire),
        ("release fence", packet.release),
        ("dimensions", packet.dimensions),
        ("group segment", packet.group_segment_size),
        ("private segment", packet.private_segment_size),
    ];
    facts.extend(fields.map(|(name, value)| (name.into(), value.to_string())));
    facts.insert("work-items".into(), format!("{:?}", packet.items));

    // The explicit arguments are facts already.
    let mut rest = packet.kernarg.0.clone();
    for Parameter { kind, offset, size } in &packet.parameters {
        let bytes = &mut rest[*offset..offset + size];
        if kind.starts_with("hidden_") {
            facts.insert(kind.clone(), launch.describe(bytes));
            bytes.fill(0);
        } else {
            // The padding around them comes from the program's stack. Hidden arguments start on a word.
            let end = (offset + size).next_multiple_of(size_of::<u64>()).min(rest.len());
            rest[..end].fill(0);
        }
    }
    let set = rest.iter().enumerate().filter(|(_, byte)| **byte != 0);
    let set: Vec<_> = set.map(|(offset, byte)| format!("{byte:#x} at {offset}")).collect();
    let set = if set.is_empty() { "zeros".into() } else { set.join(", ") };
    facts.insert("kernarg bytes of no argument".into(), set);
}

/// `pool` is the address and the size of what `malloc` hands out.
fn heap(launch: &Launch, pool: &[u8]) -> String {
    let [address, size] = words(pool).collect::<Vec<_>>()[..] else { return launch.describe(pool) };
    match launch.allocation(address) {
        Some(it) if address % 16 == 0 && size <= it.address + it.size - address => {
            format!("{size} bytes of {} memory", it.name)
        }
        _ => format!("{size} bytes at {address:#x}"),
    }
}
