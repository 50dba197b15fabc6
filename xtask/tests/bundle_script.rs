//! The GPU bundle's `run`, with small scripts in the places of its programs.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const PASSES: &str = r#"echo "$*"; echo "test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured""#;
const FAILS: &str =
    r#"echo "test a ... FAILED"; echo "test result: FAILED. 1 passed; 1 failed; 0 ignored"; exit 101"#;
const MATCHES_NOTHING: &str = r#"echo "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured""#;

struct Bundle(TempDir);

impl Bundle {
    fn with_api_suite(script: &str) -> Self {
        let bundle = Self(tempfile::Builder::new().prefix("a bundle").tempdir().unwrap());
        bundle.write("run", include_str!("../packaging/gpu-bundle/run"));
        bundle.write("targets", "cuda sm_90 sm_90\n");
        bundle.write("llvm-19/unpacked/nothing", "");
        for (program, script) in [
            ("offload/bin/offload", "echo devices"),
            ("sm_90/api", script),
            ("openmp-suite", PASSES),
            ("sm_90/benchmarks/card", "echo Card 0: H100, sm_90"),
            ("sm_90/benchmarks/compare", "echo table"),
        ] {
            bundle.write(program, &format!("#!/bin/sh\n{script}\n"));
        }
        bundle
    }

    /// Its API suite prints the variables that the driver would see.
    fn for_cards(targets: &[&str], cards: &[&str]) -> Self {
        let bundle = Self::with_api_suite(PASSES);
        let cards: String = cards.iter().map(|card| format!("echo Card 0: a GPU, {card}\n")).collect();
        let mut list = String::new();
        for target in targets {
            let folder = target.replace(':', "_");
            list +=
                &format!("{} {target} {folder}\n", if target.starts_with("sm") { "cuda" } else { "amdgpu" });
            bundle.write(&format!("{folder}/benchmarks/card"), &format!("#!/bin/sh\n{cards}"));
            let api = "#!/bin/sh\necho $OFFLOAD_TEST_REQUIRE xnack=$HSA_XNACK cards=$ROCR_VISIBLE_DEVICES";
            bundle.write(&format!("{folder}/api"), api);
        }
        bundle.write("targets", &list);
        bundle
    }

