//! Tests against real servers, which the scripts in `scripts/` start.
#![allow(dead_code)]

mod model;
mod platform;
#[path = "../product/support.rs"]
mod support;
