//! What a user is told when something is wrong: where, what, and how to fix it.

use std::borrow::Cow;
use std::fmt::{self, Write};

/// The kind of problem that a [`Diagnostic`] reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A mistake in a scenario, or in a file that it reads.
    #[default]
    Scenario,
    /// A wrong request from the caller, such as a script that does not exist.
    Usage,
    /// A load or a tick took more processor time than it may.
    TimeLimit,
    /// Another limit was passed: memory, things alive, or work pending.
    Limit,
}

/// An error or a warning, with its place if it has one.
///
/// `Display` gives the full form for a terminal, free of control codes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The kind of problem.
    pub fault: Fault,
    /// What is wrong.
    pub message: String,
    /// How to fix it.
    pub help: Option<String>,
    /// The file, named as the script would name it.
    pub file: Option<String>,
    /// The line in `file`, from 1.
    pub line: Option<u32>,
    /// The text of that line.
    pub source: Option<String>,
    /// The calls that led there, innermost first.
    pub traceback: Vec<String>,
}

impl Diagnostic {
    /// A mistake in a scenario, with no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// A wrong request from the caller.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(message).fault(Fault::Usage)
    }

    pub(crate) fn fault(self, fault: Fault) -> Self {
        Self { fault, ..self }
    }

    /// Adds how to fix it.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Names the file.
    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Points at a line of `text`, which is the whole file.
    pub fn at_line(self, line: u32, text: &str) -> Self {
        let source = text.lines().nth(line.saturating_sub(1) as usize).map(str::to_owned);
        Self { line: Some(line), source, ..self }
    }

    /// Adds the nearest of the `valid` names to `given` as the fix, or else lists them.
    pub fn suggest<'a>(self, given: &str, valid: impl IntoIterator<Item = &'a str>) -> Self {
        const MAX_LISTED: usize = 40;
        let valid: Vec<&str> = valid.into_iter().collect();
        if let Some(name) = nearest(given, valid.iter().copied()) {
            return self.help(format!("did you mean `{name}`?"));
        }
        match fewest_edits(given, valid.iter().copied()) {
            None => self,
            Some((_, name)) if valid.len() > MAX_LISTED => self.help(format!("the nearest is `{name}`")),
            Some(_) => self.help(format!("use one of: {}", valid.join(", "))),
        }
    }

    /// The place as `door.lua:12`, or just the file.
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(self.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
    }

    /// The message and the fix, without the place.
    pub fn summary(&self) -> String {
        match &self.help {
            Some(help) => format!("{}; {help}", self.message),
            None => self.message.clone(),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SOURCE_WIDTH: usize = 200;
        let number = self.line.map(|line| line.to_string()).unwrap_or_default();
        let margin = " ".repeat(number.len());
        write!(f, "{}", printable(&self.message))?;
        if let Some(place) = self.place() {
            write!(f, "\n{margin} ┌─ {}", printable(&place))?;
        }
        if let Some(source) = &self.source {
            let shown: String = source.replace('\t', "  ").chars().take(MAX_SOURCE_WIDTH).collect();
            write!(f, "\n{number} │ {}", printable(&shown))?;
        }
        if let Some(help) = &self.help {
            write!(f, "\n{margin} = {}", printable(help))?;
        }
        self.traceback.iter().try_for_each(|call| write!(f, "\n{margin}   from {}", printable(call)))
    }
}

impl std::error::Error for Diagnostic {}

pub(crate) fn fewest_edits<'a>(given: &str, names: impl IntoIterator<Item = &'a str>) -> Option<(usize, &'a str)> {
    let given = given.to_lowercase();
    names.into_iter().map(|name| (strsim::osa_distance(&given, &name.to_lowercase()), name)).min()
}

/// The name that `given` is a likely misspelling of.
pub(crate) fn nearest<'a>(given: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    fewest_edits(given, names).filter(|&(edits, _)| edits <= given.chars().count().div_ceil(3)).map(|(_, name)| name)
}

/// Whether a terminal would act on `c`, or reorder text for it, instead of showing it.
pub(crate) fn obeyed(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with whatever a terminal would obey written out as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(obeyed) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        let _ = if obeyed(c) { write!(safe, "{}", c.escape_default()) } else { safe.write_char(c) };
    }
    Cow::Owned(safe)
}
