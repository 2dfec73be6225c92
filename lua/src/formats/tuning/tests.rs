use proptest::prelude::*;

use super::*;
use crate::formats::data::{from_json, to_json};

const DEFAULTS: &str = r#"{"label":"x","loud":true,"gun":{"range":5,"spread":0.5},"codes":["a"],"extra":[]}"#;

fn tuned(yaml: &str, sets: &[(&str, &str)]) -> Result<Data, Diagnostic> {
    let files = Files::in_memory("t.lua", [("t.yaml".to_owned(), yaml.to_owned())]);
    let overrides = sets.iter().fold(Overrides::default(), |all, (key, value)| all.set(key, value));
    apply(from_json(DEFAULTS).unwrap(), &files, &overrides)
}

fn value(yaml: &str, sets: &[(&str, &str)], key: &str) -> String {
    to_json(tuned(yaml, sets).unwrap_or_else(|error| panic!("{error}")).get(key).unwrap()).unwrap()
}

#[test]
fn an_override_takes_the_type_of_its_default() {
    assert_eq!(value("label: 007", &[], "label"), r#""007""#);
    assert_eq!(value("label: no", &[], "label"), r#""no""#);
    assert_eq!(value("label: 1.10", &[], "label"), r#""1.10""#);
    assert_eq!(value("loud: No", &[], "loud"), "false");
    assert_eq!(value("gun: {range: '2.5', spread: 010}", &[], "gun"), r#"{"range":2.5,"spread":10}"#);
    assert_eq!(value("codes: [007, no]", &[], "codes"), r#"["007","no"]"#);
    assert_eq!(value("extra: {any: [1]}", &[], "extra"), r#"{"any":[1]}"#);
}

#[test]
fn set_wins_over_the_file_which_wins_over_the_defaults() {
    assert_eq!(value("gun: {range: 8}", &[], "gun"), r#"{"range":8,"spread":0.5}"#);
    assert_eq!(value("gun.range: 8", &[("gun.spread", "1")], "gun"), r#"{"range":8,"spread":1}"#);
    assert_eq!(value("gun: {range: 8}", &[("gun.range", "1e3")], "gun"), r#"{"range":1000.0,"spread":0.5}"#);
    assert_eq!(value("", &[("codes", "1,2"), ("codes.2", "b: c")], "codes"), r#"["1","b: c"]"#);
}

#[test]
fn a_key_is_found_among_names_that_have_dots_or_start_alike() {
    let mut table = from_json(r#"{"a": {"x": 1}, "ab": 2, "a.b": {"c": [3, 4]}}"#).unwrap();
    let found = ["a.x", "ab", "a.b.c.2", "a.", "ax"].map(|key| find(&mut table, "", key).ok().cloned());
    assert_eq!(found, [Some(Data::Int(1)), Some(Data::Int(2)), Some(Data::Int(4)), None, None]);
}

#[test]
fn a_file_with_nothing_in_it_changes_nothing() {
    for yaml in ["", "---\n# label: y\n", "gun:\n  # range: 8\n", "{}"] {
        assert_eq!(to_json(&tuned(yaml, &[]).unwrap()).unwrap(), DEFAULTS);
    }
}

#[test]
fn a_mistake_in_the_file_names_its_line_and_the_fix() {
    for (yaml, line, said) in [
        ("gun:\n  rnage: 8", 2, "did you mean `range`"),
        ("gun:\nrange: 8", 2, "did you mean `gun.range`"),
        ("loud: no\nlabel: a\nloud: yes", 3, "`loud` is repeated"),
        ("gun:\n  range: 1,5", 2, "decimal point"),
        ("gun:\n  range: .nan", 2, "must be a number"),
        ("gun:\n  range:", 2, "has no value"),
        ("\nloud: maybe", 2, "true or false"),
        ("\ngun: 5", 2, "keys and their values"),
        ("\nlabel: [a]", 2, "a single value"),
    ] {
        let error = tuned(yaml, &[]).unwrap_err();
        assert_eq!((error.place(), error.fault), (Some(format!("t.yaml:{line}")), Fault::Scenario), "{error}");
        assert!(error.summary().contains(said), "{error}");
    }
}

#[test]
fn a_mistake_in_set_is_a_wrong_call() {
    for (key, text, said) in [("gun.rnage", "1", "`gun.range`"), ("gun", "1", "`gun.range`"), ("loud", "2", "boolean")]
    {
        let error = tuned("", &[(key, text)]).unwrap_err();
        assert_eq!(error.fault, Fault::Usage);
        assert!(error.summary().contains(said), "{error}");
    }
}

#[test]
fn overrides_for_a_script_without_tuning_are_refused() {
    let files = Files::in_memory("t.lua", []);
    assert_eq!(unused(&files, &Overrides::default()), Ok(()));
    assert!(unused(&files, &Overrides::default().set("hp", "1")).unwrap_err().message.contains("`hp`"));
}

proptest! {
    #![proptest_config(crate::fuzzing::seeded(1000))]

    #[test]
    fn no_set_changes_the_type_of_a_default(
        key in r"(gun|range|codes|extra|loud|label|[.01é]){1,3}",
        text in r#"([-+01e.,:_x'"\[\]{}&*é ]|range|inf|nan){0,8}"#,
    ) {
        if let Ok(tuning) = tuned("", &[(&key, &text)]) {
            prop_assert!(tuning.get("gun").and_then(|gun| gun.get("range")?.number()).is_some_and(|n| !n.is_nan()));
            prop_assert!(matches!(tuning.get("loud"), Some(Data::Bool(_))));
            prop_assert!(matches!(tuning.get("codes"), Some(Data::List(_))));
        }
    }
}
