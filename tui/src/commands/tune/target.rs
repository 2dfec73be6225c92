//! `--target`: a result, the value that is wanted of it, and how near is near enough.

use std::collections::BTreeSet;
use std::str::FromStr;

use ruleyard_lua::Diagnostic;

use crate::batch::measure::Measure;
use crate::batch::row::{Row, number, unmarked};

const FORMS: &str = "write time=12, time=12~0.5 or winner.red=0.5";
const SHARE_TOLERANCE: f64 = 0.02;
/// As a part of the value.
const MEAN_TOLERANCE: f64 = 0.02;

/// The search squares its numbers, so it works only with those up to this.
pub(super) const MAX_MAGNITUDE: f64 = 1e100;
/// The greatest miss that meets a target, in tolerances, with room for rounding.
pub(super) const MAX_MISS: f64 = 1.0 + 1e-9;

/// A target as it was written.
#[derive(Clone, Debug)]
pub(super) struct Request {
    pub name: String,
    value: Amount,
    tolerance: Option<Amount>,
}

#[derive(Clone, Copy, Debug)]
struct Amount {
    number: f64,
    is_percentage: bool,
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let percentage = text.trim().strip_suffix('%');
        let written = number(percentage.unwrap_or(text)).ok_or_else(|| format!("`{text}` is no number; {FORMS}"))?;
        Ok(Self {
            number: if percentage.is_some() { written / 100.0 } else { written },
            is_percentage: percentage.is_some(),
        })
    }
}

impl FromStr for Request {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, wanted) = text.rsplit_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or(FORMS)?;
        let (value, tolerance) = wanted.split_once('~').map_or((wanted, None), |(value, rest)| (value, Some(rest)));
        let tolerance: Option<Amount> = tolerance.map(str::parse).transpose()?;
        if tolerance.is_some_and(|tolerance| tolerance.number < 0.0) {
            return Err("a tolerance is 0 or more".into());
        }
        let value: Amount = value.parse()?;
        if value.number.abs() > MAX_MAGNITUDE {
            return Err("a target is from -1e100 to 1e100; for more, have the scenario give the logarithm".into());
        }
        Ok(Self { name: name.trim().to_owned(), value, tolerance })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub name: String,
    pub measure: Measure,
    pub value: f64,
    pub tolerance: f64,
}

impl Request {
    /// Finds what it names among the results that `rows` have.
    pub fn resolve(&self, rows: &[&Row]) -> Result<Target, Diagnostic> {
        let measure = self.measure(rows)?;
        let value = self.value.number;
        if measure.is_share() && !(0.0..=1.0).contains(&value) {
            return Err(Diagnostic::usage(format!("`{}` is a share of the runs, so it cannot be {value}", self.name))
                .help("write a share from 0 to 1, or as in 50%"));
        }
        let tolerance = match self.tolerance {
            Some(part) if part.is_percentage && !measure.is_share() => part.number * value.abs(),
            Some(given) => given.number,
            None if measure.is_share() => SHARE_TOLERANCE,
            None => MEAN_TOLERANCE * value.abs(),
        };
        Ok(Target { name: self.name.clone(), measure, value, tolerance })
    }

    fn measure(&self, rows: &[&Row]) -> Result<Measure, Diagnostic> {
        let known = Measure::all(rows.iter().copied());
        if let Some(measure) = known.iter().find(|measure| measure.name() == self.name) {
            return Ok(measure.clone());
        }
        // A text that no run has given yet may still come with other values.
        let with_label = |measure: &Measure| {
            let Measure::Share { column, .. } = measure else { return None };
            let label = self.name.strip_prefix(measure.result())?.strip_prefix('.')?;
            Some(Measure::Share { column: column.clone(), label: label.into() })
        };
        known.iter().rev().find_map(with_label).ok_or_else(|| {
            let names: Vec<_> = known.iter().map(Measure::name).collect();
            let problem = if known.iter().any(|measure| measure.result() == self.name) {
                format!("the result `{}` is text, so a target names one of its values", self.name)
            } else {
                format!("the scenario has no result `{}`", self.name)
            };
            let more = if names.len() == 1 { "; others come from world:finish { name = value }" } else { "" };
            Diagnostic::usage(problem).help(format!("use one of: {}{more}", names.join(", ")))
        })
    }
}

impl Target {
    /// The unit in which a miss is counted. It is never 0.
    pub fn scale(&self) -> f64 {
        self.tolerance.max(1e-9 * self.value.abs().max(1.0))
    }

    pub fn is_met_by(&self, value: f64) -> bool {
        (value - self.value).abs() <= self.scale() * MAX_MISS
    }

    /// If it wants some share of a text that none of `rows` has, the texts that they do have.
    pub fn texts_instead<'a>(&self, rows: &[&'a Row]) -> Option<BTreeSet<&'a str>> {
        let Measure::Share { column, label } = &self.measure else { return None };
        let texts: BTreeSet<_> =
            rows.iter().filter_map(|row| row.results.get(column)).map(|cell| unmarked(cell)).collect();
        (!texts.contains(&**label)).then_some(texts)
    }
}
