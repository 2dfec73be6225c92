//! From a rule string to [`Rules`].

use std::str::FromStr;

use super::{DamageType, Op, Row, Rules, Section, Selector, Sign, Types, Zone};

/// What armor puts before its rules when it answers a query, and so what people paste along with them.
const REPLY_PREFIX: &str = "c2a-rules:";
const ROW_FORM: &str = "rules are `types|modifiers|types|modifiers`, as in `fire|*2|?|C100`";
const TYPE_FORMS: &str = "a type is a number, a name, `L`, `*` or `?`, with `+` or `-` after it for damage or healing";
const MODIFIER_FORMS: &str = "modifiers are *v, Cv, Fv, +v, -v, Xv, Dv, &, ^, >v, <v, %v and $i, with commas between";
const ZONE_FORMS: &str = "zones are whole numbers or `?`, as in `Z|0,1`";

/// Why a rule string was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} at column {column}")]
#[non_exhaustive]
pub struct RuleError {
    /// Where the error starts, in characters from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// What would be right.
    pub help: String,
}

/// A part of the rule string, with its column.
#[derive(Clone, Copy)]
struct Span<'a> {
    text: &'a str,
    column: usize,
}

impl Span<'_> {
    fn split(self, separator: char) -> impl Iterator<Item = Self> {
        self.text.split(separator).scan(self.column, |next, text| {
            let column = *next + text.chars().take_while(|c| c.is_whitespace()).count();
            *next += text.chars().count() + 1;
            Some(Span { text: text.trim(), column })
        })
    }

    /// Reads each item of a list with commas, given without its blanks. Empty items are skipped.
    fn list<T>(self, read: fn(&str) -> Result<T, (String, String)>) -> Result<Vec<T>, RuleError> {
        let items = self.split(',').filter(|item| !item.text.is_empty());
        items
            .map(|item| {
                let bare: String = item.text.split_whitespace().collect();
                read(&bare).map_err(|(message, help)| item.error(message, help))
            })
            .collect()
    }

    fn error(self, message: impl Into<String>, help: impl Into<String>) -> RuleError {
        RuleError { column: self.column, message: message.into(), help: help.into() }
    }
}

impl FromStr for Rules {
    type Err = RuleError;

    fn from_str(whole: &str) -> Result<Self, RuleError> {
        let text = whole.trim_start().strip_prefix(REPLY_PREFIX).unwrap_or(whole);
        let column = whole[..whole.len() - text.len()].chars().count() + 1;
        let mut fields = Span { text, column }.split('|');
        let mut sections: Vec<Section> = Vec::new();
        while let Some(left) = fields.next() {
            let Some(right) = fields.next() else {
                if left.text.is_empty() {
                    break;
                }
                return Err(left.error(format!("`{}` has no `|` after it", left.text), ROW_FORM));
            };
            if left.text == "Z" {
                let zones = right.list(zone)?;
                if zones.is_empty() {
                    return Err(right.error("`Z` names no zone", ZONE_FORMS));
                }
                sections.push(Section { zones, rows: Vec::new() });
                continue;
            }
            let selectors = left.list(selector)?;
            if selectors.is_empty() {
                return Err(left.error("a row has no types", ROW_FORM));
            }
            let row = Row { selectors, modifiers: right.list(modifier)? };
            match sections.last_mut() {
                Some(section) => section.rows.push(row),
                None => sections.push(Section { zones: Vec::new(), rows: vec![row] }),
            }
        }
        Ok(Self { sections: sections.into() })
    }
}

fn zone(text: &str) -> Result<Zone, (String, String)> {
    match text {
        "?" => Ok(Zone::Other),
        _ => text.parse().map(Zone::Number).map_err(|_| (format!("unknown zone `{text}`"), ZONE_FORMS.into())),
    }
}

fn selector(text: &str) -> Result<Selector, (String, String)> {
    let (name, only) = match (text.strip_suffix('+'), text.strip_suffix('-')) {
        (Some(name), _) => (name, Some(Sign::Damage)),
        (_, Some(name)) => (name, Some(Sign::Healing)),
        _ => (text, None),
    };
    let types = match name {
        "*" => Types::All,
        "?" => Types::Other,
        _ => match name.parse().ok().map(DamageType::Code).or_else(|| DamageType::named(name)) {
            Some(kind) => Types::One(kind),
            None => return Err((format!("unknown damage type `{text}`"), type_help(name))),
        },
    };
    Ok(Selector { types, only })
}

fn type_help(name: &str) -> String {
    if name.eq_ignore_ascii_case("z") {
        return "a zone starts with a capital `Z` on its own, as in `Z|0,1`".into();
    }
    let lower = name.to_lowercase();
    match DamageType::names().map(|known| (strsim::osa_distance(&lower, known), known)).min() {
        Some((edits, known)) if edits * 3 <= known.len() => format!("did you mean `{known}`?"),
        _ => TYPE_FORMS.into(),
    }
}

fn modifier(text: &str) -> Result<Op, (String, String)> {
    let mut chars = text.chars();
    let letter = chars.next();
    let rest = chars.as_str();
    let wrong = |need: &str| (format!("modifier `{text}` {need}"), MODIFIER_FORMS.to_owned());
    let number = || rest.parse().ok().filter(|v: &f64| v.is_finite()).map(|v| v + 0.0);
    let any = || number().ok_or_else(|| wrong("needs one number"));
    Ok(match letter {
        Some('*') => Op::Multiply(any()?),
        Some('C') => Op::Cap(any()?),
        Some('F') => Op::Floor(any()?),
        Some('+') => Op::Add(any()?),
        Some('-') => Op::Subtract(any()?),
        Some('X') => Op::ZeroAbove(any()?),
        Some('D') => Op::ZeroBelow(any()?),
        Some('&' | '^') if !rest.is_empty() && number().is_none() => return Err(wrong("needs a comma after its sign")),
        Some('&') => Op::Absolute,
        Some('^') => Op::NoHealing,
        Some('>') => Op::IfAbove(any()?),
        Some('<') => Op::IfBelow(any()?),
        Some('%') => Op::Chance(any()?),
        Some('$') => match number() {
            Some(index @ 0.0..65536.0) => Op::Spend(index as u16),
            _ => return Err(wrong("needs a consumable's index, from 0 to 65535")),
        },
        Some('c' | 'f' | 'x' | 'd') if number().is_some() => return Err(wrong("needs a capital letter")),
        _ => return Err((format!("unknown modifier `{text}`"), MODIFIER_FORMS.into())),
    })
}
