//! The one table for each kind. Parsing, fields, reload and the inspector all read it.

use std::any::Any;

use ruleyard_runtime::{EventKind, Id, Kind, Settings, World};
use rustc_hash::FxHashMap;

use super::options::{Opt, OptionInfo, Options};
use super::val::Val;
use crate::diagnostic::Diagnostic;
use crate::error::Result;

pub(crate) type Getter = fn(&World, Id) -> Val;

/// A field whose value the engine holds, and not the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stored {
    Data,
    /// The function that is one of its options.
    Code,
    /// A machine's table of functions.
    States,
    Results,
}

/// An option or a field.
#[derive(Clone, Copy, Default)]
pub(crate) struct Member {
    pub name: &'static str,
    /// Its index among the members of its kind.
    pub number: usize,
    pub option: Option<usize>,
    /// It is read in place of the option, if there is one.
    pub field: Option<Getter>,
    pub stored: Option<Stored>,
}

impl Member {
    /// Whether it can be given in a table of options.
    pub fn is_option(&self) -> bool {
        self.option.is_some() || matches!(self.stored, Some(Stored::Data | Stored::Code | Stored::States))
    }
}

/// The options of a kind, without its type.
trait Typed: Send + Sync {
    fn read(&self, world: &World, id: Id, index: usize) -> Val;
    fn as_declared(&self, world: &World, options: &Options, index: usize) -> Option<Val>;
    fn build(&self, world: &World, options: &Options) -> Result<Box<dyn Any>>;
    fn add(&self, world: &mut World, holder: Id, name: &str, options: &Options, destroyed: bool) -> Result<Id>;
    fn edit(&self, world: &mut World, id: Id, options: &Options) -> Result<()>;
}

fn apply<K: Settings>(table: &[Opt<K>], mut settings: K, options: &Options, world: &World) -> Result<K> {
    for (index, value) in &options.0 {
        let option = &table[*index];
        if *value == Val::Default {
            (option.copy)(&mut settings, &K::default());
        } else if let Err(fix) = (option.set)(&mut settings, value) {
            return Err(Diagnostic::new(format!("`{}` cannot be {}", option.info.name, value.display(world)))
                .help(fix)
                .into());
        }
    }
    Ok(settings)
}

impl<K: Settings> Typed for Vec<Opt<K>> {
    fn read(&self, world: &World, id: Id, index: usize) -> Val {
        world.get::<K>(id).map_or(Val::Nil, |settings| (self[index].get)(&settings))
    }

    fn as_declared(&self, world: &World, options: &Options, index: usize) -> Option<Val> {
        apply(self, K::default(), options, world).ok().map(|settings| (self[index].get)(&settings))
    }

    fn build(&self, world: &World, options: &Options) -> Result<Box<dyn Any>> {
        Ok(Box::new(apply(self, K::default(), options, world)?))
    }

    fn add(&self, world: &mut World, holder: Id, name: &str, options: &Options, destroyed: bool) -> Result<Id> {
        let mut required = self.iter().enumerate().filter(|(_, option)| option.info.required);
        if let Some((_, Opt { info: OptionInfo { name, .. }, .. })) =
            required.find(|(index, _)| options.at(*index).is_none())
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

/// The options, fields and events of one kind.
pub(crate) struct Schema {
    pub kind: Kind,
    pub options: Vec<OptionInfo>,
    /// In the order given.
    pub members: Vec<Member>,
    numbers: FxHashMap<&'static [u8], usize>,
    pub events: Vec<EventKind>,
    typed: Box<dyn Typed>,
}

impl Schema {
    pub fn new<K: Settings>(options: Vec<Opt<K>>) -> Self {
        let info: Vec<OptionInfo> = options.iter().map(|option| option.info).collect();
        let mut schema = Self {
            kind: K::KIND,
            options: info.clone(),
            members: Vec::new(),
            numbers: FxHashMap::default(),
            events: Vec::new(),
            typed: Box::new(options),
        };
        for (index, option) in info.iter().enumerate().filter(|(_, option)| !option.hidden) {
            schema.member(option.name).option = Some(index);
        }
        if let Some(color) = schema.numbers.get(&b"color"[..]).copied() {
            schema.numbers.insert(b"colour", color);
        }
        schema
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

    pub fn events(mut self, events: &[EventKind]) -> Self {
        self.events.extend(events);
        self
    }

    fn stored(mut self, name: &'static str, stored: Stored) -> Self {
        self.member(name).stored = Some(stored);
        self
    }

    pub fn with_data(self) -> Self {
        self.stored("data", Stored::Data)
    }

    pub fn with_code(self, option: &'static str) -> Self {
        self.stored(option, Stored::Code)
    }

    pub fn with_states(self) -> Self {
        self.stored("states", Stored::States)
    }

    pub fn with_results(self) -> Self {
        self.stored("results", Stored::Results)
    }

    /// The index of an option that the bindings name.
    pub fn index_of(&self, name: &str) -> usize {
        self.options.iter().position(|option| option.name == name).expect("the bindings name only their own options")
    }

    pub fn names_where(&self, wanted: impl Fn(&Member) -> bool) -> Vec<&'static str> {
        self.members.iter().filter(|member| wanted(member)).map(|member| member.name).collect()
    }

    /// The value of an option or a field.
    pub fn read(&self, world: &World, id: Id, member: &Member) -> Option<Val> {
        member.field.map(|get| get(world, id)).or_else(|| Some(self.read_option(world, id, member.option?)))
    }

    pub fn read_option(&self, world: &World, id: Id, index: usize) -> Val {
        self.typed.read(world, id, index)
    }

    /// How an option reads on a thing that was given `options`, and that play has not touched.
    pub fn as_declared(&self, world: &World, options: &Options, index: usize) -> Option<Val> {
        self.typed.as_declared(world, options, index)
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
