//! The values that a key may take, in order, and which is nearest to the scenario's own.

use ruleyard_lua::Data;
use ruleyard_runtime::Random;

use crate::batch::grid::Axis;
use crate::batch::row::number;

/// For each knob, the index of its value.
pub(super) type Point = Vec<usize>;

pub(super) struct Knob<'a> {
    pub key: &'a str,
    pub values: Vec<&'a str>,
    /// Whether the values are numbers, and so rise with their index.
    pub is_ordered: bool,
    pub own: usize,
}

impl<'a> Knob<'a> {
    pub fn new(axis: &'a Axis, own: Option<&Data>) -> Self {
        let numbers: Option<Vec<_>> = axis.values.iter().map(|value| Some((number(value)?, &**value))).collect();
        let Some(mut numbers) = numbers else {
            let own = own.map(Data::to_string);
            let own = axis.values.iter().position(|value| Some(value) == own.as_ref()).unwrap_or(0);
            return Self {
                key: &axis.key,
                values: axis.values.iter().map(String::as_str).collect(),
                is_ordered: false,
                own,
            };
        };
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let nearest = |own: f64| {
            (0..numbers.len()).min_by(|&a, &b| (numbers[a].0 - own).abs().total_cmp(&(numbers[b].0 - own).abs()))
        };
        let own = own.and_then(Data::number).and_then(nearest).unwrap_or(numbers.len() / 2);
        Self { key: &axis.key, values: numbers.into_iter().map(|(_, value)| value).collect(), is_ordered: true, own }
    }

    pub fn last(&self) -> usize {
        self.values.len() - 1
    }

    /// A few of its values that stand for all: the ends and the middle, or the first texts.
    pub fn landmarks(&self) -> Vec<usize> {
        const MAX_TEXTS: usize = 8;
        let mut indices = if self.is_ordered {
            vec![0, self.last() / 2, self.last()]
        } else {
            (0..self.values.len().min(MAX_TEXTS)).collect()
        };
        indices.dedup();
        indices
    }
}

pub(super) fn own_point(knobs: &[Knob]) -> Point {
    knobs.iter().map(|knob| knob.own).collect()
}

pub(super) fn random_point(knobs: &[Knob], random: &mut Random) -> Point {
    knobs.iter().map(|knob| random.up_to(knob.last() as u64) as usize).collect()
}

/// `point` with one knob turned.
pub(super) fn turned(point: &[usize], knob: usize, index: usize) -> Point {
    let mut point = point.to_vec();
    point[knob] = index;
    point
}

/// The square of how far `point` is from the scenario's own values. A whole range counts as 1, and so does another text.
pub(super) fn distance(knobs: &[Knob], point: &[usize]) -> f64 {
    let of_one = |(knob, &index): (&Knob, &usize)| match index.abs_diff(knob.own) {
        0 => 0.0,
        steps if knob.is_ordered => (steps as f64 / knob.last() as f64).powi(2),
        _ => 1.0,
    };
    knobs.iter().zip(point).map(of_one).sum()
}
