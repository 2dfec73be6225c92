use proptest::prelude::*;

use super::completion::{Expected, Receiver, partial};
use super::constants::without_constants;
use super::dotted_call::dotted_call;
use super::functions::functions;
use super::lexer::{Kind, is_space, tokens, tokens_and_comments};
use super::outline::outline;
use super::strings::string_literals;

fn texts(source: &str) -> String {
    tokens(source).map(|token| token.text).collect::<Vec<_>>().join(" ")
}

fn kinds(source: &str) -> Vec<Kind> {
    tokens(source).map(|token| token.kind).collect()
}

#[test]
fn the_longest_symbol_is_taken() {
    assert_eq!(texts("a....b<<=c>>=~=:::///[=1"), "a ... . b << = c >> = ~= :: : // / [ = 1");
    assert_eq!(kinds("end ends ~ é"), [Kind::Keyword, Kind::Name, Kind::Symbol, Kind::Invalid]);
}

#[test]
fn a_numeral_has_a_sign_only_after_its_exponent_mark() {
    assert_eq!(texts("1e-3-0xe+0x.8P+1+.5"), "1e-3 - 0xe + 0x.8P+1 + .5");
    assert_eq!(kinds("7 7. .7 7.5E+2 0XfF 0xA.8p-1"), [Kind::Number; 6]);
    assert_eq!(kinds("1..2 3x 0x 1e 1e+ 0x1pf 1.2.3"), [Kind::Invalid; 7]);
}

#[test]
fn comments_end_at_their_line_or_their_bracket() {
    assert_eq!(texts("a --b\rc --[==[ ]] \n]==] d --[= e\nf ---[[\ng --[[ h"), "a c d f g");
}

#[test]
fn each_kind_of_line_break_counts_once() {
    let lines = tokens("a\nb\r\nc\n\rd\re\n\n[[\n]] f '\\\r\n\\z\n' g").map(|token| token.line);
    assert_eq!(lines.collect::<Vec<_>>(), [1, 2, 3, 4, 5, 7, 8, 8, 10]);
}

#[test]
fn an_open_quote_ends_with_its_line() {
    assert_eq!(kinds("'a\\'\nb [=[ ]]\nc"), [Kind::OpenString, Kind::Name, Kind::OpenString]);
}

