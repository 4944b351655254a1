//! The pictures of the report.

use std::fs;

use serde_json::Value;

use crate::support::Project;

/// Each step reads what the one before wrote.
fn nightly_job(steps: usize) -> String {
    let step = |number: usize| {
        let before = number - 1;
        format!(
            "//STEP{number} EXEC PGM=PROG{number}\n//IN DD DSN=NIGHT.FILE{before},DISP=SHR\n\
             //OUT DD DSN=NIGHT.FILE{number},DISP=(NEW,CATLG)\n"
        )
    };
    format!("//NIGHTLY JOB (1),'NIGHTLY'\n{}", (1..=steps).map(step).collect::<String>())
}

fn picture_of_the_job(project: &Project) -> Value {
    let files = fs::read_dir(project.out().join("report/data")).unwrap();
    let mut scripts = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    let script = scripts.find(|text| text.starts_with("receive(\"entries-") && text.contains("\"arrows\"")).unwrap();
    let files: Value = serde_json::from_str(script.split_once(',').unwrap().1.trim_end_matches(");\n")).unwrap();
    files[0][0][2].clone()
}

#[test]
fn a_long_chain_of_steps_is_one_straight_line_and_its_time_is_a_stage() {
    let project = Project::new(&[("NIGHTLY.jcl", &nightly_job(30))]);
    project.extract(&[]);
    assert!(project.json("run-metadata.json")["stages"]["pictures"].as_f64().unwrap() > 0.0);
    let picture = picture_of_the_job(&project);
    let steps = picture["nodes"].as_array().unwrap().iter().filter(|node| node[0]["kind"] == "step");
    let centres: Vec<_> = steps.map(|node| [0, 1].map(|axis| node[2][axis].as_i64().unwrap())).collect();
    assert_eq!(centres.len(), 24);
    assert!(centres.windows(2).all(|pair| pair[0][0] == pair[1][0] && pair[0][1] < pair[1][1]), "{centres:?}");
}
