use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{DamageType, Modifier, RuleContext, RuleError, Rules};

/// Armor on which every chance above 0 comes up.
#[derive(Default)]
struct Lucky {
    consumables: Vec<u32>,
    fired: Vec<String>,
}

impl RuleContext for Lucky {
    fn chance(&mut self, percent: f64) -> bool {
        percent > 0.0
    }

    fn spend(&mut self, consumable: usize) -> bool {
        self.consumables.get_mut(consumable).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }

    fn fired(&mut self, modifier: Modifier) {
        self.fired.push(modifier.to_string());
    }
}

fn rules(text: &str) -> Rules {
    text.parse().unwrap()
}

fn hit(text: &str, points: f64, zone: Option<i64>) -> f64 {
    rules(text).apply(points, DamageType::Code(5), zone, &mut Lucky::default())
}

#[test]
fn each_modifier_treats_healing_zero_and_damage_by_its_rule() {
    for (modifiers, expected) in [
        ("*-2", [12.0, 0.0, -6.0]),
        ("C4", [-4.0, 0.0, 3.0]),
        ("F4", [-6.0, 4.0, 4.0]),
        ("+4", [-10.0, 4.0, 7.0]),
        ("-4", [-2.0, 0.0, 0.0]),
        ("X3", [0.0, 0.0, 3.0]),
        ("D6", [-6.0, 0.0, 0.0]),
        ("&", [6.0, 0.0, 3.0]),
        ("^", [0.0, 0.0, 3.0]),
        (">0,+1", [-6.0, 0.0, 4.0]),
        ("<0,+1", [-7.0, 0.0, 3.0]),
        ("%50,*2", [-12.0, 0.0, 6.0]),
        ("%0,*2", [-6.0, 0.0, 3.0]),
        ("$0,*2", [-6.0, 0.0, 3.0]),
        ("*0,F1", [1.0, 1.0, 1.0]),
    ] {
        let results = [-6.0, 0.0, 3.0].map(|points| hit(&format!("5|{modifiers}"), points, None));
        assert_eq!(results.map(f64::to_bits), expected.map(f64::to_bits), "{modifiers} gave {results:?}");
    }
}

#[test]
fn comparisons_forgive_float_noise() {
    let noisy = 0.1 + 0.2;
    for text in ["5|X0.3", "5|>0.3,*0", "5|D0.3000000001", "5|<0.3000000001,*0"] {
        assert_eq!(hit(text, noisy, None), noisy, "{text}");
    }
    assert_eq!(hit("5|-0.3,F2", -noisy, None), 2.0);
}

#[test]
fn a_question_mark_yields_only_to_rows_that_named_the_type_and_sign() {
    for (text, expected) in [
        ("5|+1|?|*10", 2.0),
        ("5||?|*10", 1.0),
        ("5|>9,+1|?|*10", 1.0),
        ("5-|+1|?|*10", 10.0),
        ("*|+1|?|*10", 20.0),
        ("?|+1|?|*10", 20.0),
        ("5,*|+1|?|*10", 2.0),
        ("5|*-1|5-|*10|?+|*10", -1.0),
    ] {
        assert_eq!(hit(text, 1.0, None), expected, "{text}");
    }
}

#[test]
fn a_hit_runs_the_common_rows_and_those_of_its_zone() {
    let text = "5|+1|Z|0,1|?|*10|Z|1|5|+100|Z|?|*|*-1|Z|1,2|?|*1000";
    let results = [Some(0), Some(1), Some(2), Some(3), None].map(|zone| hit(text, 1.0, zone));
    assert_eq!(results, [20.0, 120.0, -2000.0, -2.0, -2.0]);
}

#[test]
fn only_modifiers_that_did_something_are_reported() {
    let rules = rules("5|>1,$1,*2,C100|*|%50,F9");
    let mut armor = Lucky { consumables: vec![0, 1], ..Lucky::default() };
    let results = [(); 2].map(|()| rules.apply(5.0, DamageType::Code(5), None, &mut armor));
    assert_eq!(results, [10.0, 9.0]);
    assert_eq!(armor.fired, ["$1", "*2", "%50", "%50", "F9"]);
    assert_eq!(rules.consumables_needed(), 2);
}

#[test]
fn wire_form_has_no_blanks_names_or_empty_modifiers() {
    let text = " c2a-rules: Fire+ , impact- | * 0.50,, C 1e2 ,|\n l || Z | 1, ? | ?- | & |";
    assert_eq!(rules(text).to_string(), "5+,-1-|*0.5,C100|L||Z|1,?|?-|&");
    assert!(rules(" \n").is_empty());
}

