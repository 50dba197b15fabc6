//! Runs self-checking programs at a size and at ten times it, and prints how their time, memory and instructions grow.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::clang::{self, CLANG};
use crate::gpu::Vendor;
use crate::process::CommandExt;
use crate::toolchains::Toolchains;
use crate::workspace::Workspace;
use crate::{double, packages};

/// Ten times the data leaves the processor's caches, which alone may cost this much. Quadratic growth costs more.
const CACHE_ALLOWANCE: f64 = 2.5;
/// Lists double as they grow, so two sizes may leave theirs unequally full.
const DOUBLING_ALLOWANCE: f64 = 1.5;
/// A difference that is smaller than these says nothing about growth.
const NOISE: Cost = Cost { seconds: 0.001, bytes: 1e6, instructions: 1e5 };
/// The least of up to this many runs counts. They stop once they have taken [`PATIENCE`] seconds.
const PASSES: usize = 5;
const PATIENCE: f64 = 2.0;

/// Their instructions are those of threads that spin, or of `memcpy`.
const UNCOUNTED: [&str; 3] = ["nowait_chains", "threads", "array"];

const MAPPINGS: [u32; 2] = [100_000, 1_000_000];
const STRUCTS: [u32; 2] = [40_000, 400_000];
const KERNELS: [u32; 2] = [1000, 10_000];
const QUEUES: [u32; 2] = [100, 1000];
const THREADS: [u32; 2] = [6, 64];
const MEBIBYTES: [u32; 2] = [512, 5120];

#[derive(Clone, Copy, PartialEq)]
enum Program {
    OpenMp,
    Regions,
    OpenAcc,
    Api,
    /// No offload. Its row is shown, and not judged.
    Floor,
}

const CASES: &[(Program, &str, [u32; 2])] = &[
    (Program::OpenMp, "mappings_ascending", MAPPINGS),
    (Program::OpenMp, "mappings_descending", MAPPINGS),
    (Program::OpenMp, "mappings_random", MAPPINGS),
    (Program::Floor, "mappings_random", MAPPINGS),
    (Program::OpenMp, "mapper_ascending", STRUCTS),
    (Program::OpenMp, "mapper_descending", STRUCTS),
    (Program::OpenMp, "mapper_random", STRUCTS),
    (Program::Regions, "kernels", KERNELS),
    (Program::OpenMp, "nowait_chains", QUEUES),
    (Program::OpenMp, "threads", THREADS),
    (Program::OpenMp, "array", MEBIBYTES),
    (Program::OpenAcc, "queues", QUEUES),
    (Program::Api, "allocations", MAPPINGS),
    (Program::Api, "kernels", KERNELS),
    (Program::Api, "queues_apart", QUEUES),
    (Program::Api, "queues_on_one_event", QUEUES),
    (Program::Api, "queues_on_own_events", QUEUES),
    (Program::Api, "queues_in_a_chain", QUEUES),
    (Program::Api, "threads", THREADS),
    (Program::Api, "array", MEBIBYTES),
];

#[derive(Clone, Copy, PartialEq)]
enum Device {
    Cpu,
    Remote,
    Double(Vendor),
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    bytes: f64,
    /// 0 where they are not counted.
    instructions: f64,
}

struct Bench<'a> {
    workspace: &'a Workspace,
    prefix: &'a Path,
    toolchains: Toolchains,
    output: PathBuf,
}

pub fn run(workspace: &Workspace, prefix: &Path, only: Option<&str>) -> Result<()> {
    packages::require(&[packages::GXX])?;
    let (toolchains, output) = (Toolchains::locate(workspace)?, workspace.output_dir("benchmarks/growth")?);
    toolchains.install_for_gpus(&Vendor::ALL)?;
    let bench = Bench { workspace, prefix, toolchains, output };

    println!(
        "{:34}{:>9}{:>10}{:>10}{:>8}{:>9}{:>9}{:>8}{:>10}{:>10}{:>8}{:>9}",
        "",
        "n",
        "ms, n/10",
        "ms, n",
        "growth",
        "MB, n/10",
        "MB, n",
        "growth",
        "MI, n/10",
        "MI, n",
        "growth",
        "n log n"
    );
    let (mut too_steep, mut rows) = (Vec::new(), 0);
    for device in [Device::Cpu, Device::Remote].into_iter().chain(Vendor::ALL.map(Device::Double)) {
        for &(program, case, sizes) in CASES.iter().filter(|(program, ..)| program.runs_on(device)) {
            let name = format!("{}/{}/{case}", device.backend(), program.interface());
            if only.is_some_and(|part| !name.contains(part)) {
                continue;
            }
            rows += 1;
            let measure = |size| {
                bench.measure(device, program, case, size).with_context(|| format!("{name} at size {size}"))
            };
            let holds = report(&name, sizes, [measure(1)?, measure(sizes[0])?, measure(sizes[1])?]);
            if !holds && program != Program::Floor {
                too_steep.push(name);
            }
        }
    }
    ensure!(rows > 0, "no row has that in its name");
    ensure!(too_steep.is_empty(), "these grow faster than n log n: {}", too_steep.join(", "));
    Ok(())
}

