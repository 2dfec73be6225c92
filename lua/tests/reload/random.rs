//! Random programs, play and edits, against a model of the rule: an edited value takes effect, any other keeps its
//! live value, and the report says just that.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::Run;

/// One way to declare a number. In the texts, `@` is its name, `$` its declared value and `?` what play makes of it.
#[derive(Debug)]
struct Form {
    declare: &'static str,
    /// What play does as soon as it is declared.
    prepare: &'static str,
    read: &'static str,
    /// Empty if play cannot.
    write: &'static str,
    /// How play puts it beyond the reach of edits. Empty if it cannot.
    detach: &'static str,
    /// Whether a call of its first code never ends.
    waits: bool,
}

const fn form(declare: &'static str, prepare: &'static str, read: &'static str, write: &'static str) -> Form {
    Form { declare, prepare, read, write, detach: "", waits: false }
}

static FORMS: [Form; 17] = [
    form("@ = $", "", "@", "@ = ?"),
    form("local @ = $\nfunction @_at(n) @ = n or @; return @ end", "", "@_at()", "@_at(?)"),
    form("@ = { 1, $, 3 }", "@[1] = 2", "@[1] == 2 and @[2]", "@[2] = ?"),
    form("@ = { { name = 'a', hp = 1 }, { name = 'b', hp = $ } }", "table.remove(@, 1)", "@[1].hp", "@[1].hp = ?"),
    form("@ = { [{ hp = $ }] = true }", "@[{}] = true", "next(@).hp", "next(@).hp = ?"),
    form("@ = setmetatable({}, { __index = { hp = $ } })", "", "@.hp", "getmetatable(@).__index.hp = ?"),
    Form {
        detach: "@.stats = { hp = @.stats.hp }",
        ..form("@ = { stats = { hp = $ } }", "", "@.stats.hp", "@.stats.hp = ?")
    },
    form("@ = {}\n@.__index = @\nfunction @:get() return $ end", "@_it = setmetatable({}, @)", "@_it:get()", ""),
    form("@ = {}\nlocal function @_first() return $ end\n@[1] = @_first", "table.insert(@, 1, log)", "@[2]()", ""),
    form(
        "function @(n)\n  local function @_inner() return n + $ end\n  return @_inner\nend",
        "@_it = @(0)",
        "@_it()",
        "",
    ),
    form("@ = world:object('@', { radius = $ })", "@.drag = 1", "@.drag * @.radius", "@.radius = ?"),
    form("@ = world:object('@', { data = { hp = $ } })", "", "@.data.hp", "@.data.hp = ?"),
    form(
        "world:prefab('@', function(self) self:sensor('eye', { range = $ }) end)",
        "@_it = world:spawn('@'):get 'eye'",
        "@_it.range",
        "@_it.range = ?",
    ),
    form(
        "local @ = { hp = $ }\nworld:prefab('@', function(self) self.data.hp = @.hp end)",
        "@_it = world:spawn '@'",
        "@_it.data.hp",
        "@_it.data.hp = ?",
    ),
    form("function @() @_seen = $; wait(99) end", "world:task('@', @)", "@_seen", ""),
    form("world:every('@', 0.01, function() @_seen = $ end)", "", "@_seen", ""),
    Form {
        waits: true,
        ..form(
            "function @() while true do @_seen = $; wait(0) end end",
            "world:after(0, function() @() end)",
            "@_seen",
            "",
        )
    },
];

#[derive(Clone, Debug)]
struct Variable {
    name: String,
    form: &'static Form,
    declared: u32,
    live: u32,
    is_detached: bool,
}

impl Variable {
    fn fill(&self, text: &str) -> String {
        text.replace('@', &self.name).replace('$', &self.declared.to_string()).replace('?', &self.live.to_string())
    }
}

#[derive(Clone, Debug)]
enum Step {
    Write(Index),
    Detach(Index),
    Edit(Index),
    Add(Index, &'static Form),
    Remove(Index),
    Swap(Index, Index),
    Save,
}

fn any_form() -> impl Strategy<Value = &'static Form> {
    select(FORMS.iter().collect::<Vec<_>>())
}

