//! Several processes on loopback.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use super::{Running, artifacts, loan, wait_until};
use crate::support::{Project, example_estate, shallflow, stderr};

fn hostfile(project: &Project, processes: usize) -> PathBuf {
    let path = project.root.path().join("hosts");
    fs::write(&path, crate::running::hosts(processes)).unwrap();
    path
}

fn start(source: &Path, project: &Project, hosts: &Path, process: usize, flags: &[&str]) -> Running {
    let mut command = shallflow();
    command.arg("extract").arg(source).arg("--out").arg(project.out()).arg("--hostfile").arg(hosts);
    Running::start(command.args(["--process", &process.to_string()]).args(flags))
}

#[test]
fn two_processes_write_the_same_bytes_as_one() {
    let (alone, together) = (Project::new(&[]), Project::new(&[]));
    assert!(
        shallflow()
            .arg("extract")
            .arg(example_estate())
            .arg("--out")
            .arg(alone.out())
            .output()
            .unwrap()
            .status
            .success()
    );
    let hosts = hostfile(&together, 2);
    let sources = [(1, together.root.path().join("absent")), (0, example_estate())];
    let flags = ["--processes=2", "--workers=2"];
    let outputs =
        sources.map(|(process, source)| start(&source, &together, &hosts, process, &flags)).map(Running::output);
    for output in &outputs {
        assert!(output.status.success() && output.stdout.is_empty(), "{}", stderr(output));
    }
    assert_eq!(stderr(&outputs[0]), "Read 3 programs for process 0.\n");
    assert!(artifacts(&alone) == artifacts(&together));
}

#[test]
fn when_a_process_dies_the_others_say_so_and_publish_nothing() {
    for victim in [0, 2] {
        let project = Project::new(&[("LOAN.cbl", &loan(500))]);
        // A model that never answers keeps the run going for as long as the test needs.
        let model = TcpListener::bind("127.0.0.1:0").unwrap();
        model.set_nonblocking(true).unwrap();
        let url = format!("--set=llm.base_url=http://{}/v1", model.local_addr().unwrap());
        let flags =
            ["--processes=3", "--workers=1", "--extractor=llm", "--set=llm.model=any", "--set=llm.names=false", &url];
        let hosts = hostfile(&project, 3);
        let mut processes: Vec<_> =
            (0..3).map(|process| start(&project.source(), &project, &hosts, process, &flags)).collect();
        let mut request = Err(ErrorKind::WouldBlock.into());
        wait_until("the first request", || {
            request = model.accept();
            request.is_ok()
        });
        drop(processes.remove(victim));
        for output in processes.into_iter().map(Running::output) {
            let message = stderr(&output);
            assert!(output.status.code() == Some(2) && message.starts_with("error: lost the connection"), "{message}");
        }
        assert!(!project.out().join("validation.json").exists());
    }
}

#[test]
fn when_process_0_finds_no_source_the_others_end_too() {
    let project = Project::new(&[]);
    let hosts = hostfile(&project, 3);
    let run = |process| start(&project.source(), &project, &hosts, process, &["--processes=3", "--workers=1"]);
    for (process, cause) in
        [0, 1, 2].map(run).into_iter().zip(["is empty", "lost the connection", "lost the connection"])
    {
        let output = process.output();
        assert!(output.status.code() == Some(2) && stderr(&output).contains(cause), "{}", stderr(&output));
    }
}

#[test]
fn processes_that_disagree_or_lack_an_address_are_refused() {
    let project = Project::new(&[("LOAN.cbl", &loan(500))]);
    let hosts = hostfile(&project, 2);
    let run = |process, flags: [&str; 2]| start(&project.source(), &project, &hosts, process, &flags);
    let refusals = [
        (run(0, ["--processes=2", "--workers=1"]), "the same version, --processes and --workers"),
        (run(1, ["--processes=2", "--workers=2"]), "the same version, --processes and --workers"),
        (run(0, ["--processes=3", "--workers=1"]), "it has 2"),
        (run(2, ["--processes=2", "--workers=1"]), "less than 2"),
    ];
    for (process, cause) in refusals {
        let output = process.output();
        assert!(output.status.code() == Some(2) && stderr(&output).contains(cause), "{}", stderr(&output));
    }
}
