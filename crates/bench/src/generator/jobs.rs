//! The JCL that runs generated programs.

use super::File;
use super::plan::{self, Plan};

pub const LINES: usize = 9;

pub(super) fn write(plan: &Plan, index: usize) -> Option<File> {
    if !plan::starts_job(index) {
        return None;
    }
    let (program, folder, records) = (plan::name(index), plan::folder(index), plan.records_of(index));
    let data_set = |record: usize| format!("BANK.{}.{}", records[record].folder.to_uppercase(), records[record].prefix);
    let text = format!(
        "//J{index:07} JOB (BANK),'NIGHTLY',CLASS=A,MSGCLASS=X\n\
         //*\n\
         //* RUNS {program}\n\
         //*\n\
         //STEP010  EXEC PGM={program}\n\
         //STEPLIB  DD DSN=BANK.LOADLIB,DISP=SHR\n\
         //INFILE   DD DSN={},DISP=SHR\n\
         //OUTFILE  DD DSN={},DISP=MOD\n\
         //SYSOUT   DD SYSOUT=*\n",
        data_set(1),
        data_set(2)
    );
    Some(File { path: format!("{folder}/jcl/J{index:07}.jcl"), text, planted: None })
}
