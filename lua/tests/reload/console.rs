//! The console and the script's local variables.

use super::*;

const SCRIPT: &str = "
local score, gain = 0, 1
world:every(1, function() score = score + gain; log(score) end)
for i = 1, 2 do
  local own = i
  world:after(9, function() log(own) end)
end
";

#[test]
fn it_reads_and_writes_a_local_that_a_handler_uses() {
    let mut run = Run::new(SCRIPT);
    assert_eq!(run.wait(1.0).ask("score"), "1");
    run.ask("score = 10");
    run.edit("0, 1", "0, 2");
    assert_eq!(run.wait(1.0).ask("score, _G.score"), "12 nil");
    assert_eq!(run.logged(), "1, 12");
}

#[test]
fn a_name_that_several_locals_or_none_have_is_a_global() {
    let mut run = Run::new(SCRIPT);
    run.ask("own, fresh = 7, 8");
    assert_eq!(run.ask("_G.own, _G.fresh"), "7 8");
    assert!(run.wait(9.0).logged().ends_with("1, 2"));
}
