//! Runs the manual's commands with the `ruleyard` that is on the path. Some play thousands of games, so this is no part
//! of a plain `cargo test`.
//!
//! Each page has a folder of its own, which starts with the README's scenario as `door.lua`. Its blocks go in order:
//!
//! | fence | is |
//! |---|---|
//! | `sh` | run, but for lines that call `cargo`. With the note `fails`, it must end with a failure |
//! | `console` | the same for its lines that start with `$`. The others must be among what those print |
//! | `text output` | lines that must be among what the page's commands have printed |
//! | `lua NAME`, `yaml NAME` | written to that file; or, if a command has made it, lines that it must have |
//! | `lua continued` | added to the last file |

mod pages;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pages::{Block, blocks, pages};
use tempfile::TempDir;

struct Shell {
    home: TempDir,
    folder: PathBuf,
    last_file: PathBuf,
    printed: String,
}

impl Shell {
    fn new(door: &str) -> Self {
        let home = TempDir::new().unwrap();
        for completions in [".local/share/bash-completion/completions", ".zfunc", ".config/fish/completions"] {
            fs::create_dir_all(home.path().join(completions)).unwrap();
        }
        fs::write(home.path().join("door.lua"), door).unwrap();
        Self { folder: home.path().to_owned(), home, last_file: PathBuf::new(), printed: String::new() }
    }

    fn follow(&mut self, block: &Block) -> Result<(), String> {
        let lines = block.text.lines();
        match (block.language, block.note) {
            ("sh", note) => self.run(lines.filter(|line| !line.contains("cargo ")), note).map(drop),
            ("console", note) => {
                let printed = self.run(lines.clone().filter_map(|line| line.strip_prefix("$ ")), note)?;
                has_lines(&printed, lines.filter(|line| !line.starts_with("$ ")))
            }
            ("text", "output") => has_lines(&self.printed, lines),
            (_, "") => Ok(()),
            (_, "continued") if self.last_file.is_file() => {
                write(&self.last_file, &(read(&self.last_file) + &block.text))
            }
            (_, "continued") => Ok(()),
            (_, name) => {
                self.last_file = self.folder.join(name);
                if self.last_file.exists() {
                    has_lines(&read(&self.last_file), lines)
                } else {
                    write(&self.last_file, &block.text)
                }
            }
        }
    }

    /// Gives what it printed. A `cd` lasts to the end of the page.
    fn run<'a>(&mut self, lines: impl Iterator<Item = &'a str>, note: &str) -> Result<String, String> {
        let prelude = ["exec 2>&1", r#"trap 'pwd >"$HOME/.folder"' EXIT"#];
        let script = prelude.into_iter().chain(lines).collect::<Vec<_>>().join("\n");
        let mut shell = Command::new("sh");
        shell.args(["-ec", &script]).current_dir(&self.folder).stdin(Stdio::null()).env("HOME", self.home.path());
        let output = shell.envs([("SLURM_ARRAY_TASK_ID", "1"), ("SLURM_CPUS_PER_TASK", "2")]).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        self.folder = read(&self.home.path().join(".folder")).trim_end().into();
        self.printed += &printed;
        let is_as_noted = output.status.success() != (note == "fails") && !printed.lines().any(is_refusal);
        if is_as_noted { Ok(printed) } else { Err(format!("{}, after\n{printed}", output.status)) }
    }
}

fn is_refusal(line: &str) -> bool {
    line.starts_with("error") || line.ends_with("not found")
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

fn write(file: &Path, text: &str) -> Result<(), String> {
    fs::write(file, text).map_err(|error| error.to_string())
}

/// The widths of columns do not matter.
fn has_lines<'a>(text: &str, mut wanted: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let has = |wanted: &str| text.lines().any(|line| line.split_whitespace().eq(wanted.split_whitespace()));
    let missing = wanted.find(|line| !line.trim().is_empty() && !has(line));
    missing.map_or(Ok(()), |line| Err(format!("there is no line\n{line}\nin\n{text}")))
}

#[test]
fn every_command_runs_and_prints_what_the_manual_shows() {
    let pages = pages();
    let door = blocks(&pages[0].1).into_iter().find(|block| block.language == "lua").unwrap().text;
    let mut failures = Vec::new();
    for (path, text) in &pages {
        let mut shell = Shell::new(&door);
        for block in blocks(text) {
            failures
                .extend(shell.follow(&block).err().map(|why| format!("{}:{}: {why}", path.display(), block.offset)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_failing_command_and_a_wrong_line_are_noticed() {
    let passes = |page: &str| Shell::new("").follow(&blocks(page)[0]).is_ok();
    assert!(passes("```console\n$ echo a  b\na b\n```") && passes("```sh fails\nfalse\n```"));
    assert!(!passes("```console\n$ echo a\nb\n```") && !passes("```sh\nfalse\ntrue\n```"));
    assert!(!passes("```text output\na\n```") && !passes("```lua door.lua\nlog(1)\n```"));
}
