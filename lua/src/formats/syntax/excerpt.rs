//! Cuts one statement out of a line that may hold several.

use super::lexer::{Kind, Token, tokens};

/// The first call of `:method` on `line`, with an ellipsis if it goes on below.
pub(crate) fn call_on(line: &str, method: &str) -> Option<String> {
    let tokens: Vec<_> = tokens(line).collect();
    let name = tokens.windows(2).position(|two| two[0].text == ":" && two[1].text == method)? + 1;
    Some(excerpt(line, &tokens, name, |depth, _, _| depth == 0))
}

/// The first assignment to `name` on `line`, as a variable or as a field.
pub(crate) fn assignment_on(line: &str, name: &str) -> Option<String> {
    let tokens: Vec<_> = tokens(line).collect();
    let is_target = |index: usize| {
        let continues_targets = |token: &&Token| token.kind == Kind::Name || matches!(token.text, "," | ".");
        let equals = tokens[index + 1..].iter().take(32).find(|token| !continues_targets(token));
        let is_last_name = tokens.get(index + 1).is_some_and(|next| matches!(next.text, "," | "="));
        let is_option = index > 0 && tokens[index - 1].text == "{";
        tokens[index].text == name && is_last_name && !is_option && equals.is_some_and(|token| token.text == "=")
    };
    let target = (0..tokens.len()).find(|&index| is_target(index))?;
    let mut first = target;
    while let Some(before) = start_of(&tokens, first).checked_sub(2).filter(|&at| tokens[at + 1].text == ",") {
        first = before;
    }
    Some(excerpt(line, &tokens, first, |depth, last, next| {
        let goes_on = next.kind == Kind::Symbol || matches!(next.text, "and" | "or") || !ends_value(last);
        depth == 0 && (!goes_on || matches!(next.text, ";" | ")" | "}"))
    }))
}

fn ends_value(token: &Token) -> bool {
    matches!(token.kind, Kind::Name | Kind::Number | Kind::String)
        || matches!(token.text, ")" | "]" | "}" | "end" | "true" | "false" | "nil" | "...")
}

fn nesting(token: &Token) -> i32 {
    match token.text {
        "(" | "[" | "{" | "function" | "if" | "do" => 1,
        ")" | "]" | "}" | "end" => -1,
        _ => 0,
    }
}

/// Where the chain of fields, indexes and calls that ends at `last` begins.
fn start_of(tokens: &[Token], last: usize) -> usize {
    let mut depth = 0;
    for index in (1..=last).rev() {
        depth -= nesting(&tokens[index]);
        let token = &tokens[index];
        let before = &tokens[index - 1];
        let is_suffix = (nesting(token) > 0 || token.kind == Kind::String) && ends_value(before);
        if depth <= 0 && !is_suffix && ![token, before].iter().any(|token| matches!(token.text, "." | ":")) {
            return index;
        }
    }
    0
}

/// From the start of the chain at `name`, to where `ends` says, given the depth and the tokens on either side.
fn excerpt(line: &str, tokens: &[Token], name: usize, ends: impl Fn(i32, &Token, &Token) -> bool) -> String {
    let mut depth = 0;
    let mut last = name;
    while let Some(next) = tokens.get(last + 1).filter(|next| last == name || !ends(depth, &tokens[last], next)) {
        depth += nesting(next);
        last += 1;
    }
    let more = if depth > 0 || !ends_value(&tokens[last]) { " …" } else { "" };
    format!("{}{more}", &line[tokens[start_of(tokens, name)].start..tokens[last].end()])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_call_is_cut_out_with_its_receiver_and_its_arguments() {
        for (line, method, call) in [
            ("if a then victim:damage(f(50)) end", "damage", "victim:damage(f(50))"),
            ("x = world:get 'a':spawn { 1 } y()", "spawn", "world:get 'a':spawn { 1 }"),
            ("log(1) guards[i + 1].eye:on('rise', function()", "on", "guards[i + 1].eye:on('rise', function() …"),
        ] {
            assert_eq!(call_on(line, method).as_deref(), Some(call));
        }
        assert_eq!(call_on("-- a:damage(1)", "damage"), None);
    }

    #[test]
    fn an_assignment_is_cut_out_with_all_its_targets() {
        for (line, name, statement) in [
            ("world:key('a', function() lever.active = true end)", "active", "lever.active = true"),
            ("if n then n = n + f(1) or 2 log(n) end", "n", "n = n + f(1) or 2"),
            ("  a.on, b.color = false, 'grey' -- off", "color", "a.on, b.color = false, 'grey'"),
            ("f { pos = 1 }; hero.pos = {", "pos", "hero.pos = { …"),
        ] {
            assert_eq!(assignment_on(line, name).as_deref(), Some(statement));
        }
    }

    proptest! {
        #![proptest_config(crate::fuzzing::seeded(2000))]

        #[test]
        fn an_excerpt_is_a_part_of_any_line(line in "(a|:a|end| |[.,=(){}'é]){0,12}") {
            for excerpt in [call_on(&line, "a"), assignment_on(&line, "a")].into_iter().flatten() {
                prop_assert!(line.contains(excerpt.trim_end_matches(" …")));
            }
        }
    }
}
