use crate::yard::Yard;

#[test]
fn a_new_scenario_is_clean_passes_its_tests_and_reads_its_tuning() {
    let yard = Yard::with(&[]);
    yard.call("new games/crypt").exits(0).prints(&["ruleyard run games/crypt/crypt.lua"]);
    yard.call("check --strict games/crypt/crypt.lua").exits(0);
    yard.call("test games").exits(0).prints(&["3 passed, 0 failed"]);
    assert!(yard.read("games/crypt/crypt.lua").contains("crypt.yaml"));
    assert!(yard.read("games/crypt/.luarc.json").contains("types"));
    for (name, text) in ruleyard_lua::DEFINITIONS {
        assert_eq!(yard.read(&format!("games/crypt/types/{name}")), *text);
    }
    yard.write("games/crypt/crypt.yaml", "turret: { range: 0.5 }");
    yard.call("test games").exits(1).prints(&["2 passed, 1 failed"]);
}

#[test]
fn a_copy_of_any_bundled_scenario_plays_as_the_original() {
    let yard = Yard::with(&[]);
    for ruleyard_scenarios::Scenario { name, .. } in ruleyard_scenarios::ALL {
        yard.call(&format!("new {name}/mine --from {name}")).exits(0);
        let events = |start: String| {
            let out = yard.call(&format!("{start} --seed 1 --for 2")).exits(0).out;
            // The hash at the end may cover the names of files.
            out.lines().rev().skip(1).map(str::to_owned).collect::<Vec<_>>()
        };
        assert_eq!(events(format!("run {name}/mine/mine.lua")), events(format!("demo {name}")), "{name}");
    }
}

#[test]
fn new_writes_nothing_if_it_would_overwrite_anything() {
    let yard = Yard::with(&[("game/.luarc.json", "mine"), ("file", "mine")]);
    yard.call("new game").exits(2).complains(&[".luarc.json"]);
    yard.call("new file").exits(2);
    yard.call("new other --from arnea").exits(2).complains(&["`arena`"]);
    assert_eq!([yard.read("game/.luarc.json"), yard.read("file")], ["mine"; 2]);
    assert!(!yard.path("game/game.lua").exists() && !yard.path("other").exists());
}

#[test]
fn new_fills_the_folder_that_it_is_in() {
    let yard = Yard::with(&[("my game/notes.txt", "")]);
    assert!(yard.command("new .").current_dir(yard.path("my game")).output().unwrap().status.success());
    assert!(yard.path("my game/my game.lua").is_file());
    yard.call("test").exits(0);
}

#[test]
fn completions_know_commands_flags_and_scenarios() {
    let yard = Yard::with(&[]);
    for shell in ["bash", "zsh", "fish"] {
        yard.call(&format!("completions {shell}")).exits(0).prints(&["sweep", "junit", "tank-duel"]);
    }
    yard.call("completions dos").exits(2);
}

#[test]
fn the_help_of_every_command_has_examples() {
    for command in
        ["", "run", "demo", "new", "check", "test", "replay", "why", "sweep", "tune", "explore", "completions"]
    {
        Yard::with(&[])
            .call(&format!("{command} --help"))
            .exits(0)
            .prints(&[&format!("Examples:\n  ruleyard {command}")]);
    }
}
