//! Gives functions the names that a glossary has for them.

use shallflow_artifacts::validation::Validation;
use shallflow_model::{Language, Snapshot};

pub fn apply(validation: &mut Validation, snapshot: &Snapshot) {
    for chapter in &validation.chapters {
        let files: Vec<_> = chapter.stories.iter().filter_map(|story| snapshot.files.get(&story.file_path)).collect();
        let title = match files[..] {
            // A job is known by its one program, if it has just that.
            [job, program] if job.language == Language::Jcl => &program.reading.title,
            [first, ..] => &first.reading.title,
            [] => continue,
        };
        let Some(title) = title else { continue };
        let functions = &mut validation.functions[chapter.function..=chapter.function + chapter.choices.len()];
        let whole = functions[0].name.clone();
        for function in functions {
            if let Some(choice) = function.name.strip_prefix(&*whole) {
                function.name = [title, choice].concat().into();
            }
        }
    }
}
