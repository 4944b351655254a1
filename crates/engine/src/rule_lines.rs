//! Which requirements rest on a line.

use shallflow_model::{DataItem, Text, tidy};

use super::answers::Answers;
use super::file::Opened;

/// The own lines of one file's requirements.
#[derive(Default)]
pub struct RuleLines {
    /// In the order of their files and first lines.
    spans: Vec<Span>,
}

struct Span {
    path: Text,
    first: u32,
    last: u32,
    /// The greatest last line of this span and those before it in its file.
    reach: u32,
    is_business: bool,
    id: Text,
}

impl RuleLines {
    pub fn new(file: &Opened, answers: &Answers) -> Self {
        let mut spans = Vec::new();
        for routine in &file.routines {
            let (Some(extracted), procedure) = (answers.of_node(routine.key), file.procedure(routine)) else {
                continue;
            };
            for (leaf, record) in extracted.leaves().iter().zip(&extracted.record.claims) {
                spans.extend(procedure.line_map.places(leaf.lines).into_iter().map(|place| Span {
                    path: place.file_path,
                    first: place.start_line,
                    last: place.end_line,
                    reach: place.end_line,
                    is_business: record.is_business,
                    id: leaf.name.clone(),
                }));
            }
        }
        spans.sort_by(|a, b| (&a.path, a.first).cmp(&(&b.path, b.first)));
        for index in 1..spans.len() {
            if spans[index - 1].path == spans[index].path {
                spans[index].reach = spans[index].reach.max(spans[index - 1].reach);
            }
        }
        Self { spans }
    }

    /// Business rules come first.
    pub fn at(&self, path: &str, line: u32) -> Vec<Text> {
        let mut around = self.around(path, line);
        around.sort_by_key(|span| (!span.is_business, span.last - span.first, &span.id));
        around.into_iter().map(|span| span.id.clone()).collect()
    }

    /// For each of the file's data items, the business rules that name it. `paths` are those of its flow.
    pub fn of_data_items(&self, file: &Opened, paths: &[Text]) -> Vec<Vec<Text>> {
        let reading = &file.reading;
        let rules = |item: &DataItem| {
            let spans = item.lines.iter().flat_map(|&(path, line)| self.around(&paths[path as usize], line));
            let mut ids: Vec<&Text> = spans.filter(|span| span.is_business).map(|span| &span.id).collect();
            tidy(&mut ids);
            ids.into_iter().cloned().collect()
        };
        reading.data_items.iter().map(rules).collect()
    }

    /// The narrowest around a line, and those that start on it.
    fn around(&self, path: &str, line: u32) -> Vec<&Span> {
        let before = &self.spans[..self.spans.partition_point(|span| (&*span.path, span.first) <= (path, line))];
        let near = before.iter().rev().take_while(|span| *span.path == *path && span.reach >= line);
        let mut around: Vec<&Span> = near.filter(|span| span.last >= line).collect();
        let narrowest = around.iter().map(|span| span.last - span.first).min();
        around.retain(|span| Some(span.last - span.first) == narrowest || span.first == line);
        around
    }
}
