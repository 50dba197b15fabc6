//! Reads a test program's cases, and the TOML that it declares in `//!` comments.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, mem};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::needs::Needs;
use crate::target::Targets;
use crate::{Compiler, DeviceCode, Expectation, Language, Target, Unit, source_path};

/// Ends the line whose `file:line` the runtime's message must give.
const REPORTED_HERE: &str = "reported here";

#[derive(Debug)]
pub struct Program {
    /// `topic/stem`
    pub name: String,
    pub language: Language,
    pub cases: Vec<Case>,
    source: PathBuf,
    header: Header,
}

#[derive(Debug)]
pub struct Case {
    pub name: String,
    pub env: BTreeMap<String, String>,
    pub expectation: Expectation,
    skip: Skips,
    skip_on: TargetSkips,
    cpu_only: Option<String>,
    needs: Needs,
}

/// Why a compiler cannot build something, or builds it wrongly.
type Skips = HashMap<Compiler, String>;
/// Why something cannot be built for some targets, or does not hold there.
type TargetSkips = BTreeMap<Targets, String>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Header {
    flags: Vec<String>,
    libraries: Vec<Library>,
    without_openmp: bool,
    bare: bool,
    targets: Targets,
    skip: Skips,
    skip_on: TargetSkips,
    cpu_only: Option<String>,
    needs: Needs,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Library {
    source: PathBuf,
    /// The program's own compiler, unless given.
    compiler: Option<Compiler>,
    #[serde(default)]
    without_openmp: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct CaseSettings {
    env: BTreeMap<String, String>,
    skip: Skips,
    skip_on: TargetSkips,
    cpu_only: Option<String>,
    needs: Needs,
    #[serde(flatten)]
    expectation: toml::Table,
}

impl Program {
    /// Every program under `folder/<topic>/`, in order of name.
    pub fn discover(folder: &Path) -> Result<Vec<Self>> {
        let mut programs = Vec::new();
        for topic in fs::read_dir(folder)? {
            for file in fs::read_dir(topic?.path())? {
                let source = file?.path();
                let text = fs::read_to_string(&source)?;
                programs.push(Self::parse(&source, &text).with_context(|| source.display().to_string())?);
            }
        }
        programs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(programs)
    }

    /// Settings directly above a case belong to it, and all others to the program.
    fn parse(source: &Path, text: &str) -> Result<Self> {
        let language = Language::of(source).context("not a C, C++ or Fortran source")?;
        let file = source.file_name().context("no file name")?.display();
        let topic = source.parent().and_then(Path::file_name).context("no topic")?.display();
        let (settings_prefix, case_prefix, case_suffix) = match language {
            Language::C | Language::Cxx => ("//!", "CASE(", ")"),
            Language::Fortran => ("!!", "case (\"", "\")"),
        };

        let (mut header, mut pending, mut cases) = (String::new(), String::new(), Vec::<Case>::new());
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if let Some(setting) = line.strip_prefix(settings_prefix) {
                pending.extend([setting, "\n"]);
                continue;
            }
            let settings = mem::take(&mut pending);
            match line.strip_prefix(case_prefix).and_then(|rest| rest.split_once(case_suffix)) {
                Some((name, _)) => cases.push(Case::new(name, &settings).context(format!("case {name}"))?),
                None => header += &settings,
            }
            if line.ends_with(REPORTED_HERE) {
                let case = cases.last_mut().context("a line is marked as reported outside any case")?;
                case.expectation.also_mention(format!("{file}:{number}"))?;
            }
        }
        ensure!(!cases.is_empty(), "the program has no cases");

        let name = format!("{topic}/{}", source.file_stem().unwrap_or_default().display());
        Ok(Self { name, language, cases, source: source.to_owned(), header: toml::from_str(&header)? })
    }

    /// The compilers that give it tests for `target`.
    pub fn compilers(&self, target: &Target) -> impl Iterator<Item = Compiler> {
        Compiler::ALL.into_iter().filter(move |&compiler| {
            compiler.compiles(self.language)
                && target.is_among(self.header.targets)
                && target.is_served_by(compiler, self.device_code())
        })
    }

    pub fn reason_to_skip(&self, case: &Case, compiler: Compiler, target: &Target) -> Option<String> {
        let cpu_only = self.header.cpu_only.as_ref().or(case.cpu_only.as_ref());
        let cpu_only =
            cpu_only.filter(|_| target.is_among(Targets::Gpu)).map(|why| format!("CPU only: {why}"));
        let mut on_targets = self.header.skip_on.iter().chain(&case.skip_on);
        let on_target = on_targets.find_map(|(&targets, why)| target.is_among(targets).then_some(why));
        let declared = on_target.or(self.header.skip.get(&compiler)).or(case.skip.get(&compiler));
        cpu_only.or(declared.cloned()).or(target.reason_against(compiler).map(Into::into))
    }

    pub(crate) fn needs(&self, case: &Case) -> Needs {
        case.needs.and(self.header.needs)
    }

    fn device_code(&self) -> DeviceCode {
        match self.header {
            _ if self.source.extension().is_some_and(|extension| extension == "cu") => DeviceCode::CudaSource,
            Header { without_openmp: true, .. } => DeviceCode::None,
            Header { bare: true, .. } => DeviceCode::BareRegions,
            _ => DeviceCode::Regions,
        }
    }

    /// The executable, followed by the libraries whose paths it takes as arguments.
    pub fn units(&self, compiler: Compiler) -> Vec<Unit> {
        let executable = Unit {
            compiler,
            source: self.source.clone(),
            flags: self.header.flags.clone(),
            code: self.device_code(),
        };
        let libraries = self.header.libraries.iter().map(|library| Unit {
            compiler: library.compiler.unwrap_or(compiler),
            source: source_path("libraries").join(&library.source),
            flags: vec!["-shared".into(), "-fPIC".into()],
            code: if library.without_openmp { DeviceCode::None } else { DeviceCode::Regions },
        });
        [executable].into_iter().chain(libraries).collect()
    }
}

impl Case {
    fn new(name: &str, settings: &str) -> Result<Self> {
        let CaseSettings { env, skip, skip_on, cpu_only, needs, expectation } = toml::from_str(settings)?;
        Ok(Self {
            name: name.to_owned(),
            env,
            skip,
            skip_on,
            cpu_only,
            needs,
            expectation: expectation.try_into()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(file: &str, text: &str) -> Result<Program> {
        Program::parse(&Path::new("topic").join(file), text)
    }

    #[test]
    fn settings_belong_to_the_case_directly_below() {
        let text = "//! flags = ['-x']\n\n//! skip.clang-19 = 'why'\nCASE(first) {}\nCASE(second) {}";
        let program = parse("a.c", text).unwrap();
        assert_eq!(program.name, "topic/a");
        assert_eq!(program.header.flags, ["-x"]);
        assert_eq!(
            program.reason_to_skip(&program.cases[0], Compiler::Clang19, &Target::Cpu),
            Some("why".into())
        );
        assert_eq!(program.reason_to_skip(&program.cases[0], Compiler::Clang22, &Target::Cpu), None);
        assert_eq!(program.reason_to_skip(&program.cases[1], Compiler::Clang19, &Target::Cpu), None);
    }

    #[test]
    fn a_skip_for_one_vendor_leaves_the_others() {
        let program = parse("a.c", "//! skip-on.amdgpu = 'why'\nCASE(a) {}").unwrap();
        let reason = |target| program.reason_to_skip(&program.cases[0], Compiler::Clang19, &target);
        assert_eq!(
            [Target::amdgpu(), Target::cuda(), Target::Cpu].map(reason),
            [Some("why".into()), None, None]
        );
    }

    #[test]
    fn fortran_cases_are_the_arms_of_a_select() {
        let program = parse("a.f90", "select case (name)\n  !! env.A = 'b'\n  case (\"only\")").unwrap();
        assert_eq!(program.cases[0].name, "only");
        assert_eq!(program.cases[0].env["A"], "b");
    }

    #[test]
    fn settings_that_would_check_nothing_are_refused() {
        for (text, complaint) in [
            ("//! eror = ['x']\nCASE(a) {}", "eror"),
            ("//! status = 1\n\nCASE(a) {}", "status"),
            ("//! skip.clang-20 = 'why'\nCASE(a) {}", "clang-20"),
            ("CASE(a) {\n  f(); // reported here\n}", "no error or warning"),
            ("//! needs.device = 2\nCASE(a) {}", "device"),
            ("int main() {}", "no cases"),
        ] {
            let error = format!("{:#}", parse("a.c", text).unwrap_err());
            assert!(error.contains(complaint), "{error}");
        }
    }
}
