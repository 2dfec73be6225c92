//! A line being typed, with the editing keys of a shell; and the console, which adds history and completion.

use super::request::Command;

#[derive(Clone, Debug, Default)]
pub struct Prompt {
    text: String,
    /// In bytes, always between characters.
    cursor: usize,
}

impl Prompt {
    pub fn holding(text: &str) -> Self {
        Self { text: text.to_owned(), cursor: text.len() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// Pasted lines are joined, so that a paste never runs anything by itself.
    pub fn insert(&mut self, text: &str) {
        let flat: String = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
        self.text.insert_str(self.cursor, &flat);
        self.cursor += flat.len();
    }

    pub fn press(&mut self, key: &str) {
        let previous = self.cursor - self.before_cursor().chars().next_back().map_or(0, char::len_utf8);
        let next = self.cursor + self.text[self.cursor..].chars().next().map_or(0, char::len_utf8);
        match key {
            "left" | "ctrl-b" => self.cursor = previous,
            "right" | "ctrl-f" => self.cursor = next,
            "ctrl-left" => self.cursor = self.word_start(),
            "home" | "ctrl-a" => self.cursor = 0,
            "end" | "ctrl-e" => self.cursor = self.text.len(),
            "backspace" | "ctrl-h" => self.cut(previous, self.cursor),
            "delete" | "ctrl-d" => self.cut(self.cursor, next),
            "ctrl-w" => self.cut(self.word_start(), self.cursor),
            "ctrl-u" => self.cut(0, self.cursor),
            "ctrl-k" => self.cut(self.cursor, self.text.len()),
            "space" => self.insert(" "),
            letter if letter.chars().count() == 1 => self.insert(letter),
            _ => {}
        }
    }

    fn word_start(&self) -> usize {
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        self.before_cursor().trim_end_matches(|c| !in_word(c)).trim_end_matches(in_word).len()
    }

    fn cut(&mut self, from: usize, to: usize) {
        self.text.replace_range(from..to, "");
        self.cursor = from;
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
        let line = std::mem::take(&mut self.prompt).text.trim().to_owned();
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
        let (showing, draft) = self.recalled.take().unwrap_or((self.history.len(), self.prompt.text.clone()));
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
        self.wants_completion = *line != self.prompt.text;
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
