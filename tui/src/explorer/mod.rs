//! Playing a scenario by its own keys and clicks, to break its rules and reach its goals.
//!
//! As in Go-Explore, states are sorted into cells, and play goes on at random from those that are seldom visited.
//! [`observer`] reads a state's features, [`landmarks`] learns which of them matter, [`views`] makes cells of them, and
//! [`archive`] keeps and chooses those. [`search`] drives the [`worker`]s.

mod archive;
mod checkpoints;
mod coverage;
mod dead_ends;
mod feature;
mod landmarks;
mod manner;
mod observer;
mod places;
mod play;
mod policy;
mod pool;
mod rollout;
mod search;
mod shrink;
mod story;
mod views;
mod worker;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ruleyard_lua::{Diagnostic, Fault, Setup};
use ruleyard_runtime::{Kind, Random, Role, Rule, World};

use archive::Archive;
pub(crate) use coverage::Coverage;
pub(crate) use dead_ends::Checked;
use dead_ends::Graph;
use landmarks::Landmarks;
use manner::Manners;
pub(crate) use play::Action;
use play::Moment;
use pool::Pool;
use rollout::{Rollout, roll_out};
use search::{Instance, Search, restless_in};
use shrink::{Shrunk, Target, shrink};
pub(crate) use story::{Change, Story};
use worker::{Sighting, Worker};

/// The most that the cells, with their states and the plays that lead there, may hold.
const CELL_MEMORY: usize = 128 << 20;
/// The search ends once it has found no new cell for so many ticks, or for as long as it had taken until the last.
const PATIENCE: u64 = 500_000;
/// Once every rule is broken and every goal reached, it looks for errors a quarter as long again, and at least this.
const EXTRA_TICKS: u64 = 100_000;
/// All the looks of the first play are held at once, so it is no longer than this.
const FIRST_PLAY_TICKS: u64 = 20_000;

pub(crate) struct Request<'a> {
    pub setup: Setup,
    /// In ticks.
    pub budget: u64,
    /// The longest play.
    pub seconds: f64,
    pub dead_ends: bool,
    pub jobs: usize,
    /// For all jobs together.
    pub checkpoint_memory: usize,
    pub interrupted: &'a AtomicBool,
    pub progress: &'a dyn Fn(Progress),
}

#[derive(Clone, Copy)]
pub(crate) enum Progress {
    Searching { ticks: u64, cells: usize, findings: usize },
    Shrinking { inputs: usize },
}

/// What a play can show. Each is reported once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Incident {
    Broken(Arc<str>),
    Error { file: String, line: Option<u32> },
    Reached(Arc<str>),
    DeadEnd(Arc<str>),
}

pub(crate) struct Finding {
    pub incident: Incident,
    /// Each with its time in seconds.
    pub inputs: Vec<(f64, Action)>,
    pub tick: u64,
    pub time: f64,
    /// How many ticks lie between the last input and the finding.
    pub ticks_after: u64,
    pub error: Option<Diagnostic>,
    pub is_minimal: bool,
    /// How much of the budget had been used when it was first seen.
    pub found_after: u64,
    /// Empty, but for a dead end.
    pub story: Story,
}

/// Why the search ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    AllFound,
    Exhausted,
    Spent,
    /// The rest was kept for dead ends.
    HalfSpent,
    Interrupted,
}

pub(crate) struct Report {
    pub findings: Vec<Finding>,
    /// With each goal, reached or not.
    pub coverage: Coverage,
    pub ticks: u64,
    pub cells: usize,
    pub ending: Ending,
    /// If dead ends were looked for.
    pub checked: Option<Checked>,
}

/// What would be found if each of the world's rules were broken, and each goal reached.
pub(crate) fn sought(world: &World) -> Vec<Incident> {
    let incident = |&id| match world.get::<Rule>(id)?.role {
        Role::Always => Some(Incident::Broken(world.name(id).into())),
        Role::Goal => Some(Incident::Reached(world.name(id).into())),
        _ => None,
    };
    world.list(Kind::Rule).iter().filter_map(incident).collect()
}

