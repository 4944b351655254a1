//! x

pub mod changes;
pub mod export;
pub mod markdown;
pub mod outline;
mod purpose;
pub mod report;
