//! What can be told from Lua source without running it.
//!
//! All of it stands on one [`lexer`]. It takes any text, since it may run before Lua has checked that text, and its
//! cost is linear in the text.

pub(crate) mod completion;
pub(crate) mod conditions;
pub(crate) mod constants;
pub(crate) mod dotted_call;
pub(crate) mod excerpt;
pub(crate) mod functions;
mod lexer;
pub(crate) mod outline;
pub(crate) mod strings;
#[cfg(test)]
mod tests;
pub(crate) mod variables;

pub(crate) use lexer::is_name;
