//! A line being typed, with the editing keys of a shell; and the console, which adds history and completion.

use tui_input::{Input, InputRequest};

use super::request::Command;

#[derive(Clone, Debug, Default)]
pub struct Prompt(Input);

impl Prompt {
    pub fn holding(text: &str) -> Self {
        Self(text.into())
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    pub fn before_cursor(&self) -> &str {
        self.text().char_indices().nth(self.0.cursor()).map_or(self.text(), |(end, _)| &self.text()[..end])
    }

    /// Pasted lines keep their ends, which close comments, and nothing runs before Enter.
    pub fn insert(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let text = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ");
        let (before, after) = self.text().split_at(self.before_cursor().len());
        let whole = format!("{before}{text}{after}");
        let cursor = self.0.cursor() + text.chars().count();
        self.0 = std::mem::take(&mut self.0).with_value(whole).with_cursor(cursor);
    }

    pub fn press(&mut self, key: &str) {
        self.0.handle(match key {
            "left" | "ctrl-b" => InputRequest::GoToPrevChar,
            "right" | "ctrl-f" => InputRequest::GoToNextChar,
            "ctrl-left" | "alt-left" | "alt-b" => InputRequest::GoToPrevWord,
            "ctrl-right" | "alt-right" | "alt-f" => InputRequest::GoToNextWord,
            "home" | "ctrl-a" => InputRequest::GoToStart,
            "end" | "ctrl-e" => InputRequest::GoToEnd,
            "backspace" | "ctrl-h" => InputRequest::DeletePrevChar,
            "delete" | "ctrl-d" => InputRequest::DeleteNextChar,
            "ctrl-w" | "alt-backspace" | "ctrl-backspace" => InputRequest::DeletePrevWord,
            "alt-d" | "ctrl-delete" => InputRequest::DeleteNextWord,
            "ctrl-u" => InputRequest::DeleteFromStart,
            "ctrl-k" => InputRequest::DeleteTillEnd,
            "ctrl-y" => InputRequest::Yank,
            "space" => InputRequest::InsertChar(' '),
            _ => match key.parse() {
                Ok(letter) => InputRequest::InsertChar(letter),
                Err(_) => return,
            },
        });
    }
}

#[derive(Clone, Debug, Default)]
pub struct Console {
    pub prompt: Prompt,
    history: Vec<String>,
    /// Which line of the history is showing, and what was being typed before it.
    recalled: Option<(usize, String)>,
    /// The completions that Tab is stepping through, and the one that is showing.
    pub cycle: Option<(Vec<String>, usize)>,
    /// Tab was pressed before the completions of this line had arrived.
    pub wants_completion: bool,
}

impl Console {
    const MAX_REMEMBERED: usize = 500;

    /// Empties the line, and gives what it asks for.
    pub fn submit(&mut self) -> Option<Command> {
        let line = self.prompt.0.value_and_reset().trim().to_owned();
        self.recalled = None;
        if line.is_empty() {
            return None;
        }
        self.history.retain(|earlier| *earlier != line);
        if self.history.len() == Self::MAX_REMEMBERED {
            self.history.remove(0);
        }
        self.history.push(line.clone());
        Some(chat(&line).unwrap_or(Command::Lua(line)))
    }

    pub fn recall_older(&mut self) {
        let (showing, draft) = self.recalled.take().unwrap_or((self.history.len(), self.prompt.text().to_owned()));
        let older = showing.saturating_sub(1);
        if let Some(line) = self.history.get(older) {
            self.prompt = Prompt::holding(line);
            self.recalled = Some((older, draft));
        }
    }

    pub fn recall_newer(&mut self) {
        let Some((showing, draft)) = self.recalled.take() else { return };
        self.prompt = Prompt::holding(self.history.get(showing + 1).unwrap_or(&draft));
        self.recalled = (showing + 1 < self.history.len()).then_some((showing + 1, draft));
    }

    /// Fills in what all the completions agree on, or else steps through them.
    pub fn complete(&mut self, (line, options): &(String, Vec<String>)) {
        if let Some((options, showing)) = &mut self.cycle {
            *showing = (*showing + 1) % options.len();
            self.prompt = Prompt::holding(&options[*showing]);
            return;
        }
        self.wants_completion = *line != self.prompt.text();
        let Some(first) = options.first().filter(|_| !self.wants_completion) else { return };
        let agreed = options.iter().fold(first.as_str(), |agreed, option| shared_start(agreed, option));
        if agreed.len() > line.len() || options.len() == 1 {
            self.prompt = Prompt::holding(agreed);
        } else {
            self.prompt = Prompt::holding(first);
            self.cycle = Some((options.clone(), 0));
        }
    }
}

pub fn shared_start<'a>(a: &'a str, b: &str) -> &'a str {
    &a[..a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()]
}

/// Reads `/1 text`.
fn chat(line: &str) -> Option<Command> {
    let rest = line.strip_prefix('/')?;
    let (channel, text) = rest.split_once(' ').unwrap_or((rest, ""));
    Some(Command::Say { channel: channel.parse().ok()?, text: text.trim_start().to_owned() })
}
