//! The manual is held to the product: its Lua examples run and pass their tests, and its links lead somewhere.
//!
//! A block fenced as `lua` is a whole scenario, unless its note names a file of tests. One fenced as `lua continued` is
//! added to the block before it. `tests/commands.rs` runs the commands.

use std::fs;

use crate::pages::{blocks, pages};
use crate::yard::Yard;

/// The scenarios of a page. What is not Lua is left blank, so that an error gives the page's own line.
fn examples(page: &str) -> Vec<String> {
    let mut examples: Vec<String> = Vec::new();
    for block in blocks(page).iter().filter(|block| block.language == "lua" && !block.note.ends_with("_test.lua")) {
        let before = examples.last().filter(|_| block.note == "continued").cloned().unwrap_or_default();
        let blank = "\n".repeat(block.offset - before.lines().count());
        examples.push(before + &blank + &block.text);
    }
    examples
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    page.lines().filter(|line| line.starts_with('#')).map(|heading| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    })
}

#[test]
fn examples_are_found_with_their_lines() {
    let page = "text\n```lua\na()\n```\n```sh\nls\n```\n```lua continued\nb()\n```\n```lua\nc()\n```";
    assert_eq!(examples(page), ["\n\na()\n", "\n\na()\n\n\n\n\n\nb()\n", &format!("{}c()\n", "\n".repeat(11))]);
}

#[test]
fn every_example_runs_and_passes_its_tests() {
    let mut tested = 0;
    for (path, text) in pages() {
        let name = format!("{}.lua", path.file_stem().unwrap().display());
        for example in examples(&text) {
            let yard = Yard::with(&[(&name, &example)]);
            yard.call(&format!("run {name} --headless --for 5 --seed 0")).exits(0);
            if example.contains("test(") {
                yard.call(&format!("test {name}")).exits(0);
                tested += 1;
            }
        }
    }
    assert!(tested > 0, "no example with a test was found");
}

#[test]
fn every_link_within_the_repository_leads_somewhere() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || anchors(&fs::read_to_string(&target).unwrap()).any(|known| known == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_tutorial_lists_every_bundled_scenario() {
    let (_, tutorial) = pages().into_iter().find(|(path, _)| path.ends_with("tutorial.md")).unwrap();
    for scenario in ruleyard_scenarios::ALL {
        assert!(tutorial.contains(&format!("/{0}/{0}.lua)", scenario.name)), "{} is missing", scenario.name);
    }
}