/// Prints a row, net of what size 1 costs, and tells whether it keeps to the bound.
fn report(name: &str, sizes: [u32; 2], [start, small, large]: [Cost; 3]) -> bool {
    let [few, many] = sizes.map(f64::from);
    let bound = many * many.ln() / (few * few.ln());
    let (mut row, mut holds) = (format!("{name:34}{many:9}"), true);
    let mut column = |part: fn(Cost) -> f64, allowance: f64, unit: f64, width: usize| {
        let [small, large] = [small, large].map(|cost| (part(cost) - part(start)).max(0.0));
        let growth = if small < part(NOISE) { "-".into() } else { format!("{:.1}", large / small) };
        row += &format!("{:width$.1}{:width$.1}{growth:>8}", small / unit, large / unit);
        holds &= large <= small.max(part(NOISE)) * bound * allowance;
    };
    column(|cost| cost.seconds, CACHE_ALLOWANCE, 1e-3, 10);
    column(|cost| cost.bytes, DOUBLING_ALLOWANCE, 1e6, 9);
    match large.instructions > 0.0 {
        true => column(|cost| cost.instructions, 1.0, 1e6, 10),
        false => row += &" ".repeat(28),
    }
    println!("{row}{bound:9.1}");
    holds
}

impl Program {
    fn interface(self) -> &'static str {
        match self {
            Self::OpenMp | Self::Regions => "openmp",
            Self::OpenAcc => "openacc",
            Self::Api => "api",
            Self::Floor => "floor",
        }
    }

    /// The others check what their kernels compute at every step, and a double runs none.
    fn runs_on(self, device: Device) -> bool {
        match self {
            Self::OpenMp | Self::Regions => matches!(device, Device::Cpu | Device::Remote),
            Self::OpenAcc | Self::Floor => device == Device::Cpu,
            Self::Api => true,
        }
    }
}

impl Device {
    fn backend(self) -> &'static str {
        match self {
            Self::Cpu => "host",
            Self::Remote => "remote",
            Self::Double(vendor) => vendor.backend(),
        }
    }
}

