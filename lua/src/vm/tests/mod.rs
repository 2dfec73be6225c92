//! The rules that make `vm` sound, each with what would break it.

mod allocator;
mod calls;
