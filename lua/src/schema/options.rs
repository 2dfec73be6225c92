//! Options: how each is read and set, and lists of values for them.

use ruleyard_runtime::Kind;
use smallvec::SmallVec;

use super::convert::Fix;
use super::schema;
use super::val::Val;

/// What an option is, whatever its kind.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OptionInfo {
    pub name: &'static str,
    /// It is given when the thing is made, and cannot be written.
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
    pub info: OptionInfo,
    pub get: fn(&K) -> Val,
    pub set: fn(&mut K, &Val) -> Result<(), Fix>,
    /// Copies it from the second to the first.
    pub copy: fn(&mut K, &K),
}

/// An option that is a field of the settings: `opt!(range)`, or `opt!("type" => scan.mask)`.
macro_rules! opt {
    ($field:ident) => { $crate::schema::options::opt!(stringify!($field) => $field) };
    ($name:expr => $($field:ident).+) => {
        $crate::schema::options::Opt {
            info: $crate::schema::options::OptionInfo { name: $name, ..Default::default() },
            get: |settings: &K| $crate::schema::convert::Convert::to_val(&settings.$($field).+),
            set: |settings: &mut K, value| $crate::schema::convert::Convert::from_val(value).map(|value| settings.$($field).+ = value),
            copy: |settings: &mut K, other: &K| settings.$($field).+.clone_from(&other.$($field).+),
        }
    };
}
pub(crate) use opt;

impl<K> Opt<K> {
    pub fn fixed(mut self) -> Self {
        self.info.fixed = true;
        self
    }

    pub fn required(mut self) -> Self {
        self.info.required = true;
        self
    }

    pub fn hidden(mut self) -> Self {
        self.info.hidden = true;
        self
    }

    pub fn late(mut self) -> Self {
        self.info.late = true;
        self
    }

    pub fn covering(mut self, others: &'static [&'static str]) -> Self {
        self.info.covers = others;
        self
    }

    pub fn read_by(self, get: fn(&K) -> Val) -> Self {
        Self { get, ..self }
    }

    pub fn set_by(self, set: fn(&mut K, &Val) -> Result<(), Fix>) -> Self {
        Self { set, ..self }
    }
}

/// Values for some options of a kind, by their indexes in its schema, in that order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Options(pub SmallVec<[(usize, Val); 2]>);

impl Options {
    pub fn at(&self, index: usize) -> Option<&Val> {
        self.0.iter().find(|option| option.0 == index).map(|option| &option.1)
    }

    pub fn put(&mut self, index: usize, value: Val) {
        match self.0.binary_search_by_key(&index, |option| option.0) {
            Ok(found) => self.0[found].1 = value,
            Err(free) => self.0.insert(free, (index, value)),
        }
    }

    pub fn get(&self, kind: Kind, name: &str) -> Option<&Val> {
        self.at(schema(kind).index_of(name))
    }

    pub fn set(&mut self, kind: Kind, name: &str, value: Val) {
        self.write(kind, schema(kind).index_of(name), value);
    }

    /// Sets an option, and drops those that it covers.
    fn write(&mut self, kind: Kind, index: usize, value: Val) {
        schema(kind).options[index].covers.iter().for_each(|name| self.remove(kind, name));
        self.put(index, value);
    }

    /// Sets an option unless it has a value.
    pub fn fill(&mut self, kind: Kind, name: &str, value: Val) {
        if self.get(kind, name).is_none() {
            self.put(schema(kind).index_of(name), value);
        }
    }

    pub fn remove(&mut self, kind: Kind, name: &str) {
        let index = schema(kind).index_of(name);
        self.0.retain(|option| option.0 != index);
    }

    /// Applies later writes.
    pub fn overlay(&mut self, kind: Kind, later: Self) {
        later.0.into_iter().for_each(|(index, value)| self.write(kind, index, value));
    }
}
