//! The scenarios that come with Ruleyard, embedded so that they run without a checkout.
//!
//! Each is a folder of this crate: `NAME/NAME.lua` is its script, and that script's first comment is its summary.

/// A bundled scenario.
#[derive(Debug)]
#[non_exhaustive]
pub struct Scenario {
    /// The name of its folder, and of its script less `.lua`.
    pub name: &'static str,
    /// What it shows, in one line.
    pub summary: &'static str,
    /// The path within its folder, with `/` between the parts, and the text of each file.
    pub files: &'static [(&'static str, &'static str)],
}

/// Every bundled scenario, in order of name.
pub static ALL: &[Scenario] = include!(concat!(env!("OUT_DIR"), "/all.rs"));

/// The scenario of exactly that name.
pub fn find(name: &str) -> Option<&'static Scenario> {
    ALL.iter().find(|scenario| scenario.name == name)
}
