//! The linker's version script: one node for each release that added a function.

use std::collections::BTreeMap;

use super::NOTICE;
use crate::model::Api;

pub fn exports(api: &Api) -> String {
    let mut releases = BTreeMap::<_, Vec<_>>::new();
    for function in api.all(|section| &section.functions) {
        let names = [function.item.name.clone(), function.with_code_location().0];
        releases.entry(function.item.since).or_default().extend(names);
    }

    let mut out = format!("/* {NOTICE} */\n");
    let mut previous = None;
    for (release, names) in releases {
        put!(out, "OFFLOAD_{release} {{\n  global:");
        for name in names {
            put!(out, "    {name};");
        }
        match previous.replace(release) {
            None => put!(out, "  local: *;\n}};"),
            Some(previous) => put!(out, "}} OFFLOAD_{previous};"),
        }
    }
    out
}
