//! Likely mistakes in a scenario that loads: what `ruleyard check` warns of.
//!
//! A warning must be worth reading, so none is given where the code could yet make things right in play.

mod code;
mod effects;
mod sensors;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};

use ruleyard_runtime::{Armor, Edition, Id, Kind, Object, Portal, Room, Rules, World};

use super::Host;
use crate::diagnostic::{Diagnostic, fewest_edits};
use crate::engine::{SourceLine, SpawnRequest, absent};
use crate::formats::syntax::completion::Receiver;
use crate::schema::options::Options;
use code::Code;

/// A line of a script.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Place {
    file: String,
    line: u32,
}

struct Linter<'a> {
    host: &'a Host,
    world: &'a World,
    code: &'a Code,
    found: Vec<(Option<Place>, &'static str, Diagnostic)>,
}

impl Host {
    /// What is probably a mistake in what has been declared, in the order of the code. A line that makes many things
    /// is warned of once. Only a `reloadable` host knows the line that made each thing.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut linter = Linter { host: self, world: &self.world(), code: &Code::of(&self.files()), found: Vec::new() };
        linter.globals();
        linter.library_fields();
        linter.sensors();
        linter.portals();
        linter.armor();
        linter.agents();
        linter.impacts();
        linter.modifiers();
        linter.immunities();
        linter.transitions();

        let mut unique = BTreeMap::new();
        for (place, subject, warning) in linter.found {
            let key = if subject.is_empty() || place.is_none() { warning.message.clone() } else { subject.to_owned() };
            unique.entry((place, key)).or_insert(warning);
        }
        let placed = |((place, _), warning)| match place {
            Some(Place { file, line }) => self.engine.at_line(warning, &SourceLine { file: file.into(), number: line }),
            None => warning,
        };
        unique.into_iter().map(placed).chain(self.engine.late_prefab_warnings()).collect()
    }
}

