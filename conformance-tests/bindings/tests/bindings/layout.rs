//! Every size, offset and value in the C header, as each language's compiler or interpreter sees it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use common::harness::{once, prefix};
use heck::{ToSnakeCase, ToUpperCamelCase};

use self::Fact::{FieldSize, HandleSize, Offset, Size, Value};
use crate::fortran;
use crate::support::{Expect, build, checkout, isolated};

#[derive(Debug)]
enum Fact {
    HandleSize(String),
    Size(String),
    Offset(String, String),
    FieldSize(String, String),
    Value { ty: String, prefix: String, name: String },
}

/// Read from the installed header rather than the spec, so that no emitter vouches for itself.
static FACTS: LazyLock<Vec<Fact>> = LazyLock::new(|| {
    let header = fs::read_to_string(prefix().join("include/offload/OffloadAPI.h")).unwrap();
    let code: String = header.lines().map(|line| line.split("//").next().unwrap()).collect();
    let last_word = |text: &str| text.rsplit([' ', '*']).next().unwrap().to_owned();
    let mut facts = Vec::new();
    for typedef in code.split("typedef ").skip(1) {
        let (head, rest) = typedef.split_at(typedef.find(['{', ';']).unwrap());
        let (ty, body) = (last_word(head.trim()), rest[1..].split('}').next().unwrap());
        if ty.ends_with("_handle_t") {
            facts.push(HandleSize(ty));
        } else if head.starts_with("struct") && !ty.ends_with("_params_t") {
            let fields = body.split_terminator(';').map(last_word);
            facts.extend(
                fields.flat_map(|field| [Offset(ty.clone(), field.clone()), FieldSize(ty.clone(), field)]),
            );
            facts.push(Size(ty));
        } else if head.starts_with("enum") {
            let names: Vec<_> =
                body.split(',').map(|value| value.split_whitespace().next().unwrap()).collect();
            let [names @ .., last, _force] = &names[..] else { panic!("{ty} is empty") };
            let (ty, prefix) = (ty.replace("_flag_t", "_flags_t"), last.strip_suffix("LAST").unwrap());
            let value = |name: &&str| Value {
                ty: ty.clone(),
                prefix: prefix.into(),
                name: name[prefix.len()..].into(),
            };
            facts.extend(names.iter().map(value));
        }
    }
    assert!(facts.len() > 300, "the header was misread: {facts:?}");
    facts
});

static IN_C: LazyLock<String> = LazyLock::new(|| {
    let prints = lines(|fact| format!("printf(\"%zu\\n\", (size_t){});", in_c(fact, str::to_owned)));
    let source =
        format!("#include <offload/OffloadAPI.h>\n#include <stdio.h>\nint main(void) {{\n{prints}}}\n");
    output_of(&build("cc", &write("layout.c", &source), &[]))
});

fn in_c(fact: &Fact, spell: fn(&str) -> String) -> String {
    match fact {
        HandleSize(ty) | Size(ty) => format!("sizeof({})", spell(ty)),
        Offset(ty, field) => format!("offsetof({}, {field})", spell(ty)),
        FieldSize(ty, field) => format!("sizeof((({} *)0)->{field})", spell(ty)),
        Value { prefix, name, .. } => format!("{prefix}{name}"),
    }
}

fn lines(line: impl Fn(&Fact) -> String) -> String {
    FACTS.iter().map(|fact| line(fact) + "\n").collect()
}

fn write(name: &str, source: &str) -> PathBuf {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&file, source).unwrap();
    file
}

fn output_of(probe: &Path) -> String {
    isolated(probe, "").succeeds().stdout
}

#[track_caller]
fn assert_agrees_with_c(numbers: &str) {
    assert_eq!(numbers.lines().count(), FACTS.len());
    for ((fact, in_c), here) in FACTS.iter().zip(IN_C.lines()).zip(numbers.lines()) {
        assert_eq!(here, in_c, "{fact:?}");
    }
}

fn class(ty: &str) -> String {
    ty["ol_".len()..].trim_end_matches("_t").trim_end_matches("_handle").to_upper_camel_case()
}