    fn write(&self, name: &str, text: &str) {
        let file = self.0.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        // A descriptor of ours that another test's child inherited would make the file busy.
        let mut shell = Command::new("sh");
        assert!(
            shell.args(["-c", r#"printf %s "$1" >"$2""#, "sh", text]).arg(&file).status().unwrap().success()
        );
        fs::set_permissions(file, Permissions::from_mode(0o755)).unwrap();
    }

    fn status_of(&self, arguments: &[&str]) -> i32 {
        let mut run = Command::new(self.0.path().join("run"));
        run.args(arguments).current_dir(&self.0).env("OFFLOAD_TEST_KERNELS", "recorded");
        run.env_remove("HSA_XNACK").env_remove("ROCR_VISIBLE_DEVICES");
        run.output().unwrap().status.code().unwrap()
    }

    fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Each part's name and verdict.
    fn verdicts(&self) -> Vec<String> {
        let words = |line: &str| line[..26].split_whitespace().collect::<Vec<_>>().join(" ");
        self.read("logs/summary.log").lines().map(words).collect()
    }
}

#[test]
fn the_parts_after_a_failure_run_and_the_status_tells_of_it() {
    let bundle = Bundle::with_api_suite(FAILS);
    assert_eq!(bundle.status_of(&[]), 1);
    assert_eq!(
        bundle.verdicts(),
        ["machine passed", "api FAILED (101)", "openmp passed", "benchmarks passed"]
    );
    assert_eq!(bundle.status_of(&["benchmarks", "machine"]), 0);
    assert_eq!(bundle.verdicts(), ["machine passed", "benchmarks passed"]);
}

#[test]
fn a_part_that_hangs_is_ended_and_its_log_is_kept() {
    let bundle = Bundle::with_api_suite("echo so far; sleep 600");
    assert_eq!(bundle.status_of(&["api", "--seconds", "2"]), 1);
    assert_eq!(bundle.verdicts(), ["api OUT OF TIME"]);
    assert_eq!(bundle.read("logs/sm_90/api.log"), "so far\n");
}

#[test]
fn a_filter_and_harness_arguments_reach_a_suite_as_text() {
    let bundle = Bundle::with_api_suite(PASSES);
    assert_eq!(bundle.status_of(&["api", "--filter", "* $x", "--logs", "my logs", "--", "--exact"]), 0);
    assert_eq!(
        bundle.read("my logs/sm_90/api.log").lines().next(),
        Some("--skip @host --skip @amdgpu --skip @remote * $x --exact")
    );
}

#[test]
fn a_filter_must_fit_some_part() {
    let bundle = Bundle::with_api_suite(MATCHES_NOTHING);
    assert_eq!(bundle.status_of(&["api", "openmp", "--filter", "x"]), 0);
    assert_eq!(bundle.status_of(&["machine", "api", "--filter", "x"]), 1);
    assert_eq!(bundle.verdicts(), ["machine passed", "api no match"]);
}

#[test]
fn a_wrong_command_line_is_refused() {
    let bundle = Bundle::with_api_suite(PASSES);
    for arguments in
        [&["apis"][..], &["--arch", "gfx90a"], &["--logs"], &["--seconds", "0"], &["--seconds", "1+1"]]
    {
        assert_eq!(bundle.status_of(arguments), 2, "{arguments:?}");
    }
}

#[test]
fn an_architecture_runs_only_on_a_card_that_fits_it() {
    for (target, card, status) in [
        ("sm_80", "sm_86", 0),
        ("sm_86", "sm_80", 3),
        ("sm_80", "sm_90", 3),
        ("gfx90a", "gfx90a:sramecc+:xnack-", 0),
        ("gfx90a:xnack-:sramecc+", "gfx90a:sramecc+:xnack-", 0),
        ("gfx90a:sramecc-", "gfx90a:sramecc+:xnack-", 3),
        ("gfx110", "gfx1100", 3),
    ] {
        assert_eq!(Bundle::for_cards(&[target], &[card]).status_of(&["api"]), status, "{target} on {card}");
    }
    assert_eq!(Bundle::for_cards(&["sm_90", "gfx90a"], &[]).status_of(&[]), 3);
}

#[test]
fn each_architecture_gets_its_own_cards_and_variables() {
    let targets = ["sm_90", "gfx942:xnack+", "gfx1100", "gfx90a"];
    let bundle = Bundle::for_cards(&targets, &["gfx1100", "gfx942:sramecc+:xnack+", "gfx1100"]);
    assert_eq!(bundle.status_of(&["api"]), 0);
    assert_eq!(bundle.verdicts(), ["- no such card", "api passed", "api passed", "- no such card"]);
    assert_eq!(bundle.read("logs/gfx942_xnack+/api.log"), "amdgpu xnack=1 cards=1\n");
    assert_eq!(bundle.read("logs/gfx1100/api.log"), "amdgpu xnack= cards=0,2\n");

    bundle.write("gfx942_xnack+/api", "#!/bin/sh\nexit 1");
    assert_eq!(bundle.status_of(&["api"]), 1);
    assert_eq!(bundle.status_of(&["api", "--arch", "gfx1100"]), 0);
}

#[test]
fn gccs_programs_fail_unless_libgomp_is_to_blame() {
    let bundle = Bundle::with_api_suite(PASSES);
    bundle.write("offload/bin/offload", "#!/bin/sh\nshift 3; exec \"$@\"\n");
    bundle.write("sm_90/gcc/openacc", "#!/bin/sh\n");
    bundle.write("sm_90/gcc/openmp", "#!/bin/sh\necho cannot serve this libgomp; exit 2\n");
    assert_eq!(bundle.status_of(&["gcc"]), 0);
    assert!(bundle.read("logs/summary.log").contains("1 passed; 0 failed; 1 ignored"));
    bundle.write("sm_90/gcc/openmp", "#!/bin/sh\nexit 2\n");
    assert_eq!(bundle.status_of(&["gcc"]), 1);
}
