//! One module for each command, with its flags and a `run` function.

pub(crate) mod demo;
pub(crate) mod replay;
pub(crate) mod run;