#[test]
fn strings_have_their_values() {
    for (source, value) in [
        (r#"'\a\b\f\n\r\t\v\\\"\''"#, "\x07\x08\x0c\n\r\t\x0b\\\"'"),
        (r"'\65\0661\x43\u{e9}\xc3\xa9\255'", "AB1Céé\u{fffd}"),
        ("\"a\\\r\nb\\z \n c\"", "a\nbc"),
        ("[==[\r\na\\n]]\r\rb]==] -- 'c'", "a\\n]]\n\nb"),
        ("[[]]", ""),
    ] {
        assert_eq!(string_literals(source).collect::<Vec<_>>(), [value], "{source}");
    }
    assert_eq!(string_literals(r"'\q' '\256' '\x4' '\x+4' '\u{}' '\u{80000000}' 'open").count(), 0);
}

#[test]
fn only_the_attribute_is_blanked() {
    assert_eq!(without_constants("local a <const> = '<const>'").unwrap(), "local a         = '<const>'");
    assert_eq!(without_constants("local a <\nconst> = 1").unwrap(), "local a  \n       = 1");
    assert_eq!(without_constants("local a <close> = 1 << const >> 2 -- <const>"), None);
}

#[test]
fn a_function_has_the_lines_that_lua_gives_it() {
    let lines = |source| functions(source).iter().map(|it| (it.first_line, it.last_line)).collect::<Vec<_>>();
    assert_eq!(lines("f(function() -- end\n if a then b('end', [=[ end\n]=]) end --[[ end\n]] end) do end"), [(1, 4)]);
    assert_eq!(lines("function\na\n() end local function\nb\n() end c = function\n() end"), [(1, 3), (5, 5), (6, 6)]);
    assert_eq!(lines("function a()\nwhile 1 do repeat until function() end end\nend function b()"), [(2, 2), (1, 3)]);
}

#[test]
fn a_function_has_the_name_that_it_is_declared_by_or_assigned_to() {
    let names = |source| functions(source).iter().map(|it| it.name.unwrap_or("-")).collect::<Vec<_>>().join(" ");
    assert_eq!(
        names("function a() end\nlocal function b() end\nfunction M.c() end\nfunction M:d() end"),
        "a b M.c M:d"
    );
    assert_eq!(names("local a = function() end\nM.b=function() end\nt = { c = function() end }"), "a M.b c");
    assert_eq!(names("t[a] = function() end\nf(a == function() end)\nb =\nfunction() end"), "- - -");
    assert_eq!(names("function a() b = function() end end\nf(function() function c() end end)"), "b a c -");
    assert_eq!(names("f 'function a' --[[ function b ]] my_function = function() end"), "my_function");
}

#[test]
fn a_hash_changes_with_the_tokens_alone() {
    let hash = |body: &str| functions(&format!("function f() {body} end")).pop().unwrap().hash;
    assert_eq!(hash("return a+1, function() end"), hash("\nreturn --[[ b ]] a + 1 , function ( ) -- c\nend"));
    let bodies = ["a b", "ab", "'a b'", "'a  b'", "\"a b\"", "1", "1.0", "function() a end", "function() b end"];
    assert_eq!(std::collections::HashSet::from(bodies.map(hash)).len(), bodies.len());
}

#[test]
fn functions_are_found_at_any_depth() {
    assert_eq!(functions(&("function() ".repeat(50_000) + &"end ".repeat(50_000))).len(), 50_000);
}

#[test]
fn a_dotted_call_has_its_receiver() {
    let call = |line| dotted_call(line, "open").map(|call| (call.receiver, call.also_with_colon));
    for line in ["x = a.door.open(1)", "if a.door.open {", "'s'..a.door.open 'x' b:opened()", "a.door.open [["] {
        assert_eq!(call(line), Some(("a.door", false)), "{line}");
    }
    assert_eq!(call("a:open(get('b').open())"), Some(("", true)));
    for line in ["a:open()", "a.open = 1", "a.opened()", "a..open()", "f 'a.open()' -- a.open()"] {
        assert_eq!(call(line), None, "{line}");
    }
}

#[test]
fn an_unfinished_line_ends_in_text_or_a_name() {
    let names = |names: &[&'static str]| Receiver::Names(names.to_vec());
    let path = || Receiver::Path("hall/door".into());
    for (line, typed, expected) in [
        ("", "", Expected::Global),
        ("x = a..do", "do", Expected::Global),
        ("f('a', \"it's \\\"h", "it's \\\"h", Expected::Text),
        ("get [=[ha", "ha", Expected::Text),
        ("f(a.b.", "", Expected::Field(names(&["a", "b"]))),
        ("return a.b:op", "op", Expected::Method(names(&["a", "b"]))),
        ("world:get 'hall/door'.p", "p", Expected::Field(path())),
        ("(world:get(\"hall/door\")):", "", Expected::Method(path())),
    ] {
        let found = partial(line).unwrap();
        assert_eq!((&line[found.start..], found.expected), (typed, expected), "{line}");
    }
    for line in ["a -- it's", "x = 1.", "f().a.", "a[1]:", "log('a').", "."] {
        assert_eq!(partial(line), None, "{line}");
    }
}

proptest! {
    #![proptest_config(crate::fuzzing::seeded(2000))]

    #[test]
    fn any_text_is_taken(
        source in r#"(function |end |if |local |get|<const>|--|0x|\\u\{|[-\[\](){}='"\\\n\r .:,1aezxé]){0,40}"#,
    ) {
        let mut end = 0;
        for token in tokens_and_comments(&source) {
            prop_assert!(source[end..token.start].chars().all(is_space));
            prop_assert_eq!(&source[token.start..token.end()], token.text);
            end = token.end();
        }
        prop_assert!(source[end..].chars().all(is_space));
        prop_assert!(functions(&source).iter().all(|function| function.first_line <= function.last_line));
        prop_assert!(without_constants(&source).is_none_or(|blanked| blanked.len() == source.len()));
        prop_assert!(string_literals(&source).all(|value| value.len() < source.len()));
        prop_assert!(dotted_call(&source, "a").is_none_or(|call| source.contains(call.receiver)));
        prop_assert!(partial(&source).is_none_or(|partial| source.is_char_boundary(partial.start)));
        prop_assert!(outline(&source).is_none() || !kinds(&source).contains(&Kind::Invalid));
    }

    #[test]
    fn any_text_survives_being_written_as_a_string(text in any::<String>()) {
        let by_byte: Vec<_> = text.bytes().map(|byte| format!("\\{byte:03}")).collect();
        let source = format!("'{}' \"{}\"", by_byte.concat(), text.escape_default());
        prop_assert_eq!(string_literals(&source).collect::<Vec<_>>(), [&*text, &*text]);
    }
}
