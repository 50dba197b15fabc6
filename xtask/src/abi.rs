//! Holds every release to what earlier ones offered: symbols, signatures, layouts and values.
//!
//! They are read from an installed tree, one fact to a line, and the committed list of them may only grow.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::clang::CLANG;
use crate::install;
use crate::process::CommandExt;
use crate::workspace::Workspace;

const LIST: &str = "api-spec/released.txt";
const HEADING: &str =
    "# What programs may rely on. `cargo xtask abi` adds to it, and nothing may be taken out or changed.\n";

/// The C headers that declare the libraries.
const HEADERS: [&str; 3] = ["OffloadAPI.h", "omptarget.h", "openacc.h"];

const MOST_SHOWN: usize = 40;

type Facts = BTreeSet<String>;

/// Fails if anything on the list is gone. What is new goes on the list, or with `check` fails too.
pub fn run(workspace: &Workspace, prefix: &Path, check: bool) -> Result<()> {
    let file = workspace.root().join(LIST);
    let listed = fs::read_to_string(&file).with_context(|| format!("cannot read {LIST}"))?;
    let listed = listed.lines().filter(|line| !line.starts_with('#')).map(String::from).collect();

    let mut facts = exports(prefix)?;
    facts.extend(declarations(&HEADERS.map(|name| prefix.join("include/offload").join(name)))?);
    facts.extend(kernel_contract(&fs::read_to_string(prefix.join("include/offload/device.h"))?)?);
    facts.extend(offload_codegen::answers(workspace.root())?.into_iter().map(|it| format!("answer {it}")));
    compare(&listed, &facts, check)?;
    if listed != facts {
        fs::write(&file, facts.iter().fold(HEADING.to_owned(), |text, fact| text + fact + "\n"))?;
        eprintln!("Added {} lines to {LIST}", facts.len() - listed.len());
    }
    Ok(())
}

fn compare(listed: &Facts, facts: &Facts, must_be_listed: bool) -> Result<()> {
    let show = |of: &Facts, but: &Facts| {
        let more = of.difference(but).nth(MOST_SHOWN).map(|_| "and more");
        let facts = of.difference(but).take(MOST_SHOWN).map(String::as_str).chain(more);
        facts.map(|fact| format!("\n  {fact}")).collect::<String>()
    };
    let (gone, new) = (show(listed, facts), show(facts, listed));
    ensure!(
        gone.is_empty(),
        "programs built against an earlier release would break, since these no longer hold:{gone}"
    );
    ensure!(!must_be_listed || new.is_empty(), "{LIST} lacks these; run `cargo xtask abi`:{new}");
    Ok(())
}

/// With each library's other names, by which programs ask for it.
fn exports(prefix: &Path) -> Result<Facts> {
    let mut facts: Facts = install::aliases().map(|alias| format!("library {}", alias.display())).collect();
    for library in install::libraries() {
        let symbols = Command::new("nm")
            .args(["--dynamic", "--defined-only", "-j"])
            .arg(prefix.join(&library))
            .read()?;
        let name = library.file_name().unwrap_or_default().display();
        facts.extend(symbols.lines().map(|symbol| format!("export {name} {symbol}")));
    }
    Ok(facts)
}

/// What the headers declare, less what the system's headers do for them.
fn declarations(headers: &[impl AsRef<Path>]) -> Result<Facts> {
    let mut own = String::new();
    for header in headers.iter().map(AsRef::as_ref) {
        own += &fs::read_to_string(header).with_context(|| format!("cannot read {}", header.display()))?;
    }
    let system: String =
        own.lines().filter(|line| line.starts_with("#include")).flat_map(|it| [it, "\n"]).collect();
    Ok(&declared_in(&own)? - &declared_in(&system)?)
}

/// The structs that `device.h` builds into a CPU image, and its public functions. A later contract needs structs of its own.
fn kernel_contract(header: &str) -> Result<Facts> {
    let is_promised = |fact: &String| match fact.split([' ', ':']).collect::<Vec<_>>()[..] {
        ["struct", name, ..] => ["ol_work_", "ol_parameter_"].contains(&name),
        ["function", name, ..] => name.starts_with("ol") && !name.ends_with('_'),
        _ => false,
    };
    Ok(declared_in(header)?.into_iter().filter(is_promised).collect())
}

