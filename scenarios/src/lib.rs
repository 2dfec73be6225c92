//! The scenarios that come with Ruleyard.
