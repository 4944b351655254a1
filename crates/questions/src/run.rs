//! One run, as its folder holds it.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;
use shallflow_artifacts::validation::Validation;
use shallflow_artifacts::{REPORT, SUMMARY, VALIDATION, stored};
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_render::report::Published;
use shallflow_review::{Log, Recorder};
use shallflow_settings::Settings;
use shallflow_wording::phrases::printable;

use crate::flows::Flows;
use crate::search::Catalogue;

/// The size and the time of `validation.json` and of the report's page.
type Stamp = [Option<(u64, SystemTime)>; 2];

pub struct Run {
    pub(crate) dir: PathBuf,
    pub(crate) validation: Validation,
    pub(crate) report: Option<Published>,
    pub(crate) settings: Settings,
    pub(crate) catalogue: OnceCell<Catalogue>,
    pub(crate) flows: OnceCell<Flows>,
    stamp: Stamp,
}

/// One answer, in both its forms.
pub struct Reply {
    pub text: String,
    pub json: Value,
}

impl Reply {
    pub(crate) fn new(lines: &[String], json: Value) -> Self {
        let lines = lines.iter().flat_map(|text| text.split('\n'));
        Self { text: lines.map(|line| printable(line).trim_end().to_owned() + "\n").collect(), json }
    }
}

fn stamp(dir: &Path) -> Stamp {
    [dir.join(VALIDATION), dir.join(REPORT).join("index.html")]
        .map(|path| fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok())
}

impl Run {
    pub fn open(dir: &Path, settings: &Settings) -> Result<Self> {
        loop {
            let before = stamp(dir);
            let read = stored::read(dir).and_then(|validation| Ok((validation, Published::open(dir)?)));
            // Otherwise the two may be of different runs.
            if stamp(dir) == before {
                let ((mut validation, report), (catalogue, flows)): ((Validation, _), _) = (read?, Default::default());
                validation.restore_named();
                let (dir, settings) = (dir.to_owned(), settings.clone());
                return Ok(Self { dir, validation, report, settings, catalogue, flows, stamp: before });
            }
        }
    }

    /// Whether the folder still holds this run.
    pub fn is_current(&self) -> bool {
        stamp(&self.dir) == self.stamp
    }

    pub fn summary(&self) -> Result<String> {
        let path = self.dir.join(SUMMARY);
        let text = fs::read_to_string(&path)
            .map_err(|cause| Error::at(ErrorKind::Stored, &path, cause).with_hint("run `shallflow extract` again"))?;
        // The addresses of its links are of no use without a browser.
        let is_address = |line: &&str| line.starts_with('[') && line.contains("]: ");
        Ok(text.lines().filter(|line| !is_address(line)).flat_map(|line| [line, "\n"]).collect())
    }

    /// The decisions as they are now, since they change without a new run.
    pub(crate) fn reviews(&self) -> Result<Recorder<'_>> {
        Ok(Recorder::new(&Log::open(&self.dir, &self.settings.report)?, &self.validation.requirements))
    }
}
