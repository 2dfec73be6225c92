use super::outline;

/// The globals that are read, then those that are set.
fn globals(source: &str) -> String {
    let outline = outline(source).unwrap();
    let read = outline.globals_read.into_keys().collect::<Vec<_>>();
    format!("{} / {}", read.join(" "), Vec::from_iter(outline.globals_set).join(" ")).trim().to_owned()
}

/// The options of the one method call in `body`, as `key=value`.
fn options(body: &str) -> Option<String> {
    let source = format!("function f() {body} end");
    let [call] = <[_; 1]>::try_from(outline(&source).unwrap().method_calls).unwrap();
    let pairs = call.options?.into_iter().map(|(key, value)| format!("{key}={}", value.as_deref().unwrap_or("?")));
    Some(pairs.collect::<Vec<_>>().join(" "))
}

#[test]
fn a_global_is_read_unless_it_is_the_whole_target() {
    assert_eq!(globals("a, b.c, d[e], f().g = h, { i = j, [k] = l, m }"), "b d e f h j k l m / a");
    assert_eq!(globals("function a() end function b.c:d() end e:f 'g' ::h:: goto h"), "b e / a");
    assert_eq!(globals("a = -b ^ not c .. #d e = (f)"), "b c d f / a e");
}

#[test]
fn a_local_hides_a_global_from_after_its_declaration_to_the_end_of_its_block() {
    assert_eq!(globals("local a, b <close> = a return b"), "a /");
    assert_eq!(globals("local function a() return a end local b = function() return b end"), "b /");
    assert_eq!(globals("do local a, b b = 1 end a = 1"), "/ a");
    assert_eq!(globals("local a do local a end return a"), "/");
    assert_eq!(globals("if 1 then local a, b elseif a then local c else return b, c end"), "a b c /");
    assert_eq!(globals("local f = function(a, b, ...) return a, b, ... end return a"), "a /");
    assert_eq!(globals("local t function t:m() return self end function t.f() self = 1 end"), "/ self");
}

#[test]
fn a_loop_variable_is_known_in_the_body_alone() {
    assert_eq!(globals("for a = a, 2 do end for b, c in 1 do return b, c end return c"), "a c /");
    assert_eq!(globals("repeat local a, b until a or function() return a end return b"), "b /");
    assert_eq!(globals("while a do local a, b b = a end"), "a /");
}

#[test]
fn names_under_a_local_environment_are_no_globals() {
    assert_eq!(globals("do local _ENV = a b = function() return c, _ENV.d end end return e"), "a e /");
    assert_eq!(globals("_ENV.a = _ENV['b']"), "b / a");
}

#[test]
fn a_global_has_the_first_line_that_reads_it() {
    assert_eq!(outline("a = 1\nf(\na\n)\nreturn a").unwrap().globals_read["a"], 3);
}

#[test]
fn fields_and_calls_count_only_inside_functions() {
    let source = "t.a = { b = 1 } t:m() function f() t.c, t['d'], t[x], e = { g = t.y } function t:h() end
        t\n:n() end t.z = 1";
    let outline = outline(source).unwrap();
    assert_eq!(Vec::from_iter(outline.fields_set).join(" "), "c d e g h");
    assert_eq!(outline.method_calls.iter().map(|call| (call.method, call.line)).collect::<Vec<_>>(), [("n", 3)]);
}

#[test]
fn options_are_known_where_they_are_written_out() {
    for (body, expected) in [
        ("a:m()", ""),
        ("a:m 'name'", ""),
        ("a:m 'name'.x = 1", ""),
        ("a:m { x = 'p', ['y'] = ('q'); 5, [2] = 6 }.z()", "x=p y=q"),
        ("a:m(name, { x = 'p' .. 1, y = { z = 'q' }, w = v or 'r' })", "w=? x=? y=?"),
        ("local c <const>, v = 'p', 'q' a:m { x = c, y = v }", "x=p y=?"),
    ] {
        assert_eq!(options(body).as_deref(), Some(expected), "{body}");
    }
    for body in ["a:m(x)", "a:m(...)", "a:m(x or 'name')", "a:m(x or {})", "a:m(g {})", "a:m { [x] = 1 }"] {
        assert_eq!(options(body), None, "{body}");
    }
}

#[test]
fn what_breaks_the_grammar_has_no_outline() {
    for source in ["a", "a = ", "a = 'b", "a = '\\q'", "f() = 1", "do", "end", "return 1 a()", "a = { 1 2 }", "a = 3x"]
    {
        assert_eq!(outline(source), None, "{source}");
    }
}

#[test]
fn nesting_is_followed_as_deep_as_lua_allows() {
    for (opener, closer) in [("(", ")"), ("{", "}"), ("f{", "}"), ("a:m(", ")"), ("a[", "]")] {
        let nested = |depth| format!("return {}1{}", opener.repeat(depth), closer.repeat(depth));
        assert!(outline(&nested(195)).is_some(), "{opener}");
        assert!(outline(&nested(50_000)).is_none(), "{opener}");
    }
    assert!(outline(&"function f() ".repeat(50_000)).is_none());
    assert!(outline(&format!("return {}a", "- a.b .. ".repeat(50_000))).is_some());
}
