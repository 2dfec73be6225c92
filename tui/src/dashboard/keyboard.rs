//! Which keys are down, so that each release reaches the scenario's key that its press did.

use crossterm::event::KeyCode;

#[derive(Debug, Default)]
pub struct Keyboard {
    pub reports_releases: bool,
    /// Each key that is down, with the scenario's key that it holds.
    down: Vec<(KeyCode, Option<String>)>,
}

/// Shift and Caps Lock may change between a press and its release.
fn without_case(code: KeyCode) -> KeyCode {
    if let KeyCode::Char(letter) = code { KeyCode::Char(letter.to_lowercase().next().unwrap_or(letter)) } else { code }
}

impl Keyboard {
    /// Notes a press or a repeat, and tells whether its release will come.
    pub fn press(&mut self, code: KeyCode, bound: Option<&str>) -> bool {
        // The kitty protocol leaves these as they were, so that `reset` can be typed after a crash.
        let has_release = cfg!(windows) || !matches!(code, KeyCode::Enter | KeyCode::Tab | KeyCode::Backspace);
        let is_held = self.reports_releases && has_release;
        let key = (without_case(code), bound.map(str::to_owned));
        if is_held && !self.down.contains(&key) {
            self.down.push(key);
        }
        is_held
    }

    /// The scenario's keys that come up with `code`.
    pub fn release(&mut self, code: KeyCode) -> Vec<String> {
        self.reports_releases = true;
        let code = without_case(code);
        // `!` comes up as `1` if Shift went first, and only the layout knows that they are one key.
        let is_unknown = matches!(code, KeyCode::Char(_)) && self.down.iter().all(|(down, _)| *down != code);
        let is_symbol =
            |code: KeyCode| matches!(code, KeyCode::Char(symbol) if !symbol.is_alphabetic() && symbol != ' ');
        let up = self.down.extract_if(.., |(down, _)| *down == code || (is_unknown && is_symbol(*down)));
        up.filter_map(|(_, bound)| bound).collect()
    }

    /// For when releases go elsewhere: to another window, or to the shell.
    pub fn release_all(&mut self) -> Vec<String> {
        self.down.drain(..).filter_map(|(_, bound)| bound).collect()
    }
}
