//! The worker, `ingest` and `index`, as the platform's own Python clients see them on the real services.

use std::path::Path;
use std::process::Command;

use crate::support::{stderr, stdout};

/// The scenarios are the `test_*.py` files of this folder. They start their own services, and fail if they cannot.
#[test]
fn every_scenario_passes_on_the_real_services() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let python = Command::new(root.join("scripts/services")).arg("python").output().unwrap();
    assert!(python.status.success(), "{}", stderr(&python));
    let mut pytest = Command::new(stdout(&python).trim());
    pytest.args(["-m", "pytest", "-v", "-p", "no:cacheprovider"]).arg(root.join("tests/services/platform"));
    assert!(pytest.env("SHALLFLOW", env!("CARGO_BIN_EXE_shallflow")).status().unwrap().success());
}
