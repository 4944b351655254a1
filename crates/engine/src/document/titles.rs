//! Gives functions the names that a glossary has for them.

use shallflow_artifacts::validation::Validation;
use shallflow_model::Language;

use crate::catalog::Catalog;

pub fn apply(validation: &mut Validation, catalog: &Catalog) {
    for chapter in &validation.chapters {
        let files: Vec<_> = chapter.stories.iter().filter_map(|story| catalog.file(&story.file_path)).collect();
        let title = match files[..] {
            // A job is known by its one program, if it has just that.
            [job, program] if job.source.language == Language::Jcl => &program.brief.title,
            [first, ..] => &first.brief.title,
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
