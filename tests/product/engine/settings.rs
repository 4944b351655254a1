//! The layers of settings, and the program's account of itself.

use std::process::Command;

use crate::support::{Project, shallflow, stderr, stdout};

fn budget(command: &mut Command) -> String {
    let text = stdout(&command.args(["settings", "--effective"]).output().unwrap());
    text.lines().find_map(|line| line.strip_prefix("max_uoa_tokens = ")).unwrap().to_owned()
}

#[test]
fn flags_override_the_environment_which_overrides_the_file() {
    let project = Project::new(&[("mine.toml", "\u{feff}max_uoa_tokens = 1000\r\n")]);
    let layers = |count: usize| {
        let mut command = shallflow();
        command.args(["--config".into(), project.source().join("mine.toml")].iter().take(2 * count));
        command.envs((count > 1).then_some(("SHALLFLOW_MAX_UOA_TOKENS", "2000")));
        budget(command.args((count > 2).then_some("--set=max_uoa_tokens=3000")))
    };
    assert_eq!([0, 1, 2, 3].map(layers), ["8000", "1000", "2000", "3000"]);
}

#[test]
fn a_wrong_key_or_value_is_an_error_that_helps() {
    let faults = [
        ("max_uoa_token=1", "max_uoa_tokens"),
        ("max_uoa_tokens=many", "max_uoa_tokens"),
        ("max_uoa_tokens=5", "at least 100"),
    ];
    for (assignment, help) in faults {
        let output = shallflow().args(["settings", "--set", assignment]).output().unwrap();
        assert!(output.status.code() == Some(2) && stderr(&output).contains(help), "{}", stderr(&output));
    }
}

#[test]
fn the_printed_defaults_are_a_valid_settings_file() {
    let project = Project::new(&[("all.toml", &stdout(&shallflow().arg("settings").output().unwrap()))]);
    assert_eq!(budget(shallflow().arg("--config").arg(project.source().join("all.toml"))), "8000");
}

#[test]
fn help_completions_and_the_manual_page_name_the_commands() {
    for arguments in [&["--help"][..], &["completions", "bash"], &["man"]] {
        let text = stdout(&shallflow().args(arguments).output().unwrap());
        assert!(text.contains("extract") && text.contains("watch"), "{arguments:?}");
    }
}
