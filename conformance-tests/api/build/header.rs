//! Reads the C header as a C compiler does, so that the suite shares no code with the library.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use bindgen::callbacks::{EnumVariantValue, ItemInfo, ItemKind, ParseCallbacks};

const HEADER: &str = "../../include/offload/OffloadAPI.h";

pub fn translate(out_dir: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={HEADER}");
    let index = Index::default();
    bindgen::builder()
        .header(HEADER)
        .allowlist_item("(ol|OL_).*")
        .dynamic_library_name("Liboffload")
        .prepend_enum_name(false)
        .generate_comments(false)
        .wrap_unsafe_ops(true)
        .parse_callbacks(Box::new(index.clone()))
        .generate()?
        .write_to_file(out_dir.join("bindings.rs"))?;
    fs::write(out_dir.join("entry_points.rs"), format!("&{:?}", Vec::from_iter(index.entry_points.take())))?;
    fs::write(out_dir.join("enumerators.rs"), format!("&{:?}", Vec::from_iter(index.enumerators.take())))?;
    Ok(())
}

/// The names that the header declares. Sweeps walk these, so that a new name cannot be overlooked.
#[derive(Clone, Debug, Default)]
struct Index {
    entry_points: Rc<RefCell<BTreeSet<String>>>,
    enumerators: Rc<RefCell<BTreeSet<(String, u64, String)>>>,
}

impl ParseCallbacks for Index {
    fn generated_name_override(&self, item: ItemInfo<'_>) -> Option<String> {
        if matches!(item.kind, ItemKind::Function) && item.name.starts_with("ol") {
            self.entry_points.borrow_mut().insert(item.name.into());
        }
        None
    }

    fn enum_variant_name(&self, owner: Option<&str>, name: &str, value: EnumVariantValue) -> Option<String> {
        let is_marker = name.ends_with("_LAST") || name.ends_with("_FORCE_UINT32");
        if let (Some(owner), EnumVariantValue::Unsigned(value), false) = (owner, value, is_marker) {
            self.enumerators.borrow_mut().insert((
                owner.trim_start_matches("enum ").into(),
                value,
                name.into(),
            ));
        }
        None
    }
}
