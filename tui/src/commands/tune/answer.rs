//! What `tune` found, as text and as JSON.

use std::ops::Range;

use ruleyard_lua::{Data, Diagnostic, Tuning, printable};
use serde_json::{Map, Value, json};

use super::knob::{Knob, turned};
use super::search::Winner;
use super::target::Target;
use super::trials::{Stop, Trials};
use crate::batch::effect::{self, Effect};
use crate::batch::row::{Status, unmarked};
use crate::batch::stats::{self, Estimate};
use crate::batch::text::{clipped, in_columns, paragraph};
use crate::words::{counted, json_line};

pub(super) struct Answer<'a> {
    knobs: &'a [Knob<'a>],
    targets: Vec<Target>,
    pub winner: Winner,
    /// Of each target, on the fresh seeds. `None` if no run gave that result.
    pub figures: Vec<Option<Estimate>>,
    /// For each target and each knob, some values with the mean that they give in the winner's place.
    means: Vec<Vec<Vec<(&'a str, f64)>>>,
    pub inert: Vec<&'a str>,
    runs: u64,
}

impl<'a> Answer<'a> {
    /// Measures each knob's effect around the winner, on as many of the `shared` seeds as the budget still allows.
    pub fn new(
        knobs: &'a [Knob<'a>],
        targets: Vec<Target>,
        winner: Winner,
        shared: &Range<u64>,
        trials: &mut Trials,
    ) -> Result<Self, Stop> {
        let around = |k: usize| {
            knobs[k].landmarks().into_iter().map(|index| turned(&winner.point, k, index)).collect::<Vec<_>>()
        };
        let points: Vec<_> = (0..knobs.len()).flat_map(around).collect();
        trials.reserve = 0;
        let seeds = 0..shared.end.min(trials.left() / points.len() as u64);
        trials.run(&points, &seeds)?;
        let means_of = |target: &Target, k: usize| {
            let mean = |point: Vec<usize>| {
                let samples = trials.samples(&target.measure, &point, &seeds);
                (!samples.is_empty()).then(|| (knobs[k].values[point[k]], stats::mean(&samples).value))
            };
            around(k).into_iter().filter_map(mean).collect()
        };
        let means = targets.iter().map(|target| (0..knobs.len()).map(|k| means_of(target, k)).collect()).collect();
        let figure = |target: &Target| {
            let samples = trials.samples(&target.measure, &winner.point, &winner.seeds);
            (!samples.is_empty()).then(|| target.measure.estimate(&samples))
        };
        let figures = targets.iter().map(figure).collect();
        let measures: Vec<_> = targets.iter().map(|target| &target.measure).collect();
        let inert = (0..knobs.len()).filter(|&k| trials.is_inert(k, &measures)).map(|k| knobs[k].key).collect();
        Ok(Self { knobs, targets, winner, figures, means, inert, runs: trials.used })
    }

    pub fn values(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.knobs.iter().zip(&self.winner.point).map(|(knob, &index)| (knob.key, knob.values[index]))
    }

    pub fn is_met(&self, target: usize) -> bool {
        self.figures[target].is_some_and(|figure| self.targets[target].is_met_by(figure.value))
    }

    pub fn effects(&self, target: usize) -> Vec<Effect<'_>> {
        let measure = &self.targets[target].measure;
        let of_knobs = self.knobs.iter().zip(&self.means[target]);
        effect::ranked(of_knobs.filter_map(|(knob, means)| Effect::new(knob.key, measure, means)).collect())
    }

    fn result_lines(&self) -> Vec<String> {
        let line = |(index, target): (usize, &Target)| {
            let shown = |value| target.measure.shown(value);
            let figure = self.figures[index];
            let interval = figure.and_then(|figure| figure.interval);
            vec![
                clipped(&target.name),
                figure.map_or_else(|| "-".into(), |figure| shown(figure.value)),
                interval.map_or_else(String::new, |(low, high)| format!("({} to {})", shown(low), shown(high))),
                format!("{} {}", if self.is_met(index) { "meets" } else { "misses" }, wanted(target)),
            ]
        };
        in_columns(&self.targets.iter().enumerate().map(line).collect::<Vec<_>>(), |column| column == 1)
    }

    /// `command` opens a run with the values.
    pub fn text(&self, own: Option<&Tuning>, command: &str) -> String {
        let line = |(key, value): (&str, &str)| {
            let own = own.and_then(|own| own.get(key)).map(|own| own.to_string());
            let note = own.map(|own| if own == value { "as it was".into() } else { format!("was {}", clipped(&own)) });
            vec![clipped(key), clipped(value), note.unwrap_or_default()]
        };
        let values = in_columns(&self.values().map(line).collect::<Vec<_>>(), |column| column == 1);
        let title =
            if (0..self.targets.len()).all(|target| self.is_met(target)) { "values" } else { "the nearest values" };
        let seeds = counted(self.winner.seeds.clone().count(), "fresh seed");
        let mut paragraphs = vec![
            paragraph(&format!("{title} found in {}", counted(self.runs as usize, "run")), &values),
            paragraph(&format!("results on {seeds}, with 95% intervals"), &self.result_lines()),
        ];
        for (index, target) in self.targets.iter().enumerate() {
            let effects = self.effects(index);
            paragraphs.extend((!effects.is_empty()).then(|| effect::describe(&target.measure.name(), &effects)));
        }
        paragraphs.extend(effect::describe_inert(&self.inert));
        paragraphs.push(format!("watch it: {command}"));
        paragraphs.join("\n\n")
    }

    /// The head of the tuning file.
    pub fn comment(&self) -> String {
        let lines = std::iter::once("Found by `ruleyard tune`.".to_owned()).chain(self.result_lines());
        lines.flat_map(|line| ["# ".to_owned(), line, "\n".to_owned()]).collect()
    }

    /// `tuned` gives each value its type.
    pub fn json(&self, tuned: Option<&Tuning>) -> String {
        let typed = |(key, value): (&str, &str)| {
            (key.to_owned(), json!(tuned.and_then(|tuned| tuned.get(key)).unwrap_or_else(|| Data::Text(value.into()))))
        };
        let by_target = |value: &dyn Fn(usize) -> Value| -> Map<_, _> {
            self.targets.iter().enumerate().map(|(index, target)| (target.name.clone(), value(index))).collect()
        };
        let effects =
            |target| self.effects(target).iter().map(|effect| (effect.key.to_owned(), json!(effect.size()))).collect();
        json_line(&json!({
            "set": self.values().map(typed).collect::<Map<_, _>>(),
            "results": by_target(&|target| json!(self.figures[target].map(|figure| figure.value))),
            "runs": self.runs,
            "inert": self.inert,
            "intervals": by_target(&|target| json!(self.figures[target].and_then(|figure| figure.interval))),
            "met": by_target(&|target| json!(self.is_met(target))),
            "effects": by_target(&|target| Value::Object(effects(target))),
        }))
    }

    /// Each target that was missed, and the runs of the confirmation that failed. `command` opens the run of a seed.
    pub fn shortfalls(&self, trials: &Trials, command: impl Fn(u64) -> String) -> Vec<Diagnostic> {
        let mut shortfalls = Vec::new();
        for (index, target) in self.targets.iter().enumerate().filter(|&(index, _)| !self.is_met(index)) {
            let problem = match self.figures[index] {
                Some(figure) => format!(
                    "`{}` is out of tolerance: it is {}, not {}",
                    target.name,
                    target.measure.shown(figure.value),
                    wanted(target)
                ),
                None => format!("`{}` is out of tolerance: no run with these values gave it", target.name),
            };
            let interval = self.figures[index].and_then(|figure| figure.interval);
            let help = match target.texts_instead(&trials.all_rows()) {
                Some(texts) => {
                    format!("no run gave that; they gave {}", texts.into_iter().take(10).collect::<Vec<_>>().join(", "))
                }
                None if target.tolerance == 0.0 => {
                    format!("give it a tolerance, as in {}={}~0.5", target.name, target.value)
                }
                None if interval.is_some_and(|(low, high)| target.is_met_by(target.value.clamp(low, high))) => {
                    "that may be chance: raise --runs, or widen the tolerance with ~".into()
                }
                None => "widen a range, give it finer steps, or vary another key".into(),
            };
            shortfalls.push(Diagnostic::new(problem).help(help));
        }
        let failed: Vec<_> = trials
            .rows(&self.winner.point, &self.winner.seeds)
            .filter(|(_, row)| row.status == Status::Error)
            .collect();
        if let Some((seed, row)) = failed.first() {
            let problem = format!(
                "{} with these values failed: {}",
                counted(failed.len(), "run"),
                printable(unmarked(&row.error))
            );
            shortfalls.push(Diagnostic::new(problem).help(command(*seed)));
        }
        shortfalls
    }
}

fn wanted(target: &Target) -> String {
    format!("{} ± {}", target.measure.shown(target.value), target.measure.shown_difference(target.tolerance))
}
