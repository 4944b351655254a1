//! Estates held in memory, read and linked as the engine does it.

mod closure;
mod generator;
mod jobs;
mod oracle;
mod programs;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use shallflow_dataflows::linking;
use shallflow_estate::Estate;
use shallflow_model::GapKind;
use shallflow_settings::Settings;

use crate::{Answer, Atlas, Direction, File, Question};

fn atlas(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Atlas {
    let texts = files.iter().map(|(path, text)| (path.as_ref().into(), Some(text.as_ref().as_bytes().into())));
    let mut settings = Settings::default();
    settings.cobol.run_rules = false;
    let snapshot = Estate::in_memory(&settings).unwrap().apply(texts.collect()).unwrap();
    let (mut atlas, mut facts) = (Atlas::default(), Vec::new());
    for (path, file) in &snapshot.files {
        assert!(
            file.reading.gaps.iter().all(|gap| gap.kind == GapKind::UnknownTarget),
            "{:?}\n{}",
            file.reading.gaps,
            file.text.load()
        );
        atlas.set(path, Some(Arc::new(File::new(path, file.reading.flow.clone()))), &mut facts);
    }
    let links = timely::execute_directly(move |worker| {
        let links = Rc::new(RefCell::new(Vec::new()));
        let sink = links.clone();
        let (mut input, probe) = linking::install(
            worker,
            None,
            shallflow_source::distance,
            Box::new(move |link, change| sink.borrow_mut().push((link, change))),
        );
        facts.into_iter().for_each(|(fact, change)| input.update(fact, change));
        input.advance_to(1);
        worker.step_while(|| probe.less_than(&1));
        links.take()
    });
    links.into_iter().for_each(|(link, change)| atlas.absorb(link, change));
    atlas
}

/// In free format. `files` are DD names, each with a record `DD-REC` of the given entries.
fn program(name: &str, files: &[(&str, &str)], data: &str, procedure: &str) -> (String, String) {
    let selects = String::from_iter(files.iter().map(|(dd, _)| format!("SELECT {dd}-FILE ASSIGN TO {dd}.\n")));
    let records =
        String::from_iter(files.iter().map(|(dd, entries)| format!("FD {dd}-FILE.\n01 {dd}-REC.\n{entries}\n")));
    let text = format!(
        ">>SOURCE FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\nENVIRONMENT DIVISION.\nINPUT-OUTPUT SECTION.\nFILE-CONTROL.\n\
         {selects}DATA DIVISION.\nFILE SECTION.\n{records}WORKING-STORAGE SECTION.\n{data}\nPROCEDURE DIVISION {procedure}\n"
    );
    (format!("{name}.cbl"), text)
}

fn job(name: &str, steps: &str) -> (String, String) {
    (
        format!("{name}.jcl"),
        String::from_iter(
            format!("//{name} JOB\n{steps}")
                .lines()
                .map(|line| format!("{}\n", line.trim_start().replacen('|', " ", 1))),
        ),
    )
}

fn ask(atlas: &Atlas, direction: Direction, name: &str, widen: Option<u32>) -> Answer {
    atlas.answer(&Question { name, direction, widen }, &|_, _, _| Vec::new()).unwrap()
}

/// The names of the fields that an answer lists, in the order of the alphabet.
fn fields(answer: &Answer) -> String {
    let mut names: Vec<&str> = answer.fields.iter().map(|field| &*field.name).collect();
    shallflow_model::tidy(&mut names);
    names.join(" ")
}

fn lineage(atlas: &Atlas, name: &str) -> String {
    fields(&ask(atlas, Direction::Backwards, name, None))
}

fn impact(atlas: &Atlas, name: &str) -> String {
    fields(&ask(atlas, Direction::Forwards, name, None))
}
