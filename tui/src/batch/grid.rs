//! Which runs a sweep has: `--vary`, `--seeds` and `--shard`.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::str::FromStr;

use ruleyard_lua::Diagnostic;

/// Every row is kept for the summary, so one process takes on no more than this.
pub(crate) const MAX_RUNS: u64 = 2_000_000;
const FORMS: &str = "write key=1,2,3 or key=0.1..0.3:0.1";

/// One `--vary`: a tuning key and its values.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub key: String,
    pub values: Vec<String>,
    indices: HashMap<String, usize>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, list) = text.split_once('=').filter(|(key, _)| !key.trim().is_empty()).ok_or(FORMS)?;
        let mut axis = Self { key: key.trim().to_owned(), values: Vec::new(), indices: HashMap::new() };
        for item in list.split(',').map(str::trim) {
            let values = match item.split_once("..") {
                _ if item.is_empty() => return Err(format!("a value is missing; {FORMS}")),
                Some((first, rest))
                    if first.trim().parse::<f64>().is_ok() || (first.is_empty() && Decimal::new(rest).is_ok()) =>
                {
                    range(first, rest, MAX_RUNS.saturating_sub(axis.values.len() as u64))?
                }
                _ => vec![item.to_owned()],
            };
            for value in values {
                if axis.indices.insert(value.clone(), axis.values.len()).is_some() {
                    return Err(format!("the value `{value}` comes twice"));
                }
                axis.values.push(value);
            }
        }
        Ok(axis)
    }
}

/// A number as it was typed, so that steps of 0.1 land on 0.3 exactly.
#[derive(Clone, Copy)]
struct Decimal {
    digits: i128,
    decimals: u32,
}

impl Decimal {
    fn new(text: &str) -> Result<Self, String> {
        const MAX_DIGITS: usize = 18;
        let text = text.trim();
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let is_plain = whole.len().max(fraction.len()) <= MAX_DIGITS && fraction.bytes().all(|b| b.is_ascii_digit());
        let digits = format!("{whole}{fraction}").parse().ok().filter(|_| is_plain);
        let digits = digits.ok_or_else(|| format!("`{text}` is not a plain decimal of up to 18 digits; {FORMS}"))?;
        Ok(Self { digits, decimals: fraction.len() as u32 })
    }

    fn text(self) -> String {
        let size = self.digits.abs();
        let unit = 10_i128.pow(self.decimals);
        let width = self.decimals as usize;
        let text = format!("{}{}.{:0width$}", if self.digits < 0 { "-" } else { "" }, size / unit, size % unit);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    }
}

fn range(first: &str, rest: &str, limit: u64) -> Result<Vec<String>, String> {
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let ends = [Decimal::new(first)?, Decimal::new(last)?, Decimal::new(step.unwrap_or("1"))?];
    let decimals = ends.iter().map(|end| end.decimals).max().unwrap_or(0);
    if step.is_none() && decimals > 0 {
        return Err(format!("the range needs a step, as in {first}..{last}:0.1"));
    }
    let [first, last, step] = ends.map(|end| end.digits * 10_i128.pow(decimals - end.decimals));
    if step == 0 {
        return Err("the step is 0".into());
    }
    if (last - first).signum() == -step.signum() {
        return Err("the range is empty: its step leads away from its end".into());
    }
    let steps = (last - first) / step;
    if steps >= limit.into() {
        return Err(format!("the range passes the limit of {MAX_RUNS} values"));
    }
    Ok((0..=steps).map(|n| Decimal { digits: first + n * step, decimals }.text()).collect())
}

/// Every `of`-th run, starting with the `index`-th. Taking turns gives each shard its share of the slow combinations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    index: u64,
    of: u64,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
        match numbers {
            Some((number, of)) if (1..=of).contains(&number) => Ok(Self { index: number - 1, of }),
            _ => Err("write I/N, with I from 1 to N, as in 1/4"),
        }
    }
}

/// The runs of one shard, numbered from 0. The seed changes fastest, then the last axis.
pub(crate) struct Grid<'a> {
    pub axes: &'a [Axis],
    seeds: u64,
    shard: Shard,
    pub len: usize,
}

/// One run: its value on each axis, and its seed.
#[derive(Debug, PartialEq)]
pub(crate) struct Combination<'a> {
    pub values: Vec<&'a str>,
    pub seed: u64,
}

impl<'a> Grid<'a> {
    pub fn new(axes: &'a [Axis], seeds: NonZeroU64, shard: Shard) -> Result<Self, Diagnostic> {
        let total = axes.iter().try_fold(seeds.get(), |total, axis| total.checked_mul(axis.values.len() as u64));
        let len = total.map(|total| total.saturating_sub(shard.index).div_ceil(shard.of));
        let len = len.filter(|&len| len <= MAX_RUNS).ok_or_else(|| {
            Diagnostic::usage(format!("this sweep passes the limit of {MAX_RUNS} runs"))
                .help("vary less, or split it with --shard")
        })?;
        Ok(Self { axes, seeds: seeds.get(), shard, len: len as usize })
    }

