use proptest::prelude::*;

use super::*;

fn parsed(name: &str, text: &str) -> Result<Data, Diagnostic> {
    read(&Files::in_memory("main.lua", [(name.to_owned(), text.to_owned())]), name)
}

fn json(name: &str, text: &str) -> String {
    to_json(&parsed(name, text).unwrap_or_else(|error| panic!("{text:?}: {error}"))).unwrap()
}

#[track_caller]
fn refused(name: &str, text: &str, line: u32, cause: &str) {
    let error = parsed(name, text).unwrap_err();
    assert_eq!(error.place(), Some(format!("{name}:{line}")), "{error}");
    assert!(error.summary().contains(cause), "{error}");
}

const UNITS: &str = r#"[{"name":"orc","hp":1200,"speed":1.5,"boss":true},{"name":"imp, red","hp":-3,"boss":false}]"#;

#[test]
fn the_three_formats_give_the_same_table() {
    let yaml = "- {name: orc, hp: 1200, speed: 1.5, boss: true}\n- {name: 'imp, red', hp: -3, boss: false}";
    assert_eq!(json("a.YML", yaml), UNITS);
    assert_eq!(json("a.json", UNITS), UNITS);
    assert_eq!(json("a.csv", "name,hp,speed,boss\norc,1200,1.5,true\n\"imp, red\",-3,,false"), UNITS);
}

#[test]
fn a_csv_file_reads_the_same_however_it_was_exported() {
    for text in [
        "name;hp;speed;boss\r\norc;1200;1,5;TRUE\r\nimp, red;-3;;FALSE\r\n",
        "name;hp;speed;boss\norc;1.200;1,5;TRUE\nimp, red;\u{2212}3;;FALSE",
        "name\thp\tspeed\tboss\norc\t1,200\t1.5\tTrue\nimp, red\t-3\t\tFalse",
        "sep=;\nname;hp;speed;boss\norc;1200;1.5;true\nimp, red;-3;;false",
        "Units,,,\n,,,\nname,hp,speed,boss,\n\norc,\"1,200\",1.5,true,\n,,,\n\"imp, red\",-3,,false,\n,,,\n",
        "# hp, at level 1\nname , hp , speed , boss\norc , +1200 , 15e-1 , true\n\"imp, red\", -3 , , false",
    ] {
        assert_eq!(json("a.csv", text), UNITS, "{text:?}");
    }
}

#[test]
fn codes_and_pairs_in_a_csv_file_stay_text() {
    let cells = r#"["007","3,4","1.2.3","99999999999999999999","e","1e","-",".","inf"]"#;
    let Data::List(rows) =
        parsed("a.csv", &format!("v\n{}", cells[1..cells.len() - 1].replace("\",\"", "\"\n\""))).unwrap()
    else {
        panic!("a CSV file is a list")
    };
    let values = rows.iter().map(|row| row.get("v").unwrap().clone()).collect();
    assert_eq!(to_json(&Data::List(values)).unwrap(), cells);
}

#[test]
fn a_csv_file_that_cannot_be_read_for_sure_names_the_line_and_the_cause() {
    refused("a.csv", "a;b\n\n\nx;1,234", 4, "could mean 1234 or 1.234");
    refused("a.csv", "a,b\n\"1,5\",\"1,250\"", 2, "could mean 1250 or 1.25");
    refused("a.csv", "```csv\na,b\n1,2\n```", 1, "code fence");
    refused("a.csv", "a,b\n1,2\n1,2,3", 3, "no name");
    refused("a.csv", "a,b,a\n1,2,3", 1, "two columns");
    refused("a.csv", "a,b\n\"x,1\ny,2", 2, "never closed");
    refused("a.csv", "a,b\nx,y\nz,\"Run\" or \"hide\"", 3, "after its closing quote");
}

