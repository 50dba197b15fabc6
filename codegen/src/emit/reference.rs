//! `docs/api.md`.

use heck::ToKebabCase;

use super::{NOTICE, c, join, prose};
use crate::model::{Api, Enum, Field, Function, Item, Section};

pub fn reference(api: &Api) -> String {
    let mut out = format!("<!-- {NOTICE} -->\n\n# The C API\n\n");
    let contents = api.sections.iter().map(|section| {
        let links = section.functions.iter().map(|function| link(&function.item.name));
        [format!("[{}](#{})", section.title, section.title.to_kebab_case()), join(links, ", ")]
    });
    out += &api.overview;
    put!(out, "\n## Functions");
    table(&mut out, ["Topic", "Functions"], contents);
    for each in &api.sections {
        section(&mut out, each);
    }
    out
}

fn section(out: &mut String, section: &Section) {
    put!(out, "\n## {}", section.title);
    paragraphs(out, &section.doc);
    for handle in &section.handles {
        heading(out, handle);
    }
    for each in &section.functions {
        function(out, each);
    }
    for each in section.properties.iter().chain(&section.enums) {
        enumeration(out, each);
    }
    for each in &section.structs {
        heading(out, &each.item);
        fields(out, "Field", &each.fields);
        if let Some(blank) = &each.blank {
            paragraphs(out, &format!("`{}`: {}", blank.name, prose::item(blank)));
        }
    }
    for each in &section.callbacks {
        heading(out, &each.item);
        put!(out, "\n```c\n{}\n```", c::callback(each));
        fields(out, "Parameter", &each.params);
    }
}

fn function(out: &mut String, function: &Function) {
    let Function { item, params, .. } = function;
    heading(out, item);
    put!(out, "\n```c\n{}\n```", c::prototype(&format!("ol_result_t {}", item.name), params));
    let params = params.iter().map(|param| {
        let direction = if param.is_output() { " (out)" } else { "" };
        [format!("`{}`{direction}", param.name), prose::param(param)]
    });
    table(out, ["Parameter", "Meaning"], params);
    let errors = prose::errors(function).into_iter().map(|(code, when)| [format!("`{code}`"), when]);
    table(out, ["Error", "When"], errors);
}

fn enumeration(out: &mut String, of: &Enum) {
    heading(out, &of.item);
    if let Some(bits) = &of.bits {
        paragraphs(out, &format!("A `uint32_t` that holds any of the bits of `{bits}`."));
    }
    let values = of.values.iter().map(|each| {
        let since = if each.item.since > of.item.since {
            format!(" Since {}.", each.item.since)
        } else {
            String::new()
        };
        [format!("`{}`", each.short_name), prose::value(each, of), prose::enumerator(each) + &since]
    });
    table(out, [&format!("`{}`…", of.prefix), "Value", "Meaning"], values);
}

fn fields(out: &mut String, kind: &str, fields: &[Field]) {
    let rows = fields
        .iter()
        .map(|field| [format!("`{}`", c::declaration(&field.ty, &field.name)), field.doc.clone()]);
    table(out, [kind, "Meaning"], rows);
}

fn heading(out: &mut String, item: &Item) {
    let extension = if item.extension { "Extension. " } else { "" };
    put!(out, "\n### {}\n\n*{extension}Since {}.*", item.name, item.since);
    paragraphs(out, &item.doc);
}

fn paragraphs(out: &mut String, doc: &str) {
    for paragraph in doc.lines() {
        put!(out, "\n{}", prose::wrap(paragraph, "", ""));
    }
}

fn link(name: &str) -> String {
    format!("[{name}](#{})", name.to_lowercase())
}

/// Prints nothing for no rows.
fn table<const N: usize>(out: &mut String, columns: [&str; N], rows: impl Iterator<Item = [String; N]>) {
    for (index, row) in rows.enumerate() {
        if index == 0 {
            put!(out, "\n| {} |\n|{}", columns.join(" | "), "---|".repeat(N));
        }
        put!(out, "| {} |", row.map(|cell| cell.replace('|', "\\|").replace('\n', " ")).join(" | "));
    }
}
