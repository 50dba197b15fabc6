use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{CLANG, Expect, Scratch, fixture, isolated, offload, on_double};

const FOR_CPU: &str = "-fopenmp -fopenmp-targets=x86_64-pc-linux-gnu";
const AS_PTX: &str =
    "-fopenmp --offload-arch=sm_90 --cuda-feature=+ptx78 -nogpulib -nogpuinc --offload-device-only -S";

fn regions(scratch: &Scratch, flags: &str) -> PathBuf {
    let output = scratch.path("built");
    isolated(CLANG)
        .args(flags.split(' '))
        .arg(fixture("programs/regions.cpp"))
        .arg("-o")
        .arg(&output)
        .succeeds();
    output
}

fn file(scratch: &Scratch, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    fs::write(scratch.path(name), contents).unwrap();
    scratch.path(name)
}

fn inspect(path: &Path) -> Command {
    let mut command = offload();
    command.arg("inspect").arg(path).env("OFFLOAD_HOST_DEVICES", "2");
    command
}

fn images(command: &mut Command) -> Vec<Value> {
    let report: Value = serde_json::from_str(&command.arg("--json").succeeds()).unwrap();
    report["images"].as_array().unwrap().clone()
}

fn only_image(path: &Path) -> Value {
    let [image] = images(&mut inspect(path)).try_into().unwrap();
    image
}

#[track_caller]
fn with<'a>(list: &'a Value, field: &str, value: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|item| item[field] == value);
    found.unwrap_or_else(|| panic!("no {field} is {value} in {list:#}"))
}

#[track_caller]
fn assert_has_line(text: &str, words: &str) {
    assert!(text.lines().any(|line| line.split_whitespace().eq(words.split(' '))), "no `{words}` in\n{text}");
}

#[test]
fn a_program_a_library_and_an_object_show_their_image() {
    let scratch = Scratch::new();
    for (flags, is_linked) in [("-O1", true), ("-shared -fPIC", true), ("-c", false)] {
        let path = regions(&scratch, &format!("{FOR_CPU} {flags}"));
        let image = only_image(&path);
        assert_eq!([&image["format"], &image["backend"], &image["architecture"]], ["elf", "host", "x86_64"]);
        let kernel = with(&image["kernels"], "source_name", "the target region at line 13, in total(int)");
        assert_eq!([&kernel["parameters"], &kernel["openmp"]], [&Value::Null; 2]);
        let steps = json!({
            "name": "_ZN5model5stepsE", "source_name": "model::steps", "size_bytes": 4, "storage": "plain", "value": [7, 0, 0, 0]
        });
        assert_eq!(*with(&image["globals"], "name", "_ZN5model5stepsE"), steps);
        let takers = image["devices"].as_array().unwrap().iter().map(|device| device["refusal"].is_null());
        assert_eq!(takers.collect::<Vec<_>>(), [is_linked; 2]);

        let [offset, size] = ["offset", "size_bytes"].map(|field| image[field].as_u64().unwrap() as usize);
        assert!(fs::read(path).unwrap()[offset..][..size].starts_with(b"\x7fELF"));
    }
}

