//! Keeps the generated files in step with api-spec/.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use offload_codegen::Output;

use crate::workspace::Workspace;

pub fn write(workspace: &Workspace) -> Result<()> {
    for Output { path, contents } in drifted(workspace.root())? {
        let file = workspace.root().join(&path);
        fs::create_dir_all(file.parent().expect("an output lies below the root"))
            .and_then(|()| fs::write(&file, contents))
            .with_context(|| format!("cannot write {}", path.display()))?;
        eprintln!("Wrote {}", path.display());
    }
    Ok(())
}

pub fn check(workspace: &Workspace) -> Result<()> {
    let drifted = drifted(workspace.root())?;
    let list: String = drifted.iter().map(|output| format!("\n  {}", output.path.display())).collect();
    ensure!(drifted.is_empty(), "these files do not match api-spec/; run `cargo xtask generate`:{list}");
    Ok(())
}

/// The outputs whose files are missing or different.
fn drifted(root: &Path) -> Result<Vec<Output>> {
    let mut outputs = offload_codegen::generate(root)?;
    outputs.retain(|output| {
        !fs::read(root.join(&output.path)).is_ok_and(|current| current == output.contents.as_bytes())
    });
    Ok(outputs)
}
