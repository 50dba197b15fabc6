//! Compiles the files in `kernels/` for every kind of device, in every format that it takes.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use crate::recipes::{self, Recipe};

pub fn build(out_dir: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-changed=../../include/offload/device.h");
    let recipes = recipes::all();
    // A back end's recipes build on each other, and on no other's.
    let rows = thread::scope(|scope| {
        let chains = recipes.chunk_by(|a, b| a.backend == b.backend);
        let threads: Vec<_> = chains.map(|chain| scope.spawn(|| follow(chain, out_dir))).collect();
        threads.into_iter().map(|thread| thread.join().expect("no recipe panics")).collect::<Result<String>>()
    })?;
    Ok(fs::write(out_dir.join("images.rs"), format!("&[{rows}]"))?)
}

/// Returns the rows of the suite's table of images.
fn follow(recipes: &[Recipe], out_dir: &Path) -> Result<String> {
    let mut table = String::new();
    for recipe in recipes {
        let Recipe { backend, format, .. } = recipe;
        for source in sources(recipe)? {
            let name = source.file_stem().context("a kernel file needs a name")?.to_string_lossy();
            let bytes = match &recipe.command {
                Ok(command) => {
                    let stem = out_dir.join(format!("{name}.{backend}"));
                    let image = format!("{}.{format}", stem.display());
                    run(command, &source, &stem, &image)?;
                    format!("Ok(include_bytes!({image:?}))")
                }
                Err(lack) => format!("Err({lack:?})"),
            };
            writeln!(table, "(OL_PLATFORM_BACKEND_{backend}, Format::{format}, {name:?}, {bytes}),")?;
        }
    }
    Ok(table)
}

fn sources(recipe: &Recipe) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in recipe.sources.iter().map(|source| Path::new("kernels").join(source)) {
        if path.is_dir() {
            for entry in fs::read_dir(path)? {
                files.push(entry?.path());
            }
        } else {
            files.push(path);
        }
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension != "h"));
    Ok(files)
}

fn run(words: &[String], source: &Path, stem: &Path, image: &str) -> Result<()> {
    let (source, stem) = (source.to_string_lossy(), stem.to_string_lossy());
    let expand =
        |word: &String| word.replace("$SOURCE", &source).replace("$STEM", &stem).replace("$IMAGE", image);
    let mut command = Command::new(&words[0]);
    command.args(words[1..].iter().map(expand));
    let status = command.status().with_context(|| format!("cannot run {}", words[0]))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
