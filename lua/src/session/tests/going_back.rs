use super::*;

#[test]
fn a_rewind_gives_the_world_as_it_was_and_says_nothing_twice() {
    let mut session = started(plan(GAME));
    session.run_to(10);
    session.press("a");
    session.run_to(45);
    let then = session.host().hash();
    session.press("a");
    session.run_to(100);
    let first_score: i64 = session.said()[0]["score ".len()..].parse().unwrap();

    session.rewind(45);
    session.build();
    assert_eq!((session.host().tick(), session.host().hash()), (45, then));
    session.run_to(60);
    assert_eq!(session.said(), ["rewound 100 to 45".to_owned(), format!("score {}", first_score + 1)]);
}

#[test]
fn a_rewind_past_a_save_keeps_the_past_and_the_new_text() {
    let mut session = started(plan(GAME));
    session.run_to(70);
    session.save(ReloadMode::Keep, &GAME.replace("0, 1", "0, 10"));
    session.run_to(100);
    session.said();
    session.rewind(40);
    session.build();
    session.run_to(60);
    assert_eq!(session.said(), ["rewound 100 to 40", "reload true", "score 11"]);
}

#[test]
fn a_replay_changes_the_past_and_names_the_first_tick_that_differs() {
    let mut session = started(plan(GAME));
    session.run_to(70);
    session.said();
    session.save(ReloadMode::Replay, &format!("{GAME}-- only a comment"));
    session.build();
    session.save(ReloadMode::Replay, &GAME.replace("0, 1", "0, 10"));
    session.build();
    session.run_to(90);
    assert_eq!(session.said(), ["replayed None", "replayed Some(30)", "score 30"]);
}

#[test]
fn a_replay_catches_up_with_a_world_that_runs_on() {
    let new_script = GAME.replace("0, 1", "0, 10");
    let mut session = started(plan(GAME));
    let mut oracle = started(plan(&new_script));
    session.run_to(50);
    session.save(ReloadMode::Replay, &new_script);
    oracle.run_to(50);
    while session.progress().is_some() {
        for each in [&mut session, &mut oracle] {
            each.step();
            each.press("a");
        }
        (0..5).for_each(|_| session.work(Duration::ZERO));
    }
    session.run_to(120);
    oracle.run_to(120);
    assert_eq!(session.said().last(), oracle.said().last());
    assert_eq!(session.host().hash(), oracle.host().hash());
}

#[test]
fn a_cancelled_rewind_changes_nothing() {
    let mut session = started(with_two_checkpoints(plan(GAME)));
    session.run_to(70);
    session.said();
    session.rewind(50);
    session.work(Duration::ZERO);
    assert_eq!(session.progress(), Some(Progress { done: 1, total: 50 }));
    session.cancel();
    session.build();
    session.run_to(90);
    assert_eq!(session.said(), ["score 3"]);
}

#[test]
fn new_text_that_fails_leaves_the_old_world_in_every_mode() {
    for mode in [ReloadMode::Keep, ReloadMode::Replay, ReloadMode::Restart] {
        let mut session = started(plan(GAME));
        session.run_to(40);
        session.save(mode, "local = 1");
        session.build();
        session.run_to(60);
        assert_eq!(session.said(), ["score 1", "reload false", "score 2"], "{mode}");
    }
}

#[test]
fn new_text_that_runs_away_in_the_past_is_a_failed_reload() {
    let mut session = started(plan(GAME));
    session.run_to(40);
    // Only worlds that are loaded from now on have this limit.
    session.timeline.setup.limits.time = Duration::from_millis(200);
    session.save(ReloadMode::Replay, r#"world:on("tick", function() while true do end end)"#);
    session.build();
    session.run_to(60);
    assert_eq!(session.said(), ["score 1", "reload false", "score 2"]);
}

#[test]
fn an_error_in_the_replayed_past_is_not_hidden() {
    let mut session = started(plan(GAME));
    session.run_to(20);
    session.save(ReloadMode::Replay, r#"world:every(0.1, function() error("boom") end)"#);
    session.build();
    let said = session.said();
    assert!(said.len() == 2 && said[1].contains("tick 3") && said[1].contains("boom"), "{said:?}");
}

#[test]
fn a_finished_run_can_be_wound_back() {
    let mut session = started(plan(&format!("{GAME} world:after(2, function() world:finish {{}} end)")));
    session.run_to(u64::MAX);
    session.finish();
    session.rewind(30);
    assert!(!session.over());
    session.build();
    session.run_to(u64::MAX);
    assert_eq!(session.said(), ["score 1", "score 2", "rewound 60 to 30", "score 2"]);
}