impl Bench<'_> {
    fn measure(&self, device: Device, program: Program, case: &str, size: u32) -> Result<Cost> {
        let mut command = Command::new(self.build("measure", "measure.c", Command::new(CLANG))?);
        self.add_case(&mut command, device, program, case, size)?;
        let (mut least, mut spent) =
            (Cost { seconds: f64::INFINITY, bytes: f64::INFINITY, instructions: 0.0 }, 0.0);
        for _ in 0..PASSES {
            let line = command.read()?;
            let numbers: Vec<f64> = line.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
            let [own, system, bytes] = numbers[..] else { bail!("`measure` prints three numbers") };
            // An array's system time goes on clearing pages, which a virtual machine may first have to get from its host.
            let seconds = if case == "array" { own } else { own + system };
            (least.seconds, least.bytes) = (least.seconds.min(seconds), least.bytes.min(bytes));
            spent += own + system;
            if spent > PATIENCE {
                break;
            }
        }
        if device == Device::Cpu && !UNCOUNTED.contains(&case) {
            least.instructions = self.count_instructions(program, case, size)?;
        }
        Ok(least)
    }

    /// Unlike time, they owe nothing to the caches.
    fn count_instructions(&self, program: Program, case: &str, size: u32) -> Result<f64> {
        let mut valgrind = Command::new(self.toolchains.install_valgrind()?);
        valgrind.current_dir(&self.output).args([
            "--tool=cachegrind",
            "--cachegrind-out-file=counts",
            "--log-file=log",
        ]);
        self.add_case(&mut valgrind, Device::Cpu, program, case, size)?;
        valgrind.run()?;
        let counts = fs::read_to_string(self.output.join("counts"))?;
        Ok(counts.rsplit_once("summary:").context("cachegrind gave no total")?.1.trim().parse()?)
    }

    /// `command` runs the program that follows its arguments.
    fn add_case(
        &self,
        command: &mut Command,
        device: Device,
        program: Program,
        case: &str,
        size: u32,
    ) -> Result<()> {
        command.arg(self.program(program, size)?).args([case, &size.to_string()]);
        if (program, case) == (Program::Api, "kernels") {
            command.arg(self.image(device, size)?);
        }
        let libomp = clang::find_library("libomp.so")?;
        let mut folders = vec![self.prefix.join("lib"), libomp.with_file_name("")];
        match device {
            Device::Cpu => {}
            Device::Remote => _ = command.env("OFFLOAD_REMOTE", "local").env("OFFLOAD_REMOTE_TIMEOUT", "0"),
            Device::Double(vendor) => {
                // First, since the real driver may lie beside libomp.
                folders.insert(0, double::build(self.workspace, vendor, "release")?);
                command.envs([double::NO_KERNEL_RUNS]);
            }
        }
        command.env("LD_LIBRARY_PATH", env::join_paths(folders)?).env("OFFLOAD_BACKENDS", device.backend());
        command.env("OMP_TARGET_OFFLOAD", "mandatory");
        Ok(())
    }

    fn program(&self, program: Program, size: u32) -> Result<PathBuf> {
        let mut compiler = Command::new(if program == Program::OpenAcc { "gcc" } else { CLANG });
        let library = |name| ["-Wl,--no-as-needed".into(), self.prefix.join("lib").join(name)];
        let openmp =
            || anyhow::Ok(["-fopenmp".into(), format!("--offload-targets={}", clang::host_triple()?)]);
        let (name, source) = match program {
            Program::OpenMp => {
                compiler.args(openmp()?).args(["-O2", "-fopenmp-version=52"]);
                ("openmp".into(), "openmp.c")
            }
            Program::Regions => {
                compiler.args(openmp()?).arg(format!("-DKERNELS={size}"));
                (format!("regions_{size}"), "regions.c")
            }
            Program::OpenAcc => {
                compiler.args(["-O2", "-fopenacc", "-foffload=disable"]).args(library("liboffload-acc.so"));
                ("openacc".into(), "openacc.c")
            }
            Program::Api => {
                compiler.arg("-O2").args(library("liboffload.so"));
                ("api".into(), "api.c")
            }
            Program::Floor => {
                compiler.arg("-O2");
                ("floor".into(), "floor.c")
            }
        };
        self.build(&name, source, compiler)
    }

    fn image(&self, device: Device, kernels: u32) -> Result<PathBuf> {
        let (mut compiler, kind) = match device {
            Device::Double(vendor) => {
                (vendor.usual_architecture().kernel_compiler(&self.toolchains), vendor.backend())
            }
            Device::Cpu | Device::Remote => (Command::new(CLANG), "host"),
        };
        compiler.arg(format!("-DKERNELS={kernels}")).args(match device {
            Device::Double(_) => &["-O1", "-fvisibility=protected"],
            Device::Cpu | Device::Remote => &["-shared", "-fPIC"],
        });
        self.build(&format!("kernels_{kernels}.{kind}"), "kernels.c", compiler)
    }

    /// Ten thousand kernels take minutes to compile, so a file is kept until a source changes.
    fn build(&self, name: &str, source: &str, mut compiler: Command) -> Result<PathBuf> {
        let (sources, output) = (self.workspace.root().join("benchmarks/growth"), self.output.join(name));
        let changed = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let inputs = [source, "cases.h", "repeat.h"].map(|name| changed(&sources.join(name)));
        if inputs.iter().any(|input| *input > changed(&output)) {
            compiler.current_dir(sources).args(["-Wall", "-Werror", "-I"]).arg(self.prefix.join("include"));
            compiler.arg(source).arg("-o").arg(&output).run()?;
        }
        Ok(output)
    }
}
