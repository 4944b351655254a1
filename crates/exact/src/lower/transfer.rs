//! What readers can be told of statements that are understood, and that the interpreter does not run.

use shallflow_cobol_syntax::tree::{self, AcceptFrom, Setting, StatementKind};

use super::expression::Lacking;
use super::scope::Symbol;
use super::{Lowered, Lowerer};
use crate::{Expr, Medium, Reference, Transfer};

impl Lowerer<'_> {
    pub(super) fn transfer(&mut self, written: &StatementKind) -> Lowered<Option<Transfer>> {
        let output = |medium, from| Transfer { medium, is_output: true, from, to: Vec::new(), procedure: None };
        Ok(Some(match written {
            StatementKind::Display { values, upon, is_on_screen, .. } => {
                let (mut from, mut is_on_screen) = (Vec::new(), *is_on_screen);
                for value in values {
                    match value {
                        tree::Expr::Reference(name) if let Some(shown) = self.laid_out(name, false)? => {
                            from.extend(shown.into_iter().map(Expr::Item));
                            is_on_screen = true;
                        }
                        _ => from.push(self.expression(value)?),
                    }
                }
                output(
                    if is_on_screen { Medium::Screen } else { self.medium(upon.as_deref().unwrap_or("SYSOUT")) },
                    from,
                )
            }
            StatementKind::Accept { into, from } => {
                let filled = self.maybe(into.as_deref(), |lowerer, name| lowerer.laid_out(name, true))?.flatten();
                let (medium, from) = match from {
                    AcceptFrom::Named(name) => (self.medium(name), Vec::new()),
                    AcceptFrom::Environment(name) => (self.medium("ENVIRONMENT"), vec![self.expression(name)?]),
                    AcceptFrom::Input if filled.is_none() && into.is_some() => (self.medium("SYSIN"), Vec::new()),
                    AcceptFrom::Input | AcceptFrom::Screen => (Medium::Screen, Vec::new()),
                    _ => return Ok(None),
                };
                let mut to = match filled {
                    Some(filled) => filled,
                    None => self.maybe(into.as_deref(), Self::reference)?.into_iter().collect(),
                };
                // The key that ended the input, and the place of the cursor.
                let reported = if medium == Medium::Screen { self.scope().screen_status.clone() } else { Vec::new() };
                to.extend(self.each(&reported, Self::reference)?);
                Transfer { medium, is_output: false, from, to, procedure: None }
            }
            StatementKind::Set(settings) if let [(name, Setting::Environment(value))] = settings.as_slice() => {
                let from = [self.each(name, Self::expression)?, vec![self.expression(value)?]].concat();
                output(self.medium("ENVIRONMENT"), from)
            }
            StatementKind::Markup(markup) => self.markup(markup)?,
            _ => return Ok(None),
        }))
    }

    fn medium(&self, name: &str) -> Medium {
        match self.system_name(name).as_deref().unwrap_or(name) {
            "CRT" | "CRT-UNDER" => Medium::Screen,
            system => Medium::Device(system.into()),
        }
    }

    /// The items that a screen fills or else shows, if the name is a screen's.
    fn laid_out(&mut self, name: &tree::Reference, is_filled: bool) -> Lowered<Option<Vec<Reference>>> {
        let Some(Symbol::Layout { shown, filled }) = self.find(&name.name, &[]).ok().flatten() else { return Ok(None) };
        let items = if is_filled { filled } else { shown };
        let values = self.each(&items, |lowerer, item| lowerer.named_value(item, Lacking::Kept))?;
        Ok(Some(
            values
                .into_iter()
                .filter_map(|value| if let Expr::Item(item) = value { Some(item) } else { None })
                .collect(),
        ))
    }

    fn markup(&mut self, markup: &tree::Markup) -> Lowered<Transfer> {
        let (document, data) = (self.reference(&markup.document)?, self.maybe(markup.data.as_ref(), Self::reference)?);
        let (from, to) = if markup.is_generating { (data, Some(document)) } else { (Some(document), data) };
        Ok(Transfer {
            medium: if markup.is_json { Medium::Json } else { Medium::Xml },
            is_output: markup.is_generating,
            from: from.into_iter().map(Expr::Item).collect(),
            to: to.into_iter().chain(self.maybe(markup.count.as_ref(), Self::reference)?).collect(),
            procedure: self.maybe(markup.procedure.as_ref(), Self::range)?,
        })
    }
}
