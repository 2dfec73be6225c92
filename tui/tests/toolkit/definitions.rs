//! The type definitions are held to the bindings, and the reference to the definitions.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use ruleyard_lua::{DEFINITIONS, vocabulary};

use crate::yard::Yard;

/// Names of options, fields and methods as they are, and of events as `on NAME`.
type Words = BTreeSet<String>;

/// The classes of the definitions, without `ruleyard.`.
#[derive(Default)]
struct Classes {
    own: BTreeMap<&'static str, Words>,
    parents: BTreeMap<&'static str, Vec<&'static str>>,
}

fn definition_lines() -> impl Iterator<Item = &'static str> {
    DEFINITIONS.iter().flat_map(|(_, text)| text.lines())
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

impl Classes {
    fn read() -> Self {
        let mut classes = Self::default();
        let mut class = "";
        for line in definition_lines() {
            let after = |prefix: &str| line.strip_prefix(prefix);
            if line.starts_with("---@class") {
                let mut names = line.split("ruleyard.").skip(1).map(first_word);
                class = names.next().unwrap();
                classes.parents.insert(class, names.collect());
            }
            let member = after("---@field ").or(after(&format!("function {class}:"))).or(after(&format!("{class}.")));
            let event = after("---@overload ").and_then(|overload| overload.split("event: \"").nth(1));
            let words = classes.own.entry(class).or_default();
            words.extend(member.map(|member| first_word(member).to_owned()));
            words.extend(event.map(|event| format!("on {}", first_word(event))));
        }
        classes
    }

    fn all(&self, class: &str) -> Words {
        let inherited = self.parents.get(class).into_iter().flatten().flat_map(|parent| self.all(parent));
        self.own.get(class).into_iter().flatten().cloned().chain(inherited).collect()
    }

    /// The classes that `class` builds on, but for its own settings.
    fn bases(&self, class: &str) -> impl Iterator<Item = &'static str> {
        self.parents[class].iter().copied().filter(|parent| !parent.ends_with("Settings"))
    }
}

fn class_of(kind: &str) -> String {
    kind.split_whitespace()
        .flat_map(|word| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)))
        .collect()
}

fn reference() -> String {
    let pages = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference")).unwrap();
    pages.map(|page| fs::read_to_string(page.unwrap().path()).unwrap()).collect()
}

/// The first column of the tables of options, fields, methods and events under `heading`.
fn listed(reference: &str, heading: &str) -> Words {
    let mut words = Words::new();
    let mut inside = false;
    let mut table = "";
    for line in reference.lines() {
        if line.starts_with('#') {
            inside = class_of(line.trim_start_matches('#')) == heading;
        }
        if line.is_empty() {
            table = "";
        }
        let Some(cell) = line.strip_prefix("| ").and_then(|row| row.split(" |").next()) else { continue };
        let names = cell.split('`').skip(1).step_by(2).map(first_word);
        match table {
            "" => table = cell,
            "option" | "field" | "method" if inside => words.extend(names.map(str::to_owned)),
            "event" if inside => words.extend(names.map(|event| format!("on {event}"))),
            _ => {}
        }
    }
    words
}

#[track_caller]
fn assert_alike(wanted: &Words, found: &Words, location: &str) {
    assert!(wanted == found, "{location} lacks {:?}, and should not have {:?}", wanted - found, found - wanted);
}

#[test]
fn the_definitions_have_exactly_the_words_of_the_bindings() {
    let classes = Classes::read();
    for words in vocabulary() {
        let class = class_of(words.kind);
        let options: Words = words.options.iter().map(|&option| option.to_owned()).collect();
        assert_alike(&options, &classes.all(&format!("{class}Settings")), &format!("ruleyard.{class}Settings"));

        let members = words.fields.iter().chain(&words.methods).map(|&member| member.to_owned());
        let events = words.events.iter().map(|event| format!("on {event}"));
        let wanted = options.into_iter().chain(members).chain(events).collect();
        assert_alike(&wanted, &classes.all(&class), &format!("ruleyard.{class}"));
    }
}

#[test]
fn the_reference_lists_what_each_class_adds() {
    let classes = Classes::read();
    let reference = reference();
    let mut pending: Vec<String> = vocabulary().iter().map(|words| class_of(words.kind)).collect();
    while let Some(class) = pending.pop() {
        let inherited: Words = classes.bases(&class).flat_map(|base| classes.all(base)).collect();
        let location = format!("the section \"{class}\" in docs/reference");
        assert_alike(&(&classes.all(&class) - &inherited), &(&listed(&reference, &class) - &inherited), &location);
        pending.extend(classes.bases(&class).map(str::to_owned));
    }
}

#[test]
fn every_global_is_defined_and_in_the_reference() {
    const LUAS_OWN: &str = "_G _VERSION collectgarbage coroutine error getmetatable ipairs load math next pairs \
        pcall print rawequal rawget rawlen rawset select setmetatable \
        string table tonumber tostring type utf8 warn xpcall";
    const LIST: &str = "local names = {}
        for name in pairs(_G) do names[#names + 1] = name end
        for _, library in ipairs { 'assert', 'debug', 'io', 'json', 'os', 'package' } do
          for name in pairs(_G[library]) do names[#names + 1] = library .. '.' .. name end
        end
        for name in pairs(require 'ruleyard.c2a') do names[#names + 1] = 'c2a.' .. name end
        world:on('start', function() world:finish { names = table.concat(names, ' ') } end)";
    let run = Yard::with(&[("list.lua", LIST)]).call("run list.lua --headless --quiet --format json").exits(0);
    let end: serde_json::Value = serde_json::from_str(run.out.lines().last().unwrap()).unwrap();
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Words>();
    let globals = &words(end["results"]["names"].as_str().unwrap()) - &words(LUAS_OWN);

    let declared = definition_lines().filter(|line| !line.starts_with("--") && !line.starts_with("local "));
    let declared =
        declared.filter_map(|line| Some(line.trim_start_matches("function ").split_once(['(', '='])?.0.trim()));
    let declared = declared.filter(|name| !name.contains(':') && name.split('.').nth(1) != Some("once"));
    assert_alike(&globals, &declared.map(str::to_owned).collect(), "lua/types");

    let reference = reference();
    assert_eq!(globals.iter().find(|name| !reference.contains(&format!("`{name}"))), None);
}

#[test]
fn every_file_of_definitions_is_embedded() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../lua/types")).unwrap();
    let files = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    assert_alike(&files, &DEFINITIONS.iter().map(|&(name, _)| name.to_owned()).collect(), "DEFINITIONS");
}
