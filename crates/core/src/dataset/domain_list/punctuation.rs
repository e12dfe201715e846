//! The separators, quotes and bullets of a list.

use textral_common::is_han;

pub(super) const SEMICOLONS: &[char] = &[';', '；'];
pub(super) const COMMAS: &[char] = &[',', '，', '、'];
const DASHES: [&str; 4] = [" - ", " – ", " — ", "——"];

/// A line's number, a name, and a description.
pub(super) type RawEntry<'a> = (usize, &'a str, &'a str);

/// The lines of `list`. A line break inside a quoted cell of a table ends none.
pub(super) fn split_lines(list: &str) -> impl Iterator<Item = &str> {
    let mut remaining = Some(list);
    std::iter::from_fn(move || {
        let text = remaining?;
        let find_end =
            |start: usize| text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
        let mut end = find_end(0);
        let is_cell_open = text[..end].matches('"').count() % 2 == 1
            && [",\"", ";\"", "\t\""].iter().any(|start| text[..end].contains(start));
        if let Some(length) = text[end..].find('"').filter(|_| is_cell_open) {
            end = find_end(end + length);
        }
        remaining = text.get(end + 1..);
        Some(&text[..end])
    })
}

/// The offset and the length of the first colon outside quotes.
pub(super) fn find_colon(entry: &str) -> Option<(usize, usize)> {
    iter_outside_quotes(entry)
        .find(|(_, c)| matches!(c, ':' | '：'))
        .map(|(offset, c)| (offset, c.len_utf8()))
}

pub(super) fn find_dash(entry: &str) -> Option<(usize, usize)> {
    iter_outside_quotes(entry).find_map(|(offset, _)| {
        Some((offset, DASHES.iter().find(|dash| entry[offset..].starts_with(**dash))?.len()))
    })
}

/// The characters of `text` that no quotation marks or brackets enclose, with their offsets.
pub(super) fn iter_outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut pairs = vec![('"', '"'), ('“', '”'), ('(', ')'), ('（', '）')];
    let mut end = 0;
    text.char_indices().filter(move |&(offset, c)| {
        if let Some(index) = pairs.iter().position(|&(opening, _)| offset >= end && opening == c) {
            let (start, closing) = (offset + c.len_utf8(), pairs[index].1);
            match text[start..].find(closing) {
                Some(length) => end = start + length + closing.len_utf8(),
                // No later one closes either.
                None => drop(pairs.remove(index)),
            }
        }
        offset >= end
    })
}

/// The trimmed parts between `separators`.
pub(super) fn split_outside_quotes<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let ends = iter_outside_quotes(text)
        .filter(|(_, c)| separators.contains(c))
        .map(|(offset, c)| (offset, c.len_utf8()));
    let parts = ends
        .chain([(text.len(), 0)])
        .scan(0, |start, (end, length)| Some(&text[std::mem::replace(start, end + length)..end]));
    parts.map(str::trim).collect()
}

/// Removes a list marker such as `-`, `•`, `1.`, `(1)` or `一、`.
pub(super) fn strip_bullet(entry: &str) -> &str {
    let is_numeral = |c: char| c.is_ascii_digit() || "一二三四五六七八九十".contains(c);
    let number = entry.strip_prefix(['(', '（']).unwrap_or(entry);
    let suffix = number.trim_start_matches(is_numeral);
    let after_number = suffix.strip_prefix(['.', ')', '）', '、', '．']).filter(|name| {
        (1..=3).contains(&number[..number.len() - suffix.len()].chars().count())
            && !name.starts_with(|c: char| c.is_ascii_digit())
    });
    let after_symbol = entry
        .strip_prefix(['-', '*', '+', '–', '—'])
        .filter(|name| name.starts_with(|c: char| c.is_whitespace() || is_han(c)));
    let after_bullet =
        entry.strip_prefix(|c| matches!(c, '•' | '·' | '●' | '○' | '◦' | '▪' | '■' | '‣' | '①'..='⑳'));
    after_number
        .or(after_symbol)
        .or(after_bullet)
        .map(str::trim_start)
        .filter(|name| !name.is_empty())
        .unwrap_or(entry)
}

/// Removes enclosing quotation marks, or Markdown's marks for bold.
pub(super) fn unquote(text: &str) -> String {
    let text = text.trim();
    let strip = |(opening, closing): (&str, &str)| text.strip_prefix(opening)?.strip_suffix(closing);
    match strip(("\"", "\"")) {
        Some(content) => content.replace("\"\"", "\""),
        None => [("“", "”"), ("'", "'"), ("**", "**")].into_iter().find_map(strip).unwrap_or(text).to_owned(),
    }
}
