use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;

use super::estate;
use super::fuzz::{mutate, seeds};

#[test]
fn any_run_of_changes_ends_as_a_fresh_scan_does() {
    let (seeds, mut warm, mut present) = (seeds(), estate(), BTreeMap::new());
    let mut rng = Rng::with_seed(1);
    for round in 0..120 {
        let change = |_| {
            let (path, bytes) = &seeds[rng.usize(..seeds.len())];
            match rng.u8(..8) {
                0 | 1 => (path.clone(), None),
                2 => (path.clone(), Some(mutate(bytes, &seeds, &mut rng))),
                3 => (format!("old/{path}"), rng.bool().then(|| mutate(bytes, &seeds, &mut rng))),
                _ => (path.clone(), Some(bytes.clone())),
            }
        };
        let changes: Vec<_> = (0..=round % 4).map(change).collect();
        present.extend(changes.clone());
        let fresh = estate().apply(present.clone().into_iter().collect()).unwrap();
        assert!(warm.apply(changes.clone()).unwrap() == fresh, "round {round}");
    }
}

#[test]
fn a_changed_procedure_touches_only_the_jobs_that_call_it() {
    let (seeds, mut estate) = (seeds(), estate());
    let before = estate.apply(seeds.iter().map(|(path, bytes)| (path.clone(), Some(bytes.clone()))).collect()).unwrap();
    let (path, bytes) = seeds.iter().find(|(path, _)| path.ends_with(".prc")).unwrap();
    let changed = String::from_utf8_lossy(bytes).replace("(4,LT", "(8,LT");
    let after = estate.apply(vec![(path.clone(), Some(changed.into()))]).unwrap();
    let touched = after.files.iter().filter(|(path, file)| !Arc::ptr_eq(file, &before.files[*path]));
    assert_eq!(touched.map(|(path, _)| &**path).collect::<Vec<_>>(), ["MONTHEND.jcl", "SELECT.prc"]);
}
