//! One module for each command, with its flags and a `run` function.

pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod demo;
pub(crate) mod explore;
pub(crate) mod new;
pub(crate) mod replay;
pub(crate) mod run;
pub(crate) mod sweep;
pub(crate) mod test;
pub(crate) mod tune;
pub(crate) mod why;
