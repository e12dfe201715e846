//! Terminal output.

use std::fmt::Display;
use std::io::{self, Write};

/// Escapes control characters, so that a name can't inject terminal sequences or line breaks.
pub fn escape_controls(text: &str) -> String {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

pub fn print_message(message: impl Display) {
    // Write errors on stderr are ignored: there is no other channel to report them.
    let _ = writeln!(io::stderr(), "{}", escape_controls(&message.to_string()));
}
