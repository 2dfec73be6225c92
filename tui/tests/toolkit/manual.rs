//! The manual is held to the product: its Lua examples run and pass their tests, and its links lead somewhere.
//!
//! A block fenced as `lua` is a whole scenario. One fenced as `lua continued` is added to the block before it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::yard::Yard;

/// The README and everything under `docs/`, each with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut pages = Vec::new();
    let mut pending = vec![root.join("docs"), root.join("README.md")];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            let text = fs::read_to_string(&path).unwrap();
            pages.push((path, text));
        }
    }
    pages
}

/// The scenarios of a page. What is not Lua is left blank, so that an error gives the page's own line.
fn examples(page: &str) -> Vec<String> {
    let mut examples = Vec::new();
    let mut script = Vec::new();
    let mut inside = false;
    for (number, line) in page.lines().enumerate() {
        match line.trim() {
            "```lua" => {
                script = Vec::new();
                inside = true;
            }
            "```lua continued" => inside = true,
            "```" if inside => {
                examples.push(script.join("\n"));
                inside = false;
            }
            _ if inside => {
                script.resize(number, "");
                script.push(line);
            }
            fence => assert!(!fence.starts_with("```lua"), "this block would not be run: {fence}"),
        }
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
    assert_eq!(examples(page), ["\n\na()", "\n\na()\n\n\n\n\n\nb()", &format!("{}c()", "\n".repeat(11))]);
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

#[test]
fn the_balanced_duel_is_as_the_manual_says() {
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/sweeps.md")).unwrap();
    let yard = Yard::with(&[]);
    yard.call("new duel --from tank-duel").exits(0);
    let summary = yard.call("sweep duel/duel.lua --vary red.damage=100 --seeds 200 --out rows.csv").exits(0).out;
    let row = summary.lines().skip_while(|line| *line != "winner").nth(2).unwrap();
    assert!(manual.lines().any(|line| line.split_whitespace().eq(row.split_whitespace())), "{summary}");
}
