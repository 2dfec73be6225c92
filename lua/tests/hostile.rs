//! Every type of value is thrown at every function and operator, also at the memory limit. Nothing may crash, and
//! under a memory checker nothing may be misread.

use std::fmt::Write;
use std::time::Duration;

use ruleyard_lua::{Diagnostic, Fault, Files, Host, Input, Setup, What, vocabulary};

fn load(memory: usize) -> Host {
    let mut words = "return {".to_owned();
    for kind in vocabulary() {
        let fields = [kind.options, kind.fields].concat().join(" ");
        write!(words, "[{:?}] = {{ {:?}, {fields:?} }},", kind.kind, kind.methods.join(" ")).unwrap();
    }
    let files = [("hostile.lua".into(), include_str!("hostile.lua").into()), ("words.lua".into(), words + "}")];
    let mut setup = Setup::new(Files::in_memory("hostile.lua", files));
    setup.limits.memory = memory;
    setup.limits.time = Duration::from_secs(3600);
    let mut host = Host::load(setup).unwrap_or_else(|problem| panic!("{problem}"));
    host.step();
    host
}

fn ask(host: &mut Host, line: &str) -> Result<String, Diagnostic> {
    host.apply(Input::Lua(line.into()));
    let halted = host.halted().cloned();
    let answer = host.reports().find_map(|report| match report.what {
        What::Console { result, .. } => Some(result),
        _ => None,
    });
    halted.map_or_else(|| answer.expect(line), Err)
}

fn number(host: &mut Host, line: &str) -> usize {
    ask(host, line).unwrap_or_else(|problem| panic!("{line}: {problem}")).parse().unwrap()
}

#[test]
fn every_hot_path_takes_any_two_values() {
    let mut host = load(64 << 20);
    let values = number(&mut host, "#values()");
    for path in 1..=number(&mut host, "#HOT") {
        assert_eq!(number(&mut host, &format!("throw_pairs({path})")), values * values);
    }
}

#[test]
fn every_function_method_and_field_takes_random_values_and_the_world_runs_on() {
    let mut host = load(16 << 20);
    let start = host.checkpoint();
    let targets = number(&mut host, "#targets()");
    assert!(targets > 500, "{targets}");
    for target in 1..=targets {
        host.restore(&start).unwrap();
        if let Err(problem) = ask(&mut host, &format!("throw_random({target})")) {
            assert_eq!(problem.fault, Fault::Limit, "{target}: {problem}");
        }
        (0..2).for_each(|_| host.step());
        assert_eq!(number(&mut host, "1 + 1"), 2);
    }
}

#[test]
fn memory_may_run_out_at_any_point_of_a_hot_path() {
    let mut host = load(0);
    let paths = number(&mut host, "#ALLOCATING");
    let expected: Vec<_> = (1..=paths).map(|path| ask(&mut host, &format!("ALLOCATING[{path}]()")).unwrap()).collect();
    assert_eq!(ask(&mut host, "fill()").unwrap_err().fault, Fault::Limit);
    for path in 1..=paths {
        let mut refusals = 0;
        // Each try has a little more room than the last, until the path gets through.
        for room in (0..).map(|step: usize| step + step * step / 8) {
            match ask(&mut host, &format!("squeeze({path}, {room})")) {
                Ok(answer) => {
                    assert_eq!(answer, expected[path - 1]);
                    break;
                }
                Err(problem) => assert_eq!(problem.fault, Fault::Limit, "{path}: {problem}"),
            }
            refusals += number(&mut host, "squeezed and 1 or 0");
            assert!(room < 5000, "{path} never gets through");
        }
        assert!(refusals > 0, "{path} never met the limit");
    }
}
