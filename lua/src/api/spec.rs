//! The one table for each kind. Parsing, fields, reload and the inspector all read it.

use std::any::Any;

use mlua::Value;
use ruleyard_runtime::{EventKind, Id, Kind, Settings, World};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Call, Fix, Val, spec};
use crate::diagnostic::Diagnostic;
use crate::engine::Result;

/// What an option is, whatever its kind.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    pub name: &'static str,
    /// It is given at the making, and cannot be written.
    pub fixed: bool,
    /// It has no default.
    pub required: bool,
    /// Only methods set it.
    pub hidden: bool,
    /// It can be set only on a thing that exists.
    pub late: bool,
    /// Options after it that set a part of it, and that writing it therefore undoes.
    pub covers: &'static [&'static str],
}

pub(crate) struct Opt<K> {
    pub traits: Traits,
    pub get: fn(&K) -> Val,
    pub set: fn(&mut K, &Val) -> Result<(), Fix>,
    /// Copies it from the second to the first.
    pub copy: fn(&mut K, &K),
}

/// An option that is a field of the settings: `opt!(range)`, or `opt!("type" => scan.mask)`.
macro_rules! opt {
    ($field:ident) => { $crate::api::opt!(stringify!($field) => $field) };
    ($name:expr => $($field:ident).+) => {
        $crate::api::Opt {
            traits: $crate::api::Traits { name: $name, ..Default::default() },
            get: |settings: &K| $crate::api::Convert::to_val(&settings.$($field).+),
            set: |settings: &mut K, value| $crate::api::Convert::from_val(value).map(|value| settings.$($field).+ = value),
            copy: |settings: &mut K, other: &K| settings.$($field).+.clone_from(&other.$($field).+),
        }
    };
}
pub(crate) use opt;

impl<K> Opt<K> {
    pub fn fixed(mut self) -> Self {
        self.traits.fixed = true;
        self
    }

    pub fn required(mut self) -> Self {
        self.traits.required = true;
        self
    }

    pub fn hidden(mut self) -> Self {
        self.traits.hidden = true;
        self
    }

    pub fn late(mut self) -> Self {
        self.traits.late = true;
        self
    }

    pub fn covering(mut self, others: &'static [&'static str]) -> Self {
        self.traits.covers = others;
        self
    }

    pub fn read_by(self, get: fn(&K) -> Val) -> Self {
        Self { get, ..self }
    }

    pub fn set_by(self, set: fn(&mut K, &Val) -> Result<(), Fix>) -> Self {
        Self { set, ..self }
    }
}

/// Values for some options of a kind, by their places in its table, in that order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Options(pub SmallVec<[(usize, Val); 2]>);

impl Options {
    pub fn at(&self, place: usize) -> Option<&Val> {
        self.0.iter().find(|option| option.0 == place).map(|option| &option.1)
    }

    pub fn put(&mut self, place: usize, value: Val) {
        match self.0.binary_search_by_key(&place, |option| option.0) {
            Ok(found) => self.0[found].1 = value,
            Err(free) => self.0.insert(free, (place, value)),
        }
    }

    pub fn get(&self, kind: Kind, name: &str) -> Option<&Val> {
        self.at(spec(kind).place(name))
    }

    pub fn set(&mut self, kind: Kind, name: &str, value: Val) {
        let mut one = Self::default();
        one.put(spec(kind).place(name), value);
        self.overlay(kind, one);
    }

    /// Sets an option unless it has a value.
    pub fn fill(&mut self, kind: Kind, name: &str, value: Val) {
        if self.get(kind, name).is_none() {
            self.put(spec(kind).place(name), value);
        }
    }

    pub fn remove(&mut self, kind: Kind, name: &str) {
        let place = spec(kind).place(name);
        self.0.retain(|option| option.0 != place);
    }

    /// Applies later writes.
    pub fn overlay(&mut self, kind: Kind, later: Self) {
        for (place, value) in later.0 {
            spec(kind).options[place].covers.iter().for_each(|name| self.remove(kind, name));
            self.put(place, value);
        }
    }
}

pub(crate) type Getter = fn(&World, Id) -> Val;
pub(crate) type Method = fn(&Call) -> Result<Value>;

/// What a name means on a handle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Member {
    pub name: &'static str,
    /// Its place among the members of its kind.
    pub number: usize,
    pub option: Option<usize>,
    /// It is read in place of the option, if there is one.
    pub field: Option<Getter>,
    pub method: Option<Method>,
}

/// The options of a kind, without its type.
trait Typed: Send + Sync {
    fn read(&self, world: &World, id: Id, place: usize) -> Val;
    fn as_declared(&self, world: &World, options: &Options, place: usize) -> Option<Val>;
    fn build(&self, world: &World, options: &Options) -> Result<Box<dyn Any>>;
    fn add(&self, world: &mut World, holder: Id, name: &str, options: &Options, destroyed: bool) -> Result<Id>;
    fn edit(&self, world: &mut World, id: Id, options: &Options) -> Result<()>;
}

fn apply<K: Settings>(table: &[Opt<K>], mut settings: K, options: &Options, world: &World) -> Result<K> {
    for (place, value) in &options.0 {
        let option = &table[*place];
        if *value == Val::Default {
            (option.copy)(&mut settings, &K::default());
        } else if let Err(fix) = (option.set)(&mut settings, value) {
            return Err(Diagnostic::new(format!("`{}` cannot be {}", option.traits.name, value.shown(world)))
                .help(fix)
                .into());
        }
    }
    Ok(settings)
}

impl<K: Settings> Typed for Vec<Opt<K>> {
    fn read(&self, world: &World, id: Id, place: usize) -> Val {
        world.get::<K>(id).map_or(Val::Nil, |settings| (self[place].get)(&settings))
    }

