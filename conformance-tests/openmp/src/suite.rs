//! Turns every case of every program into one test per compiler.

use std::collections::HashMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, thread};

use anyhow::{Result, anyhow};
use libtest_mimic::{Arguments, Completion, Conclusion, Trial};

use crate::{Builder, Case, Compiler, Program, Runtime, Unit};

pub struct Suite {
    runtime: Runtime,
    builder: Builder,
    programs: Vec<Program>,
    /// Failures are kept too, so that a broken program is not compiled again for each of its cases.
    binaries: HashMap<Unit, OnceLock<Result<PathBuf>>>,
}

impl Suite {
    pub fn new(runtime: Runtime, cache: PathBuf) -> Result<Self> {
        let programs = Program::discover()?;
        let binaries = builds(&programs)
            .flat_map(|(program, compiler)| program.units(compiler))
            .map(|unit| (unit, OnceLock::new()))
            .collect();
        Ok(Self { builder: Builder::new(cache, &runtime), runtime, programs, binaries })
    }

    pub fn run(self, arguments: &Arguments) -> Conclusion {
        let suite = Arc::new(self);
        let (mut trials, mut wanted) = (Vec::new(), Vec::new());
        for (program_index, program) in suite.programs.iter().enumerate() {
            for compiler in compilers_of(program) {
                for (case_index, case) in program.cases.iter().enumerate() {
                    let suite = Arc::clone(&suite);
                    let name = format!("{compiler}::{}::{}", program.name, case.name);
                    let trial = Trial::ignorable_test(name, move || {
                        let program = &suite.programs[program_index];
                        let outcome = suite.run_case(program, &program.cases[case_index], compiler);
                        outcome.map_err(|error| format!("{error:#}").into())
                    });
                    if !arguments.is_filtered_out(&trial) && program.reason_to_skip(case, compiler).is_none()
                    {
                        wanted.extend(program.units(compiler));
                    }
                    trials.push(trial);
                }
            }
        }
        if !arguments.list {
            suite.build_ahead(wanted, arguments.test_threads);
        }
        libtest_mimic::run(arguments, trials)
    }

    /// Neighbouring tests share a binary, so building on demand would keep all threads but one waiting.
    fn build_ahead(&self, wanted: Vec<Unit>, threads: Option<usize>) {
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
            if unit.offloads || unit.source.extension().is_some_and(|extension| extension == "cu") {
                self.runtime.ensure_serves(&binary)?;
            }
            Ok(binary)
        })
    }

    fn run_case(&self, program: &Program, case: &Case, compiler: Compiler) -> Result<Completion> {
        if let Some(reason) = program.reason_to_skip(case, compiler) {
            return Ok(Completion::ignored_with(reason));
        }
        let mut command_line = Vec::new();
        for unit in program.units(compiler) {
            if let Err(missing) = self.builder.toolchain(unit.compiler) {
                let in_ci = env::var_os("CI").is_some_and(|value| value == "true");
                return if in_ci { Err(missing.into()) } else { Ok(Completion::ignored_with(missing)) };
            }
            command_line.push(self.binary(&unit).as_ref().map_err(|error| anyhow!("{error:#}"))?.as_os_str());
        }
        command_line.insert(1, case.name.as_ref());
        case.expectation.check(&self.runtime.run(command_line, &case.env)?)?;
        Ok(Completion::Completed)
    }
}

fn compilers_of(program: &Program) -> impl Iterator<Item = Compiler> {
    Compiler::ALL.into_iter().filter(|compiler| compiler.compiles(program.language))
}

fn builds(programs: &[Program]) -> impl Iterator<Item = (&Program, Compiler)> {
    programs.iter().flat_map(|program| compilers_of(program).map(move |compiler| (program, compiler)))
}