pub(crate) fn explore(request: &Request) -> Result<Report, Diagnostic> {
    let Request { setup, seconds, jobs, checkpoint_memory, .. } = request;
    let make = |index| Worker::new(index, setup.clone(), *seconds, checkpoint_memory / jobs);
    Pool::with(*jobs, make, |pool| explore_on(pool, request))
}

fn explore_on(pool: &Pool, request: &Request) -> Result<Report, Diagnostic> {
    let (mut search, mut archive, sought) = begin(pool, request)?;
    let all_found_after = |search: &Search| {
        let found: Option<Vec<_>> =
            sought.iter().map(|incident| Some(search.instances.get(incident)?.found_after)).collect();
        found?.into_iter().max().filter(|_| !request.dead_ends)
    };
    let is_all_found = |search: &Search| {
        all_found_after(search).is_some_and(|ticks| search.ticks >= ticks + (ticks / 4).max(EXTRA_TICKS))
    };
    let budget = if request.dead_ends { request.budget / 2 } else { request.budget };
    let length = search.length;
    let mut tally = search
        .run(&mut archive, length, budget, |search, tally| is_all_found(search) || tally.is_exhausted(PATIENCE))?;
    let has_reached_any = search.instances.keys().any(|incident| matches!(incident, Incident::Reached(_)));
    if request.dead_ends && !has_reached_any && !tally.is_exhausted(PATIENCE) {
        tally = search.run(&mut archive, length, request.budget, |_, tally| tally.is_exhausted(PATIENCE))?;
    }
    let ending = if search.is_interrupted() {
        Ending::Interrupted
    } else if is_all_found(&search) {
        Ending::AllFound
    } else if tally.is_exhausted(PATIENCE) || archive.cells.is_empty() {
        Ending::Exhausted
    } else if request.dead_ends && has_reached_any {
        Ending::HalfSpent
    } else {
        Ending::Spent
    };
    let cells = archive.cells.len();
    let mut coverage = Coverage::default();
    pool.on_each(|worker| worker.coverage())?.into_iter().for_each(|own| coverage.merge(own));
    let (dead_ends, checked) = if request.dead_ends { search.find_dead_ends(archive)? } else { Default::default() };

    let mut findings = Vec::new();
    for (incident, instance) in &search.instances {
        if let Incident::Reached(goal) = incident {
            coverage.goals.insert(goal.to_string(), true);
        }
        let shrunk = match instance.moment.tick {
            0 => Shrunk { moves: Vec::new(), tick: 0, is_minimal: true },
            _ => shrink(&search, &Target::Incident(incident.clone()), &instance.moment)?,
        };
        let finding = search.finding(incident.clone(), shrunk, instance.error.clone())?;
        // A tick that passed only the shortened time limit is none.
        let was_hurried =
            instance.error.as_ref().is_some_and(|error| error.fault == Fault::TimeLimit) && finding.error.is_none();
        findings.extend(
            (!was_hurried).then(|| Finding { error: finding.error.or_else(|| instance.error.clone()), ..finding }),
        );
    }
    findings.extend(dead_ends);
    Ok(Report { findings, coverage, ticks: search.ticks, cells, ending, checked: request.dead_ends.then_some(checked) })
}

/// What the first play, which has no input, shows of a scenario.
struct FirstPlay {
    rollout: Rollout,
    at_start: Vec<Sighting>,
    watched: Vec<usize>,
    sought: Vec<Incident>,
    has_controls: bool,
    length: u64,
    seed: u64,
}

