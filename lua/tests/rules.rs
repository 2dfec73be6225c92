//! The rules, tested in Lua as users write it. Each file in `rules/` is one test here.

use std::path::Path;

use ruleyard_lua::{Files, Host, Setup};

fn run(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules").join(name).with_extension("lua");
    let setup = Setup::new(Files::on_disk(&path, None).unwrap());
    let load = || Host::load(setup.clone()).unwrap_or_else(|problem| panic!("{problem}"));
    let tests = load().tests();
    assert!(!tests.is_empty(), "{name} has no tests");
    let failed = |(index, test)| load().run_test(index).err().map(|problem| format!("{test}: {problem}"));
    let failures: Vec<String> = tests.iter().enumerate().filter_map(failed).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}

macro_rules! files {
    ($($name:ident),* $(,)?) => {
        $(#[test]
        fn $name() {
            run(stringify!($name));
        })*

        #[test]
        fn every_file_is_run() {
            for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules")).unwrap() {
                let path = entry.unwrap().path();
                assert!([$(stringify!($name)),*].contains(&path.file_stem().unwrap().to_str().unwrap()), "{path:?}");
            }
        }
    };
}

files!(
    areas,
    armor_rules,
    bodies,
    carrying,
    combat,
    cooldowns,
    effects,
    finding,
    keys,
    language,
    libraries,
    logic,
    machines,
    meetings,
    objects,
    params,
    portals,
    routes,
    scans,
    sensors,
    stats,
    tables,
    time,
    vectors
);
