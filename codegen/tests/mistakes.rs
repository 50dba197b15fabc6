//! Each mistake in a spec is reported with its file, line and cause.

use std::fs;

const INDEX: &str = r#"
version = [0, 0, 1]
files = ["thing.toml"]
overview = ""
"#;

/// Correct, until a test changes one piece of it.
const THING: &str = r#"
title = "Things"
doc = "About things."
since = "0.1"

[[handle]]
name = "ol_thing_handle_t"
doc = "A thing."

[[enum]]
name = "ol_errc_t"
doc = "Errors."
values = [
  { value = 0, name = "SUCCESS", doc = "None." },
  { value = 1, name = "INVALID_SIZE", doc = "A size." },
  { value = 0x1000, name = "OURS", extension = true, doc = "Ours." },
]

[[flags]]
name = "ol_thing_flags_t"
doc = "Flags."
values = [{ value = 4, name = "FAST", doc = "Fast." }]

[[struct]]
name = "ol_shape_t"
sized = true
doc = "A shape."
blank = { name = "OL_SHAPE_END", doc = "No shape." }
fields = [{ name = "Size", type = "size_t", doc = "Its size." }]

[[function]]
name = "olCount"
doc = "Counts."
params = [
  { name = "Things", type = "ol_thing_handle_t *", length = "Number", doc = "The things." },
  { name = "Number", type = "uint32_t", doc = "How many." },
  { name = "Code", type = "ol_errc_t", doc = "A code." },
  { name = "Shapes", type = "const ol_shape_t *", until = "OL_SHAPE_END", doc = "Shapes." },
  { name = "Total", type = "float *", out = true, doc = "The count." },
]
checks = [{ when = "Number == 0", error = "OURS" }]
errors.INVALID_SIZE = "Too many."

[[query]]
object = "Thing"
subject = "a thing"
params = [{ name = "Thing", type = "ol_thing_handle_t", doc = "The thing." }]
values = [{ value = 0, name = "NAME", type = "char[]", doc = "Its name." }]
"#;

/// Replaces `right` with `wrong`, and expects that line to be blamed for `cause`.
#[track_caller]
fn rejects(right: &str, wrong: &str, cause: &str) {
    assert_eq!(THING.matches(right).count(), 1, "`{right}` must pick one place");
    let line = 1 + THING.lines().position(|line| line.contains(right)).unwrap();

    let root = tempfile::tempdir().unwrap();
    let spec = root.path().join("api-spec");
    fs::create_dir(&spec).unwrap();
    fs::write(spec.join("api.toml"), INDEX).unwrap();
    fs::write(spec.join("thing.toml"), THING.replace(right, wrong)).unwrap();

    let message = offload_codegen::generate(root.path()).unwrap_err().to_string();
    assert!(message.starts_with(&format!("api-spec/thing.toml:{line}: ")), "line {line}: {message}");
    assert!(message.contains(cause), "{message}");
}

#[test]
fn unknown_type() {
    rejects("uint32_t", "uint23_t", "unknown type `uint23_t`");
    rejects("char[]", "ol_nothing_t[]", "unknown type `ol_nothing_t`");
    rejects("uint32_t", "ol_thing_info_t *const", "unknown type");
}

#[test]
fn duplicate_value() {
    rejects("value = 1,", "value = 0,", "the value 0 is already taken by `SUCCESS`");
}

#[test]
fn duplicate_name() {
    rejects(r#""INVALID_SIZE""#, r#""SUCCESS""#, "the name `OL_ERRC_SUCCESS` is already taken");
    rejects(r#""FAST""#, r#""LAST""#, "the name `OL_THING_FLAG_LAST` is already taken");
    rejects(r#""ol_shape_t""#, r#""ol_errc_t""#, "the name `ol_errc_t` is already taken");
    rejects(r#""Total""#, r#""Code""#, "the name `Code` is already taken");
}

#[test]
fn malformed_name() {
    rejects("olCount", "count", "`count` must start with `ol`");
    rejects("ol_thing_flags_t", "ol_thing_bits_t", "end with `_flags_t`");
    rejects(r#""Total""#, r#""Grand total""#, "is not an identifier");
}

#[test]
fn ownership_that_makes_no_sense() {
    rejects("olCount", "olDestroyThings", "a function that destroys takes just a handle");
    rejects("out = true", r#"out = true, extent = "Code""#, "the length `Code` is not an integer");
}

#[test]
fn misspelt_key() {
    rejects("out = true", "output = true", "unknown field `output`");
    rejects("sized = true", "sised = true", "unknown field `sised`");
    rejects("[[flags]]", "[[flag]]", "unknown field `flag`");
}

#[test]
fn unknown_error_code() {
    rejects("errors.INVALID_SIZE", "errors.TOO_BIG", "unknown error code `TOO_BIG`");
    rejects(r#"error = "OURS""#, r#"error = "THEIRS""#, "unknown error code `THEIRS`");
}

#[test]
fn bad_length() {
    rejects(r#"length = "Number""#, r#"length = "Count""#, "the length `Count` names no parameter");
    rejects(r#"length = "Number""#, r#"length = "Code""#, "the length `Code` is not an integer");
    rejects("ol_thing_handle_t *", "ol_thing_handle_t", "only a pointer can have a length");
    rejects(r#"until = "OL_SHAPE_END""#, r#"until = "OL_END""#, "`OL_END` is not the `blank`");
}

#[test]
fn bad_condition() {
    rejects("Number == 0", "Count == 0", "`Count` in the condition names no parameter");
    rejects("Number == 0", "Number is not a multiple of Step", "`Step` in the condition names no parameter");
    rejects("Number == 0", "Number > 0 && Number != NULL", "`Number != NULL` is not a test that applies");
    rejects("Number == 0", "Number == few", "`few` is not a number");
    rejects("Number == 0", "Code == OL_ERRC_NONE", "`ol_errc_t` has no enumerator `OL_ERRC_NONE`");
}

#[test]
fn empty_documentation() {
    for doc in ["About things.", "A thing.", "Fast.", "Its size.", "Counts.", "How many.", "Too many."] {
        rejects(doc, " ", "the documentation is empty");
    }
}

#[test]
fn value_out_of_its_range() {
    rejects("0x1000", "2", "the values of extensions start at 0x1000");
    rejects("extension = true,", "", "values from 0x1000 need `extension = true`");
    rejects("value = 4", "value = 6", "0x6 is not a single bit");
}

#[test]
fn attribute_that_does_not_fit_the_type() {
    rejects("float *", "const float *", "an output must point to a value it can write");
    rejects(r#"doc = "A code.""#, r#"optional = true, doc = "A code.""#, "`Code` cannot be null");
    rejects(r#"type = "char[]","#, "", "a property needs a `type`");
}

#[test]
fn malformed_release() {
    rejects(r#""0.1""#, r#""soon""#, "`soon` is not a release");
}
