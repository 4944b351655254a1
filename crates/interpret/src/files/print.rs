//! The logical pages of a file with `LINAGE`.

use shallflow_exact::{Expr, FileId, Linage};

use super::stream::Feed;
use crate::StopKind;
use crate::run::Run;
use crate::stop::Step;

/// In lines. They are taken from the program when a page starts, and hold until it ends.
#[derive(Debug, Clone, Copy, Default)]
pub struct Margins {
    top: usize,
    body: usize,
    footing: Option<usize>,
    bottom: usize,
}

impl<'a> Run<'a, '_> {
    pub(super) fn line_count(&mut self, lines: &'a Expr) -> Step<usize> {
        match self.integer(lines)? {
            count @ 0..=0xFFFF => Ok(count as usize),
            count => Err(StopKind::OutOfRange.because(format!("{count} lines is outside 0 to 65535"))),
        }
    }

    pub(super) fn margins(&mut self, linage: &'a Linage) -> Step<Margins> {
        let body = self.line_count(&linage.lines)?;
        let mut count = |lines: &'a Option<Expr>| lines.as_ref().map(|lines| self.line_count(lines)).transpose();
        let (top, bottom) = (count(&linage.top)?.unwrap_or(0), count(&linage.bottom)?.unwrap_or(0));
        Ok(Margins { top, body, footing: count(&linage.footing)?, bottom })
    }

    /// Says whether the line is in the footing, or has passed the end of the page.
    pub(super) fn write_on_page(
        &mut self,
        id: FileId,
        linage: &'a Linage,
        record: &[u8],
        feed: Option<Feed>,
    ) -> Step<bool> {
        let is_ibm = self.page.is_ibm();
        let page = self.connector(id).open.as_ref().map(|open| open.page).unwrap_or_default();
        let line = usize::try_from(self.item_integer(linage.counter)?).unwrap_or(1);
        let feed = feed.unwrap_or(Feed { is_before: !is_ibm, lines: Some(1) });
        let wanted = feed.lines.map(|lines| line + lines);
        let (reached, moved) = match wanted.filter(|wanted| *wanted <= page.body) {
            Some(reached) => (reached, reached - line),
            None => {
                let next = self.margins(linage)?;
                self.connector(id).open.iter_mut().for_each(|open| open.page = next);
                (1, page.body.saturating_sub(line) + page.bottom + next.top + 1)
            }
        };
        self.machine.count_output(moved)?;
        if let Some(stream) = self.stream(id) {
            if !stream.has_written() {
                stream.advance(Some(page.top));
            }
            // GnuCOBOL ends each line as it writes it, and that is the first line of the move.
            let moved = if is_ibm { moved } else { moved.saturating_sub(1) };
            stream.advance(Some(if feed.is_before { 0 } else { moved }));
            stream.write(record, Some(Feed { is_before: true, lines: Some(usize::from(!is_ibm)) }));
            stream.advance(Some(if feed.is_before { moved } else { 0 }));
        }
        self.set_item(linage.counter, reached as i64)?;
        Ok(wanted.is_some_and(|wanted| wanted > page.body || page.footing.is_some_and(|footing| wanted >= footing)))
    }
}
