//! What can be asked why of.

use ruleyard_runtime::EventKind;

use crate::diagnostic::Diagnostic;

const FORMS: &str = "name an event, a field, a variable or a signal: tank:death, door.pos, score, vault/gate";
const MAX_KEYS: usize = 32;

/// One WHAT of `ruleyard why`, checked for its form.
#[derive(Clone, Debug)]
pub struct Question {
    pub(crate) text: String,
    pub(crate) topic: Topic,
    /// The only tick in which to look for it.
    pub(crate) tick: Option<u64>,
    /// How many such come after the one that is meant.
    pub(crate) later: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Topic {
    /// `tank:death`. A `*` in the path stands for any text.
    Event { path: String, event: EventKind },
    /// `log:police`: a log line, a warning or an error that holds some text.
    Report { name: &'static str, text: String },
    /// A thing, a variable, or a field of either. Each key comes with where it ends in the text.
    Value { keys: Vec<(Key, usize)> },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Key {
    Name(String),
    Index(i64),
}

impl Key {
    pub fn name(&self) -> &str {
        if let Self::Name(name) = self { name } else { "" }
    }
}

impl Question {
    /// Reads `tank:death`, `hero.data.gold`, `score`, `vault/gate` or `log:text`.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let text = text.trim();
        let unreadable = || Diagnostic::usage(format!("cannot ask why of `{text}`")).help(FORMS);
        let report = ["log", "warn", "error"]
            .into_iter()
            .find_map(|name| Some((name, text.strip_prefix(name)?.strip_prefix(':')?)));
        let topic = match (report, text.rsplit_once(':').filter(|_| !text.ends_with(']'))) {
            (Some((name, rest)), _) if EventKind::named(rest).is_none() => {
                Topic::Report { name, text: rest.trim().trim_matches('"').to_owned() }
            }
            (_, Some(("", _))) => return Err(unreadable()),
            (_, Some((path, event))) => {
                let unknown = || {
                    Diagnostic::new(format!("`{text}` never happens: there is no event `{event}`"))
                        .suggest(event, EventKind::ALL.iter().map(|event| event.name()))
                };
                Topic::Event {
                    path: path.trim().to_owned(),
                    event: EventKind::named(event.trim()).ok_or_else(unknown)?,
                }
            }
            (_, None) => Topic::Value { keys: keys(text).ok_or_else(unreadable)? },
        };
        Ok(Self { text: text.to_owned(), topic, tick: None, later: 0 })
    }

    /// Means the event or the log line that was reported in this tick, with so many of its kind after it.
    pub fn reported_in(self, tick: u64, later: usize) -> Self {
        Self { tick: Some(tick), later, ..self }
    }

    /// As it was asked.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The event that the world must build for it, whether or not anything subscribes.
    pub(crate) fn event_to_watch(&self) -> Option<EventKind> {
        match self.topic {
            Topic::Event { event: EventKind::Damage, .. } => Some(EventKind::FinalDamage),
            Topic::Event { event, .. } => Some(event),
            _ => None,
        }
    }
}

fn keys(text: &str) -> Option<Vec<(Key, usize)>> {
    let mut keys = Vec::new();
    let mut rest = text;
    while !rest.is_empty() && keys.len() < MAX_KEYS {
        let (key, after) = if let Some(inside) = rest.strip_prefix('[').filter(|_| !keys.is_empty()) {
            let (key, after) = inside.split_once(']')?;
            let quoted = || ['"', '\''].iter().find_map(|&quote| key.trim().strip_prefix(quote)?.strip_suffix(quote));
            (key.trim().parse().ok().map(Key::Index).or_else(|| Some(Key::Name(quoted()?.to_owned())))?, after)
        } else {
            let name = if keys.is_empty() { rest } else { rest.strip_prefix('.')? };
            let (name, after) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
            (Key::Name(Some(name).filter(|name| !name.is_empty())?.to_owned()), after)
        };
        rest = after;
        keys.push((key, text.len() - rest.len()));
    }
    (rest.is_empty() && !keys.is_empty()).then_some(keys)
}

/// Whether `path` is what `pattern` names.
pub(super) fn fits(pattern: &str, path: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(mut rest) = parts.next().and_then(|first| path.strip_prefix(first)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    parts.all(|part| rest.split_once(part).map(|(_, after)| rest = after).is_some()) && rest.ends_with(last)
}
