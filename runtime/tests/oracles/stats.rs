use ruleyard_runtime::{
    Application, Applied, Chip, Effect, EffectType, Id, Kind, Object, Settings, Stat, StatModifier, Switch, Wire, World,
};

use crate::rng::{Rng, for_seeds};

const NAMES: [&str; 2] = ["attack", "speed"];

fn living(world: &World, kind: Kind) -> Vec<Id> {
    world.list(kind).iter().copied().filter(|&id| world.alive(id)).collect()
}

fn any_of(rng: &mut Rng, world: &World, kinds: &[Kind]) -> Option<Id> {
    let things = living(world, rng.pick(kinds));
    (!things.is_empty()).then(|| rng.pick(&things))
}

fn holders(world: &World, id: Id) -> impl Iterator<Item = Id> {
    std::iter::successors(world.holder(id), |&id| world.holder(id))
}

/// The oldest stat of its name on the nearest object that has one.
fn stat_of(world: &World, modifier: Id) -> Option<Id> {
    let stats = living(world, Kind::Stat);
    let is_on = |stat: Id, holder| world.holder(stat) == Some(holder) && world.name(stat) == world.name(modifier);
    holders(world, modifier).find_map(|holder| stats.iter().copied().find(|&stat| is_on(stat, holder)))
}

fn is_on(world: &World, wire: Wire) -> bool {
    match wire {
        Wire::Fixed(signal) => signal.active,
        Wire::From(source) if !world.alive(source) => false,
        Wire::From(source) => {
            world.get::<Switch>(source).map_or_else(|| expected(world, source).0 != 0.0, |it| it.active)
        }
    }
}

/// A stat's value from nothing but the settings of things, and the modifiers that count.
fn expected(world: &World, stat: Id) -> (f64, Vec<Id>) {
    let Stat { base, min, max, .. } = world.get(stat).unwrap();
    let mut sum = base;
    let mut product = 1.0;
    let mut newest_set = None;
    let mut counted = Vec::new();
    for id in living(world, Kind::Modifier).into_iter().filter(|&id| stat_of(world, id) == Some(stat)) {
        let StatModifier { add, mul, set, input, .. } = world.get(id).unwrap();
        let mut chips = holders(world, id).filter_map(|holder| world.get::<Chip>(holder));
        if is_on(world, input) && chips.all(|chip| is_on(world, chip.enable)) {
            let stacks = holders(world, id).find_map(|holder| world.get::<Effect>(holder)).map_or(1, |it| it.stacks);
            sum += add * f64::from(stacks);
            product *= libm::pow(mul, stacks.into());
            newest_set = set.or(newest_set);
            counted.push(id);
        }
    }
    (newest_set.unwrap_or(sum * product).clamp(min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX)), counted)
}

/// An `attack` may depend on a `speed`, and never the other way, so that there is no loop.
fn modifier(rng: &mut Rng, world: &World, name: &str) -> StatModifier {
    let source = any_of(rng, world, &[Kind::Switch, Kind::Stat]);
    let source =
        source.filter(|&id| world.kind(id) == Some(Kind::Switch) || (name, world.name(id)) == ("attack", "speed"));
    StatModifier::with(|modifier| {
        modifier.add = rng.between(-5.0, 5.0);
        modifier.mul = rng.pick(&[1.0, 0.9, 1.1, -3.0, 0.0]);
        modifier.set = rng.one_in(8).then(|| rng.pick(&[0.0, 7.0, 99.0]));
        modifier.input = source.filter(|_| rng.one_in(2)).map_or(Wire::ON, Wire::From);
    })
}

fn change(rng: &mut Rng, world: &mut World) -> Option<()> {
    let holder = any_of(rng, world, &[Kind::Object, Kind::Object, Kind::Chip, Kind::Effect]);
    let object = any_of(rng, world, &[Kind::Object]);
    let name = rng.pick(&NAMES);
    match rng.below(16) {
        0 => drop(world.add(object.filter(|_| rng.one_in(2)).unwrap_or(Id::WORLD), "", Object::default()).unwrap()),
        1 => drop(world.add(holder?, "", Chip::default()).unwrap()),
        2 => drop(world.add(Id::WORLD, "", Switch::default()).unwrap()),
        3 => {
            let stat = Stat::with(|stat| {
                stat.base = rng.between(0.0, 10.0);
                stat.min = rng.one_in(3).then_some(0.0);
                stat.max = rng.one_in(3).then_some(20.0);
            });
            world.add(object?, name, stat).unwrap();
        }
        4..=6 => drop(world.add(holder?, name, modifier(rng, world, name)).unwrap()),
        7 | 8 => {
            if let Applied::New(effect) = world.apply(object?, "rage", Application::default()).unwrap() {
                world.add(effect, name, modifier(rng, world, name)).unwrap();
            }
        }
        9 => {
            let id = any_of(rng, world, &[Kind::Modifier])?;
            world.set(id, modifier(rng, world, world.name(id))).unwrap();
        }
        10 => world.edit(any_of(rng, world, &[Kind::Switch])?, |it: &mut Switch| it.active = !it.active).unwrap(),
        11 => {
            let enable = rng.pick(&[Wire::ON, Wire::OFF]);
            world.edit(any_of(rng, world, &[Kind::Chip])?, |chip: &mut Chip| chip.enable = enable).unwrap();
        }
        12 => {
            let parent = any_of(rng, world, &[Kind::Object]).filter(|_| !rng.one_in(3));
            // One that would hold itself is refused.
            world.edit(object?, |object: &mut Object| object.parent = parent).ok()?;
        }
        13 => {
            let kinds = [Kind::Object, Kind::Chip, Kind::Effect, Kind::Switch, Kind::Stat, Kind::Modifier];
            world.destroy(any_of(rng, world, &kinds)?).unwrap();
        }
        14 => world.edit(any_of(rng, world, &[Kind::Stat])?, |stat: &mut Stat| stat.base = 0.0).unwrap(),
        _ => drop(crate::step(world)),
    }
    Some(())
}

#[test]
fn after_any_change_a_stat_is_exactly_what_recomputing_it_from_nothing_gives() {
    for_seeds(20, |rng| {
        let mut world = World::new(0);
        let rage = EffectType::with(|rage| {
            rage.duration = Some(0.1);
            rage.max_stacks = 3;
        });
        world.add(Id::WORLD, "rage", rage).unwrap();
        world.add(Id::WORLD, "", Object::default()).unwrap();
        for turn in 0..200 {
            change(rng, &mut world);
            for stat in living(&world, Kind::Stat) {
                let counted = world.modifiers(stat).filter(|&id| world.modifier_counts(id)).collect();
                assert_eq!((world.signal(stat).value, counted), expected(&world, stat), "at turn {turn}");
            }
        }
    });
}
