//! Reading the features of a world and of its script.

use ruleyard_lua::{Glimpse, Host};
use ruleyard_runtime::{Counter, Effect, Id, Kind, Portal, Readout, Role, Rule, Selector, Wall, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::feature::{Class, Feature, Value, hash};
use super::places::Places;
use super::story::Change;

/// Of each kind, how many of the things that were there at the start are read, and how many of the newest.
const MAX_DECLARED: usize = 400;
const MAX_MADE: usize = 100;

/// One thing to read of a thing.
#[derive(Clone, Copy, Hash, PartialEq)]
enum Aspect {
    /// Whether an object lives, and what carries it.
    Holder,
    Position,
    Health,
    Signal,
    Band,
    /// What has no signal: a door, a readout, a machine.
    State,
}

fn aspects(kind: Kind) -> &'static [Aspect] {
    match kind {
        Kind::Object => &[Aspect::Holder, Aspect::Position, Aspect::Health],
        Kind::Param => &[Aspect::Signal, Aspect::Band],
        Kind::Wall | Kind::Portal | Kind::Readout | Kind::Key | Kind::Machine | Kind::Effect => &[Aspect::State],
        _ if kind.is_signal() => &[Aspect::Signal],
        _ => &[],
    }
}

struct Probe {
    id: Id,
    kind: Kind,
    aspect: Aspect,
    feature: Feature,
    at_start: Option<Value>,
}

impl Probe {
    fn describe(&self, world: &World) -> Option<Change> {
        let Self { id, kind, aspect, .. } = *self;
        let either = |is_so: bool, yes: &str, no: &str| if is_so { yes } else { no }.to_owned();
        let path = world.path(id);
        let mut topic = Some(path.clone());
        let what = match (aspect, kind) {
            (Aspect::Holder, _) if !world.alive(id) => "was destroyed".to_owned(),
            (_, Kind::Gate | Kind::Within | Kind::InState | Kind::Output | Kind::Key) | (Aspect::Health, _) => {
                return None;
            }
            _ if !world.alive(id) => return None,
            (Aspect::Holder, _) => {
                topic = Some(format!("{path}.parent"));
                let carrier = world.holder(id).filter(|&holder| holder != Id::WORLD);
                carrier.map_or("was set down".to_owned(), |carrier| format!("was taken by {}", world.path(carrier)))
            }
            (Aspect::Position, _) => {
                topic = Some(format!("{path}.pos"));
                "moved".to_owned()
            }
            (Aspect::Band, _) => format!("became {}", world.band(id)?),
            (Aspect::Signal, Kind::Param | Kind::Stat) => format!("became {}", world.signal(id).value as f32),
            (Aspect::Signal, Kind::Counter) => format!("counted {}", world.get::<Counter>(id)?.count),
            (Aspect::Signal, Kind::Selector) => "changed".to_owned(),
            (Aspect::Signal, _) => either(world.signal(id).active, "came on", "went off"),
            (Aspect::State, Kind::Wall) => either(world.carried(world.get::<Wall>(id)?.open).active, "opened", "shut"),
            (Aspect::State, Kind::Portal) => either(world.exit(id).is_some(), "opened", "shut"),
            (Aspect::State, Kind::Machine) => format!("entered {}", world.state_name(id)?),
            (Aspect::State, Kind::Readout) => {
                topic = None;
                format!("became {:.40}", world.get::<Readout>(id)?.text)
            }
            (Aspect::State, _) => return None,
        };
        Some(Change { words: format!("{path} {what}"), topic })
    }
}

pub(super) struct Observer {
    pub places: Places,
    probes: Vec<Probe>,
    /// The kinds that have anything to read.
    kinds: Vec<Kind>,
    /// Things that are older were there at the start. Others go by their names, since their ids differ from play to play.
    pub declared_until: u64,
    /// What each variable held at the start.
    variables: Vec<FxHashMap<u64, Glimpse>>,
    glimpses: Vec<(u64, Glimpse)>,
    /// The length of the periods by which the time counts as a feature.
    period: u64,
}