    fn as_declared(&self, world: &World, options: &Options, place: usize) -> Option<Val> {
        apply(self, K::default(), options, world).ok().map(|settings| (self[place].get)(&settings))
    }

    fn build(&self, world: &World, options: &Options) -> Result<Box<dyn Any>> {
        Ok(Box::new(apply(self, K::default(), options, world)?))
    }

    fn add(&self, world: &mut World, holder: Id, name: &str, options: &Options, destroyed: bool) -> Result<Id> {
        let mut required = self.iter().enumerate().filter(|(_, option)| option.traits.required);
        if let Some((_, Opt { traits: Traits { name, .. }, .. })) =
            required.find(|(place, _)| options.at(*place).is_none())
        {
            return Err(Diagnostic::new(format!("`{name}` is missing"))
                .help(format!("give it: {{ {name} = … }}"))
                .into());
        }
        let settings = apply(self, K::default(), options, world)?;
        Ok(if destroyed { world.add_destroyed(holder, name, settings) } else { world.add(holder, name, settings) }?)
    }

    fn edit(&self, world: &mut World, id: Id, options: &Options) -> Result<()> {
        let settings = world.get::<K>(id).ok_or(ruleyard_runtime::Error::NoSuch(K::KIND.name()))?;
        let settings = apply(self, settings, options, world)?;
        Ok(world.set(id, settings)?)
    }
}

/// All that scripts can do with one kind.
pub(crate) struct Spec {
    pub kind: Kind,
    pub options: Vec<Traits>,
    /// In the order given.
    pub members: Vec<Member>,
    numbers: FxHashMap<&'static [u8], usize>,
    pub events: Vec<EventKind>,
    /// Whether it has `data`.
    pub has_data: bool,
    /// The option that is its function.
    pub code: Option<&'static str>,
    typed: Box<dyn Typed>,
}

impl Spec {
    pub fn new<K: Settings>(options: Vec<Opt<K>>) -> Self {
        let traits: Vec<Traits> = options.iter().map(|option| option.traits).collect();
        let (members, numbers, events) = Default::default();
        let mut spec = Self {
            kind: K::KIND,
            options: traits.clone(),
            members,
            numbers,
            events,
            has_data: false,
            code: None,
            typed: Box::new(options),
        };
        for (place, option) in traits.iter().enumerate().filter(|(_, option)| !option.hidden) {
            spec.member(option.name).option = Some(place);
        }
        if let Some(color) = spec.numbers.get(&b"color"[..]).copied() {
            spec.numbers.insert(b"colour", color);
        }
        spec
    }

    fn member(&mut self, name: &'static str) -> &mut Member {
        let number = *self.numbers.entry(name.as_bytes()).or_insert_with(|| {
            self.members.push(Member { name, number: self.members.len(), ..Member::default() });
            self.members.len() - 1
        });
        &mut self.members[number]
    }

    pub fn find(&self, name: &[u8]) -> Option<&Member> {
        self.numbers.get(name).map(|&number| &self.members[number])
    }

    pub fn field(mut self, name: &'static str, get: Getter) -> Self {
        self.member(name).field = Some(get);
        self
    }

    pub fn method(mut self, name: &'static str, method: Method) -> Self {
        self.member(name).method = Some(method);
        self
    }

    pub fn methods(self, names: &[&'static str], method: Method) -> Self {
        names.iter().fold(self, |spec, name| spec.method(name, method))
    }

    pub fn events(mut self, events: &[EventKind]) -> Self {
        self.events.extend(events);
        self
    }

    /// Adds a field whose value the world does not hold.
    pub fn kept_in_lua(mut self, name: &'static str) -> Self {
        self.member(name);
        self
    }

    pub fn with_data(self) -> Self {
        Self { has_data: true, ..self.kept_in_lua("data") }
    }

    pub fn with_code(self, option: &'static str) -> Self {
        Self { code: Some(option), ..self.kept_in_lua(option) }
    }

    /// The place of an option that the bindings name.
    pub fn place(&self, name: &str) -> usize {
        self.options.iter().position(|option| option.name == name).expect("the bindings name only their own options")
    }

    /// Whether a member can be given in a table of options.
    pub fn takes(&self, member: &Member) -> bool {
        member.option.is_some() || self.code == Some(member.name) || (self.has_data && member.name == "data")
    }

    pub fn names_where(&self, wanted: impl Fn(&Member) -> bool) -> Vec<&'static str> {
        self.members.iter().filter(|member| wanted(member)).map(|member| member.name).collect()
    }

    /// The value of an option or a field.
    pub fn read(&self, world: &World, id: Id, member: &Member) -> Option<Val> {
        member.field.map(|get| get(world, id)).or_else(|| Some(self.read_option(world, id, member.option?)))
    }

    pub fn read_option(&self, world: &World, id: Id, place: usize) -> Val {
        self.typed.read(world, id, place)
    }

    /// How an option reads on a thing that was given `options`, and that play has not touched.
    pub fn as_declared(&self, world: &World, options: &Options, place: usize) -> Option<Val> {
        self.typed.as_declared(world, options, place)
    }

    /// The settings that some options come to, unchecked by the runtime.
    pub fn build<K: Settings>(&self, world: &World, options: &Options) -> Result<K> {
        Ok(*self
            .typed
            .build(world, options)?
            .downcast()
            .map_err(|_| ruleyard_runtime::Error::NoSuch(K::KIND.name()))?)
    }

    pub fn add(&self, world: &mut World, holder: Id, name: &str, options: &Options, destroyed: bool) -> Result<Id> {
        self.typed.add(world, holder, name, options, destroyed)
    }

    pub fn edit(&self, world: &mut World, id: Id, options: &Options) -> Result<()> {
        self.typed.edit(world, id, options)
    }
}
