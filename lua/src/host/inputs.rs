//! An inputs file: keys, clicks, console lines and saves, each at its time.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::diagnostic::Diagnostic;
use crate::formats::data::yaml::{self, Scalar};
use crate::formats::data::{Data, ParseState, Tree};
use crate::formats::duration::parse_duration;
use crate::formats::files::read_named;
use crate::host::{Host, Input};

const FIELDS: [&str; 10] = ["at", "key", "hold", "release", "lua", "reload", "click", "room", "say", "channel"];
const EXAMPLE: &str =
    "an entry is like `- { at: 1.5, key: left }`, with one of key, hold, release, lua, reload, click or say";

/// What happens to a run from outside, in order of time.
#[derive(Clone, Default)]
pub struct Inputs {
    pub(crate) entries: Arc<[FeedEntry]>,
}

pub(crate) struct FeedEntry {
    pub at: f64,
    pub action: FeedAction,
}

pub(crate) enum FeedAction {
    Send(Input),
    /// The script is saved with `text`, which came from the file at `path`.
    Save {
        path: Box<Path>,
        text: String,
    },
}

impl Inputs {
    /// Reads an inputs file, and each script that it names, which is relative to it.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let text = read_named(path)?;
        Self::parse(&text, path.parent().unwrap_or(path)).map_err(|error| error.in_file(path.to_string_lossy()))
    }

    pub(crate) fn parse(text: &str, folder: &Path) -> Result<Self, Diagnostic> {
        Self::parse_in(text, Some(folder))
    }

    /// Without a `folder` nothing more may be read, so no entry can reload.
    pub(super) fn parse_in(text: &str, folder: Option<&Path>) -> Result<Self, Diagnostic> {
        let state = ParseState::default();
        let mut entries = yaml::parse_with(text, &state, List(Entry { state: &state, folder }))?.unwrap_or_default();
        entries.sort_by(|a, b| a.at.total_cmp(&b.at));
        Ok(Self { entries: entries.into() })
    }

    /// Whether any entry reloads the script.
    pub fn reloads(&self) -> bool {
        self.scripts().next().is_some()
    }

    /// The scripts that the entries reload.
    pub fn scripts(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().filter_map(|entry| match &entry.action {
            FeedAction::Save { path, .. } => Some(&**path),
            FeedAction::Send(_) => None,
        })
    }
}

struct List<'a>(Entry<'a>);

impl<'de> DeserializeSeed<'de> for List<'_> {
    type Value = Vec<FeedEntry>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Vec<FeedEntry>, D::Error> {
        parser.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for List<'_> {
    type Value = Vec<FeedEntry>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list; {EXAMPLE}")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<FeedEntry>, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self.0).transpose()).collect()
    }
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    state: &'a ParseState,
    folder: Option<&'a Path>,
}

impl<'de> DeserializeSeed<'de> for Entry<'_> {
    type Value = FeedEntry;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<FeedEntry, D::Error> {
        parser.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Entry<'_> {
    type Value = FeedEntry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entry such as `{ at: 1.5, key: left }`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<FeedEntry, A::Error> {
        let state = self.state;
        let mut fields = Fields::default();
        while let Some(name) =
            entries.next_key_seed(Scalar { state, expected: "a name", convert: |name: &str| fields.vacant(name) })?
        {
            let value = match name {
                "click" => entries.next_value_seed(Tree::new(state))?,
                _ => entries.next_value_seed(Scalar {
                    state,
                    expected: "text",
                    convert: |text: &str| Ok(Data::Text(text.into())),
                })?,
            };
            fields.0.push((name, value));
        }
        fields.timed(self.folder).map_err(|why| state.stop(why))
    }
}

