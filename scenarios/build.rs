//! Embeds each folder that holds a script of its own name, so that adding a scenario needs no Rust.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What a scenario can load. Editors' backups and Tiled's pictures stay out of the binary.
const KINDS: [&str; 12] = ["lua", "yaml", "yml", "json", "csv", "world", "tmx", "tmj", "tsx", "tsj", "tx", "tj"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=.");
    let mut code = String::from("&[\n");
    for (name, folder) in entries(Path::new(&env::var("CARGO_MANIFEST_DIR")?))? {
        let script = folder.join(format!("{name}.lua"));
        if !script.is_file() {
            continue;
        }
        let text = fs::read_to_string(script)?;
        let comment = text.lines().find_map(|line| line.strip_prefix("-- "));
        let summary = comment.ok_or_else(|| format!("{name}.lua needs a first comment that sums it up"))?.trim();
        writeln!(code, "Scenario {{ name: {name:?}, summary: {summary:?}, files: &[")?;
        embed(&folder, "", &mut code)?;
        code.push_str("] },\n");
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("all.rs"), code + "]")?)
}

fn embed(folder: &Path, prefix: &str, code: &mut String) -> Result<(), Box<dyn Error>> {
    for (name, path) in entries(folder)? {
        let name = format!("{prefix}{name}");
        if path.is_dir() {
            embed(&path, &format!("{name}/"), code)?;
        } else if path.extension().is_some_and(|extension| KINDS.iter().any(|kind| extension == *kind)) {
            writeln!(code, "({name:?}, include_str!({:?})),", path.to_string_lossy())?;
        }
    }
    Ok(())
}

/// The names and paths in `folder`, sorted, but for hidden ones.
fn entries(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let named = |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry.path());
    let mut entries = fs::read_dir(folder)?.map(|entry| entry.map(named)).collect::<io::Result<Vec<_>>>()?;
    entries.retain(|(name, _)| !name.starts_with('.'));
    entries.sort();
    Ok(entries)
}