    pub fn combination(&self, run: usize) -> Combination<'a> {
        let overall = run as u64 * self.shard.of + self.shard.index;
        let mut rest = overall / self.seeds;
        let mut values = vec![""; self.axes.len()];
        for (value, axis) in values.iter_mut().zip(self.axes).rev() {
            let count = axis.values.len() as u64;
            *value = &axis.values[(rest % count) as usize];
            rest /= count;
        }
        Combination { values, seed: overall % self.seeds }
    }

    /// The index of a run's value on one axis, and a number that is the same for runs that differ only in that.
    pub fn split(&self, run: usize, axis: usize) -> (usize, u64) {
        let overall = run as u64 * self.shard.of + self.shard.index;
        let stride = self.axes[axis + 1..].iter().fold(self.seeds, |stride, axis| stride * axis.values.len() as u64);
        let index = overall / stride % self.axes[axis].values.len() as u64;
        (index as usize, overall - index * stride)
    }

    /// The number of that run, if this shard has it.
    pub fn find(&self, combination: &Combination) -> Option<usize> {
        let add_axis = |sum: u64, (axis, value): (&Axis, &&str)| {
            Some(sum * axis.values.len() as u64 + *axis.indices.get(*value)? as u64)
        };
        let overall = self.axes.iter().zip(&combination.values).try_fold(0, add_axis)? * self.seeds
            + combination.seed.min(self.seeds - 1);
        (combination.seed < self.seeds && overall % self.shard.of == self.shard.index)
            .then_some((overall / self.shard.of) as usize)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Axis, Combination, Grid, Shard};

    fn values(list: &str) -> Result<String, String> {
        format!("key={list}").parse().map(|axis: Axis| axis.values.join(" "))
    }

    #[test]
    fn ranges_take_decimal_steps_and_include_their_ends() {
        for (list, expected) in [
            ("0.1..0.3:0.1", "0.1 0.2 0.3"),
            ("-1..1:.5", "-1 -0.5 0 0.5 1"),
            ("0..1:0.3", "0 0.3 0.6 0.9"),
            ("100..80:-10", "100 90 80"),
            ("2..2:5", "2"),
            ("1, 8 .. 10,007", "1 8 9 10 007"),
            ("../a.tmx,wait..", "../a.tmx wait.."),
        ] {
            assert_eq!(values(list).unwrap(), expected);
        }
    }

    #[test]
    fn a_wrong_list_is_refused_with_its_cause() {
        for (list, cause) in [
            ("", "missing"),
            ("1,,2", "missing"),
            ("3..1:1", "empty"),
            ("1..3:-1", "empty"),
            ("1..3:0", "step is 0"),
            ("0.1..0.3", "needs a step"),
            ("1..", "plain decimal"),
            ("..3", "plain decimal"),
            ("1..x", "`x`"),
            ("nan..1:1", "`nan`"),
            ("1,1..2", "`1` comes twice"),
            ("0..1:0.000000000000000001", "limit"),
        ] {
            assert!(values(list).unwrap_err().contains(cause), "{list}");
        }
        assert!(["0/2", "3/2", "1/0", "1", "-1/2"].iter().all(|text| text.parse::<Shard>().is_err()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_list_is_values_or_an_error(list in r"([-+.,: é]|\.\.|[0-9]|9{18}|\.0{17}1){0,8}") {
            prop_assert!(values(&list).is_err() || !list.trim().is_empty());
        }

        #[test]
        fn the_shards_take_turns_at_every_mix(a in 1..4_u32, b in 1..4_u32, seeds in 1..4_u64, of in 1..6_usize) {
            let axes = [format!("a=1..{a}"), format!("b=1..{b}")].map(|text| text.parse::<Axis>().unwrap());
            let mut all = Vec::new();
            for a in &axes[0].values {
                for b in &axes[1].values {
                    all.extend((0..seeds).map(|seed| Combination { values: vec![a, b], seed }));
                }
            }
            for index in 0..of {
                let shard = format!("{}/{of}", index + 1).parse().unwrap();
                let grid = Grid::new(&axes, seeds.try_into().unwrap(), shard).unwrap();
                let combinations: Vec<_> = (0..grid.len).map(|run| grid.combination(run)).collect();
                prop_assert!(combinations.iter().eq(all.iter().skip(index).step_by(of)));
                for combination in &all {
                    prop_assert_eq!(grid.find(combination), combinations.iter().position(|own| own == combination));
                }
            }
        }
    }
}
