//! Separates what the sender of a message wrote from its signature and the messages that it quotes.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use crate::format::count_words;

/// The maximum depth of forwarded messages that are separated in turn. Deeper ones are kept whole.
const MAX_FORWARD_DEPTH: usize = 8;
/// The number of lines that are searched for the headers of a quoted message.
const MAX_HEADER_LINES: usize = 8;
/// The limits of a signature that no closing phrase introduces.
const MAX_SIGNATURE_LINES: usize = 12;
const MAX_NAME_WORDS: f32 = 6.0;
/// A longer line is prose, and matches no pattern but a disclaimer's.
const MAX_MARKER_BYTES: usize = 300;

macro_rules! define_patterns {
    ($($name:ident = $pattern:literal;)*) => {$(
        static $name: LazyLock<Regex> = LazyLock::new(|| {
            let mut builder = RegexBuilder::new($pattern);
            builder.case_insensitive(true).ignore_whitespace(true).build().expect("the pattern is valid")
        });
    )*};
}

define_patterns! {
    FORWARD_SUBJECT = r"^(fwd?|转发|轉寄|轉發)\s*[:：]";
    FORWARD_MARKER = r"^[-_=\s]*((begin\s)?forwarded\s(message|by\s.*)|转发的?(邮件|消息)(信息|内容)?|下面是被转发的邮件|轉寄的?郵件)[-_=:：\s]*$";
    REPLY_MARKER = r"^[-_=]{2,}\s*(original(\s(message|mail|email))?|replied\smessage|(回复的)?原始?[邮郵]件)\s*[-_=]{2,}$";
    ATTRIBUTION = r"^(on\s.*[0-9].*\swrote\s*:?|.*[0-9@].*\s(wrote|writes)\s*:|.*[0-9@].*[写寫]道\s*[:：])$";
    SENDER_HEADER = r"^\*?(from|发件人|寄件者|寄件人|發件人)\s*[:：]";
    OTHER_HEADER = r"^\*?(sent|date|to|cc|reply-to|(发送)?(时间|日期)|寄件日期|收件[人者]|抄送|副本)\s*[:：]";
    SUBJECT_HEADER = r"^\*?(subject|主\s*[题題旨])\s*[:：]\*?";
    CLOSING = r"^((((with|thanks?(\syou)?\s(and|&))\s)?((very\s)?best|kind(est)?|warm(est)?)\s)?(regards|wishes)
        |thanks\s(and|&)\sregards|(all\sthe\s)?best|cheers|br|rgds|warmly|respectfully|cordially
        |(yours\s)?(sincerely|faithfully|truly)(\syours)?|yours|(many\s)?thanks(\s(again|a\slot|in\sadvance))?|thank\syou(\svery\smuch)?
        |此致(\s*敬礼)?|敬礼|祝好|[顺順][祝颂頌]\s*..|祝您?(工作顺利|生活愉快|一切顺利)|(非常)?(谢谢|謝謝|感谢|多谢)[你您]?)[,.!，。！\s]*$";
    GREETING_OR_ACKNOWLEDGEMENT = r"^((hi|hello|hey|dear)(\s[^\s,.!]+){0,2}|.{0,6}[你您]好|各位|ok(ay)?|yes|no|sure|\+1|noted|got\sit|fyi
        |(please\s)?see\s(below|above|attached)|好的?|收到|同意|请查收|[请供]参考|见下文?|如下|)[-_,.!:，。！：\s]*$";
    CONTACT = r"(^|[\s|，,；;])(tel|phone|mobile|cell|fax|e-?mail|[电電][话話]|手[机機]|[传傳]真|[邮郵]箱|地址)\.?\s*[:：]";
    FOOTER = r"^(sent\sfrom\s(my|outlook|mail|yahoo)|get\soutlook\sfor|(发自|来自|从)我的.{0,12}(iphone|ipad|手机|设备)
        |(confidentiality\snot(ic)?e|disclaimer|免责声明|保密声明)\s*([:：]|$)
        |(this|the\sinformation\s(contained\s)?in\sthis)\s(e-?mail|message).{0,120}(confidential|privileged|intended\s(only|solely))
        |[本此](电子)?邮件.{0,60}(保密|机密))";
    POSTSCRIPT = r"^(p\.?s\.?[:：\s]|另外?[，,:：])";
}

fn is_marker(pattern: &Regex, line: &str) -> bool {
    line.len() <= MAX_MARKER_BYTES && pattern.is_match(line.trim())
}

pub(super) fn is_forward_subject(subject: &str) -> bool {
    FORWARD_SUBJECT.is_match(subject.trim_start())
}

/// What the sender wrote. The quoted message follows if this one is a forward, or says nothing else.
pub(super) fn extract_authored_text(body: &str, mut is_forward: bool) -> String {
    let (mut lines, mut kept) = (Vec::from_iter(body.split_inclusive('\n')), String::new());
    for _ in 0..MAX_FORWARD_DEPTH {
        let (authored, quoted) = split_quotations(&lines);
        let authored = remove_signature(&authored);
        kept.extend(authored.iter().copied());
        if quoted.is_empty() {
            return kept;
        }
        is_forward |= lines
            .iter()
            .find(|line| is_marker(&FORWARD_MARKER, line) || is_marker(&REPLY_MARKER, line))
            .is_some_and(|line| is_marker(&FORWARD_MARKER, line));
        if !is_forward && authored.iter().any(|line| has_content(line)) {
            return kept;
        }
        (lines, is_forward) = (quoted, false);
    }
    kept + &lines.concat()
}