impl Linter<'_> {
    fn origin(&self, id: Id) -> Option<Place> {
        self.host.origin(id).map(|(file, line, _)| Place { file, line })
    }

    /// Of the warnings about one `subject` on a line, only the first is kept. With no subject, each wording is.
    fn warn(&mut self, id: Id, subject: &'static str, warning: Diagnostic) {
        self.found.push((self.origin(id), subject, warning));
    }

    fn globals(&mut self) {
        let Code { globals_read, globals_set, .. } = self.code;
        let with_values = self.host.global_names();
        let known: HashSet<_> =
            with_values.iter().map(String::as_str).chain(globals_set.iter().map(|name| &**name)).collect();
        for (name, place) in globals_read {
            if known.contains(&**name) || (globals_read.contains_key("_G") && self.code.may_set(name)) {
                continue;
            }
            let warning = Diagnostic::new(format!("the global `{name}` is read, and never set"));
            let warning = match (absent::instead_of(name), nearest(name, known.iter().copied())) {
                (Some(instead), _) => warning.help(instead),
                (_, Some(near)) => warning.help(format!("did you mean `{near}`?")),
                _ => warning.help("check its spelling; a `local` is known only below its declaration"),
            };
            self.found.push((Some(place.clone()), "", warning));
        }
    }

    fn library_fields(&mut self) {
        const LIBRARIES: [&str; 10] =
            ["coroutine", "debug", "io", "json", "math", "os", "package", "string", "table", "utf8"];
        for ((library, field), place) in &self.code.global_fields {
            if !LIBRARIES.contains(&&**library) || self.code.globals_set.contains(library) || self.code.may_set(field) {
                continue;
            }
            let known = self.host.member_names(&Receiver::Names(vec![library]), false).unwrap_or_default();
            if !known.contains(field) {
                let name = format!("{library}.{field}");
                let warning = Diagnostic::new(format!("there is no `{name}`"));
                let warning = match absent::instead_of(&name) {
                    Some(instead) => warning.help(instead),
                    None => warning.suggest(field, known.iter().map(String::as_str)),
                };
                self.found.push((Some(place.clone()), "", warning));
            }
        }
    }

    fn portals(&mut self) {
        let world = self.world;
        let links = || world.list(Kind::Portal).iter().filter_map(|&id| Some((id, world.get::<Portal>(id)?.to)));
        let exits: HashSet<Id> = links().filter_map(|(_, to)| to).collect();
        for (id, _) in links().filter(|(id, to)| to.is_none() && !exits.contains(id) && !self.code.may_set("to")) {
            let warning = Diagnostic::new(format!("{} leads nowhere", world.describe(id)));
            self.warn(id, "portal", warning.help("give it `to`: another portal, or that portal's path"));
        }
    }

    fn armor(&mut self) {
        let world = self.world;
        let mut checked = HashSet::new();
        for &id in world.list(Kind::Armor) {
            let Some(armor) = world.get::<Armor>(id) else { continue };
            if checked.insert((self.origin(id), armor.rules.to_string())) {
                for warning in dead_rows(&armor.rules).chain(self.missing_for_rules(&armor)) {
                    self.warn(id, "", warning);
                }
            }
        }
        for call in self.code.calls("armor") {
            match call.option(&["rules"], "").unwrap_or_default().parse() {
                Ok(rules) => {
                    self.found.extend(dead_rows(&rules).map(|warning| (Some(call.place.clone()), "", warning)));
                }
                Err(error) => {
                    let warning = Diagnostic::new(format!("these rules will be refused: {error}")).help(error.help);
                    self.found.push((Some(call.place.clone()), "", warning));
                }
            }
        }
    }

    /// Rows that ask for a consumable or a zone that the armor lacks.
    fn missing_for_rules(&self, armor: &Armor) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let needed = armor.rules.consumables_needed();
        let listed = armor.consumables.len();
        if needed > listed && !self.code.may_set("consumables") {
            let message =
                format!("no hit can get past `${}` in these rules: the armor has no such consumable", needed - 1);
            warnings
                .push(Diagnostic::new(message).help(format!("they count from 0, and `consumables` lists {listed}")));
        }
        let (has, help): (&dyn Fn(i64) -> bool, _) = match armor.edition() {
            Edition::Cuboid => (&|zone| (0..6).contains(&zone), "the zones of a `size` are 0 to 5"),
            Edition::Component => {
                (&|zone| armor.volumes.iter().any(|volume| volume.zone == zone), "add it to `volumes`")
            }
            _ => (&|_| false, "give the armor a `size` or `volumes`, or give the hits a `zone`"),
        };
        if let Some(zone) = armor.rules.zones().find(|&zone| !has(zone) && !self.code.may_set("zone")) {
            warnings.push(
                Diagnostic::new(format!("the rows for zone {zone} can never run: no hit has that zone")).help(help),
            );
        }
        warnings
    }

    fn agents(&mut self) {
        let world = self.world;
        let rooms: Vec<_> = world.list(Kind::Room).iter().copied().filter(|&room| room != Id::MAIN).collect();
        let main_is_empty = world.held(Id::MAIN).next().is_none() && world.get(Id::MAIN) == Some(Room::default());
        let intended_room = rooms.first().filter(|_| main_is_empty && !self.code.may_set("room"));
        let mut in_main = world.objects().filter(|&id| world.room_of(id) == Some(Id::MAIN));
        let alone_in_main = in_main.next().filter(|_| in_main.next().is_none());
        for id in world.objects() {
            let Some(Object { agent: true, room: Some(room), pos, .. }) = world.get(id) else { continue };
            let (problem, help) = if world.solid_at(room, pos) {
                ("starts in a wall, or outside its room", format!("move it from {}, {}", pos.x, pos.y))
            } else if let Some(&other) = intended_room.filter(|_| alone_in_main == Some(id)) {
                ("is alone in the room `main`, with no way out", format!("give it room = \"{}\"", world.path(other)))
            } else {
                continue;
            };
            self.warn(id, "agent", Diagnostic::new(format!("{} {problem}", world.describe(id))).help(help));
        }
    }

    fn impacts(&mut self) {
        let world = self.world;
        let max_impact = world.config().max_impact;
        let capped = |subject: &str, object: &Object| {
            let amount = object.impact.map(|impact| impact.amount).filter(|amount| amount.abs() > max_impact)?;
            let warning =
                Diagnostic::new(format!("the impact of {subject} is {amount}, but is capped at {max_impact}"));
            Some(warning.help("raise the cap with world:configure { max_impact = … }"))
        };
        for &id in world.list(Kind::Object) {
            if let Some(warning) = world.get(id).and_then(|object| capped(&world.describe(id), &object)) {
                self.warn(id, "impact", warning);
            }
        }
        let prefabs: Vec<_> = self.host.engine.program().prefabs().keys().cloned().collect();
        for name in prefabs {
            let spawn_settings =
                self.host.engine.spawn_settings(&SpawnRequest::new(name.clone(), Options::default())).ok();
            let warning = spawn_settings.and_then(|(_, object)| capped(&format!("prefab \"{name}\""), &object));
            self.found.extend(warning.map(|warning| (None, "", warning.in_file(self.host.files().script()))));
        }
    }
}

fn dead_rows(rules: &Rules) -> impl Iterator<Item = Diagnostic> + use<> {
    rules.dead_rows().into_iter().map(|why| Diagnostic::new(format!("an armor rule can never run: {why}")))
}

/// The name that `given` is a likely misspelling of. It is stricter than an error's hint, since `given` may be right.
fn nearest<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    fewest_edits(given, names).filter(|&(edits, _)| edits * 3 <= given.chars().count()).map(|(_, name)| name)
}