impl FirstPlay {
    fn of(worker: &mut Worker, until: u64) -> Self {
        let has_controls = |world: &World| !world.bound_keys().is_empty() || policy::takes_clicks(world);
        let start = Moment::after(Vec::new(), 0);
        worker.go_to(&start);
        let starts_with_controls = has_controls(&worker.host.world());
        let sought_at_start = sought(&worker.host.world());
        let mut all = (0..worker.observer.variable_count()).collect();
        let rollout = roll_out(worker, &start, Vec::new(), until, worker.length, &mut all);
        let mut watched = Vec::new();
        worker.observer.watch_changed(&worker.host, &mut watched);
        let world = worker.host.world();
        Self {
            rollout,
            at_start: worker.at_start.clone(),
            watched,
            sought: [sought_at_start, sought(&world)].concat(),
            has_controls: starts_with_controls || has_controls(&world),
            length: worker.length,
            seed: worker.host.seed(),
        }
    }
}

/// Makes the first play. Also gives the rules and goals that it saw.
fn begin<'a>(pool: &'a Pool, request: &'a Request) -> Result<(Search<'a>, Archive, Vec<Incident>), Diagnostic> {
    let until = (request.budget / 4).clamp(1, FIRST_PLAY_TICKS);
    let first = pool.run(move |worker| FirstPlay::of(worker, until))?;
    if !first.has_controls && first.rollout.ending != rollout::Ending::Limit {
        return Err(Diagnostic::new("there is nothing to try: this scenario takes no keys and no clicks")
            .in_file(request.setup.files.script())
            .help(
                "explore plays by `steer`, `world:key` and `click` handlers; to try many seeds, use `ruleyard sweep`",
            ));
    }
    let instance =
        |(incident, error)| (incident, Instance { moment: Moment::after(Vec::new(), 0), error, found_after: 0 });
    let mut search = Search {
        pool,
        request,
        random: Random::new(first.seed).keyed("explore"),
        restless: restless_in(&first.rollout),
        watched: first.watched,
        hazards: Arc::default(),
        manners: Manners::default(),
        instances: first.at_start.into_iter().map(instance).collect(),
        graph: request.dead_ends.then(Graph::default),
        length: first.length,
        ticks: 0,
    };
    let mut archive = Archive::new(Landmarks::new(&search.restless), search.restless.clone(), CELL_MEMORY);
    if first.rollout.last_tick() > 0 {
        search.absorb(&mut archive, None, &first.rollout);
    }
    Ok((search, archive, first.sought))
}

impl Search<'_> {
    /// Plays a finding from the start under the real limits, for the times of its inputs and the words of its error.
    fn finding(
        &self,
        incident: Incident,
        shrunk: Shrunk,
        known_error: Option<Diagnostic>,
    ) -> Result<Finding, Diagnostic> {
        let Shrunk { moves, tick, is_minimal } = shrunk;
        let found_after = self.instances.get(&incident).map_or(self.ticks, |instance| instance.found_after);
        self.pool.run(move |worker| {
            worker.stop_hurrying();
            worker.go_to(&Moment::after(Vec::new(), 0));
            let mut inputs = Vec::new();
            for next in &moves {
                worker.play_until(&moves, next.tick - 1);
                inputs.push((shortest_time(&worker.host.world(), next.tick), next.action.clone()));
            }
            Target::Incident(incident.clone()).seek(worker, &moves, tick);
            let raised = worker.sightings.drain(..).find(|(seen, _)| *seen == incident).and_then(|(_, error)| error);
            let error = if tick == 0 { known_error } else { raised };
            let ticks_after = tick - moves.last().map_or(0, |last| last.tick);
            let time = worker.host.time();
            Finding {
                incident,
                inputs,
                tick,
                time,
                ticks_after,
                error,
                is_minimal,
                found_after,
                story: Story::default(),
            }
        })
    }
}

/// The time with the fewest decimals at which an input lands in `tick`.
fn shortest_time(world: &World, tick: u64) -> f64 {
    let exact = world.time_of(tick);
    let cut = |decimals| (exact * 10_f64.powi(decimals) + 1e-6).floor() / 10_f64.powi(decimals);
    (0..9).map(cut).find(|&time| world.tick_at(time).max(1) == tick).unwrap_or(exact)
}