/// Splits `lines` into the sender's and the quoted ones. The latter lose one level of `>`, and their headers.
fn split_quotations<'a>(lines: &[&'a str]) -> (Vec<&'a str>, Vec<&'a str>) {
    let (mut authored, mut quoted, mut index) = (Vec::new(), Vec::new(), 0);
    let unquote = |line: &'a str| line.strip_prefix('>').map(|line| line.strip_prefix(' ').unwrap_or(line));
    while let Some(&line) = lines.get(index) {
        let attribution_length = count_attribution_lines(&lines[index..]);
        let following = &lines[index + attribution_length..];
        // Without `>`, a quotation extends to the end.
        let is_unmarked = || {
            following.iter().find(|line| !line.trim().is_empty()).is_some_and(|line| !line.starts_with('>'))
        };
        if starts_with_headers(following) || (attribution_length > 0 && is_unmarked()) {
            quoted.extend(following.iter().map(|line| unquote(line).unwrap_or(line)));
            break;
        }
        match unquote(line) {
            Some(line) => quoted.push(line),
            None if attribution_length == 0 => authored.push(line),
            None => {}
        }
        index += attribution_length.max(1);
    }
    let is_header = |line: &&str| {
        line.trim().is_empty()
            || [&SENDER_HEADER, &OTHER_HEADER, &SUBJECT_HEADER]
                .iter()
                .any(|pattern| pattern.is_match(line.trim()))
    };
    let header_count = quoted.iter().copied().take_while(is_header).count();
    let subjects =
        quoted.drain(..header_count).filter_map(|line| Some(&line[SUBJECT_HEADER.find(line)?.end()..]));
    (authored, Vec::from_iter(subjects).into_iter().chain(quoted).collect())
}

/// The number of leading lines that introduce a quotation. Mail programs wrap a long attribution.
fn count_attribution_lines(lines: &[&str]) -> usize {
    match lines {
        [line, ..] if line.starts_with('>') => 0,
        [line, ..]
            if [&ATTRIBUTION, &REPLY_MARKER, &FORWARD_MARKER]
                .iter()
                .any(|pattern| is_marker(pattern, line)) =>
        {
            1
        }
        [first, second, ..]
            if (first.starts_with("On ") || first.starts_with("在 "))
                && !second.starts_with("On ")
                && is_marker(&ATTRIBUTION, &format!("{} {second}", first.trim())) =>
        {
            2
        }
        _ => 0,
    }
}

fn starts_with_headers(lines: &[&str]) -> bool {
    let is_header = |line: &&&str| is_marker(&OTHER_HEADER, line) || is_marker(&SUBJECT_HEADER, line);
    // An itinerary has "From:" and "To:" too, but no subject.
    lines.first().is_some_and(|line| is_marker(&SENDER_HEADER, line))
        && lines.iter().take(MAX_HEADER_LINES).filter(is_header).count() >= 2
        && lines
            .iter()
            .take(MAX_HEADER_LINES)
            .any(|line| is_marker(&SUBJECT_HEADER, line) || line.contains('@'))
}

fn has_content(line: &str) -> bool {
    !is_marker(&GREETING_OR_ACKNOWLEDGEMENT, line) && !is_marker(&CLOSING, line)
}

/// `lines` up to the signature, and any postscript after it.
fn remove_signature<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let first_content = lines.iter().position(|line| has_content(line)).unwrap_or(lines.len());
    let end = (0..lines.len())
        .find(|&index| starts_signature(lines, index, index > first_content))
        .unwrap_or(lines.len());
    let postscripts = lines[end..].iter().filter(|line| POSTSCRIPT.is_match(line));
    lines[..end].iter().chain(postscripts).copied().collect()
}

/// Unless it `follows_content`, only an unambiguous marker starts a signature.
fn starts_signature(lines: &[&str], index: usize, follows_content: bool) -> bool {
    let line = lines[index].trim();
    let is_name = |line: &str| {
        count_words(line) <= MAX_NAME_WORDS
            && !line.contains(['?', '!', '。', '？', '！', '，'])
            && !line.trim().ends_with([':', '：'])
            && (!line.trim().ends_with('.') || count_words(line) <= 2.0)
    };
    let mut following = lines[index + 1..].iter().filter(|line| !line.trim().is_empty());
    if line.is_empty() {
        false
    } else if FOOTER.is_match(line) {
        follows_content || line.len() < 40
    } else if line == "--" {
        lines[index].starts_with("-- ") || lines.len() - index <= 2 * MAX_SIGNATURE_LINES
    } else if is_marker(&CLOSING, line) {
        (follows_content || line.ends_with(',')) && following.next().is_none_or(|line| is_name(line))
    } else {
        // The last lines, from a rule or a name, if they have contact details.
        let starts_paragraph = || lines[index - 1].trim().is_empty() || !line.contains(char::is_alphanumeric);
        follows_content
            && lines.len() - index <= MAX_SIGNATURE_LINES
            && starts_paragraph()
            && is_name(line)
            && lines[index..]
                .iter()
                .take_while(|line| !line.trim().is_empty())
                .any(|line| is_marker(&CONTACT, line))
    }
}
