use crate::{Run, assert_saves_change_nothing};

const STATES: &str = "{
  rest = function(state) log('rest'); wait(1); state:go 'roam' end,
  roam = function(state)
    log('roam')
    state:every(1, function() log(word()) end)
    wait(99)
  end,
}";

/// The same machine at the top level, in a prefab, and made in play from a table of the top level's.
fn scripts() -> [String; 3] {
    let make = |states: &str| format!("self:machine('brain', {{ start = 'rest', states = {states} }})");
    let start = "local function word() return 'step' end\n";
    [
        format!("{start}local self = world:object('imp')\n{}", make(STATES)),
        format!(
            "{start}world:prefab('imp', function(self) {} end)\nworld:on('start', function() world:spawn 'imp' end)",
            make(STATES)
        ),
        format!(
            "{start}local states = {STATES}\nworld:on('start', function() local self = world:object('imp')\n{} end)",
            make("states")
        ),
    ]
}

const STATE: &str = "world:get('imp/brain').state";

#[test]
fn only_an_edit_of_the_present_state_starts_it_again() {
    for script in scripts() {
        let mut run = Run::new(&script);
        assert_eq!(run.wait(1.5).logged(), "rest, roam");
        run.edit("log('rest')", "log('nap')");
        run.edit("'step'", "'hop'");
        assert_eq!(run.wait(1.0).logged(), "hop", "{script}");
        let changes = run.edit("log('roam')", "log('wander')");
        assert!(changes.changed.contains(&"restarted imp/brain/roam".into()) && changes.stale == 0, "{changes:?}");
        assert_eq!(run.wait(1.5).logged(), "wander, hop", "{script}");
        run.ask("world:get('imp/brain'):go 'rest'");
        assert_eq!(run.wait(0.5).logged(), "nap", "{script}");
    }
}

#[test]
fn states_come_and_go_and_a_machine_whose_own_is_gone_starts_over() {
    for script in scripts() {
        let mut run = Run::new(&script);
        let changes = run.wait(1.5).edit("  roam =", "  flee = function() log('flee') end,\n  roam =");
        assert_eq!((&changes.dropped[..], &changes.unapplied[..]), (&[][..], &[][..]), "{script}");
        assert_eq!(run.ask(STATE), "roam");
        run.ask("world:get('imp/brain'):go 'flee'");
        let changes = run.wait(0.1).edit("  flee = function() log('flee') end,\n", "");
        assert_eq!(changes.dropped, ["imp/brain state was \"flee\""], "{script}");
        assert_eq!(run.wait(0.1).logged(), "rest, roam, flee, rest");
    }
}

#[test]
fn saves_of_the_same_text_change_nothing() {
    for script in scripts() {
        assert_saves_change_nothing(&script, 3);
    }
}

#[test]
fn a_state_whose_function_failed_starts_again_at_an_edit_elsewhere() {
    let mut run = Run::new(
        "local on = world:switch('on', { active = true })
        world:machine('brain', { start = 'rest', states = {
          rest = function(state) state:when(on, 'roam') end,
          -- more
        } })",
    );
    (0..3).for_each(|_| run.host.step());
    assert!(run.host.reports().any(|report| matches!(report.what, super::What::Error(_))));
    assert_eq!(run.edit("", ""), super::Changes::default());
    let changes = run.edit("-- more", "roam = function() log('roam') end,");
    assert!(changes.changed.contains(&"restarted brain/rest".into()), "{changes:?}");
    assert_eq!(run.wait(0.5).logged(), "roam");
}