fn declared_in(source: &str) -> Result<Facts> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, source)?;
    // It has <openacc.h>.
    let gcc_headers = Command::new("gcc").arg("-print-file-name=include").read()?;
    let clang = |options: &[&str]| {
        Command::new(CLANG)
            .args(["-xc", "-std=c11", "-w", "-idirafter", gcc_headers.trim_end()])
            .args(options)
            .arg(file.path())
            .read()
    };
    let mut facts = Facts::new();
    let unit = serde_json::from_str(&clang(&["-fsyntax-only", "-Xclang", "-ast-dump=json"])?)?;
    children(&unit).for_each(|declaration| describe(declaration, &mut facts));
    for line in clang(&["-E", "-dM"])?.lines() {
        if let ["#define", name, value] = line.split(' ').collect::<Vec<_>>()[..]
            && !(value.is_empty() || name.contains('(') || name.starts_with("OL_VERSION_"))
        {
            facts.insert(format!("macro {name} {value}"));
        }
    }
    Ok(facts)
}

fn children(node: &Value) -> impl Iterator<Item = &Value> {
    node["inner"].as_array().into_iter().flatten()
}

fn describe(node: &Value, facts: &mut Facts) {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let typed = |node: &Value| format!("{}: {}", text(&node["name"]), text(&node["type"]["qualType"]));
    let of_kind = |kind: &'static str| children(node).filter(move |child| child["kind"] == kind);
    let name = text(&node["name"]);
    match &*text(&node["kind"]) {
        "FunctionDecl" => facts.extend([format!("function {}", typed(node))]),
        "TypedefDecl" => facts.extend([format!("type {}", typed(node))]),
        "RecordDecl" => {
            let fields: Vec<_> = of_kind("FieldDecl").map(typed).collect();
            facts.extend(
                fields.iter().enumerate().map(|(index, field)| format!("struct {name} {index:02} {field}")),
            );
            // Only one that begins with its own size may grow.
            if fields.first().is_some_and(|first| first != "Size: size_t") {
                facts.insert(format!("struct {name} has {} fields", fields.len()));
            }
        }
        "EnumDecl" => {
            let mut value = -1;
            for constant in of_kind("EnumConstantDecl") {
                let mut parts = std::iter::successors(Some(constant), |part| children(part).next());
                value = parts.find_map(|part| part["value"].as_str()?.parse().ok()).unwrap_or(value + 1_i128);
                facts.insert(format!("value {} {value}", text(&constant["name"])));
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELEASED: &str = "#include <stddef.h>\n#define MOST 4\nenum kind { FIRST, SECOND = 1 << 2, THIRD };\n\
        struct fixed { int a; };\nstruct growing { size_t Size; int b; };\ntypedef void (*visit)(int);\nint run(int x);\n";

    fn verdict(from: &str, to: &str, must_be_listed: bool) -> String {
        let facts = |text: &str| {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, text).unwrap();
            declarations(&[file.path()]).unwrap()
        };
        assert!(RELEASED.contains(from));
        let outcome = compare(&facts(RELEASED), &facts(&RELEASED.replace(from, to)), must_be_listed);
        outcome.err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn a_change_that_would_break_a_program_is_named() {
        for (from, to, gone) in [
            ("int x", "long x", "function run: int (int)"),
            ("1 << 2", "5", "value THIRD 5"),
            ("int a;", "int a, b;", "struct fixed has 1 fields"),
            ("int b;", "int c, b;", "struct growing 01 b: int"),
            ("(int);", "(void);", "type visit: void (*)(int)"),
            ("MOST 4", "MOST 5", "macro MOST 4"),
        ] {
            let verdict = verdict(from, to, false);
            assert!(verdict.contains("would break") && verdict.contains(gone), "{verdict}");
        }
    }

    #[test]
    fn so_is_one_that_would_break_a_kernel() {
        let header = include_str!("../../include/offload/device.h");
        let changed = header.replace("first_group[3], end_group;", "end_group, first_group[3];");
        let [listed, facts] = [header, &changed].map(|text| kernel_contract(text).unwrap());
        let verdict = compare(&listed, &facts, false).unwrap_err().to_string();
        assert!(verdict.contains("struct ol_work_ 03 end_group: uint32_t"), "{verdict}");
        assert!(listed.contains("function olItemId: size_t (int)"), "{listed:?}");
    }

    #[test]
    fn an_addition_has_only_to_be_listed() {
        assert_eq!(verdict("int x", "int y", true), "");
        assert_eq!(verdict("int b;", "int b, c;", false), "");
        assert!(verdict("THIRD", "THIRD, FOURTH", true).ends_with("`cargo xtask abi`:\n  value FOURTH 6"));
    }
}
