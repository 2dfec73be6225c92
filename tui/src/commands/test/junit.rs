//! The test report that CI systems read.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use std::io::Write;
use std::path::{Component, Path};

use ruleyard_lua::{Diagnostic, Files, printable};

use super::Outcome;
use crate::output;

/// An earlier report is replaced unasked, so this must make sure that it is nothing else.
pub(super) fn check(path: &Path, loads: &[Files]) -> Result<(), Diagnostic> {
    // `--junit a.lua b.lua` has left out the report's name.
    if path
        .extension()
        .is_some_and(|extension| ["lua", "yaml", "yml"].iter().any(|it| extension.eq_ignore_ascii_case(it)))
    {
        return Err(
            Diagnostic::usage(format!("`{}` is no name for a report", path.display())).help("write --junit report.xml")
        );
    }
    loads.iter().try_for_each(|files| output::check(path, true, files, &[]))
}

pub(super) fn write(path: &Path, outcomes: &[Outcome]) -> Result<(), Diagnostic> {
    let written = output::create(path, true)?.write_all(Report(outcomes).to_string().as_bytes());
    written.map_err(|error| Diagnostic::new(format!("cannot write `{}`: {error}", path.display())))
}

struct Report<'a>(&'a [Outcome]);

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(f, "<testsuites {}>", totals(self.0))?;
        let mut uses = HashMap::new();
        for suite in self.0.chunk_by(|a, b| a.file == b.file) {
            let file = escaped(&suite[0].file);
            let class = escaped(&class_name(&suite[0].file));
            writeln!(f, r#"  <testsuite name="{file}" {}>"#, totals(suite))?;
            for Outcome { name, took, failure, .. } in suite {
                let name = unused_name(&class, escaped(name), &mut uses);
                let time = took.as_secs_f64();
                write!(f, r#"    <testcase name="{name}" classname="{class}" file="{file}" time="{time:.3}""#)?;
                let Some(failure) = failure else {
                    writeln!(f, "/>")?;
                    continue;
                };
                let message = escaped(&failure.error.summary());
                let details = failure.details().lines().map(escaped).collect::<Vec<_>>().join("\n");
                writeln!(f, ">\n      <failure message=\"{message}\">{details}</failure>\n    </testcase>")?;
            }
            writeln!(f, "  </testsuite>")?;
        }
        writeln!(f, "</testsuites>")
    }
}

/// Jenkins reads what follows the last dot as the class, and the rest as its package.
fn class_name(file: &str) -> String {
    let path = Path::new(file).with_extension("");
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    names.map(|name| name.as_os_str().to_string_lossy().replace('.', "_")).collect::<Vec<_>>().join(".")
}

/// A CI system knows a test by its class and its name, so of two that share both, one would hide the other.
fn unused_name(class: &str, mut name: String, uses: &mut HashMap<(String, String), usize>) -> String {
    loop {
        let count = uses.entry((class.to_owned(), name.clone())).or_default();
        *count += 1;
        if *count == 1 {
            return name;
        }
        name = format!("{name} ({count})");
    }
}

fn totals(outcomes: &[Outcome]) -> String {
    let failures = outcomes.iter().filter(|outcome| outcome.failure.is_some()).count();
    let time = outcomes.iter().map(|outcome| outcome.took).sum::<std::time::Duration>().as_secs_f64();
    format!(r#"tests="{}" failures="{failures}" errors="0" time="{time:.3}""#, outcomes.len())
}

/// XML has no way at all to hold most control codes, or U+FFFE and U+FFFF.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
