use super::*;

const FINISHING: &str = "world:on('finish', function() log 'finished' end)";

fn first_day() -> Session {
    let mut session = started(plan(&format!("{GAME}{FINISHING}")));
    session.run_to(10);
    session.press("a");
    session.run_to(70);
    session
}

fn continued(recording: &str, text: &str) -> Session {
    let mut plan = Plan::continuing(Recording::parse(recording).unwrap(), script(text)).unwrap();
    plan.length = Some(Length::Ticks(50));
    let mut session = started(plan);
    session.run_to(u64::MAX);
    session.finish();
    session
}

#[test]
fn a_continued_run_is_the_run_that_never_stopped() {
    let mut whole = first_day();
    whole.said();
    whole.run_to(120);
    whole.finish();
    let mut day = first_day();
    day.finish();
    let mut rest = continued(&day.recording(), &format!("{GAME}{FINISHING}"));
    assert_eq!(rest.said(), [vec!["continued at 70".to_owned()], whole.said()].concat());
    assert_eq!(rest.host().hash(), whole.host().hash());
}

#[test]
fn an_edit_since_is_a_save_and_the_new_recording_has_the_whole_history() {
    let mut day = started(plan(GAME));
    day.run_to(70);
    let mut rest = continued(&day.recording(), &GAME.replace("0, 1", "0, 10"));
    assert_eq!(rest.said(), ["continued at 70", "reload true", "score 12", "score 22"]);
    assert_eq!(played(&rest.recording(), None).said(), ["score 1", "score 2", "reload true", "score 12", "score 22"]);
}

#[test]
fn a_killed_run_continues_from_its_last_whole_line() {
    let recording = first_day().recording();
    let mut rest = continued(&recording[..recording.len() - 9], &format!("{GAME}{FINISHING}"));
    assert_eq!(rest.said()[0], "continued at 60");
}

#[test]
fn the_recorded_part_can_be_gone_back_into() {
    let mut day = first_day();
    day.jump(20);
    let then = day.host().hash();
    let mut rest = continued(&day.recording(), GAME);
    rest.jump(20);
    assert_eq!(rest.host().hash(), then);
}

#[test]
fn a_recording_of_another_script_is_refused() {
    let recording = Recording::parse(&first_day().recording()).unwrap();
    let other = Files::in_memory("other.lua", [("other.lua".to_owned(), GAME.to_owned())]);
    let refusal = Plan::continuing(recording, other).err().unwrap();
    assert_eq!(refusal.message, "this recording is of `game.lua`, not of `other.lua`");
}