impl Observer {
    /// `host` has just started, and `length` is the longest play.
    pub fn new(host: &mut Host, length: u64) -> Self {
        let read = |host: &Host, variable| {
            let mut glimpses = Vec::new();
            host.read_variable(variable, &mut glimpses);
            merge_glimpses(&mut glimpses);
            glimpses.into_iter().collect()
        };
        let variables = (0..host.list_variables()).map(|variable| read(host, variable)).collect();
        let world = host.world();
        let newest = Kind::ALL.iter().filter_map(|&kind| world.list(kind).last()).map(|&id| world.age(id));
        let mut observer = Self {
            places: Places::new(&world),
            probes: Vec::new(),
            kinds: Kind::ALL.iter().copied().filter(|&kind| !aspects(kind).is_empty()).collect(),
            declared_until: newest.max().unwrap_or(0),
            variables,
            glimpses: Vec::new(),
            period: (length / 16).max(1),
        };
        for &kind in &observer.kinds {
            for &id in world.list(kind).iter().take(MAX_DECLARED) {
                let probe = |&aspect| Probe {
                    id,
                    kind,
                    aspect,
                    feature: Feature::plain((world.age(id), aspect)),
                    at_start: None,
                };
                observer.probes.extend(aspects(kind).iter().map(probe));
            }
        }
        // Most params have no bands, and most objects no health.
        observer.probes.retain(|probe| probe.aspect != Aspect::Band || world.band(probe.id).is_some());
        observer.probes.retain(|probe| probe.aspect != Aspect::Health || world.pool(probe.id).is_some());
        observer.note_start(&world);
        observer
    }

    /// Takes the world as it is for the start. Call it again if the players change before any play.
    pub fn note_start(&mut self, world: &World) {
        for index in 0..self.probes.len() {
            let Probe { id, kind, aspect, .. } = self.probes[index];
            self.probes[index].at_start = self.read(world, id, kind, aspect);
        }
    }

    /// Puts the features that differ from the start in `out`. Of the variables, it reads only those that are `watched`.
    pub fn observe(&mut self, host: &Host, watched: &[usize], out: &mut Vec<(Feature, Value)>) {
        out.clear();
        let world = host.world();
        for probe in &self.probes {
            let value = self.read(&world, probe.id, probe.kind, probe.aspect);
            out.extend(value.filter(|_| value != probe.at_start).map(|value| (probe.feature, value)));
        }
        for &kind in &self.kinds {
            for id in self.made(&world, kind) {
                let name = self.name(&world, id);
                if kind == Kind::Object {
                    out.push((Feature::plain((name, kind)), Value::Number(1.0)));
                }
                let read = |&aspect| Some((Feature::plain((name, kind, aspect)), self.read(&world, id, kind, aspect)?));
                out.extend(aspects(kind).iter().filter_map(read));
            }
        }
        for &id in world.list(Kind::Rule) {
            match world.get::<Rule>(id) {
                Some(rule) if rule.is_reached => out.push((Feature::goal(world.name(id)), Value::Symbol(1))),
                Some(rule) if rule.role == Role::Progress => {
                    out.push((
                        Feature::new(Class::Hint, world.age(id).min(self.declared_until + 1)),
                        Value::Number(rule.hint),
                    ));
                }
                _ => {}
            }
        }
        out.push((Feature::new(Class::Restless, "time"), Value::Symbol(world.tick() / self.period)));
        for &variable in watched {
            self.read_variable(host, variable, out);
        }
        out.sort_by_key(|it| it.0);
        out.dedup_by(|later, first| {
            let is_shared = later.0 == first.0;
            if is_shared {
                first.1 = first.1.plus(later.1);
            }
            is_shared
        });
    }

    /// In words, what each of these features has just become. Wiring, and what play has made, are left out.
    pub fn describe(&self, world: &World, features: &FxHashSet<Feature>) -> Vec<(Feature, Change)> {
        let probes = self.probes.iter().filter(|probe| features.contains(&probe.feature));
        probes.filter_map(|probe| Some((probe.feature, probe.describe(world)?))).collect()
    }

