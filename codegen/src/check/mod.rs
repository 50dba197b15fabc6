//! From the spec as written to the model, or to the first mistake in it.

mod condition;
mod enums;
mod function;
mod query;
mod records;
mod scope;

use std::path::Path;

use crate::Error;
use crate::model::{Api, Item, Kind, Release, Section};
use crate::source::{Mistake, Source};
use crate::syntax::{self, Heading, Text};
use scope::Scope;

type Checked<T> = Result<T, Mistake>;

pub fn load(root: &Path) -> Result<Api, Error> {
    let index: syntax::Index = Source::read(root, "api.toml")?.parse()?;
    let mut scope = Scope::default();

    // Objects refer to each other in circles, so all handles come before anything else.
    let mut files = Vec::new();
    for name in &index.files {
        let source = Source::read(root, name)?;
        let file = source.parse()?;
        let handles = Checker::new(&mut scope, &file).and_then(|mut checker| checker.handles(&file));
        files.push((handles.map_err(|mistake| source.locate(mistake))?, file, source));
    }

    let mut sections = Vec::new();
    for (handles, file, source) in files {
        let section = Checker::new(&mut scope, &file).and_then(|mut checker| checker.section(&file, handles));
        sections.push(section.map_err(|mistake| source.locate(mistake))?);
    }
    Ok(Api { version: index.version, overview: index.overview, sections })
}

/// Checks the declarations of one file.
struct Checker<'a> {
    scope: &'a mut Scope,
    /// For declarations that do not say.
    since: Release,
}

impl<'a> Checker<'a> {
    fn new(scope: &'a mut Scope, file: &syntax::File) -> Checked<Self> {
        Ok(Self { scope, since: release(&file.since)? })
    }

    fn handles(&mut self, file: &syntax::File) -> Checked<Vec<Item>> {
        file.handles
            .iter()
            .map(|handle| self.type_item(handle.heading(), Kind::Handle, "_handle_t"))
            .collect()
    }

    fn section(&mut self, file: &syntax::File, handles: Vec<Item>) -> Checked<Section> {
        let mut section =
            Section { title: file.title.clone(), doc: doc(&file.doc)?, handles, ..Section::default() };
        for declared in &file.enums {
            section.enums.push(self.enumeration(declared)?);
        }
        for declared in &file.flags {
            section.enums.push(self.flags(declared)?);
        }
        for declared in &file.structs {
            section.structs.push(self.structure(declared)?);
        }
        for declared in &file.callbacks {
            section.callbacks.push(self.callback(declared)?);
        }
        for declared in &file.functions {
            section.functions.push(self.function(declared)?);
        }
        for declared in &file.queries {
            let (properties, functions) = self.query(declared)?;
            section.properties.push(properties);
            section.functions.extend(functions);
        }
        Ok(section)
    }

    fn item(&mut self, heading: Heading) -> Checked<Item> {
        self.scope.claim(heading.name)?;
        Ok(Item {
            name: heading.name.get_ref().clone(),
            doc: doc(heading.doc)?,
            since: heading.since.map_or(Ok(self.since), release)?,
            extension: heading.extension,
        })
    }

    fn type_item(&mut self, heading: Heading, kind: Kind, suffix: &str) -> Checked<Item> {
        let name = heading.name;
        if !(name.get_ref().starts_with("ol_") && name.get_ref().ends_with(suffix)) {
            return Err(Mistake::at(name, format!("`{name}` must start with `ol_` and end with `{suffix}`")));
        }
        let item = self.item(heading)?;
        self.scope.types.insert(item.name.clone(), kind);
        Ok(item)
    }
}

/// Text that the spec implies, blamed on the text that implies it.
fn implied(by: &Text, text: String) -> Text {
    Text::new(by.span(), text)
}

/// Puts each paragraph on one line, for emitters to wrap as they like.
fn doc(text: &Text) -> Checked<String> {
    let paragraphs: Vec<String> = text
        .get_ref()
        .split("\n\n")
        .map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(|paragraph| !paragraph.is_empty())
        .collect();
    if paragraphs.is_empty() {
        return Err(Mistake::at(text, "the documentation is empty"));
    }
    Ok(paragraphs.join("\n"))
}

fn release(text: &Text) -> Checked<Release> {
    let parse = |(major, minor): (&str, &str)| Some(Release(major.parse().ok()?, minor.parse().ok()?));
    let release = text.get_ref().split_once('.').and_then(parse);
    release.ok_or_else(|| Mistake::at(text, format!("`{text}` is not a release such as `0.1`")))
}
