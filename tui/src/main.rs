//! The `ruleyard` command.

fn main() {}