/// One entry, as it was written.
#[derive(Default)]
struct Fields(Vec<(&'static str, Data)>);

impl Fields {
    fn vacant(&self, name: &str) -> Result<&'static str, Diagnostic> {
        if self.0.iter().any(|(given, _)| *given == name) {
            return Err(Diagnostic::new(format!("`{name}` is repeated")).help("start each entry with `- `"));
        }
        let unknown = || Diagnostic::new(format!("an input has no field `{name}`")).suggest(name, FIELDS);
        FIELDS.into_iter().find(|field| *field == name).ok_or_else(unknown)
    }

    fn take(&mut self, name: &str) -> Option<Data> {
        let position = self.0.iter().position(|(given, _)| *given == name)?;
        Some(self.0.remove(position).1)
    }

    fn text(&mut self, name: &str) -> Option<String> {
        self.take(name).map(|value| value.to_string())
    }

    fn timed(mut self, folder: Option<&Path>) -> Result<FeedEntry, Diagnostic> {
        let at = self.text("at").ok_or_else(|| Diagnostic::new("this entry has no `at`").help(EXAMPLE))?;
        let at = parse_duration(&at).map_err(|why| Diagnostic::new(format!("`at: {at}` is no time")).help(why))?;
        let action = self.action(folder)?;
        match self.0.first() {
            Some((extra, _)) => Err(Diagnostic::new(format!("`{extra}` does not belong in this entry")).help(EXAMPLE)),
            None => Ok(FeedEntry { at, action }),
        }
    }

    fn action(&mut self, folder: Option<&Path>) -> Result<FeedAction, Diagnostic> {
        let input = if let Some(key) = self.text("key") {
            Input::Key(Host::key_name(&key)?)
        } else if let Some(key) = self.text("hold") {
            Input::Hold(Host::key_name(&key)?)
        } else if let Some(key) = self.text("release") {
            Input::Release(Host::key_name(&key)?)
        } else if let Some(line) = self.text("lua") {
            Input::Lua(line)
        } else if let Some(text) = self.text("say") {
            let channel = self.text("channel").unwrap_or_else(|| "0".into());
            let wrong = |_| Diagnostic::new(format!("the channel must be a whole number, not `{channel}`"));
            Input::Say { channel: channel.parse().map_err(wrong)?, text }
        } else if let Some(point) = self.take("click") {
            let (x, y) =
                coordinates(&point).ok_or_else(|| Diagnostic::new("a click is two numbers, as in `[3, 4.5]`"))?;
            Input::Click { room: self.text("room").unwrap_or_else(|| "main".into()), x, y }
        } else if let Some(name) = self.text("reload") {
            let refused =
                || Diagnostic::new("a test cannot play a `reload`").help("give this file to `ruleyard run --inputs`");
            let near = folder.ok_or_else(refused)?.join(&name);
            let path = if near.exists() || !Path::new(&name).exists() { near } else { Path::new(&name).into() };
            let failed =
                |why: Diagnostic| Diagnostic { message: format!("cannot reload `{name}`: {}", why.message), ..why };
            let text = read_named(&path).map_err(failed)?;
            return Ok(FeedAction::Save { text, path: path.into() });
        } else {
            return Err(Diagnostic::new("this entry does nothing").help(EXAMPLE));
        };
        Ok(FeedAction::Send(input))
    }
}

fn coordinates(point: &Data) -> Option<(f64, f64)> {
    let finite = |value: &Data| value.number().filter(|number| number.is_finite());
    match point {
        Data::List(pair) if pair.len() == 2 => finite(&pair[0]).zip(finite(&pair[1])),
        _ => finite(point.get("x")?).zip(finite(point.get("y")?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Inputs, Diagnostic> {
        Inputs::parse(text, Path::new(""))
    }

    #[test]
    fn entries_go_by_time_and_then_as_written() {
        let text = "- {at: 2m, key: 1}\n- {at: 1.5, say: 007, channel: -2}\n- {at: 1.5, click: [3, 4.5], room: hall}";
        let said = |entry: &FeedEntry| match &entry.action {
            FeedAction::Send(Input::Key(key)) => format!("{} key {key}", entry.at),
            FeedAction::Send(Input::Say { channel, text }) => format!("{} /{channel} {text}", entry.at),
            FeedAction::Send(Input::Click { room, x, y }) => format!("{} {room} {x} {y}", entry.at),
            _ => String::new(),
        };
        let entries: Vec<String> = parse(text).unwrap().entries.iter().map(said).collect();
        assert_eq!(entries, ["1.5 /-2 007", "1.5 hall 3 4.5", "120 key 1"]);
    }

    #[test]
    fn a_wrong_entry_is_refused_at_its_line() {
        for (entry, said) in [
            ("{at: 1, kye: a}", "did you mean `key`"),
            ("{key: a}", "no `at`"),
            ("{at: -1, key: a}", "no time"),
            ("{at: 1}", "does nothing"),
            ("{at: 1, key: a, lua: b}", "`lua` does not belong"),
            ("{at: 1, key: lefft}", "left"),
            ("{at: 1, click: [1]}", "two numbers"),
            ("{at: 1, reload: absent.lua}", "absent.lua"),
            ("left", "an entry such as"),
        ] {
            let error = parse(&format!("- {{at: 0, key: a}}\n- {entry}")).err().unwrap();
            assert_eq!(error.line, Some(2), "{error}");
            assert!(error.summary().contains(said), "{error}");
        }
    }
}
