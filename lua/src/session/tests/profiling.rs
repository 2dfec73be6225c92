use super::*;

const YARD: &str = r#"world:on("tick", function() end)
world:every(1, function() wait(0.1); game.work() end)
world:show("time", function() return world.tick end)
world:prefab("ant", {}, function(ant) ant:tag() end)
world:after(1, function() world:spawn("ant") end)
world:object("nest"):emitter { prefab = "ant", every = 100 }
"#;

#[test]
fn time_goes_to_the_line_where_each_function_starts_and_the_run_is_the_same() {
    let mut offering = plan(YARD);
    offering.setup.offer_pure("work", |_| {
        let began = std::time::Instant::now();
        while began.elapsed() <= Duration::from_millis(1) {}
        Ok(crate::formats::data::Data::Nil)
    });
    let mut plain = started(offering.clone());
    let mut session = started(offering);
    session.set_profiling(true);
    plain.run_to(70);
    session.run_to(70);
    assert_eq!(session.host().hash(), plain.host().hash());

    let profile = session.profile().unwrap();
    let mut calls: Vec<_> = profile.handlers.iter().map(|handler| (handler.line, handler.calls)).collect();
    assert!(profile.handlers.is_sorted_by(|a, b| a.seconds >= b.seconds));
    // Its work comes after its wait.
    assert!(profile.handlers.iter().any(|handler| handler.line == 2 && handler.seconds > 1e-3), "{profile:?}");
    calls.sort_unstable();
    assert_eq!((profile.ticks, calls), (70, vec![(1, 70), (2, 2), (3, 70), (4, 1), (5, 1)]));
    assert!(profile.phases.len() == 8 && profile.phases.iter().all(|phase| phase.1 > 0.0), "{profile:?}");
}

#[test]
fn a_jump_is_not_timed() {
    let mut session = started(with_two_checkpoints(plan(GAME)));
    session.run_to(70);
    session.set_profiling(true);
    session.jump(60);
    session.step();
    assert_eq!(session.profile().unwrap().ticks, 1);
}
