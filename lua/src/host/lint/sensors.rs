//! Sensors that no tag can match.

use std::collections::BTreeMap;

use ruleyard_runtime::{Id, Kind, Sensor, Tag};

use super::code::Call;
use super::{Linter, nearest};
use crate::diagnostic::Diagnostic;

/// A colour and a label, which is empty for none.
type Channel = (String, String);

/// The tags that there are, and those that the code may make.
#[derive(Default)]
struct Tags {
    /// For each channel, the tags that exist; none if a function may make more.
    known: BTreeMap<Channel, Vec<Id>>,
    /// Calls whose colour or label is `None`, since only a run could tell it.
    partly_known: Vec<(Option<String>, Option<String>)>,
}

fn channel_of(call: &Call) -> (Option<String>, Option<String>) {
    (call.option(&["color", "colour"], "green").map(str::to_lowercase), call.option(&["label"], "").map(str::to_owned))
}

impl Linter<'_> {
    pub(super) fn sensors(&mut self) {
        let world = self.world;
        let tags = self.tags();
        let mut fixes = BTreeMap::new();
        for &id in world.list(Kind::Sensor) {
            let Some(Sensor { color, label, .. }) = world.get(id) else { continue };
            let channel = (color.name().to_owned(), label.as_deref().unwrap_or_default().to_owned());
            let on_its_chip =
                |&tag: &Id| world.why(id, tag).is_ok_and(|it| it.misses.iter().any(|miss| miss.condition == "chip"));
            let help = match tags.known.get(&channel) {
                Some(all) if !all.is_empty() && !tags.may_be_made(&channel) && all.iter().all(on_its_chip) => {
                    Some("a sensor never sees the tags on its own chip; move one of them off it".to_owned())
                }
                _ => fixes.entry(channel.clone()).or_insert_with(|| tags.likely_fix(&channel)).clone(),
            };
            if let Some(help) = help {
                self.warn(id, "sensor", unmatched(&world.describe(id), &channel).help(help));
            }
        }
        for call in self.code.calls("sensor") {
            let (Some(color), Some(label)) = channel_of(call) else { continue };
            let channel = (color, label);
            let warning = tags.likely_fix(&channel).map(|help| unmatched("this sensor", &channel).help(help));
            self.found.extend(warning.map(|warning| (Some(call.place.clone()), "sensor", warning)));
        }
    }

    fn tags(&self) -> Tags {
        let world = self.world;
        let mut tags = Tags::default();
        for &id in world.list(Kind::Tag) {
            let Some(Tag { color, label, .. }) = world.get(id) else { continue };
            tags.known.entry((color.name().into(), label.as_deref().unwrap_or_default().into())).or_default().push(id);
        }
        for call in self.code.calls("tag") {
            match channel_of(call) {
                (Some(color), Some(label)) => tags.known.entry((color, label)).or_default().clear(),
                partly_known => tags.partly_known.push(partly_known),
            }
        }
        tags
    }
}

impl Tags {
    fn may_be_made(&self, (color, label): &Channel) -> bool {
        let fits = |given: &Option<String>, wanted: &String| given.as_ref().is_none_or(|given| given == wanted);
        self.partly_known.iter().any(|call| fits(&call.0, color) && fits(&call.1, label))
    }

    /// The likely fix, if no tag has this channel. A mistake of letter case is named even if a match may yet come.
    fn likely_fix(&self, channel: &Channel) -> Option<String> {
        if self.known.contains_key(channel) {
            return None;
        }
        let (color, label) = channel;
        let labels = || self.known.keys().filter(|other| other.0 == *color).map(|other| &*other.1);
        if let Some(other) = labels().find(|other| other.to_lowercase() == label.to_lowercase()) {
            return Some(format!("a tag has the label \"{other}\", which differs only in letter case"));
        }
        if self.may_be_made(channel) {
            return None;
        }
        Some(match (self.known.keys().find(|other| other.1 == *label), nearest(label, labels()), labels().next()) {
            (_, Some(other), _) => format!("did you mean the label \"{other}\"?"),
            (Some(other), ..) if !label.is_empty() => format!("the tags with that label are {}", other.0),
            (.., Some(other)) => format!("labels must be identical, and there is a {color} tag {}", labelled(other)),
            _ => format!("there is no {color} tag"),
        })
    }
}

fn unmatched(sensor: &str, (color, label): &Channel) -> Diagnostic {
    Diagnostic::new(format!("no tag can match {sensor}, which looks for {color} {}", labelled(label)))
}

fn labelled(label: &str) -> String {
    if label.is_empty() { "with no label".into() } else { format!("with the label \"{label}\"") }
}
