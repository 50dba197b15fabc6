//! Turns every case of every program into one test per compiler.

use std::collections::HashMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, thread};

use anyhow::{Result, anyhow, ensure};
use libtest_mimic::{Arguments, Completion, Conclusion, Trial};

use crate::needs::Machine;
use crate::run::{Plan, Run, failure};
use crate::{Builder, Case, Compiler, DeviceCode, Program, Runtime, Target, Unit, source_path};

pub struct Suite {
    runtime: Runtime,
    target: Target,
    builder: Builder,
    programs: Vec<Program>,
    /// Failures are kept too, so that a broken program is not compiled again for each of its cases.
    binaries: HashMap<Unit, OnceLock<Result<PathBuf>>>,
}

#[derive(Clone, Copy)]
struct Test {
    program: usize,
    case: usize,
    compiler: Compiler,
}

impl Suite {
    pub fn new(runtime: Runtime, target: Target, cache: PathBuf) -> Result<Self> {
        let programs = Program::discover(&source_path("programs"))?;
        let binaries = programs
            .iter()
            .flat_map(|program| program.compilers(&target).flat_map(|compiler| program.units(compiler)))
            .map(|unit| (unit, OnceLock::new()))
            .collect();
        let builder = Builder::new(cache, &runtime, target.clone());
        Ok(Self { builder, runtime, target, programs, binaries })
    }

    /// Builds and runs the chosen tests on CPU devices.
    pub fn run(self, arguments: &Arguments) -> Conclusion {
        self.run_each(arguments, |suite, test| {
            let machines = match suite.target {
                Target::Remote => Machine::remote().into(),
                _ => vec![Machine::CPU],
            };
            suite.plan(test)?.carry_out(&suite.runtime, &machines)
        })
    }

    /// The same under `offload check`. That is slow, so older compilers' binaries wait for `--include-ignored`.
    pub fn run_checked(self, arguments: &Arguments) -> Conclusion {
        let takes_all = arguments.include_ignored;
        self.run_each(arguments, move |suite, test| {
            let (program, case) = suite.parts(test);
            let runs = |compiler| matches!(suite.plan(Test { compiler, ..test }), Ok(Plan::Run(_)));
            let mut newer = program.compilers(&suite.target).skip_while(|&it| it != test.compiler).skip(1);
            if !takes_all && newer.any(runs) {
                return Ok(Completion::ignored_with("a newer compiler's binary stands for it"));
            }
            let suits_remote_devices = program.reason_to_skip(case, test.compiler, &Target::Remote).is_none();
            suite.plan(test)?.carry_out_checked(&suite.runtime, suits_remote_devices)
        })
    }

    fn run_each(
        self,
        arguments: &Arguments,
        judge: impl Fn(&Self, Test) -> Result<Completion> + Copy + Send + 'static,
    ) -> Conclusion {
        let suite = Arc::new(self);
        let (mut trials, mut wanted) = (Vec::new(), Vec::new());
        for test in suite.tests() {
            let shared = Arc::clone(&suite);
            let trial =
                Trial::ignorable_test(suite.name(test), move || judge(&shared, test).map_err(failure));
            if !arguments.is_filtered_out(&trial) {
                wanted.push(test);
            }
            trials.push(trial);
        }
        if !arguments.list {
            suite.build_ahead(&wanted, arguments.test_threads);
        }
        libtest_mimic::run(arguments, trials)
    }

    /// Builds everything, and gives each test's name and plan.
    pub(crate) fn plans(&self) -> Result<Vec<(String, Plan)>> {
        let tests = self.tests();
        self.build_ahead(&tests, None);
        let errors = self.binaries.values().filter_map(|binary| binary.get()?.as_ref().err());
        let errors: Vec<String> = errors.map(|error| format!("{error:#}")).collect();
        ensure!(errors.is_empty(), "{}", errors.join("\n"));
        tests.into_iter().map(|test| Ok((self.name(test), self.plan(test)?))).collect()
    }

    pub(crate) fn probe(&self) -> Result<PathBuf> {
        let source = source_path("support/probe.c");
        self.builder.build(&Unit {
            compiler: Compiler::Clang19,
            source,
            flags: vec![],
            code: DeviceCode::Regions,
        })
    }

    pub(crate) fn target(&self) -> &Target {
        &self.target
    }

    pub(crate) fn cache(&self) -> &Path {
        self.builder.cache()
    }

    pub(crate) fn offloads(&self, binary: &Path) -> bool {
        self.binaries.iter().any(|(unit, built)| {
            unit.code != DeviceCode::None && matches!(built.get(), Some(Ok(path)) if path == binary)
        })
    }

    fn tests(&self) -> Vec<Test> {
        let mut tests = Vec::new();
        for (index, program) in self.programs.iter().enumerate() {
            for compiler in program.compilers(&self.target) {
                tests.extend((0..program.cases.len()).map(|case| Test { program: index, case, compiler }));
            }
        }
        tests
    }

    fn parts(&self, test: Test) -> (&Program, &Case) {
        let program = &self.programs[test.program];
        (program, &program.cases[test.case])
    }

    fn name(&self, test: Test) -> String {
        let (program, case) = self.parts(test);
        format!("{}::{}::{}", test.compiler, program.name, case.name)
    }

    fn reason_to_skip(&self, test: Test) -> Option<String> {
        let (program, case) = self.parts(test);
        program.reason_to_skip(case, test.compiler, &self.target)
    }

    /// Neighbouring tests share a binary, so building on demand would keep all threads but one waiting.
    fn build_ahead(&self, tests: &[Test], threads: Option<usize>) {
        let running = tests.iter().filter(|&&test| self.reason_to_skip(test).is_none());
        let wanted: Vec<Unit> =
            running.flat_map(|test| self.programs[test.program].units(test.compiler)).collect();
        let queue = Mutex::new(self.binaries.keys().filter(|unit| wanted.contains(unit)));
        let next = || queue.lock().expect("the queue does not panic").next();
        let threads = threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZero::get));
        thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    while let Some(unit) = next() {
                        self.binary(unit);
                    }
                });
            }
        });
    }

    fn binary(&self, unit: &Unit) -> &Result<PathBuf> {
        self.binaries[unit].get_or_init(|| {
            let binary = self.builder.build(unit)?;
            if unit.code != DeviceCode::None {
                self.runtime.ensure_serves(&binary)?;
            }
            Ok(binary)
        })
    }

    fn plan(&self, test: Test) -> Result<Plan> {
        if let Some(reason) = self.reason_to_skip(test) {
            return Ok(Plan::Skip(reason));
        }
        let (program, case) = self.parts(test);
        let mut files = Vec::new();
        for unit in program.units(test.compiler) {
            if let Err(missing) = self.builder.toolchain(unit.compiler) {
                return if in_ci() { Err(missing.into()) } else { Ok(Plan::Skip(missing.to_string())) };
            }
            files.push(self.binary(&unit).as_ref().map_err(|error| anyhow!("{error:#}"))?.clone());
        }
        Ok(Plan::Run(Box::new(Run {
            files,
            case: case.name.clone(),
            env: case.env.clone(),
            needs: program.needs(case),
            expectation: case.expectation.clone(),
        })))
    }
}

/// Where a missing tool is a failure instead of a skip.
pub fn in_ci() -> bool {
    env::var_os("CI").is_some_and(|value| value == "true")
}
