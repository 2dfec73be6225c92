//! Lua scenarios for the Ruleyard runtime.

mod diagnostic;

pub use diagnostic::{Diagnostic, Fault, printable};
