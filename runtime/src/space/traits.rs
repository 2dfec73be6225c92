//! What an object is, as sensors and scans see it: its layers, its script and its id.

use crate::error::invalid;
use crate::named::named;
use crate::{Id, Object, Result, World};

/// The layers that an object takes up, of seven from the back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers(u8, u8);

impl Default for Layers {
    fn default() -> Self {
        Self(4, 4)
    }
}

impl Layers {
    /// One layer, or a span from one thick layer to another.
    pub fn new(back: i64, front: i64) -> Result<Self> {
        if (back == front && (1..=7).contains(&back)) || matches!((back, front), (2, 4 | 6) | (4, 6)) {
            return Ok(Self(back as u8, front as u8));
        }
        let given = if back == front { back.to_string() } else { format!("{{{back}, {front}}}") };
        invalid(format!("`layers` cannot be {given}"), "use one layer from 1 to 7, or {2, 4}, {4, 6} or {2, 6}")
    }

    /// The first and the last.
    pub fn span(self) -> (u8, u8) {
        (self.0, self.1)
    }

    /// Whether the two have a layer in common.
    pub fn share(self, other: Self) -> bool {
        self.0 <= other.1 && other.0 <= self.1
    }
}

impl std::fmt::Display for Layers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0 == self.1 { write!(f, "{}", self.0) } else { write!(f, "{} to {}", self.0, self.1) }
    }
}

named! {
    /// Whether an object has a script, as scans see it.
    #[derive(Default)]
    pub enum Script {
        #[default]
        None = "none",
        Idle = "idle",
        Active = "active",
    }
}

pub(crate) fn parse_uuid(text: &str) -> Result<u128> {
    match uuid::Uuid::try_parse(text) {
        Ok(uuid) if text.len() == uuid::fmt::Hyphenated::LENGTH => Ok(uuid.as_u128()),
        _ => {
            invalid(format!("`id` cannot be {text:?}"), "use a UUID, such as \"89574eed-53b1-4441-a85b-2b75d0facfd9\"")
        }
    }
}

impl World {
    /// An object's script. Armor, a listener or a scanner makes it active.
    pub fn script(&self, object: Id) -> Option<Script> {
        let node = self.try_node::<Object>(object)?;
        Some(if node.state.script_components > 0 { Script::Active } else { node.settings.script })
    }

    /// Counts a component that makes its object's script active, or with -1 takes it off the count.
    pub(crate) fn count_script_component(&mut self, component: Id, change: i32) {
        if let Some(object) = self.object_of(component) {
            let script_components = &mut self.node_mut::<Object>(object).state.script_components;
            *script_components = script_components.saturating_add_signed(change);
        }
    }

    /// An object's id, in lower case: the one that it was given, or one drawn from the seed and its path.
    pub fn uuid(&self, object: Id) -> Option<String> {
        self.uuid_bits(object).map(|bits| uuid::Uuid::from_u128(bits).to_string())
    }

    pub(crate) fn uuid_bits(&self, object: Id) -> Option<u128> {
        if let Some(given) = &self.try_node::<Object>(object)?.settings.id {
            return parse_uuid(given).ok();
        }
        let mut random = self.random(object).keyed("id");
        let bits = u128::from(random.bits()) << 64 | u128::from(random.bits());
        Some(uuid::Builder::from_random_bytes(bits.to_be_bytes()).as_uuid().as_u128())
    }
}
