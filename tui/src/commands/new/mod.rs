//! `ruleyard new`: a folder with a working scenario, its tests, its tuning and an editor's completion.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use ruleyard_lua::{DEFINITIONS, Diagnostic, printable};

use super::demo;
use crate::words::command_line;
use crate::{output, stdout};

const STARTER: &[(&str, &str)] = &[
    ("starter.lua", include_str!("starter/starter.lua")),
    ("starter.yaml", include_str!("starter/starter.yaml")),
    ("starter_test.lua", include_str!("starter/starter_test.lua")),
];
const EDITOR_SETTINGS: &str = include_str!("luarc.json");
/// The files that go by their scenario's name.
const NAMED_ENDINGS: [&str; 3] = [".lua", ".yaml", "_test.lua"];

const EXAMPLES: &str = "\
Examples:
  ruleyard new dungeon
  ruleyard new tanks --from tank-duel";

/// Start a scenario, with a test, a tuning file and editor completion
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The folder to make or fill. The script takes its name
    dir: PathBuf,
    /// Start from a copy of this bundled scenario
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode, Diagnostic> {
    let name = name_of(&args.dir)?;
    let (source, files) = match &args.from {
        Some(from) => demo::named(from).map(|scenario| (scenario.name, scenario.files))?,
        None => ("starter", STARTER),
    };
    let mut files: Vec<_> =
        files.iter().map(|(file, text)| (renamed(file, source, &name), renamed(text, source, &name))).collect();
    files.push((".luarc.json".into(), EDITOR_SETTINGS.into()));
    files.extend(DEFINITIONS.iter().map(|&(file, text)| (format!("types/{file}"), text.into())));

    for (index, (file, _)) in files.iter().enumerate() {
        let path = args.dir.join(file);
        let taken = if files[..index].iter().any(|(other, _)| other.eq_ignore_ascii_case(file)) {
            format!("`{source}` has a `{file}` of its own")
        } else if path.symlink_metadata().is_ok() {
            format!("`{}` exists, and `new` overwrites nothing", path.display())
        } else {
            continue;
        };
        return Err(Diagnostic::usage(taken).help("name another folder"));
    }
    for (file, text) in &files {
        let path = args.dir.join(file);
        write(&path, text).map_err(|error| output::cannot_create(&path, &error))?;
    }

    let script = args.dir.join(format!("{name}.lua"));
    let script = script.to_string_lossy();
    let dir = args.dir.to_string_lossy();
    let play = command_line(["ruleyard", "run", &script]);
    let test = command_line(["ruleyard", "test", &dir]);
    stdout::line(format_args!(
        "Made {}. Edit it while it runs; each save takes effect at once.\n\n  {play}\n  {test}",
        printable(&script)
    ))?;
    Ok(ExitCode::SUCCESS)
}

/// The folder's own name, also when it is given as `.` or `..`.
fn name_of(dir: &Path) -> Result<String, Diagnostic> {
    let whole = path::absolute(dir).ok().filter(|whole| whole.file_name().is_some()).or(dir.canonicalize().ok());
    let name = whole.as_deref().and_then(Path::file_name).and_then(|name| name.to_str());
    // The name is written into comments and strings of the scripts.
    let name = name.filter(|name| !name.contains(|c: char| c.is_control() || matches!(c, '"' | '\\')));
    name.map(str::to_owned).ok_or_else(|| {
        Diagnostic::usage(format!("a script cannot be named after `{}`", dir.display()))
            .help("give a folder with a plain name, as in `ruleyard new dungeon`")
    })
}

/// `text` with each mention of the old script, tuning file or test file changed to the new one.
fn renamed(text: &str, old: &str, new: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(old) {
        let end = start + old.len();
        let starts_a_name = !text[..start].ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '/'));
        if starts_a_name && NAMED_ENDINGS.iter().any(|ending| text[end..].starts_with(ending)) {
            result.extend([&text[copied..start], new]);
            copied = end;
        }
    }
    result + &text[copied..]
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(path)?.write_all(text.as_bytes())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_file_names_are_renamed() {
        let text = "pet.lua: a pet, carpet.lua, art/pet.yaml, `pet_test.lua`, pet.yaml";
        assert_eq!(
            super::renamed(text, "pet", "cat"),
            "cat.lua: a pet, carpet.lua, art/pet.yaml, `cat_test.lua`, cat.yaml"
        );
    }
}