#[test]
fn an_error_gives_the_column_the_text_and_the_fix() {
    for (text, column, message, help) in [
        ("5|/2", 3, "`/2`", "Cv"),
        ("5| *2,  C", 9, "`C` needs one number", "Cv"),
        ("é,fyre|*2", 1, "`é`", "a number"),
        ("1,\u{a0}fyre+|*2", 4, "`fyre+`", "`fire`"),
        ("5|*2|6", 6, "`6` has no `|`", "types|modifiers"),
        ("5|*2||*3", 6, "no types", "types|modifiers"),
        ("5|c5", 3, "capital", "Cv"),
        ("5|*nan", 3, "one number", "*v"),
        ("5|*1e999", 3, "one number", "*v"),
        ("5|*2 C5", 3, "one number", "commas"),
        ("5|%", 3, "one number", "%v"),
        ("5|$-1", 3, "index", "$i"),
        ("5|&*2", 3, "comma", "&"),
        ("Z|front", 3, "`front`", "Z|0,1"),
        ("Z|", 3, "no zone", "Z|0,1"),
        ("z|1", 1, "`z`", "capital"),
        ("c2a-rules:1.5|*2", 11, "`1.5`", "a number"),
    ] {
        let error: RuleError = text.parse::<Rules>().unwrap_err();
        assert!(error.column == column && error.message.contains(message), "{text}: {error}");
        assert!(error.help.contains(help), "{text}: {}", error.help);
    }
}

#[test]
fn an_explanation_has_a_line_for_each_row() {
    let expected = [
        "cold, type 50 (healing only): reduce to 0",
        "LBA: leave as it is",
        "any other type in zone 0 or any other zone: if above 15, spend one of consumable 0 or stop, cap at 3",
    ];
    assert_eq!(rules("3,50-|*0|L||Z|0,?|?|>15,$0,C3").explain(), expected);
}

#[test]
fn rows_that_no_hit_gets_through_are_named() {
    for (text, gate) in [
        ("5|%0,*2", "%0"),
        ("5|>5,<3,*2", "<3"),
        ("5+|<0,*2", "<0"),
        ("*|C10|fire|>10,*2", ">10"),
        ("5|X4|5|&,>4,*2", ">4"),
        ("Z|1|?|*0|Z|1|6|>0,*2", ">0"),
    ] {
        let dead = rules(text).dead_rows();
        assert!(dead.len() == 1 && dead[0].contains(&format!("past `{gate}`")), "{text}: {dead:?}");
    }
    assert_eq!(rules("Z|0|Z|1|*|*2").dead_rows(), ["`Z|0` has no rows"]);
    for text in ["5|C10|*|>10,*2", "5|%50,C1|5|>1,*2", "Z|0|*|*0|Z|?|*|>1,*2", "5|*-1|5+|<0,*2"] {
        assert_eq!(rules(text).dead_rows(), [""; 0], "{text}");
    }
}

fn rule_text(number: &str) -> impl Strategy<Value = String> + use<> {
    let types = r"([-]?[1-3]|L|fire|\*|\?)[+-]?";
    let modifier = format!(r"([-+*<>CFXD]-?{number}|&|\^|%-?[05]|\$[01])");
    let row = format!(r"(Z\|[012?](,[012?])?|{types}(,{types})?\|({modifier}(, ?{modifier}){{0,3}})?)");
    prop::string::string_regex(&format!(r"{row}(\|{row}){{0,5}}")).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn rules_survive_printing_and_parsing(text in rule_text(r"[0-9]{1,3}(\.[0-9]{1,20})?(e-?[0-9]{1,2})?")) {
        let wire = rules(&text).to_string();
        prop_assert!(!wire.contains([' ', 'f']));
        prop_assert_eq!(rules(&wire), rules(&text));
    }

    #[test]
    fn any_text_is_rules_or_an_error_within_it(text in r"([-|,|+*?ZLCF&%$<.e0-9 ]|\PC){0,16}") {
        match text.parse::<Rules>() {
            Ok(parsed) => prop_assert_eq!(rules(&parsed.to_string()), parsed),
            Err(error) => prop_assert!((1..=text.chars().count() + 1).contains(&error.column)),
        }
    }

    #[test]
    fn no_amount_overflows(text in rule_text("(0|1e308)"), points in prop::sample::select(vec![f64::MIN, 1e300])) {
        prop_assert!(hit(&text, points, Some(1)).is_finite());
    }

    #[test]
    fn no_hit_gets_through_a_row_called_dead(text in rule_text("[0-4]"), gate in "[<>]-?[0-4]") {
        // Only the last row spends consumable 2, so what is left of it shows whether a hit got past the gate.
        let rules = rules(&format!("{text}|*|{gate},$2"));
        let dead = rules.dead_rows().iter().any(|row| row.contains("$2"));
        let mut armor = Lucky { consumables: vec![99, 0, 1], ..Lucky::default() };
        for code in -3..=5 {
            for zone in 0..=3 {
                for halves in -12..=12 {
                    rules.apply(f64::from(halves) / 2.0, DamageType::Code(code), Some(zone), &mut armor);
                }
            }
        }
        prop_assert!(!dead || armor.consumables[2] == 1);
    }
}
