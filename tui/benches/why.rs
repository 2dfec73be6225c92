//! How long `why` takes after an hour of `arena`, as the dashboard asks it, in processor time.

use std::time::Duration;

use cpu_time::ProcessTime;
use ruleyard_lua::{Event, Files, Interest, Plan, Question, Session, Setup};

const HOUR: u64 = 108_000;
const MINUTE: u64 = 1800;
/// The dashboard's slice of work.
const SLICE: Duration = Duration::from_millis(8);
const EVENTS_ASKED: usize = 40;

fn main() {
    let arena = ruleyard_scenarios::find("arena").unwrap();
    let files = arena.files.iter().map(|&(name, text)| (name.to_owned(), text.to_owned()));
    let mut setup = Setup::new(Files::in_memory("arena.lua", files));
    setup.seed = Some(1);
    let mut session = Session::open(Plan::new(setup)).unwrap();
    session.set_interest(Interest::Default);
    session.start();
    let began = ProcessTime::now();
    let mut events = Vec::new();
    while session.host().tick() < HOUR {
        session.step();
        events.extend(session.events().filter_map(|event| match event {
            Event::Report(report) if report.tick > HOUR - MINUTE => {
                Some((format!("{}:{}", report.path.as_ref()?, report.name()), report.tick))
            }
            _ => None,
        }));
    }
    println!("an hour of arena, played in {:.2} s", began.elapsed().as_secs_f64());

    println!("{:<44} {:>22} {:>22}", "ms, as median and slowest", "to the first chain", "to the whole chain");
    let sample: Vec<_> = events.iter().step_by(events.len() / EVENTS_ASKED).take(EVENTS_ASKED).cloned().collect();
    let at_the_end = |asked: &[(String, u64)]| asked.iter().map(|(what, _)| (what.clone(), HOUR)).collect::<Vec<_>>();
    let deaths: Vec<_> = events.into_iter().filter(|(what, _)| what.ends_with(":death")).collect();
    let values = ["kills", "core.health", "core/shield", "cannon/power/eye"].map(|what| (what.to_owned(), HOUR));
    row(&mut session, "events of the last minute, each by its row", &sample);
    row(&mut session, "its deaths, each by its row", &deaths);
    row(&mut session, "its deaths, by name from the end of the hour", &at_the_end(&deaths));
    row(&mut session, "a variable, a field and two signals", &values);
    row(&mut session, "what never happened", &[("gate:death".to_owned(), HOUR)]);
}

fn row(session: &mut Session, name: &str, asked: &[(String, u64)]) {
    let (mut first, mut whole): (Vec<_>, Vec<_>) = asked.iter().map(|(what, until)| ask(session, what, *until)).unzip();
    let spread = |times: &mut Vec<f64>| {
        times.sort_by(f64::total_cmp);
        format!("{:>14.1} {:>7.1}", times[times.len() / 2], times[times.len() - 1])
    };
    println!("{name:<44} {} {}   of {}", spread(&mut first), spread(&mut whole), asked.len());
}

fn ask(session: &mut Session, what: &str, until: u64) -> (f64, f64) {
    let began = ProcessTime::now();
    let mut inquiry = session.ask_why(Question::parse(what).unwrap(), until);
    let mut first = None;
    loop {
        let Some(answer) = inquiry.work(session, SLICE) else { continue };
        assert_eq!(answer.differs_at, None);
        let millis = began.elapsed().as_secs_f64() * 1e3;
        first = first.or(answer.chain.is_ok().then_some(millis));
        if !answer.is_partial {
            return (first.unwrap_or(millis), millis);
        }
    }
}
