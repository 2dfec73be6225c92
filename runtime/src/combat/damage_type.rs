//! What a hit is made of.

use std::fmt;

const NAMED: [(&str, i64); 21] = [
    ("impact", -1),
    ("generic", 0),
    ("acid", 1),
    ("bludgeoning", 2),
    ("cold", 3),
    ("electric", 4),
    ("fire", 5),
    ("force", 6),
    ("necrotic", 7),
    ("piercing", 8),
    ("poison", 9),
    ("psychic", 10),
    ("radiant", 11),
    ("slashing", 12),
    ("sonic", 13),
    ("emotional", 14),
    ("medical", 100),
    ("repair", 101),
    ("explosive", 102),
    ("crushing", 103),
    ("anti_armor", 104),
];

/// What Combat 2 Armor's scripts call some of them.
const ALIASES: [(&str, i64); 3] = [("default", 0), ("blunt", 2), ("slash", 12)];

const LBA: &str = "L";

/// The type of a hit. `Display` gives its wire form: the number, or `L`.
///
/// ```
/// use ruleyard_runtime::DamageType;
///
/// assert_eq!(DamageType::named("Fire"), Some(DamageType::Code(5)));
/// assert_eq!(DamageType::Code(5).name(), Some("fire"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DamageType {
    /// Any integer. Some have names.
    Code(i64),
    /// Damage sent as a message on an armor's LBA channel.
    Lba,
}

impl DamageType {
    /// The type of that name, in any letter case. LBA damage is named `L`. `default`, `blunt` and
    /// `slash` are other names for `generic`, `bludgeoning` and `slashing`.
    pub fn named(name: &str) -> Option<Self> {
        if name.eq_ignore_ascii_case(LBA) {
            return Some(Self::Lba);
        }
        let mut names = NAMED.iter().chain(&ALIASES);
        names.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, code)| Self::Code(code))
    }

    /// This type's name, if it has one.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Code(code) => NAMED.iter().find(|&&(_, known)| known == code).map(|&(name, _)| name),
            Self::Lba => Some(LBA),
        }
    }

    /// The name of each type that has one.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|&(name, _)| name).chain([LBA])
    }
}

impl Default for DamageType {
    /// Generic damage, type 0.
    fn default() -> Self {
        Self::Code(0)
    }
}

impl fmt::Display for DamageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => code.fmt(f),
            Self::Lba => f.pad(LBA),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::DamageType;

    #[test]
    fn the_names_count_up_in_two_runs() {
        let codes: Vec<_> = DamageType::names().filter_map(DamageType::named).collect();
        let expected: Vec<_> = (-1..=14).chain(100..=104).map(DamageType::Code).chain([DamageType::Lba]).collect();
        assert_eq!(codes, expected);
    }

    #[test]
    fn a_name_in_any_case_leads_back_to_itself() {
        for name in DamageType::names() {
            assert_eq!(DamageType::named(&name.to_uppercase()).and_then(DamageType::name), Some(name));
        }
        assert_eq!((DamageType::named("fyre"), DamageType::Code(50).name()), (None, None));
    }
}
