//! From statements to rules, for every language: control flow, values and plumbing.

pub mod ir;

use crate::model::Procedure;

/// The facts of each routine, in the order of `program.routines`.
pub fn analyse(_program: ir::Program) -> Vec<Procedure> {
    todo!()
}
