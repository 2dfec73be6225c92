use proptest::prelude::*;

use super::*;
use crate::engine::report::{Report, What};
use crate::session::{Event, Plan, Session};

/// Every kind of line in version 1. It must open for good, so it is never edited.
const SAMPLE: &str = include_str!("version-1.jsonl");

/// The lines that a playback logs.
fn play(recording: Recording) -> Result<Vec<String>, crate::diagnostic::Diagnostic> {
    let mut session = Session::open(Plan::replay(recording, None))?;
    session.start();
    while !session.over() {
        session.step();
    }
    session.finish();
    let logged =
        |event| if let Event::Report(Report { what: What::Log(text), .. }) = event { Some(text) } else { None };
    Ok(session.events().filter_map(logged).collect())
}

fn refusal(text: &str) -> String {
    let error = Recording::parse(text).err().expect("it should be refused");
    format!("{}: {}", error.line.unwrap_or(0), error.summary())
}

#[test]
fn the_sample_of_version_1_plays() {
    let recording = Recording::parse(SAMPLE).unwrap();
    assert!(!recording.cut_short());
    let expected = [
        "old 5 café 3",
        "click 2.5",
        "said hello",
        "console",
        "paused",
        "new 5 café 33",
        "new 5 café 33",
        "last 5 café 3",
    ];
    assert_eq!(play(recording).unwrap(), expected);
}

#[test]
fn a_recording_cut_anywhere_keeps_its_whole_lines() {
    let begun = SAMPLE.find(r#"{"kind":"hash""#).unwrap();
    for (cut, _) in SAMPLE.char_indices() {
        let (left, right) = SAMPLE.split_at(cut);
        let whole = left.split_inclusive('\n').filter(|line| line.ends_with('\n') || right.starts_with('\n'));
        let action_lines = whole.filter(|line| line.contains(r#""tick":"#)).count();
        match Recording::parse(left) {
            Ok(recording) => assert_eq!(recording.entries.len(), action_lines),
            Err(error) => assert!(action_lines == 0 && cut < begun + 60, "cut at {cut}: {error}"),
        }
    }
}

#[test]
fn a_damaged_or_newer_recording_is_refused_with_the_reason() {
    let line_of = |part: &str| SAMPLE.lines().position(|line| line.contains(part)).unwrap() + 1;
    for (good, bad, reason) in [
        (r#""kind":"key""#, r#""kind":"key"#, "not JSON"),
        (r#""kind":"key""#, r#""kind":"kye""#, "kye"),
        (r#""key":"a","tick":3"#, r#""key":"a","tick":0"#, "tick 0"),
        (r#""key":"a","tick":3"#, r#""key":"a","tick":18446744073709551615"#, "cannot follow"),
        (r#""text":"hello","tick":5"#, r#""text":"hello","tick":1"#, "cannot follow"),
        (r#""kind":"reload","load":1"#, r#""kind":"reload","load":9"#, "load 9"),
        (r#""to":31"#, r#""to":99"#, "forwards"),
        (r#""hash":""#, r#""hash":"x"#, "not a hash"),
    ] {
        let said = refusal(&SAMPLE.replacen(good, bad, 1));
        assert!(
            said.starts_with(&format!("{}: this recording is damaged", line_of(good))) && said.contains(reason),
            "{said}"
        );
    }
    assert!(refusal(&SAMPLE.replace(r#""version":1"#, r#""version":2"#)).contains("newer"));
    assert!(refusal("").contains("empty"));
    assert!(refusal(r#"{"tick":0,"event":"start"}"#).contains("not a Ruleyard recording"));
}

#[test]
fn a_recording_cannot_raise_the_memory_limit() {
    let greedy = Recording::parse(&SAMPLE.replace("1073741824", "99999999999999")).unwrap();
    assert_eq!(greedy.setup.limits.memory, 1 << 30);
}

proptest! {
    #![proptest_config(crate::fuzzing::seeded(150))]

    #[test]
    fn a_shuffled_or_altered_recording_is_refused_or_plays_to_an_end(
        edits in prop::collection::vec((0..4_u8, any::<prop::sample::Index>(), any::<prop::sample::Index>()), 1..4),
    ) {
        let mut lines: Vec<String> = SAMPLE.lines().map(str::to_owned).collect();
        for (edit, one, other) in edits {
let one = one.index(lines.len());
let digit = other.index(10);
let other = other.index(lines.len());
            match edit {
                0 => drop(lines.remove(one)),
                1 => lines.insert(other, lines[one].clone()),
                2 => lines.swap(one, other),
                _ => {
                    if let Some(at) = lines[one].rfind(|c: char| c.is_ascii_digit()) {
                        lines[one].replace_range(at..=at, &digit.to_string());
                    }
                }
            }
        }
        if let Err(error) = Recording::parse(&lines.join("\n")).and_then(play) {
            prop_assert!(!error.message.is_empty());
        }
    }
}