#[test]
fn commas_in_a_tsv_file_are_text() {
    assert_eq!(json("a.tsv", "who, me\tline, text\nI, you\tno"), r#"[{"who, me":"I, you","line, text":"no"}]"#);
    assert_eq!(json("a.tsv", "line\nHalt, you\nGo, now"), r#"[{"line":"Halt, you"},{"line":"Go, now"}]"#);
    assert_eq!(
        json("a.tsv", "\"line, text\"\nHalt, you\nWho; me"),
        r#"[{"line, text":"Halt, you"},{"line, text":"Who; me"}]"#
    );
}

#[test]
fn a_tsv_file_that_is_really_csv_is_read_as_that() {
    for text in [
        "name,hp,speed,boss\norc,1200,1.5,true\n\"imp, red\",-3,,false",
        "# units\nname;hp;speed;boss\t\norc;1200;1,5;true\nimp, red;-3;;false",
        "Units,,,\nname,hp,speed,boss\norc,1200,1.5,true\n\"imp, red\",-3,,false",
    ] {
        assert_eq!(json("a.tsv", text), UNITS, "{text:?}");
    }
}

#[test]
fn quotes_in_a_tsv_file_enclose_cells_only_if_its_writer_quotes() {
    let lines = |text: &str| -> Vec<String> {
        let Data::List(rows) = parsed("a.tsv", text).unwrap() else { panic!("a sheet is a list") };
        rows.iter().map(|row| row.get("line").unwrap().to_string()).collect()
    };
    let sheet = |cells: [&str; 2]| format!("who\tline\nguard\t{}\nthief\t{}\n", cells[0], cells[1]);
    for cells in [
        [r#""Run" or "hide""#, r#""Halt, you""#],
        [r#""Halt!""#, "no"],
        [r#""Halt, you""#, "no, you"],
        [r#""It begins"#, r#"and ends""#],
        [r#""never closed"#, "no"],
    ] {
        assert_eq!(lines(&sheet(cells)), cells);
    }
    assert_eq!(lines(&sheet([r#""""Run"" now""#, "\"two\nlines\""])), ["\"Run\" now", "two\nlines"]);
    assert_eq!(lines(&sheet([r#""Halt, you""#, "no"])), ["Halt, you", "no"]);
    assert_eq!(lines("\"who\"\t\"line\"\n7\t\"Halt\"\n"), ["Halt"]);
}

#[test]
fn an_empty_corner_keys_the_labels_of_the_rows() {
    assert_eq!(json("a.csv", ",fire,ice\nfire,1,2"), r#"[{"":"fire","fire":1,"ice":2}]"#);
    assert_eq!(json("a.csv", ";kind\na;orc\nb;imp"), r#"[{"":"a","kind":"orc"},{"":"b","kind":"imp"}]"#);
    assert_eq!(json("a.csv", ",Units\n,name,hp\n,orc,5"), r#"[{"name":"orc","hp":5}]"#);
}

#[test]
fn yaml_merges_keys_and_the_nearer_one_wins() {
    let text = "a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}";
    assert_eq!(json("a.yaml", text), r#"{"a":{"x":1,"y":2},"b":{"y":3,"x":1}}"#);
    assert_eq!(parsed("a.yaml", "# nothing yet\n").unwrap(), Data::Nil);
}

#[test]
fn mistakes_name_the_line_and_the_fix() {
    refused("a.yaml", "a: 1\nb: 2\na: 3", 3, "`a` is repeated");
    refused("a.yaml", "a:\n\tb: 2", 2, "not tabs");
    refused("a.yaml", "a: 1\nb: !x 2", 2, "in quotes");
    refused("a.yaml", "a: 1\nrules: *|*2", 2, "in quotes");
    refused("a.json", "{\"a\": 1,\n\"a\": 2}", 2, "`a` is repeated");
    refused("a.json", "{\n// hp\n}", 2, "no comments");
    refused("a.yaml", "a: 1\nb:\u{a0}2", 2, "no-break space");
    refused("a.json", "[NaN]", 1, "no NaN");
    refused("a.json", "[1,\n]", 2, "trailing comma");
    assert!(parsed("a.txt", "").unwrap_err().summary().contains(".yaml"));
}

#[test]
fn nesting_is_allowed_up_to_the_limit_and_no_further() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    for name in ["a.json", "a.yaml"] {
        assert_eq!(json(name, &nested(128)), nested(128));
        refused(name, &nested(129), 1, "128 levels");
        refused(name, &"[".repeat(1_000_000), 1, "128 levels");
    }
}

#[test]
fn aliases_cannot_multiply_a_file_past_the_limits() {
    let long_text = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(5000));
    refused("a.yaml", &long_text, 1, "MiB of text");
    let state = ParseState::default();
    assert_eq!((1..20_000_000).find(|_| state.count(0).is_err()), Some(16_000_001));
}

#[test]
fn json_refuses_numbers_that_it_cannot_hold() {
    assert!(to_json(&Data::List(vec![Data::Float(f64::NAN)])).unwrap_err().message.contains("NaN"));
}

fn values() -> impl Strategy<Value = Data> {
    let leaf = prop_oneof![
        Just(Data::Nil),
        any::<bool>().prop_map(Data::Bool),
        any::<i64>().prop_map(Data::Int),
        prop::num::f64::NORMAL.prop_map(Data::Float),
        ".{0,6}".prop_map(Data::Text),
    ];
    leaf.prop_recursive(3, 24, 4, |inner| {
        let map = prop::collection::btree_map("[a-z]{0,3}", inner.clone(), 0..4);
        let map = map.prop_map(|map| Data::Map(map.into_iter().map(|(key, value)| (Data::Text(key), value)).collect()));
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Data::List), map]
    })
}

proptest! {
    #![proptest_config(crate::fuzzing::seeded(1000))]

    #[test]
    fn json_survives_writing_and_reading(data in values()) {
        prop_assert_eq!(from_json(&to_json(&data).unwrap()).unwrap(), data);
    }

    #[test]
    fn any_text_is_read_or_refused_by_name(text in r##"([-a1e0.,;:'"#&*!|<=\[\]{}é\t\n ]|sep=|<<: ){0,40}"##) {
        for name in ["a.csv", "a.tsv", "a.yaml", "a.json"] {
            if let Err(error) = parsed(name, &text) {
                prop_assert_eq!(error.file.as_deref(), Some(name));
            }
        }
    }
}