    /// The newest things of a kind that play has made.
    pub fn made<'a>(&self, world: &'a World, kind: Kind) -> impl Iterator<Item = Id> + use<'a> {
        let declared_until = self.declared_until;
        world.list(kind).iter().rev().copied().take_while(move |&id| world.age(id) > declared_until).take(MAX_MADE)
    }

    /// The same for a thing in every play, and for things that play makes alike.
    pub fn name(&self, world: &World, id: Id) -> u64 {
        match world.age(id) {
            age if age <= self.declared_until => age,
            _ => hash((world.name(id), world.object_of(id).map(|object| world.name(object)))),
        }
    }

    fn read(&self, world: &World, id: Id, kind: Kind, aspect: Aspect) -> Option<Value> {
        let symbol = |hash: u64| Some(Value::Symbol(hash));
        if !world.alive(id) {
            return matches!(aspect, Aspect::Holder | Aspect::State).then_some(Value::Symbol(1));
        }
        match (aspect, kind) {
            (Aspect::Holder, _) => world
                .holder(id)
                .filter(|&holder| holder != Id::WORLD)
                .map_or(Some(Value::Symbol(2)), |holder| symbol(hash(self.name(world, holder)))),
            (Aspect::Position, _) => self.position(world, id).map(Value::Symbol),
            (Aspect::Health, _) => world.pool(id).map(|(left, _)| Value::Number(left)),
            (Aspect::Band, _) => symbol(hash(world.band(id)?)),
            (Aspect::Signal, Kind::Param | Kind::Stat) => Some(Value::Number(world.signal(id).value)),
            (Aspect::Signal, Kind::Counter) => Some(Value::Number(world.get::<Counter>(id)?.count.into())),
            (Aspect::Signal, Kind::Selector) => symbol(hash(world.get::<Selector>(id)?.selected)),
            (Aspect::Signal, Kind::Timer) => Some(Value::Number((world.signal(id).value * 8.0).floor())),
            (Aspect::Signal, _) => symbol(hash(world.signal(id).active)),
            (Aspect::State, Kind::Wall) => symbol(hash(world.carried(world.get::<Wall>(id)?.open).active)),
            (Aspect::State, Kind::Portal) => {
                let exit = world.exit(id).map(|exit| self.name(world, exit));
                let portal = world.get::<Portal>(id)?;
                symbol(hash((
                    exit,
                    portal.room.map(|room| self.name(world, room)),
                    (portal.pos / 2.0).floor().as_i64vec3().to_array(),
                )))
            }
            (Aspect::State, Kind::Readout) => {
                let readout = world.get::<Readout>(id)?;
                Some(
                    readout
                        .number
                        .filter(|number| number.is_finite())
                        .map_or_else(|| Value::Symbol(hash(&*readout.text)), Value::Number),
                )
            }
            (Aspect::State, Kind::Machine) => symbol(hash(world.state_name(id))),
            (Aspect::State, Kind::Effect) => Some(Value::Number(world.get::<Effect>(id)?.stacks.into())),
            (Aspect::State, _) => symbol(2),
        }
    }

    /// A player's square is the place, and a part's follows from what carries it.
    fn position(&self, world: &World, id: Id) -> Option<u64> {
        let heading = || world.frame(id).map(|frame| (frame.forward() * 2.0).round().as_i64vec3().to_array());
        match self.places.players(world).find(|player| player.0 == id) {
            Some((_, Some(_))) => None,
            Some((_, None)) => Some(hash((
                heading(),
                world.vel(id)?.to_array().map(|speed| speed.abs().sqrt().copysign(speed) as i64),
            ))),
            None if world.holder(id) != Some(Id::WORLD) => None,
            None => Some(hash((self.places.square(world, id, None), heading()))),
        }
    }

    fn read_variable(&mut self, host: &Host, variable: usize, out: &mut Vec<(Feature, Value)>) {
        self.glimpses.clear();
        host.read_variable(variable, &mut self.glimpses);
        merge_glimpses(&mut self.glimpses);
        let at_start = &self.variables[variable];
        let mut kept = 0;
        for &(name, glimpse) in &self.glimpses {
            let before = at_start.get(&name);
            kept += usize::from(before.is_some());
            if before != Some(&glimpse) {
                let value = match glimpse {
                    Glimpse::Number(number) => Value::Number(number),
                    Glimpse::Other(other) => Value::Symbol(other),
                };
                out.push((Feature::plain(name), value));
            }
        }
        if kept < at_start.len() {
            let is_gone = |name: &&u64| self.glimpses.binary_search_by_key(*name, |it| it.0).is_err();
            out.extend(at_start.keys().filter(is_gone).map(|name| (Feature::plain(name), Value::Symbol(1))));
        }
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// Adds to `watched` each variable that is not as it was at the start. Most never change, so only these are read
    /// at every look.
    pub fn watch_changed(&mut self, host: &Host, watched: &mut Vec<usize>) {
        let mut changes = Vec::new();
        for variable in 0..self.variables.len() {
            if let Err(index) = watched.binary_search(&variable) {
                changes.clear();
                self.read_variable(host, variable, &mut changes);
                if !changes.is_empty() {
                    watched.insert(index, variable);
                }
            }
        }
    }
}

/// Puts them in order, and makes one of those that share a name, as the values of keys that are tables do.
fn merge_glimpses(glimpses: &mut Vec<(u64, Glimpse)>) {
    let bits = |glimpse| match glimpse {
        Glimpse::Number(number) => hash(number.to_bits()),
        Glimpse::Other(other) => other,
    };
    glimpses.sort_unstable_by_key(|it| it.0);
    glimpses.dedup_by(|later, first| {
        let is_shared = later.0 == first.0;
        if is_shared {
            first.1 = Glimpse::Other(bits(first.1).wrapping_add(bits(later.1)));
        }
        is_shared
    });
}
