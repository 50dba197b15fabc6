//! The tests: one for each case, and those that judge all the cases together.

mod calls;
mod launches;
mod sensitivity;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, ensure};
use libtest_mimic::{Completion, Trial};
use offload_openmp_tests::{Compiler, Program, in_ci};

use self::launches::Comparison;
use crate::compare::Difference;
use crate::driver::Driver;
use crate::oracle::{Oracle, Subject};

/// One case, from one compiler.
struct Scenario {
    compiler: Compiler,
    oracle: Arc<Oracle>,
    program: Arc<Program>,
    case: usize,
    comparison: OnceLock<Result<Comparison>>,
}

impl Scenario {
    fn name(&self) -> String {
        let (target, case) = (self.oracle.driver.target(), &self.program.cases[self.case].name);
        format!("{target}::{}::{}::{case}", self.compiler, self.program.name)
    }

    fn intends(&self, difference: &Difference) -> bool {
        let name = self.name();
        self.oracle.driver.scope().intended.iter().any(|intended| (intended.covers)(&name, difference))
    }

    fn subject(&self) -> Result<Subject<'_>> {
        self.oracle.prepare(&self.program, &self.program.cases[self.case])
    }

    fn comparison(&self) -> Result<&Comparison> {
        let comparison = self.comparison.get_or_init(|| Comparison::of(self));
        comparison.as_ref().map_err(|error| anyhow!("{}: {error:#}", self.name()))
    }
}

fn trial(name: impl Into<String>, check: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || check().map_err(|error| format!("{error:#}").into()))
}

fn skipped(name: impl Into<String>, reason: String) -> Trial {
    Trial::ignorable_test(name, || Ok(Completion::ignored_with(reason)))
}

/// `cache` keeps the programs between runs.
pub fn trials(driver: &'static dyn Driver, cache: &Path) -> Result<Vec<Trial>> {
    let programs = Program::discover(&Path::new(env!("CARGO_MANIFEST_DIR")).join("programs"))?;
    let (scope, target) = (driver.scope(), driver.target());
    let is_in_scope = |program: &Program| scope.programs.iter().any(|it| program.name.starts_with(it));
    let programs: Vec<_> = programs.into_iter().filter(is_in_scope).map(Arc::new).collect();
    let (mut trials, mut launching) = (Vec::new(), Vec::new());
    for &(compiler, ..) in scope.compilers {
        let oracle = match Oracle::find(driver, compiler, cache) {
            Ok(oracle) => Arc::new(oracle),
            Err(missing) if in_ci() => return Err(missing),
            Err(missing) => {
                return Ok(vec![skipped(format!("{target}::every_comparison"), format!("{missing:#}"))]);
            }
        };
        for program in programs.iter().filter(|it| it.compilers(&target).any(|it| it == compiler)) {
            for case in 0..program.cases.len() {
                let skip = program.reason_to_skip(&program.cases[case], compiler, &target);
                let (oracle, program) = (Arc::clone(&oracle), Arc::clone(program));
                let scenario =
                    Arc::new(Scenario { compiler, oracle, program, case, comparison: OnceLock::new() });
                if let Some(reason) = skip {
                    trials.push(skipped(scenario.name(), reason));
                } else if scenario.program.name.starts_with("calls/") {
                    trials.push(trial(scenario.name(), move || calls::check(&scenario)));
                } else {
                    launching.push(Arc::clone(&scenario));
                    trials.push(trial(scenario.name(), move || launches::check(&scenario)));
                }
            }
        }
    }
    trials.extend(overall(driver, &launching));
    if scope.tests_sensitivity {
        trials.extend(sensitivity::trials(&launching));
    }
    Ok(trials)
}

fn overall(driver: &'static dyn Driver, scenarios: &[Arc<Scenario>]) -> Vec<Trial> {
    let (scope, target) = (driver.scope(), driver.target());
    let coverage = scope.compilers.iter().map(|&(compiler, least, modes)| {
        let own: Vec<_> = scenarios.iter().filter(|it| it.compiler == compiler).cloned().collect();
        trial(format!("{target}::{compiler}::enough_launches_in_every_mode"), move || {
            launches::cover(&own, least, modes)
        })
    });
    let intended = scope.intended.iter().map(|intended| {
        let scenarios = scenarios.to_vec();
        trial(format!("{target}::intended::{}", intended.name), move || {
            let mut occurs = false;
            for scenario in &scenarios {
                let (name, comparison) = (scenario.name(), scenario.comparison()?);
                occurs |= comparison.differences.iter().any(|it| (intended.covers)(&name, it));
            }
            ensure!(occurs, "no launch differs in this way: {}", intended.reason);
            Ok(())
        })
    });
    coverage.chain(intended).collect()
}
