//! Asking changes nothing, and the answer does not depend on where the trace began.

use std::rc::Rc;

use super::*;
use crate::host::Host;

const KEYS: [&str; 8] = ["up", "right", "space", "r", "down", "left", "b", "e"];
const TICKS: u64 = 120;

fn setup_of(scenario: &ruleyard_scenarios::Scenario) -> Setup {
    let files = scenario.files.iter().map(|&(name, text)| (name.to_owned(), text.to_owned()));
    Setup::new(Files::in_memory(&format!("{}.lua", scenario.name), files))
}

/// Plays with a key every few ticks, traced from the tick `from`, where 0 is before the `start` handlers.
fn play(setup: &Setup, traced: Option<(&str, u64)>, lines_at: Option<u64>) -> Host {
    let mut host = Host::load(setup.clone()).unwrap();
    for tick in 0..TICKS {
        if let Some((what, _)) = traced.filter(|&(_, from)| from == tick) {
            let question = Rc::new(Question::parse(what).unwrap());
            host.set_interest(Host::interest_for(&question));
            host.start_tracing(question, lines_at);
        }
        if tick % 7 == 3 {
            host.send(Input::Key(KEYS[(tick / 21) as usize % KEYS.len()].into()));
        }
        host.step();
    }
    host
}

#[test]
fn in_every_bundled_scenario_tracing_keeps_the_hash_and_a_whole_chain_is_the_same_from_any_tick() {
    let mut compared = 0;
    let mut questions = ["*:rise", "log:", "*:destroy", "*:leave", "*:final_damage"].into_iter().cycle();
    for scenario in ruleyard_scenarios::ALL {
        let setup = setup_of(scenario);
        let hash = play(&setup, None, None).hash();
        assert_eq!(play(&setup, Some(("cfg", 0)), Some(60)).hash(), hash, "{}", scenario.name);
        for what in questions.by_ref().take(2) {
            let [whole, late] = [0, 20].map(|from| {
                let host = play(&setup, Some((what, from)), None);
                assert_eq!(host.hash(), hash, "{what} in {}", scenario.name);
                host.finding(from == 0)
            });
            if !late.is_partial {
                assert_eq!(late.chain, whole.chain, "{what} in {}", scenario.name);
                compared += 1;
            }
        }
    }
    assert!(compared >= 5, "{compared}");
}

#[test]
fn asking_in_the_present_or_the_past_leaves_the_run_as_it_was() {
    let mut straight = started(plan(GAME));
    let mut asked = started(plan(GAME));
    for session in [&mut straight, &mut asked] {
        session.run_to(1000);
        // So that the trace can start here, however fast the ticks were.
        session.timeline.take_checkpoint();
        session.run_to(1190);
        session.press("a");
        session.run_to(1195);
        session.press("a");
    }
    assert_eq!(asked.why("score"), "1191 write 3, 1191 key");
    asked.jump(1189);
    assert_eq!(asked.why("score"), "1170 write 4, 0 declared 4");
    assert_eq!(asked.host().tick(), 1189);
    for session in [&mut straight, &mut asked] {
        session.run_to(1300);
    }
    assert_eq!(asked.host().hash(), straight.host().hash());
    assert_eq!(asked.recording(), straight.recording());
}

#[test]
fn a_recent_cause_is_found_from_a_checkpoint_and_an_old_one_comes_in_a_later_answer() {
    let mut session = run(TRAP, "{at: 1, key: a}");
    session.timeline.stop_timed_checkpoints();
    session.run_to(1000);
    session.timeline.take_checkpoint();
    session.run_to(1200);
    let mut partial_answers = |what| {
        let mut inquiry = session.ask_why(Question::parse(what).unwrap(), 1200);
        let answers = std::iter::repeat_with(|| inquiry.work(&mut session, Duration::ZERO)).flatten();
        answers.take_while(|answer| answer.is_partial).count()
    };
    assert_eq!([partial_answers("noise*:destroy"), partial_answers("fuse:rise")], [0, 1]);
}

#[test]
fn a_handler_that_timed_out_is_cut_short_again_while_its_lines_are_followed() {
    let mut session = started(plan("world:after(1, function() n = 1\nwhile true do end end)"));
    session.run_to(29);
    session.running_away(Session::step);
    session.run_to(40);
    assert_eq!(session.why("n"), "30 write 1, 0 declared 1");
}

#[test]
fn a_tick_in_which_the_world_forgets_things_can_be_followed_line_by_line() {
    let mut session = run(
        "world:after(1, function() for _ = 1, 2000 do world:object():destroy() end
          n = 1 end)",
        "",
    );
    assert_eq!(session.why("n"), "30 write 2, 0 declared 1");
}
