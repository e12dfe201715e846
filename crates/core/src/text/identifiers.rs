//! Finds the long numbers and e-mail addresses in a text, which may identify a person.

use std::ops::Range;

use super::normalize::NormalText;

/// Telephone, card and account numbers have at least this many digits.
const MIN_DIGIT_COUNT: usize = 6;
/// Up to two of these stand between a number's groups of digits, as in `(555) 010-4477`.
const DIGIT_SEPARATORS: &[u8] = b" -./()";
const MAX_SEPARATOR_BYTES: usize = 2;

/// Their byte ranges, sorted and disjoint.
pub(crate) fn find_identifier_spans(text: &NormalText) -> Vec<Range<usize>> {
    let (bytes, mut spans, mut offset) = (text.as_str().as_bytes(), Vec::<Range<usize>>::new(), 0);
    while let Some(distance) = bytes[offset..].iter().position(|&byte| byte.is_ascii_digit() || byte == b'@')
    {
        let start = offset + distance;
        let (span, is_identifier) =
            if bytes[start] == b'@' { scan_address(bytes, start) } else { scan_number(bytes, start) };
        offset = span.end;
        if is_identifier {
            spans.truncate(spans.partition_point(|previous| previous.start < span.start));
            let previous_end = spans.last().map_or(0, |previous| previous.end);
            spans.push(span.start.max(previous_end)..span.end);
        }
    }
    spans
}

fn scan_address(bytes: &[u8], at_sign_offset: usize) -> (Range<usize>, bool) {
    let is_address_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._%+-'".contains(byte);
    let local_length = bytes[..at_sign_offset].iter().rev().take_while(is_address_byte).count();
    let host_length = bytes[at_sign_offset + 1..].iter().take_while(is_address_byte).count();
    let is_address = local_length > 0 && host_length > 0;
    (at_sign_offset - local_length..at_sign_offset + 1 + if is_address { host_length } else { 0 }, is_address)
}

fn scan_number(bytes: &[u8], start: usize) -> (Range<usize>, bool) {
    let (mut end, mut digit_count) = (start, 0);
    for (offset, byte) in bytes.iter().enumerate().skip(start) {
        if byte.is_ascii_digit() {
            (end, digit_count) = (offset + 1, digit_count + 1);
        } else if !DIGIT_SEPARATORS.contains(byte) || offset - end >= MAX_SEPARATOR_BYTES {
            break;
        }
    }
    (start..end, digit_count >= MIN_DIGIT_COUNT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_numbers_in_groups_and_whole_addresses() {
        let text = NormalText::new(
            "In 2024, @team paid 1,250: call (555) 010-4477, ann1234567@mail.example or 电话１３８００１３８０００。",
        );
        let identifiers =
            Vec::from_iter(find_identifier_spans(&text).into_iter().map(|span| &text.as_str()[span]));
        assert_eq!(identifiers, ["555) 010-4477", "ann1234567@mail.example", "13800138000"]);
    }
}
