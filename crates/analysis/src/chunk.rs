//! Cuts a procedure that is too large for one unit. Its rules are made first, so no cut changes them.

use shallflow_model::{Code, Decision, Fate, Lines, Plumbing, Procedure, estimate_tokens};

use super::assemble::definition_texts;
use super::ir::Program;

/// The procedure itself if it has at most `max_tokens`, else its parts in order.
pub fn chunks(program: &Program, routine: usize, whole: Procedure, max_tokens: u32) -> Vec<Procedure> {
    if whole.code.tokens() <= max_tokens {
        return vec![whole];
    }
    let text: Vec<&str> = whole.code.text.split_inclusive('\n').collect();
    let cuts = cuts(program, routine, &whole.code, text.len());
    let mut weights: Vec<usize> = text.iter().map(|line| line.len()).collect();
    for rule in &whole.code.rules {
        let definitions = definition_texts(program, std::slice::from_ref(rule));
        let per_line = definitions
            .iter()
            .map(|text| text.len() + 1)
            .sum::<usize>()
            .div_ceil((rule.lines.last - rule.lines.first + 1) as usize);
        weights[rule.lines.first as usize..=rule.lines.last as usize].iter_mut().for_each(|weight| *weight += per_line);
    }

    let (mut spans, mut first) = (Vec::new(), 0);
    while first < text.len() {
        let mut size = whole.code.symbol.len();
        let fitting = weights[first..].iter().take_while(|weight| {
            size += **weight;
            estimate_tokens(size) <= max_tokens
        });
        let limit = first + fitting.count();
        let best = |least: Cut| (first + 1..=limit).rfind(|line| cuts[*line] >= least);
        let beyond = || (limit + 1..=text.len()).find(|line| cuts[*line] > Cut::Never);
        let end = best(Cut::BetweenRules).or_else(|| best(Cut::InsideRule)).or_else(beyond).unwrap_or(text.len());
        spans.push(Lines::new(first as u32, end as u32 - 1));
        first = end;
    }
    shares(&whole, &spans)
        .into_iter()
        .zip(spans)
        .map(|(share, span)| part(program, &whole, &text, span, share))
        .collect()
}

/// What of the whole a part holds, as indexes.
#[derive(Clone, Default)]
struct Share {
    rules: Vec<u32>,
    decisions: Vec<usize>,
    remainder: Vec<usize>,
}

/// A rule or a decision goes with its first line.
fn shares(whole: &Procedure, spans: &[Lines]) -> Vec<Share> {
    let mut shares = vec![Share::default(); spans.len()];
    let holder = |line: u32| spans.partition_point(|span| span.last < line);
    for (rule, index) in whole.code.rules.iter().zip(0..) {
        shares[holder(rule.lines.first)].rules.push(index);
    }
    for (index, decision) in whole.code.decisions.iter().enumerate() {
        shares[holder(decision.lines.first)].decisions.push(index);
    }
    for (index, (lines, _)) in whole.remainder.iter().enumerate() {
        let holders = shares.iter_mut().take(holder(lines.last) + 1).skip(holder(lines.first));
        holders.for_each(|share| share.remainder.push(index));
    }
    shares
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cut {
    Never,
    InsideRule,
    BetweenRules,
}

/// How good a cut before each line would be.
fn cuts(program: &Program, routine: usize, code: &Code, line_count: usize) -> Vec<Cut> {
    let mut cuts = vec![Cut::Never; line_count + 1];
    for statement in &program.routines[routine].body {
        statement.visit(&mut |inner| cuts[inner.lines.first as usize] = Cut::BetweenRules);
    }
    code.decisions.iter().for_each(|decision| cuts[decision.lines.first as usize] = Cut::BetweenRules);
    let mut limit = |lines: Lines, worst: Cut| {
        cuts[lines.first as usize + 1..=lines.last as usize].iter_mut().for_each(|cut| *cut = worst.min(*cut));
    };
    code.rules.iter().for_each(|rule| limit(rule.lines, Cut::InsideRule));
    // A decision stays with the first rule that states it.
    for decision in &code.decisions {
        let first_rule = match &decision.fate {
            Fate::Captured(rules) => rules.first().map(|rule| code.rules[*rule as usize].lines.first),
            _ => None,
        };
        limit(first_rule.map_or(decision.lines, |line| decision.lines.joined(Lines::new(line, line))), Cut::Never);
    }
    cuts[line_count] = Cut::BetweenRules;
    cuts
}

fn part(program: &Program, whole: &Procedure, text: &[&str], span: Lines, share: Share) -> Procedure {
    let rebased = |lines: Lines| Lines::new(lines.first - span.first, lines.last.min(span.last) - span.first);
    let (mut rules, mut support, kept) = (Vec::new(), Vec::new(), share.rules);
    for index in kept.iter().map(|index| *index as usize) {
        let rule = &whole.code.rules[index];
        let rest =
            (rule.lines.last > span.last).then(|| whole.line_map.places(Lines::new(span.last + 1, rule.lines.last)));
        support.push([rest.unwrap_or_default(), whole.support[index].clone()].concat());
        rules.push(shallflow_model::Rule { lines: rebased(rule.lines), ..rule.clone() });
    }
    let renumbered = |fate: &Fate| match fate {
        Fate::Captured(stating) => {
            Fate::Captured(stating.iter().filter_map(|rule| Some(kept.binary_search(rule).ok()? as u32)).collect())
        }
        other => other.clone(),
    };
    let decisions = share.decisions.iter().map(|index| &whole.code.decisions[*index]).map(|decision| Decision {
        keyword: decision.keyword,
        lines: rebased(decision.lines),
        fate: renumbered(&decision.fate),
    });
    let remainder = share.remainder.iter().map(|index| &whole.remainder[*index]).filter_map(|(lines, fate)| {
        let here = Lines::new(lines.first.max(span.first), lines.last.min(span.last));
        let fate = match renumbered(fate) {
            // A heading whose rules are all in later parts.
            Fate::Captured(stating) if stating.is_empty() => Fate::Plumbing(Plumbing::Sequencing),
            other => other,
        };
        (here.first <= here.last).then(|| (rebased(here), fate))
    });
    let remainder = remainder.collect();
    let line_map = whole.line_map.part(span);
    let code = Code {
        symbol: whole.code.symbol.clone(),
        title: whole.code.title.clone(),
        text: text[span.first as usize..=span.last as usize].concat(),
        definitions: definition_texts(program, &rules),
        decisions: decisions.collect(),
        rules,
    };
    let Procedure { is_reachable, run_order, .. } = *whole;
    Procedure {
        is_reachable,
        inherited: whole.inherited.clone(),
        run_order,
        checks: kept.iter().filter_map(|rule| whole.checks.get(*rule as usize)).cloned().collect(),
        support,
        remainder,
        outline: whole.outline.clone(),
        rule_numbers: kept,
        ..Procedure::new(code, line_map)
    }
}
