//! The stated limits. Each is far above what real estates have.

pub const FILE_BYTES: u64 = 64 << 20;
/// Of a line of mainframe source.
pub const LINE_BYTES: usize = 32_760;
pub const COPY_DEPTH: usize = 50;
/// Of one file with its copybooks in place.
pub const EXPANDED_TOKENS: usize = 8_000_000;
pub const EXPANDED_LINES: usize = 2_000_000;
pub const EXPANDED_BYTES: usize = 256 << 20;
/// Of one JCL file with its procedures in place, and again of its control cards.
pub const JOB_LINES: usize = 200_000;
/// The system itself allows 255.
pub const JOB_STEPS: usize = 2_000;
/// The system's own limit on nested procedures, doubled for included members.
pub const PROCEDURE_DEPTH: usize = 30;
/// Of IF statements in a job, and of brackets in a condition of a job, a sort or a table.
pub const CONDITION_DEPTH: usize = 50;

pub fn size_fault(bytes: u64) -> Option<String> {
    (bytes > FILE_BYTES).then(|| format!("larger than the limit of {} MB", FILE_BYTES >> 20))
}
