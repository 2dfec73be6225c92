//! Modifiers with no stat, immunities to no effect, and transitions to no state.

use std::collections::BTreeSet;

use ruleyard_runtime::{EffectType, Kind, Machine};

use super::{Linter, nearest};
use crate::diagnostic::Diagnostic;

fn unknown(problem: String, name: &str, known: &BTreeSet<&str>, otherwise: String) -> Diagnostic {
    let near = nearest(name, known.iter().copied());
    Diagnostic::new(problem).help(near.map_or(otherwise, |near| format!("did you mean `{near}`?")))
}

impl Linter<'_> {
    pub(super) fn modifiers(&mut self) {
        let (world, code) = (self.world, self.code);
        let Some(mut stats) = code.calls("stat").map(|call| call.name.as_deref()).collect::<Option<BTreeSet<_>>>()
        else {
            return;
        };
        stats.extend(world.list(Kind::Stat).iter().map(|&stat| world.name(stat)));
        let made = world.list(Kind::Modifier).iter().map(|&id| (self.origin(id), world.name(id)));
        // A script's own classes may have a method of this name too.
        let calls = code.calls("modify").filter(|call| call.has_any(&["add", "mul", "set"]));
        let later = calls.filter_map(|call| Some((Some(call.place.clone()), call.name.as_deref()?)));
        for (place, name) in made.chain(later).filter(|(_, name)| !stats.contains(name)).collect::<Vec<_>>() {
            let problem = format!("a modifier of `{name}` does nothing: no stat has that name");
            let help = format!("give an object one: obj:stat(\"{name}\", {{ base = … }})");
            self.found.push((place, "", unknown(problem, name, &stats, help)));
        }
    }

    pub(super) fn immunities(&mut self) {
        let (world, code) = (self.world, self.code);
        let later = code.calls("effect").flat_map(|call| [call.name.as_deref(), call.option(&["group"], "")]);
        let Some(mut known) = later.collect::<Option<BTreeSet<_>>>() else { return };
        known.extend(world.effect_names());
        for &id in world.list(Kind::EffectType) {
            let immune = world.get::<EffectType>(id).unwrap_or_default().immune;
            for name in immune.iter().filter(|name| !known.contains(&***name)) {
                let problem =
                    format!("effect \"{}\" is `immune` to `{name}`, which is no effect or group", world.name(id));
                self.warn(id, "", unknown(problem, name, &known, "define it, or take it off the list".to_owned()));
            }
        }
    }

    pub(super) fn transitions(&mut self) {
        let (world, code) = (self.world, self.code);
        let machines: Vec<Machine> = world.list(Kind::Machine).iter().filter_map(|&id| world.get(id)).collect();
        if machines.is_empty() || code.calls("machine").next().is_some() {
            return;
        }
        let states: BTreeSet<&str> =
            machines.iter().flat_map(|machine| machine.states.iter()).map(|it| &**it).collect();
        for call in code.calls("when") {
            let Some(name) = call.name.as_deref().filter(|name| !states.contains(name)) else { continue };
            let problem = format!("no machine has a state `{name}`");
            self.found.push((
                Some(call.place.clone()),
                "",
                unknown(problem, name, &states, "add it to `states`".into()),
            ));
        }
    }
}
