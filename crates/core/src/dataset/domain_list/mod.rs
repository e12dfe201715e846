//! Parses a list of domains, in any of the ways in which people type one.

mod error;
mod punctuation;
mod syntax;
mod table;

use std::fmt;

use textral_common::is_han;

use super::domain::Description;
use super::labels::validate_new_domain_name;
use crate::text::label_key;
pub use error::DescriptionError;
use punctuation::{RawEntry, iter_outside_quotes, split_lines, unquote};
use syntax::Syntax;
use table::{NAME_HEADINGS, is_heading, parse_table};

/// One domain of a list. It displays as an entry that parses to the same domain, also between semicolons.
#[derive(Debug, Clone, PartialEq)]
pub struct ListedDomain {
    /// Its name, in the first of the list's spellings.
    pub name: String,
    /// All its entries' keywords, and its Chinese name.
    pub description: Description,
}

impl fmt::Display for ListedDomain {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let quote = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
        let is_plain = self.name.chars().all(|c| c.is_alphanumeric() || (c == ' ' && self.name.is_ascii()))
            && self.name.split(' ').next() != Some("and")
            && !is_heading(&self.name, NAME_HEADINGS);
        write!(formatter, "{}", if is_plain { self.name.clone() } else { quote(&self.name) })?;
        self.description.chinese_name.iter().try_for_each(|name| write!(formatter, " = {name}"))?;
        if self.description.text.is_empty() {
            Ok(())
        } else {
            write!(formatter, ": {}", quote(&self.description.text))
        }
    }
}

/// The domains of `list`, in its order. The entries of one domain add up, whatever their letter case.
///
/// ```
/// # use textral_core::dataset as textral;
/// let domains = textral::parse_domain_list("sport: football, tennis；法律、Sport")?;
/// assert_eq!([&domains[0].name, &domains[0].description.text, &domains[1].name], ["sport", "football, tennis", "法律"]);
/// # Ok::<(), textral::DescriptionError>(())
/// ```
pub fn parse_domain_list(list: &str) -> Result<Vec<ListedDomain>, DescriptionError> {
    let list = list.replace("\r\n", "\n");
    let list = list.trim_start_matches('\u{FEFF}').trim_end();
    let list = list
        .strip_prefix('[')
        .and_then(|array| array.strip_suffix(']'))
        .filter(|array| array.contains('"'))
        .unwrap_or(list);
    let mut lines = list_entry_lines(split_lines(list));
    if let Some(entries) = parse_table(&lines)? {
        return merge_entries(entries);
    }
    if lines.len() > 1 && is_heading(lines[0].1.trim_end_matches([':', '：']), NAME_HEADINGS) {
        lines.remove(0);
    }
    let syntax = Syntax::detect(&lines);
    let entries: Result<Vec<_>, _> =
        lines.iter().map(|&(line_number, line)| syntax.parse_line(line_number, line)).collect();
    merge_entries(entries?.concat())
}

/// Like [`parse_domain_list`], for a list that is already split into its entries.
pub(super) fn parse_domain_entries<'a>(
    entries: impl Iterator<Item = &'a str>,
) -> Result<Vec<ListedDomain>, DescriptionError> {
    let syntax = Syntax::default();
    merge_entries(
        list_entry_lines(entries)
            .into_iter()
            .map(|(line_number, line)| syntax.parse_entry(line_number, line))
            .collect(),
    )
}

/// Each line with its number, unless it is blank, a rule, a code fence or a comment. `#sport` is a name.
fn list_entry_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<(usize, &'a str)> {
    let is_comment =
        |line: &str| line.starts_with('#') && line.trim_start_matches('#').starts_with(char::is_whitespace);
    let is_rule = |line: &str| line.starts_with("```") || line.chars().all(|c| "#-=|: ".contains(c));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !is_comment(line) && !is_rule(line)).collect()
}

fn merge_entries(entries: Vec<RawEntry>) -> Result<Vec<ListedDomain>, DescriptionError> {
    let (mut domains, mut indices) = (Vec::<ListedDomain>::new(), foldhash::HashMap::default());
    for (line_number, name, text) in entries {
        let equals_sign =
            iter_outside_quotes(name).find(|&(offset, c)| c == '=' && name[offset..].contains(is_han));
        let (name, chinese_name) = equals_sign
            .map_or((name, None), |(offset, _)| (&name[..offset], Some(name[offset + 1..].trim())));
        let name = validate_new_domain_name(&unquote(name.trim().trim_end_matches('。')))
            .map_err(|error| DescriptionError::Name(line_number, error))?;
        let index = *indices.entry(label_key(&name)).or_insert(domains.len());
        if index == domains.len() {
            domains.push(ListedDomain { name, description: Description::from_text("") });
        }
        let (description, text) = (&mut domains[index].description, unquote(text).replace(['\n', '\r'], " "));
        description.chinese_name = chinese_name.map(str::to_owned).or(description.chinese_name.take());
        description
            .text
            .extend([if description.text.is_empty() || text.is_empty() { "" } else { " " }, text.trim()]);
    }
    if domains.is_empty() { Err(DescriptionError::Empty) } else { Ok(domains) }
}
