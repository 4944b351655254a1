//! What an area holds, where its name alone would say too little.

use shallflow_model::{Cobol, Expr, FieldType, Literal};

use super::Reader;
use crate::data::{Area, Item};
use crate::shape::Usage;

/// A group with more parts is a record, and no sentence.
const MOST_PARTS: usize = 12;

impl Reader<'_, '_> {
    /// A group that is shown, as its fixed texts with its fields between them.
    pub(super) fn as_sentence(&mut self, shown: Expr) -> Expr {
        self.parts_of(&shown).map_or(
            shown,
            |mut parts| {
                if parts.len() == 1 { parts.remove(0) } else { Expr::Concat(parts.into()) }
            },
        )
    }

    fn parts_of(&mut self, group: &Expr) -> Option<Vec<Expr>> {
        let (Expr::Field(group), Some(uses)) = (group, &self.symbols.uses) else { return None };
        let items = &self.symbols.data.items;
        let whole =
            Some(&items[group.id as usize]).filter(|it| it.is_group && it.area == Area::Working && !it.is_shared)?;
        let inside = (group.id + 1..whole.end).map(|id| (id, &items[id as usize])).filter(|(_, it)| it.takes_space());
        inside
            .clone()
            .all(|(_, item)| item.occurs.is_none() && !item.is_redefinition && is_legible(item))
            .then_some(())?;
        let mut parts: Vec<Result<String, u32>> = Vec::new();
        for (id, item) in inside.filter(|(_, item)| !item.is_group) {
            let size = item.characters().filter(|_| !uses.written.overlaps(item.storage)).map(|size| size as usize);
            let text = match (item.values.first(), size) {
                (Some((Literal::Text(text), _)), Some(size)) if text.chars().count() <= size => format!("{text:size$}"),
                (Some((Literal::Spaces, _)), Some(size)) => " ".repeat(size),
                _ => {
                    parts.push(Err((!item.name.is_empty()).then_some(id)?));
                    continue;
                }
            };
            match parts.last_mut() {
                Some(Ok(before)) => before.push_str(&text),
                _ => parts.push(Ok(text)),
            }
        }
        let has_words = parts.iter().flatten().any(|text| text.contains(char::is_alphabetic));
        (has_words && parts.len() <= MOST_PARTS).then_some(())?;
        Some(
            parts
                .into_iter()
                .map(|part| part.map_or_else(|id| Expr::Field(self.symbols.field(id)), Expr::text))
                .collect(),
        )
    }
}

/// Within a group a number shows as its bytes, with no point and no sign that a person would read.
fn is_legible(item: &Item) -> bool {
    let is_coded = matches!(item.shape.data_type, FieldType::Number(digits) if digits.signed || digits.decimal > 0);
    item.usage == Usage::Display && !is_coded && item.shape.zeros == 0
}

/// A command that is given a length greater than its field's takes what follows the field too.
pub fn with_length(from: Expr, length: Option<Expr>) -> Expr {
    let size = if let Expr::Field(field) = &from { field.storage.end - field.storage.start } else { u64::MAX };
    match length.as_ref().and_then(Expr::literal) {
        Some(Literal::Number(digits))
            if digits.parse::<u64>().is_ok_and(|length| length > size)
                && from.field().is_some_and(|field| !field.record.is_empty()) =>
        {
            Expr::phrase(Cobol::RunFrom, [Expr::number(digits.clone()), from])
        }
        _ => from,
    }
}