fn any_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => any::<Index>().prop_map(Step::Write),
        2 => any::<Index>().prop_map(Step::Detach),
        5 => any::<Index>().prop_map(Step::Edit),
        1 => (any::<Index>(), any_form()).prop_map(|(at, form)| Step::Add(at, form)),
        1 => any::<Index>().prop_map(Step::Remove),
        1 => any::<(Index, Index)>().prop_map(|(a, b)| Step::Swap(a, b)),
        4 => Just(Step::Save),
    ]
}

/// The names, such as `v103`, that some lines have.
fn names_in(lines: &[String]) -> BTreeSet<String> {
    let words = lines.iter().flat_map(|line| line.split(|letter: char| !letter.is_ascii_alphanumeric()));
    let is_name = |word: &&str| word.strip_prefix('v').is_some_and(|rest| rest.parse::<u32>().is_ok());
    words.filter(is_name).map(str::to_owned).collect()
}

struct Model {
    run: Run,
    /// As of the last save.
    saved: Vec<Variable>,
    /// As they stand in the editor.
    draft: Vec<Variable>,
    /// Those that have been removed, of which play may still hold something.
    removed: BTreeSet<String>,
    /// No name or value is used twice, so that each can be found in a report.
    last_number: u32,
}

impl Model {
    fn step(&mut self, step: &Step) {
        self.last_number += 1;
        let (number, count) = (self.last_number, self.draft.len());
        match *step {
            Step::Write(at) | Step::Detach(at) if !self.saved.is_empty() => {
                let variable = at.get_mut(&mut self.saved);
                let is_write = matches!(step, Step::Write(_));
                let line = if is_write { variable.form.write } else { variable.form.detach };
                if !line.is_empty() {
                    variable.live = if is_write { number } else { variable.live };
                    variable.is_detached |= !is_write;
                    self.run.ask(&variable.fill(line));
                }
            }
            Step::Edit(at) if count > 0 => at.get_mut(&mut self.draft).declared = number,
            Step::Remove(at) if count > 0 => drop(self.draft.remove(at.index(count))),
            Step::Swap(a, b) if count > 0 => self.draft.swap(a.index(count), b.index(count)),
            Step::Add(at, form) => self.add(at.index(count + 1), form),
            Step::Save => self.save(),
            _ => {}
        }
    }

    fn add(&mut self, at: usize, form: &'static Form) {
        self.last_number += 1;
        let number = self.last_number;
        let name = format!("v{number}");
        self.draft.insert(at, Variable { name, form, declared: number, live: number, is_detached: false });
    }

    fn save(&mut self) {
        let lines: Vec<_> = self.draft.iter().map(|variable| variable.fill(variable.form.declare)).collect();
        let text = format!("-- {}\n{}", self.last_number, lines.join("\n"));
        let old_text = self.run.files[0].1.clone();
        let report = self.run.edit(&old_text, &text);
        let context = format!("from\n{old_text}\nto\n{text}\n{report:#?}");

        let [mut changed, mut unapplied, mut dropped, mut stale, mut added] = [(); 5].map(|()| BTreeSet::new());
        for variable in &mut self.draft {
            let name = variable.name.clone();
            let Some(before) = self.saved.iter().find(|before| before.name == name) else {
                variable.live = variable.declared;
                self.run.ask(&variable.fill(variable.form.prepare));
                added.insert(name);
                continue;
            };
            *variable = Variable { declared: variable.declared, ..before.clone() };
            if variable.declared != before.declared {
                if variable.is_detached { &mut unapplied } else { &mut changed }.insert(name.clone());
                if !variable.is_detached && !variable.form.waits {
                    variable.live = variable.declared;
                    if before.live != before.declared {
                        let line = format!("was {}", before.live);
                        assert!(report.dropped.iter().any(|it| it.ends_with(&line)), "no {line:?} {context}");
                        dropped.insert(name.clone());
                    }
                }
            }
            stale.extend((variable.form.waits && variable.live != variable.declared).then_some(name));
        }
        let is_gone = |before: &&Variable| self.draft.iter().all(|variable| variable.name != before.name);
        let gone: BTreeSet<_> = self.saved.iter().filter(is_gone).map(|before| before.name.clone()).collect();
        self.removed.extend(gone.iter().cloned());
        let stale_code: Vec<_> = report.stale_code.iter().map(ToString::to_string).collect();
        let of_the_living = |lines| &names_in(lines) - &self.removed;
        assert_eq!(of_the_living(&report.changed), &changed | &added, "changed {context}");
        assert_eq!(&names_in(&report.changed) & &self.removed, gone, "removed {context}");
        assert_eq!(of_the_living(&report.unapplied), unapplied, "unapplied {context}");
        assert_eq!(of_the_living(&report.dropped), dropped, "dropped {context}");
        assert_eq!(of_the_living(&stale_code), stale, "stale {context}");

        self.run.wait(0.1);
        for variable in &self.draft {
            let read = variable.fill(variable.form.read);
            assert_eq!(self.run.ask(&format!("math.tointeger({read})")), variable.live.to_string(), "{read} {context}");
        }
        self.saved = self.draft.clone();
    }
}

