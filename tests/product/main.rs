//! Tests of the product as its users run it. None needs a server.

mod bench;
mod compatibility;
mod engine;
mod examples;
mod intake;
mod languages;
mod lineage;
mod llm;
mod manual;
mod proof;
mod report;
mod rules;
mod run;
mod running;
mod support;
