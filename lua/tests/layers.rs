//! Each layer imports only those below it, and from the module that defines a name.

use std::fs;
use std::path::{Path, PathBuf};

/// From the top down.
const LAYERS: [&str; 10] =
    ["session", "host", "api", "engine", "vm", "schema", "formats", "error", "diagnostic", "wording"];

fn sources(path: &Path) -> Vec<PathBuf> {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        Vec::new()
    } else if path.is_dir() {
        fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect()
    } else {
        path.extension().is_some_and(|extension| extension == "rs").then(|| path.to_owned()).into_iter().collect()
    }
}

/// The lines that break the rule, in a module `depth` below the crate's root.
fn breaches<'a>(layer: &str, depth: usize, text: &'a str) -> Vec<&'a str> {
    let allowed: Vec<_> = LAYERS.into_iter().skip_while(|&above| above != layer).collect();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let breaks_rule = |line: &&str| {
        let mut named = line.split("crate::").skip(1).map(|path| path.split(|c: char| !c.is_alphanumeric()).next());
        named.any(|module| !allowed.contains(&module.unwrap()))
            || line.contains(&"super::".repeat(depth))
            || (line.contains("mlua_sys") && layer != "vm")
    };
    code.lines().filter(|line| !line.trim_start().starts_with("//")).filter(breaks_rule).collect()
}

#[test]
fn no_layer_imports_one_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for file in sources(&root) {
        let module = file.strip_prefix(&root).unwrap().with_extension("");
        let parts: Vec<_> = module.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
        if !["lib", "fuzzing"].contains(&parts[0]) {
            assert!(LAYERS.contains(&parts[0]), "{} is in no layer", file.display());
            let text = fs::read_to_string(&file).unwrap().replace('\r', "");
            found.extend(
                breaches(parts[0], parts.len(), &text).iter().map(|line| format!("{}: {line}", file.display())),
            );
        }
    }
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn each_way_round_the_rule_is_noticed() {
    for line in [
        "use crate::host::Host;",
        "use crate::Diagnostic;",
        "use crate::{api, vm};",
        "use super::super::api;",
        "use mlua_sys as ffi;",
        "let table = crate::vm::table(crate::api::bindings);",
    ] {
        assert_eq!(breaches("engine", 2, line), [line]);
    }
    assert_eq!(breaches("engine", 2, "use crate::vm::Lua;\nuse super::Engine;\n/// [`crate::Host`]"), [""; 0]);
}
