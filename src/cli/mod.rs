//! The command line.

mod bench;
mod diff;
mod export;
mod extract;
mod graph;
mod index;
mod ingest;
mod query;
mod review;
mod watch;
mod worker;
