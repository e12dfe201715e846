//! Joins words that are hyphenated at the end of a line.

use foldhash::HashMap;

const SOFT_HYPHEN: char = '\u{AD}';
const HYPHENS: [char; 3] = ['-', '\u{2010}', SOFT_HYPHEN];
/// The maximum number of header, footer and stamp lines between two pages.
const MAX_MARGINAL_LINES: usize = 5;

/// Joins "con-" and "trolled". "well-" and "known" keep their hyphen if the text uses both as
/// words elsewhere, and never as one.
pub(super) fn join_split_words(text: &str) -> String {
    let mut uses = HashMap::<&str, usize>::default();
    for word in text.split(|c: char| !c.is_alphabetic()) {
        *uses.entry(word).or_default() += 1;
    }
    let is_compound = |first: &str, second: &str| {
        [first, second].iter().all(|half| uses.get(half).is_some_and(|&count| count > 1))
            && !uses.contains_key(format!("{first}{second}").as_str())
    };
    let mut joined = String::with_capacity(text.len());
    let mut lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
    join_across_page_margins(&mut lines);
    let mut lines = lines.into_iter().peekable();
    while let Some(line) = lines.next() {
        let second = lines.peek().and_then(|next| next.split(|c: char| !c.is_alphabetic()).next());
        let split = line.strip_suffix(HYPHENS).zip(second);
        match split.filter(|(start, second)| {
            start.ends_with(char::is_lowercase) && second.starts_with(char::is_lowercase)
        }) {
            Some((start, second)) => {
                let first = start.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or(start);
                joined.push_str(if !line.ends_with(SOFT_HYPHEN) && is_compound(first, second) {
                    line
                } else {
                    start
                });
            }
            None => joined.extend([line, "\n"]),
        }
    }
    joined
}

/// Moves the second half of a word up past page numbers, stamps in capitals, and lines that repeat.
fn join_across_page_margins(lines: &mut [&str]) {
    let letters = |line: &str| String::from_iter(line.matches(char::is_alphabetic));
    let mut uses = HashMap::<String, usize>::default();
    lines.iter().for_each(|line| *uses.entry(letters(line)).or_default() += 1);
    let is_header_or_footer = |line: &&&str| {
        !line.contains(char::is_lowercase)
            || (uses[&letters(line)] > 1 && !line.starts_with(char::is_lowercase))
    };
    for index in 0..lines.len() {
        if lines[index].strip_suffix(HYPHENS).is_some_and(|start| start.ends_with(char::is_lowercase)) {
            let marginal_lines =
                lines[index + 1..].iter().take(MAX_MARGINAL_LINES).take_while(is_header_or_footer).count();
            if lines.get(index + 1 + marginal_lines).is_some_and(|line| line.starts_with(char::is_lowercase))
            {
                lines[index + 1..=index + 1 + marginal_lines].rotate_right(1);
            }
        }
    }
}
