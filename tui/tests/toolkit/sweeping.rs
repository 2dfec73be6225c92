use crate::yard::Yard;

const SUMS: &str = "
local cfg = tuning { a = 1, b = 0, name = 'x' }
world:after(1, function() world:finish { sum = cfg.a + cfg.b, big = cfg.a > 1 } end)";

const DICE: &str = "
local cfg = tuning { sides = 6, bonus = 0, label = 'plain' }
world:after(0.1, function() world:finish { roll = math.random(cfg.sides) + cfg.bonus, label = cfg.label } end)";

const SWEEP_DICE: &str = "sweep dice.lua --vary sides=100,1000 --seeds 4";

fn dice() -> (Yard, String) {
    let yard = Yard::with(&[("dice.lua", DICE)]);
    yard.call(&format!("{SWEEP_DICE} --out all.csv")).exits(0);
    let whole = yard.read("all.csv");
    (yard, whole)
}

#[test]
fn rows_come_in_order_and_the_summary_follows() {
    let done = Yard::with(&[("sums.lua", SUMS)]).call("sweep sums.lua --vary a=1,2 --vary b=-0.1..0.1:0.2 --seeds 2");
    let rows = "\
a,b,seed,time,status,error,big,sum
1,-0.1,0,1,finished,,false,0.9
1,-0.1,1,1,finished,,false,0.9
1,0.1,0,1,finished,,false,1.1
1,0.1,1,1,finished,,false,1.1
2,-0.1,0,1,finished,,true,1.9
2,-0.1,1,1,finished,,true,1.9
2,0.1,0,1,finished,,true,2.1
2,0.1,1,1,finished,,true,2.1

8 runs: 8 finished, 0 timed out, 0 failed
";
    assert!(done.out.starts_with(rows), "{}", done.out);
    done.exits(0).prints(&[
        "100.0% (34 to 100)",
        "1.9 to 1.9",
        "█",
        "highest 2.1: ruleyard run sums.lua --set a=2 --set b=0.1 --seed 0",
    ]);
}

#[test]
fn the_command_for_an_extreme_run_repeats_it() {
    let yard = Yard::with(&[("dice.lua", DICE), ("in.yaml", "[]")]);
    let summary = yard.call(&format!("{SWEEP_DICE} --set bonus=7 --inputs in.yaml --for 5 --out all.csv")).exits(0).out;
    let rows = yard.read("all.csv");
    let best: u32 = rows.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).max().unwrap();
    let line = summary.lines().find_map(|line| line.strip_prefix(&format!("  highest {best}: ruleyard "))).unwrap();
    yard.call(&format!("{line} --format json")).exits(0).prints(&[&format!("\"roll\":{best}")]);
}

#[test]
fn jobs_and_shards_change_no_row() {
    let (yard, whole) = dice();
    yard.call(&format!("{SWEEP_DICE} --jobs 5 --out five.csv")).exits(0);
    assert_eq!(yard.read("five.csv"), whole);
    for shard in 1..=3 {
        yard.call(&format!("{SWEEP_DICE} --shard {shard}/3 --out part.csv --force")).exits(0);
        assert!(yard.read("part.csv").lines().skip(1).eq(whole.lines().skip(shard).step_by(3)));
    }
}

