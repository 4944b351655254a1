//! The commands of IDCAMS, TSO and ICETOOL, which go on after a line that ends with `-` or `+`.

use crate::card::{Card, Command};

pub fn commands(cards: &[Card]) -> Vec<Command> {
    let (mut commands, mut current, mut is_in_comment) = (Vec::new(), Command::default(), false);
    for card in cards.iter().filter(|card| !card.text.starts_with('*')) {
        let code = without_comments(&card.text, &mut is_in_comment);
        let code = code.trim();
        if code.is_empty() {
            continue;
        }
        current.cards.push(card.clone());
        match (code.strip_suffix('-'), code.strip_suffix('+')) {
            (Some(start), _) => current.text.extend([start, " "]),
            (_, Some(start)) => current.text.push_str(start),
            _ => {
                current.text.push_str(code);
                commands.push(std::mem::take(&mut current));
            }
        }
    }
    commands.extend((!current.cards.is_empty()).then_some(current));
    commands
}

fn without_comments(mut line: &str, is_in_comment: &mut bool) -> String {
    let mut code = String::new();
    loop {
        let (before, after) = line.split_once(if *is_in_comment { "*/" } else { "/*" }).unzip();
        if !*is_in_comment {
            code.extend([before.unwrap_or(line), " "]);
        }
        let Some(after) = after else { break };
        (line, *is_in_comment) = (after, !*is_in_comment);
    }
    code
}
