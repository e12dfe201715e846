//! The apostrophe that keeps a CSV cell from running as a spreadsheet's formula.

/// Whether a spreadsheet would evaluate `text`, once any leading apostrophes are removed. A signed number and a handle
/// such as `@name` are not formulas.
fn is_formula(text: &str) -> bool {
    let mut characters = text.trim_start_matches('\'').trim_start().chars();
    match (characters.next(), characters.as_str()) {
        // A lone sign, such as the ID of standard input, is no formula.
        (_, "") => false,
        (Some('+' | '-'), magnitude) => !is_number(magnitude),
        (Some('@'), handle) => !handle.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.'),
        (first, _) => matches!(first, Some('=' | '＝' | '＋' | '－' | '＠')),
    }
}

/// Whether `text` is an unsigned number as any locale formats it, such as `1,200.50`, `3%` or `€ 1 200`.
fn is_number(text: &str) -> bool {
    let digits = text
        .trim_matches(['%', '‰', '$', '€', '£', '¥', '￥', ' ', '\u{A0}'])
        .replace([',', '.', '\'', ' ', '\u{A0}', '\u{202F}'], "");
    digits.starts_with(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok()
}

/// Puts an apostrophe before a formula. One that has an apostrophe gets another, so that reading it back is exact.
pub fn escape_formula(text: &str) -> std::borrow::Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Reverses [`escape_formula`].
pub(crate) fn unescape_formula(mut cell: String) -> String {
    if cell.starts_with('\'') && is_formula(&cell) {
        cell.remove(0);
    }
    cell
}