#[test]
fn cpp() {
    let header = fs::read_to_string(prefix().join("include/offload/offload.hpp")).unwrap();
    let number = |fact: &Fact| match fact {
        Value { ty, name, .. } => {
            let name = format!("{}::{}", class(ty), name.to_snake_case());
            let is_keyword = header.contains(&format!("case {name}_:"));
            format!("offload::{name}{}", if is_keyword { "_" } else { "" })
        }
        _ => in_c(fact, |ty| format!("offload::{}", class(ty))),
    };
    let prints = lines(|fact| format!("std::printf(\"%zu\\n\", (size_t){});", number(fact)));
    let source = format!("#include <offload/offload.hpp>\nint main() {{\n{prints}}}\n");
    assert_agrees_with_c(&output_of(&build("g++", &write("layout.cpp", &source), &["-std=c++17"])));
}

#[test]
fn fortran() {
    let variables = lines(|fact| match fact {
        HandleSize(ty) => format!("type({ty}), parameter :: an_{ty} = {ty}()"),
        Size(ty) => format!("type({ty}), target, save :: an_{ty}"),
        _ => String::new(),
    });
    let number = |fact: &Fact| match fact {
        HandleSize(ty) | Size(ty) => format!("c_sizeof(an_{ty})"),
        Offset(ty, field) => {
            format!("at(c_loc(an_{ty}%{})) - &\n  at(c_loc(an_{ty}))", field.to_snake_case())
        }
        FieldSize(ty, field) => format!("c_sizeof(an_{ty}%{})", field.to_snake_case()),
        Value { prefix, name, .. } => format!("int({prefix}{name}, c_size_t)"),
    };
    let prints = lines(|fact| format!("call show({})", number(fact)));
    let source = format!(
        "use, intrinsic :: iso_c_binding\nuse offload\nimplicit none\n{variables}{prints}contains\n\
         subroutine show(number)\ninteger(c_size_t), intent(in) :: number\nprint '(i0)', number\nend subroutine\n\
         integer(c_size_t) function at(address)\ntype(c_ptr), intent(in) :: address\n\
         at = transfer(address, 0_c_size_t)\nend function\nend\n"
    );
    let source = write("layout.f90", &source);
    for compiler in fortran::COMPILERS {
        assert_agrees_with_c(&output_of(&fortran::build(compiler, &source)));
    }
}

#[test]
fn rust() {
    let rustc = |source: &Path, output: &Path| {
        let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
        rustc.args(["--edition=2024", "-o"]).args([output, source]);
        rustc
    };
    let sys = once("libsys.rlib", |output| {
        let mut rustc = rustc(&checkout().join("liboffload/sys/src/lib.rs"), output);
        rustc.args(["--crate-type=lib", "--crate-name=sys"]);
        rustc
    });
    let numbers = lines(|fact| match fact {
        HandleSize(ty) | Size(ty) => format!("size_of::<{ty}>(),"),
        Offset(ty, field) => format!("std::mem::offset_of!({ty}, r#{}),", field.to_snake_case()),
        FieldSize(ty, field) => format!("size_of_field(|it: {ty}| it.r#{}),", field.to_snake_case()),
        Value { ty, name, .. } => format!("{ty}::{name}.0 as usize,"),
    });
    let source = format!(
        "use sys::*;\nfn size_of_field<S, F>(_: fn(S) -> F) -> usize {{ size_of::<F>() }}\n\
         fn main() {{ for number in [\n{numbers}] {{ println!(\"{{number}}\") }} }}\n"
    );
    let probe = once("layout-rustc", |output| {
        let mut rustc = rustc(&write("layout.rs", &source), output);
        rustc.arg("--extern").arg(common::harness::flag("sys=", sys));
        rustc
    });
    assert_agrees_with_c(&output_of(&probe));
}

/// `python` has the package.
pub fn check_python(python: &mut Command) {
    let number = |fact: &Fact| match fact {
        HandleSize(ty) | Size(ty) => format!("ctypes.sizeof(_api._{ty}.ctype)"),
        Offset(ty, field) => format!("field(_api._{ty}, {:?}).offset", field.to_snake_case()),
        FieldSize(ty, field) => format!("field(_api._{ty}, {:?}).size", field.to_snake_case()),
        Value { ty, name, .. } => format!("offload.{}.{name}.value", class(ty)),
    };
    let source = format!(
        "import ctypes, offload\nfrom offload import _api\n\
         def field(kind, name): return getattr(kind.ctype, name, None) or getattr(kind.ctype, name + '_')\n{}",
        lines(|fact| format!("print({})", number(fact)))
    );
    assert_agrees_with_c(&python.arg("-c").arg(source).succeeds().stdout);
}
