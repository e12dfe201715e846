//! Splits a line of a list into its entries.

use std::collections::HashSet;

use textral_common::is_han;

use super::error::DescriptionError;
use super::punctuation::{
    COMMAS, RawEntry, SEMICOLONS, find_colon, find_dash, split_outside_quotes, strip_bullet,
};

/// What a list's punctuation means, as far as one line does not show it.
#[derive(Default)]
pub(super) struct Syntax {
    is_single_line: bool,
    /// Whether a dash starts a description. In `Sales - Asia` beside `Sales - Europe` it does not.
    uses_dashes: bool,
    has_commas_in_most_lines: bool,
}

impl Syntax {
    pub fn detect(lines: &[(usize, &str)]) -> Self {
        let parts = lines
            .iter()
            .filter(|(_, line)| find_colon(line).is_none())
            .flat_map(|(_, line)| split_outside_quotes(line, &[SEMICOLONS, COMMAS].concat()));
        let names =
            Vec::from_iter(parts.map(strip_bullet).filter_map(|part| Some(&part[..find_dash(part)?.0])));
        Self {
            is_single_line: lines.len() == 1,
            uses_dashes: names.len() > 1
                && 2 * names.len() >= lines.len()
                && HashSet::<&&str>::from_iter(&names).len() == names.len()
                || (names.len() == 1 && lines.len() == 2),
            has_commas_in_most_lines: 2 * lines.iter().filter(|(_, line)| line.contains(COMMAS)).count()
                >= lines.len(),
        }
    }

    /// The offset and the length of the delimiter between a name and its description.
    fn find_delimiter(&self, entry: &str) -> Option<(usize, usize)> {
        // A row that is pasted from a spreadsheet has a name in each cell.
        let is_row = self.is_single_line && !entry.contains(COMMAS);
        let tab = entry.find('\t').filter(|_| !is_row).map(|offset| (offset, 1));
        find_colon(entry)
            .into_iter()
            .chain(tab)
            .min()
            .or_else(|| find_dash(entry).filter(|_| self.uses_dashes))
    }

    pub fn parse_entry<'a>(&self, line_number: usize, entry: &'a str) -> RawEntry<'a> {
        // A spreadsheet quotes a whole line that has a comma.
        let unquoted = entry.strip_prefix('"').and_then(|entry| entry.strip_suffix('"'));
        let entry = strip_bullet(
            unquoted
                .filter(|entry| !self.is_single_line && !entry.contains('"') && find_colon(entry).is_some())
                .unwrap_or(entry),
        );
        let split_brackets = || {
            entry
                .strip_suffix([')', '）'])?
                .split_once(['(', '（'])
                .filter(|(_, keywords)| keywords.contains(COMMAS))
        };
        let parts =
            self.find_delimiter(entry).map(|(offset, length)| (&entry[..offset], &entry[offset + length..]));
        let (name, description) = parts.or_else(split_brackets).unwrap_or((entry, ""));
        (line_number, name, description)
    }

    pub fn parse_line<'a>(
        &self,
        line_number: usize,
        line: &'a str,
    ) -> Result<Vec<RawEntry<'a>>, DescriptionError> {
        let line = strip_bullet(line);
        let is_described = |entry: &str| self.find_delimiter(entry).is_some();
        let mut groups = split_outside_quotes(line, SEMICOLONS);
        groups.retain(|group| !group.is_empty());
        // Among several lines, a description may be a sentence with any punctuation.
        let starts_with_name = |group: &&str| {
            self.find_delimiter(group).is_some_and(|(offset, _)| !group[..offset].contains(COMMAS))
        };
        if !self.is_single_line
            && groups.first().is_some_and(|group| is_described(group))
            && !groups.iter().all(starts_with_name)
        {
            groups = vec![line];
        }
        let mut entries = Vec::new();
        for group in groups {
            let is_one_name = || group.contains('/') || group.contains(" & ") || group.contains(" and ");
            let mut parts = split_outside_quotes(group, &[COMMAS, &['\t', '|', '•']].concat());
            parts.retain(|part| !part.is_empty());
            match self.is_single_line {
                false if is_described(group) || (parts.len() > 1 && is_one_name()) => entries.push(group),
                false if parts.len() > 1 && group.contains(',') && !self.has_commas_in_most_lines => {
                    return Err(DescriptionError::Ambiguous(line_number));
                }
                true if group.contains('\t') && group.contains(COMMAS) => entries.push(group),
                _ => entries.extend(self.join_keywords(group, parts)),
            }
        }
        if let ([entry], true) = (&entries[..], self.is_single_line) {
            let is_word_list =
                entry.split_whitespace().all(|word| word.starts_with('#') || word.chars().all(is_han));
            entries = if is_word_list { entry.split_whitespace().collect() } else { entries };
        }
        Ok(entries.into_iter().map(|entry| self.parse_entry(line_number, entry)).collect())
    }

    /// Joins each described entry with the keywords that follow it. `parts` are slices of `group`.
    fn join_keywords<'a>(&self, group: &'a str, parts: Vec<&'a str>) -> Vec<&'a str> {
        let get_offset = |part: &str| part.as_ptr() as usize - group.as_ptr() as usize;
        let (mut entries, mut is_in_description) = (Vec::<&str>::new(), false);
        for part in parts {
            let is_described = self.find_delimiter(part).is_some();
            match entries.last_mut().filter(|_| is_in_description && !is_described) {
                Some(entry) => *entry = &group[get_offset(entry)..get_offset(part) + part.len()],
                None => entries.push(part.strip_prefix("and ").unwrap_or(part)),
            }
            is_in_description |= is_described;
        }
        entries
    }
}
