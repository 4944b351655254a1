//! Tests against real servers, which the scripts in `scripts/` start.

mod model;
mod platform;
#[allow(dead_code, reason = "the other test binary uses the rest")]
#[path = "../product/support.rs"]
mod support;