#[test]
fn a_failing_run_is_a_row_and_later_results_add_columns() {
    let script = "local cfg = tuning { n = 0 }
        assert(cfg.n ~= 1, 'at load')
        world:after(1, function()
          assert(cfg.n ~= 2, 'in play')
          while cfg.n == 3 do end
          if cfg.n > 4 then world:finish { ['r' .. cfg.n] = 'é,\"', time = 9 } end
        end)";
    let yard = Yard::with(&[("a.lua", script)]);
    let done = yard.call("sweep a.lua --vary n=1..6 --time-limit 0.2 --out rows.csv").exits(1);
    done.prints(&["2 finished, 1 timed out, 3 failed", "run a.lua --set n=2 --seed 0"]).complains(&["60 simulated"]);
    let text = yard.read("rows.csv");
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines[0], "\u{feff}n,seed,time,status,error,r5,r6,result.time");
    assert_eq!(lines[1..3], ["1,0,0,error,a.lua:2: at load,,,", "2,0,1,error,a.lua:4: in play,,,"]);
    assert!(lines[3].starts_with("3,0,1,error,") && lines[3].contains("time"), "{text}");
    assert_eq!(lines[4..], ["4,0,60,timeout,,,,", r#"5,0,1,finished,,"é,""",,9"#, r#"6,0,1,finished,,,"é,""",9"#]);
}

#[test]
fn a_wrong_sweep_is_refused_before_anything_is_written() {
    let yard = Yard::with(&[("sums.lua", SUMS), ("plain.lua", ""), ("broken.lua", "\nif")]);
    for (call, code, cause) in [
        ("sums.lua --vary nmae=a,b", 2, "`name`"),
        ("sums.lua --vary a=1,two", 2, "two"),
        ("sums.lua --vary a=3..1:1", 2, "empty"),
        ("sums.lua --vary a=1 --vary a=2", 2, "twice"),
        ("sums.lua --vary a=1 --set a=2", 2, "twice"),
        ("sums.lua --vary a=1..9 --seeds 18446744073709551615", 2, "limit"),
        ("sums.lua --seeds 0", 2, "--seeds"),
        ("plain.lua --vary a=1", 2, "tuning"),
        ("broken.lua --seeds 3", 1, "broken.lua:2"),
    ] {
        yard.call(&format!("sweep {call} --out rows.csv")).exits(code).complains(&[cause]);
        assert!(!yard.path("rows.csv").exists(), "{call}");
    }
}

#[test]
fn the_rows_replace_nothing_unasked_and_never_an_input() {
    let (yard, whole) = dice();
    yard.call("sweep dice.lua --out all.csv").exits(2).complains(&["--force"]);
    yard.call("sweep dice.lua --out dice.lua --force").exits(2);
    yard.call("sweep dice.lua --out dice.lua --resume").exits(2);
    assert_eq!([yard.read("all.csv"), yard.read("dice.lua")], [&whole, DICE]);
}

#[test]
fn resume_completes_a_file_that_was_cut_anywhere_or_has_gaps() {
    let (yard, whole) = dice();
    let with_gaps = whole.split_inclusive('\n').step_by(3).collect::<String>();
    let cuts = (0..=whole.len()).step_by(37).map(|end| whole[..end].to_owned());
    for start in cuts.chain([with_gaps, whole.replace('\n', "\r\n"), whole.clone()]) {
        yard.write("cut.csv", &start);
        yard.call(&format!("{SWEEP_DICE} --out cut.csv --resume")).exits(0).prints(&["8 runs"]);
        assert_eq!(yard.read("cut.csv"), whole, "from {start:?}");
    }
}

#[test]
fn resume_keeps_rows_without_playing_them_again_and_can_add_seeds() {
    let (yard, whole) = dice();
    let marked = whole.replace("1000,1,0.1,finished,,plain", "1000,1,0.1,finished,,kept");
    yard.write("all.csv", &marked);
    yard.call("sweep dice.lua --vary sides=100,1000 --seeds 5 --out all.csv --resume").exits(0);
    let rows = yard.read("all.csv");
    assert_eq!((rows.lines().count(), rows.lines().position(|row| row.contains("kept"))), (11, Some(7)));
}

#[test]
fn resume_refuses_a_file_from_another_sweep() {
    let (yard, whole) = dice();
    let refused = |call: &str, file: &str, text: &str| {
        yard.write(file, text);
        yard.call(&format!("{call} --out {file} --resume")).exits(2).complains(&["not from this sweep"]);
        assert_eq!(yard.read(file), text, "{call}");
    };
    for flags in ["--shard 1/2", "--for 9", "--set bonus=1", "--vary bonus=0"] {
        refused(&format!("{SWEEP_DICE} {flags}"), "all.csv", &whole);
    }
    refused("sweep dice.lua --vary sides=100,999 --seeds 4", "all.csv", &whole);
    refused("sweep dice.lua --vary sides=100,1000 --seeds 3", "all.csv", &whole);
    refused(&format!("{SWEEP_DICE} --set bonus=1"), "copy.csv", &whole);
    refused(SWEEP_DICE, "notes.csv", "precious");
    yard.write("dice.lua", &format!("{DICE}\nworld:object('new')"));
    refused(SWEEP_DICE, "all.csv", &whole);
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_endless_runs_and_keeps_the_finished_rows() {
    let script = "local cfg = tuning { n = 0 }
        world:after(0.1, function() if cfg.n % 2 == 1 then world:finish { n2 = cfg.n * 2 } end end)";
    let yard = Yard::with(&[("a.lua", script)]);
    let mut sweep = yard.command("sweep a.lua --vary n=1..4 --for 9999h --jobs 2 --out rows.csv");
    sweep.env("RUST_LOG", "ruleyard::commands::sweep=debug");
    let mut live = crate::live::Live::start(sweep);
    live.see("took a row run=0");
    assert!(yard.read("rows.csv").contains("finished"));
    assert_eq!(live.end_by(rustix::process::Signal::INT), Some(130));
    let rows = yard.read("rows.csv");
    let said = format!("Interrupted after {} of 4", rows.lines().count() - 1);
    assert!(rows.starts_with("n,seed,time,status,error,n2\n1,0,0.1,finished,,2\n"), "{rows}");
    assert!(live.seen.iter().any(|line| line.contains(&said)), "{:?}", live.seen);
}

#[test]
fn an_edit_is_measured_against_an_earlier_sweep() {
    let (yard, _) = dice();
    yard.write("dice.lua", &DICE.replace("bonus = 0, label = 'plain'", "bonus = -2.5, label = 'fancy'"));
    let said = yard.call(&format!("{SWEEP_DICE} --out new.csv --against all.csv")).exits(0).out;
    let line = |name| {
        said.lines().rev().map(str::split_whitespace).map(Vec::from_iter).find(|words| words.first() == Some(&name))
    };
    assert_eq!(line("roll").unwrap()[3..], ["-2.5", "-2.5", "to", "-2.5", "lower"], "{said}");
    assert_eq!(line("label.fancy").unwrap()[1..5], ["0.0%", "100.0%", "+100.0", "points"], "{said}");
    assert!(said.contains("over 8 pairs") && line("time").unwrap().contains(&"same"), "{said}");
    yard.call("sweep dice.lua --set sides=100.0 --seeds 6 --against all.csv")
        .exits(0)
        .prints(&["over 4 pairs", "2 runs that it lacks"]);
}

#[test]
fn texts_that_read_as_one_number_are_each_paired_with_their_own_run() {
    let script = "local cfg = tuning { version = '' }
        world:on('start', function() world:finish { length = #cfg.version } end)";
    let yard = Yard::with(&[("a.lua", script)]);
    yard.call("sweep a.lua --vary version=1.10,1.1,1.100 --out old.csv").exits(0);
    let done = yard.call("sweep a.lua --vary version=1.1,1.10,1.100 --against old.csv").exits(0);
    assert_eq!(done.prints(&["over 3 pairs"]).out.matches("same in every pair").count(), 2);
    yard.call("sweep a.lua --set version=1.10 --against old.csv").exits(0).prints(&["over 1 pair"]);
}

#[test]
fn the_earlier_rows_may_be_standard_output_or_a_spreadsheets() {
    let (yard, whole) = dice();
    yard.write("printed.csv", &yard.call(SWEEP_DICE).out);
    yard.write("saved.csv", &format!("\u{feff}{}\r\n,,,,,,\r\n", whole.replace('\n', "\r\n")));
    for name in ["printed.csv", "saved.csv"] {
        yard.call(&format!("{SWEEP_DICE} --against {name}")).exits(0).prints(&["over 8 pairs"]);
    }
}

#[test]
fn rows_that_cannot_be_paired_are_refused_before_any_run() {
    let (yard, whole) = dice();
    yard.write("cut.csv", &format!("{whole}100,9\n"));
    for (flags, said) in [
        ("--vary sides=7 --against all.csv", "has no run with the values"),
        ("--against all.csv", "varies `sides`"),
        ("--against dice.lua", "not a sweep's rows"),
        ("--against absent.csv", "cannot read"),
        ("--vary sides=100 --against cut.csv", "line 10 is no run"),
        ("--vary sides=100 --against all.csv --out all.csv --force", "that this run reads"),
    ] {
        assert_eq!(yard.call(&format!("sweep dice.lua {flags}")).exits(2).complains(&[said]).out, "");
    }
    assert_eq!(yard.read("all.csv"), whole);
}

#[test]
fn many_keys_are_ranked_on_one_screen() {
    let script = "local cfg = tuning { small = 1, large = 1, idle = 1, middle = 1 }
        world:on('start', function() world:finish { y = cfg.small - 100 * cfg.large + 10 * cfg.middle } end)";
    let call = "sweep a.lua --vary small=1..4 --vary large=1..4 --vary idle=1..4 --vary middle=1..4 --out rows.csv";
    let said = Yard::with(&[("a.lua", script)]).call(call).exits(0).prints(&["no effect: idle"]).out;
    let ranking: Vec<Vec<_>> =
        said.lines().skip(3).take(3).map(|line| line.split_whitespace().take(2).collect()).collect();
    assert_eq!(ranking, [["large", "300"], ["middle", "30"], ["small", "3"]], "{said}");
    assert!(said.lines().count() <= 24, "{said}");
}
