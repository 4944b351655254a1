//! The worked examples of a rule, a function or a program.

use shallflow_artifacts::examples::{Ending, Example, Examples, ProgramExamples, SourceDigest, Values};
use shallflow_model::{Error, ErrorKind, Result, Text};
use shallflow_render::search::Kind;
use shallflow_wording::phrases::{count, list_of_at_most, number, printable};

use crate::Run;
use crate::names::Subject;

const RULES_NAMED: usize = 6;
const MAKE_THEM: &str = "make them with `shallflow examples PATH --out DIR`";

impl Run {
    pub fn examples(&self, name: &str) -> Result<String> {
        let (validation, Subject { kind, at }) = (&self.validation, self.subject(name, &self.reviews()?)?.0);
        let (rules, file): (&[Text], _) = match kind {
            Kind::Rule => (std::slice::from_ref(&validation.requirements[at].id), None),
            Kind::Function => (&*validation.functions[at].requirements, None),
            Kind::Program => (&[], Some(&validation.files[at].file_path)),
            _ => {
                return Err(Error::new(
                    ErrorKind::Usage,
                    format!("{name} is a {}, which has no examples", kind.word()),
                )
                .with_hint("give a rule, a function or a program; `show` lists the rules that use it"));
            }
        };
        let all = Examples::read(&self.dir)?
            .ok_or_else(|| Error::new(ErrorKind::Usage, "this run has no examples").with_hint(MAKE_THEM))?;
        let mut lines = Vec::new();
        for program in &all.programs {
            let is_wanted = |example: &&Example| {
                file == Some(&program.file_path) || example.requirements.iter().any(|id| rules.contains(id))
            };
            let examples = Vec::from_iter(program.examples.iter().filter(is_wanted));
            if examples.is_empty() {
                continue;
            }
            let (covered, total) = (number(program.branches.covered), number(program.branches.total));
            let title = format!("{} of {}", count(examples.len(), "example"), program.program);
            match self.is_up_to_date(program)? {
                Some(false) => {
                    lines.push(format!("{title} left out, since its source has changed; {MAKE_THEM}."));
                    continue;
                }
                Some(true) => lines.push(format!("{title}. All of its examples reach {covered} of {total} branches.")),
                None => lines.push(format!("{title}. The run holds no source text, so they may be out of date.")),
            }
            lines.extend(examples.into_iter().flat_map(|example| told(example, rules)));
            lines.push(String::new());
        }
        lines.extend(
            lines.is_empty().then(|| format!("No example shows {name}. If its code has changed, {MAKE_THEM}.")),
        );
        Ok(lines.iter().map(|line| printable(line) + "\n").collect())
    }

    /// None when that cannot be told.
    fn is_up_to_date(&self, program: &ProgramExamples) -> Result<Option<bool>> {
        let Some(report) = self.report.as_ref().filter(|report| report.has_source()) else { return Ok(None) };
        let texts = report.texts(|path| program.sources.iter().any(|source| *source.file_path == *path))?;
        // A member has no text of its own there.
        let mut own = texts.iter().filter(|(_, text)| !text.is_empty());
        Ok(Some(own.all(|(path, text)| program.sources.contains(&SourceDigest::of(path.as_str().into(), text)))))
    }
}

/// Of the rules that it shows, those that were asked for are named.
fn told(example: &Example, asked: &[Text]) -> Vec<String> {
    let values = |values: &Values| Vec::from_iter(values.0.iter().map(|(name, value)| format!("{name} = {value}")));
    let rules = example.requirements.iter().filter(|id| asked.is_empty() || asked.contains(id));
    let failures = example.answers.iter().filter(|answer| answer.failed);
    let ending = match example.ending {
        Ending::Normal => None,
        Ending::Abend => Some("abnormally".to_owned()),
        Ending::Fault => Some("with a fault".to_owned()),
    };
    let parts = [
        ("Given", values(&example.given)),
        ("Replies", failures.map(|it| format!("{} {}: {}", it.command, it.resource, it.status)).collect()),
        ("Then", values(&example.then)),
        ("Prints", example.prints.clone()),
        ("Ends", Vec::from_iter(ending)),
        ("Note", example.remarks.iter().map(|remark| remark.text.clone()).collect()),
    ];
    let parts = parts.into_iter().filter(|(_, items)| !items.is_empty());
    let parts = parts.map(|(title, items)| format!("  {title}: {}", items.join("; ")));
    [String::new(), format!("Example {}, of {}", example.id, list_of_at_most(RULES_NAMED, rules))]
        .into_iter()
        .chain(parts)
        .collect()
}