/// Takes out some words of a list, and then puts in new ones.
#[derive(Clone, Debug)]
struct ListEdit {
    removals: Vec<Index>,
    insertions: Vec<Index>,
}

impl ListEdit {
    fn any() -> impl Strategy<Value = Self> {
        (vec(any::<Index>(), 0..3), vec(any::<Index>(), 0..3))
            .prop_map(|(removals, insertions)| Self { removals, insertions })
    }

    fn applied(&self, list: &[String], prefix: &str) -> Vec<String> {
        let mut list = list.to_vec();
        for at in self.removals.iter().take(list.len()) {
            list.remove(at.index(list.len()));
        }
        for (number, at) in self.insertions.iter().enumerate() {
            list.insert(at.index(list.len() + 1), format!("{prefix}{number}"));
        }
        list
    }
}

/// The same cases on every run, unless `PROPTEST_CASES` asks for a longer search.
fn seeded(cases: u32) -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    match std::env::var_os("PROPTEST_CASES") {
        Some(_) => config,
        None => Config { cases, rng_seed: RngSeed::Fixed(1), ..config },
    }
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 40, ..seeded(48) })]

    #[test]
    fn the_report_is_what_really_changed(forms in vec(any_form(), 2..7), steps in vec(any_step(), 5..30)) {
        let mut model =
            Model { run: Run::new("--"), saved: Vec::new(), draft: Vec::new(), removed: BTreeSet::new(), last_number: 100 };
        for form in forms { model.add(0, form); }
        model.save();
        for step in &steps { model.step(step); }
        model.save();
    }

    #[test]
    fn a_list_gains_and_loses_what_play_and_the_edit_did(length in 0..6, play in ListEdit::any(), edit in ListEdit::any()) {
        let old: Vec<_> = (0..length).map(|number| format!("old{number}")).collect();
        let (live, new) = (play.applied(&old, "played"), edit.applied(&old, "new"));
        let text = |list: &[String]| format!("{{ {} }}", list.iter().map(|word| format!("'{word}'")).collect::<Vec<_>>().join(", "));
        let mut run = Run::new(&format!("list = {}", text(&old)));
        run.ask(&format!("table.move({}, 1, 9, 1, list)", text(&live)));
        let report = run.edit(&text(&old), &text(&new));
        let merged = run.ask("table.concat(list, ' ')");
        let merged: Vec<_> = merged.split_whitespace().map(str::to_owned).collect();

        // Where both have put another word in the place of one, the edit wins, and the report says what was lost.
        let is_dropped = |word: &String| report.dropped.iter().any(|line| line.contains(word));
        let both_replace = [&play, &edit].iter().all(|it| !it.removals.is_empty() && !it.insertions.is_empty());
        prop_assert!(both_replace || report.dropped.is_empty(), "{report:?}");
        let only = |list: &[String], keep: &dyn Fn(&String) -> bool| list.iter().filter(|&it| keep(it)).cloned().collect::<Vec<_>>();
        prop_assert_eq!(
            only(&merged, &|word| live.contains(word)),
            only(&live, &|word| (new.contains(word) || !old.contains(word)) && !is_dropped(word))
        );
        prop_assert_eq!(only(&merged, &|word| !live.contains(word)), only(&new, &|word| !old.contains(word)));
    }
}
