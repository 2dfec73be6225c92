//! What you changed takes effect, and the rest keeps its live value.

mod console;
mod effects;
mod instances;
mod lists;
mod machines;
mod maps;
mod played_code;
mod random;
mod report;
mod things;
mod variables;

use ruleyard_lua::{Changes, Diagnostic, Files, Host, Input, Setup, What};

/// A scenario that is edited as it runs.
struct Run {
    host: Host,
    files: Vec<(String, String)>,
    logs: Vec<String>,
}

impl Run {
    fn new(script: &str) -> Self {
        Self::with(&[("main.lua", script)])
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let files: Vec<_> = files.iter().map(|(name, text)| ((*name).to_owned(), (*text).to_owned())).collect();
        let host = Host::load(Setup::new(Files::in_memory("main.lua", files.clone())));
        Self { host: host.unwrap_or_else(|problem| panic!("{problem}")), files, logs: Vec::new() }
    }

    fn drain(&mut self) -> Option<What> {
        let mut answer = None;
        for report in self.host.reports() {
            match report.what {
                What::Log(text) => self.logs.push(text),
                What::Error(problem) => panic!("{problem}"),
                what @ (What::Reload(_) | What::Console { .. }) => answer = Some(what),
                _ => {}
            }
        }
        answer
    }

    fn wait(&mut self, seconds: f64) -> &mut Self {
        (0..(seconds * 30.0).round() as u32).for_each(|_| self.host.step());
        self.drain();
        self
    }

    /// Saves the files with `old` replaced by `new`. A save that fails is then taken back.
    fn try_edit(&mut self, old: &str, new: &str) -> Result<Changes, Diagnostic> {
        assert!(self.files.iter().any(|(_, text)| text.contains(old)), "no {old:?} to edit");
        let edited = |text: &str| if old.is_empty() { text.to_owned() } else { text.replace(old, new) };
        let files: Vec<_> = self.files.iter().map(|(name, text)| (name.clone(), edited(text))).collect();
        self.host.apply(Input::Reload(Files::in_memory("main.lua", files.clone())));
        let Some(What::Reload(result)) = self.drain() else { panic!("no reload was reported") };
        if result.is_ok() {
            self.files = files;
        }
        result
    }

    fn edit(&mut self, old: &str, new: &str) -> Changes {
        self.try_edit(old, new).unwrap_or_else(|problem| panic!("{problem}"))
    }

    fn ask(&mut self, line: &str) -> String {
        self.host.apply(Input::Lua(line.to_owned()));
        let Some(What::Console { result, .. }) = self.drain() else { panic!("{line} gave no answer") };
        result.unwrap_or_else(|problem| panic!("{problem}"))
    }

    /// The lines logged since the last call, joined by commas.
    fn logged(&mut self) -> String {
        std::mem::take(&mut self.logs).join(", ")
    }
}

/// Saving unchanged text twice a second must report nothing, and leave the run as it would have been.
fn assert_saves_change_nothing(script: &str, seconds: u32) {
    let (mut saved, mut plain) = (Run::new(script), Run::new(script));
    for _ in 0..2 * seconds {
        assert_eq!(saved.wait(0.5).edit("", ""), Changes::default());
        assert_eq!(saved.host.hash(), plain.wait(0.5).host.hash(), "at {}", plain.host.time());
    }
    assert_eq!(saved.logged(), plain.logged());
}