#[test]
fn the_text_shows_values_and_devices() {
    let text = inspect(&regions(&Scratch::new(), FOR_CPU)).succeeds();
    assert!(text.starts_with("Image 1 of 1: ELF for x86_64, "), "{text}");
    assert_has_line(&text, "Source: the target region at line 20, in main");
    assert_has_line(&text, "4 plain 07 00 00 00 _ZN5model5stepsE (model::steps)");
    assert_has_line(&text, "800 zero 00 00 00 00 00 00 00 00... field");
    assert_has_line(&text, r#"7 plain "hello\n" greeting"#);
    assert_has_line(&text, "Taken by x86_64-0, x86_64-1");
}

#[test]
fn a_gpu_region_shows_its_mode_and_limits() {
    let scratch = Scratch::new();
    let path = regions(&scratch, AS_PTX);
    let image = only_image(&path);
    assert_eq!([&image["format"], &image["backend"], &image["architecture"]], ["ptx", "cuda", "sm_90"]);
    let kernel =
        |place| with(&image["kernels"], "source_name", &format!("the target region at line {place}"));
    assert_eq!(kernel("20, in main")["openmp"]["mode"], "generic");
    assert_eq!(kernel("20, in main")["parameters"], json!([{ "offset": 0, "size_bytes": 8 }]));
    let expected = json!({
        "mode": "SPMD", "min_threads": 1, "max_threads": 64, "min_teams": 4, "max_teams": 4, "reduction_bytes": 8
    });
    assert_eq!(kernel("13, in total(int)")["openmp"], expected);

    let text = inspect(&path).succeeds();
    assert_has_line(&text, "Parameters: 8, 8, 8 bytes");
    assert_has_line(&text, "OpenMP: SPMD mode, threads up to 64, 4 teams, a reduction of 8 bytes");
    assert_has_line(&text, "Refused by x86_64-0, x86_64-1: the image is PTX text, not an ELF file");
    assert_has_line(&text, "The cuda back end has no devices: OFFLOAD_BACKENDS leaves it out");
}

#[test]
fn each_gpu_gives_its_own_verdict() {
    let scratch = Scratch::new();
    let path = file(&scratch, "a.ptx", ".version 8.0 .target sm_90 .entry f() { ret; }");
    let verdicts = &images(on_double(&mut inspect(&path), "90,80"))[0]["devices"];
    let expected = "the image is for sm_90, but the device is sm_80; rebuild with --offload-arch=sm_80";
    assert_eq!([&verdicts[0]["refusal"], &verdicts[1]["refusal"]], [&Value::Null, &json!(expected)]);
}

#[test]
fn an_image_that_cannot_be_listed_hides_no_other() {
    let scratch = Scratch::new();
    let mut packager = isolated("llvm-offload-binary-22");
    for (name, bytes) in
        [("a.bc", &b"BC\xc0\xde"[..]), ("b.o", b"\x7fELF"), ("c.s", b".version 8.0 .target sm_80")]
    {
        file(&scratch, name, bytes);
        packager.arg(format!("--image=file={name},triple=any,kind=openmp"));
    }
    packager.args(["-o", "all"]).current_dir(scratch.path(".")).succeeds();
    let found = images(&mut inspect(&scratch.path("all")));
    assert_eq!(found.iter().map(|image| &image["format"]).collect::<Vec<_>>(), ["bitcode", "unknown", "ptx"]);
    assert_eq!(
        found.iter().map(|image| image["problem"].is_null()).collect::<Vec<_>>(),
        [false, false, true]
    );
    let text = inspect(&scratch.path("all")).succeeds();
    assert_has_line(&text, "Not listed: the image is cut short: it has 4 bytes, but its header needs 64");
}

#[test]
fn names_stay_harmless_text() {
    const NAME: &str = "\x1b[2J\n\u{9b}\u{202e}é";
    let scratch = Scratch::new();
    let placeholder = "x".repeat(NAME.len());
    let source = file(&scratch, "a.c", format!("int {placeholder}_v = 1; void {placeholder}_f(void) {{}}"));
    isolated(CLANG).args(["-shared", "-fPIC", "-o"]).arg(scratch.path("a.so")).arg(source).succeeds();
    let mut bytes = fs::read(scratch.path("a.so")).unwrap();
    while let Some(at) = bytes.windows(NAME.len()).position(|window| window == placeholder.as_bytes()) {
        bytes[at..][..NAME.len()].copy_from_slice(NAME.as_bytes());
    }
    let path = file(&scratch, "b.so", bytes);

    let (text, escaped) = (inspect(&path).succeeds(), r"\u{1b}[2J\n\u{9b}\u{202e}é");
    assert_has_line(&text, &format!("{escaped}_f"));
    assert_has_line(&text, &format!("4 plain 01 00 00 00 {escaped}_v"));
    assert!(inspect(&path).arg("--json").succeeds().bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')));
    assert_eq!(only_image(&path)["kernels"][0]["name"], format!("{NAME}_f"));
    assert!(inspect(&scratch.path(NAME)).fails_with(1).contains(escaped));
}

#[test]
fn a_name_that_demangles_without_end_is_left_alone() {
    // Each level is a template of two copies of the one before.
    let levels: String = (0..35)
        .map(|level| char::from_digit(level, 36).unwrap().to_ascii_uppercase())
        .map(|it| format!("S_IS{it}_S{it}_E"))
        .collect();
    let ptx = format!(
        ".version 8.0 .target sm_90 .entry _Z1f1pIiiES_IS0_S0_E() {{}} .entry _Z1f1pIiiE{levels}() {{}}"
    );
    let kernels = &only_image(&file(&Scratch::new(), "a.ptx", ptx))["kernels"];
    assert_eq!(kernels[0]["source_name"], "f(p<int, int>, p<p<int, int>, p<int, int> >)");
    assert_eq!(kernels[1]["source_name"], Value::Null);
}

#[test]
fn a_file_that_will_not_do_is_explained() {
    let scratch = Scratch::new();
    let program = regions(&scratch, "-Wno-unknown-pragmas");
    for (path, reason) in [
        (scratch.path("missing"), "No such file or directory"),
        (scratch.path("."), "it is a folder"),
        ("/dev/null".into(), "it is not a regular file"),
        (file(&scratch, "empty", ""), "the file is empty"),
        (fixture("programs/regions.cpp"), "the file is in an unknown format"),
        (
            file(&scratch, "cut", &fs::read(&program).unwrap()[..1000]),
            "the image is cut short: it has 1000 bytes",
        ),
        (program, "it has no device images"),
    ] {
        let message = inspect(&path).fails_with(1);
        assert!(message.starts_with(&format!("offload: {}: {reason}", path.display())), "{message}");
    }
}
