//! Turns `api-spec/` into the C header, the bindings, the exported functions and the reference.
//!
//! `syntax` is the spec as written, `check` turns it into a `model` with no loose ends, and each module of
//! `emit` prints that model as one output. Only `check` can reject a spec.

mod check;
mod emit;
mod model;
mod rustfmt;
mod source;
mod syntax;

use std::io;
use std::path::{Path, PathBuf};

/// A generated file.
#[derive(Debug)]
pub struct Output {
    /// Relative to the root of the repository.
    pub path: PathBuf,
    pub contents: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}:{line}: {cause}", path.display())]
    Spec { path: PathBuf, line: usize, cause: String },
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("rustfmt cannot format {}", path.display())]
    Format { path: PathBuf, source: io::Error },
}

type Emitter = fn(&model::Api) -> String;

const OUTPUTS: &[(&str, Emitter)] = &[
    ("include/offload/OffloadAPI.h", emit::header),
    ("include/offload/offload.hpp", emit::cpp),
    ("include/offload/offload.f90", emit::fortran),
    ("liboffload/sys/src/generated.rs", emit::sys),
    ("liboffload/capi/exports.map", emit::exports),
    ("liboffload/capi/src/generated/mod.rs", emit::entry_points),
    ("liboffload/capi/src/generated/describe.rs", emit::describe),
    ("bindings/python/offload/_api.py", emit::python),
    ("docs/api.md", emit::reference),
];

/// Generates every output from the spec of the repository at `root`. Writes nothing.
pub fn generate(root: &Path) -> Result<Vec<Output>, Error> {
    let api = check::load(root)?;
    OUTPUTS
        .iter()
        .map(|(path, emit)| {
            let path = PathBuf::from(path);
            let mut contents = emit(&api);
            if path.extension().is_some_and(|extension| extension == "rs") {
                contents = rustfmt::format(root, &contents)
                    .map_err(|source| Error::Format { path: path.clone(), source })?;
            }
            Ok(Output { path, contents })
        })
        .collect()
}

/// The C type of each query's answer, as `NAME: TYPE`. Programs rely on these, though no declaration states them.
pub fn answers(root: &Path) -> Result<Vec<String>, Error> {
    let api = check::load(root)?;
    let values = api.all(|section| &section.properties).flat_map(|query| &query.values);
    Ok(values
        .filter_map(|it| Some(format!("{}: {}", it.item.name, emit::c_answer(it.answer.as_ref()?))))
        .collect())
}
