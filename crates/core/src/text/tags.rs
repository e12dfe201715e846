//! Parts of speech, as jieba's dictionary gives them.

use std::str::FromStr;

use textral_common::is_han;

use super::word_lists::WordLists;

/// jieba's tags are those of ICTCLAS. The first letter is the part of speech, and the rest its kind.
const TAGS: &str = "a ad ag an b c d df dg e f g h i j k l m mg mq n ng nr nrfg nrt ns nt nz o p q r rg rr rz s t tg \
                    u ud ug uj ul uv uz v vd vg vi vn vq x y z zg";

impl WordLists {
    /// The tag of a normalised word. Outside Chinese it is `eng` for a word and `m` for a number.
    ///
    /// ```
    /// # use textral_core as textral;
    /// let lists = textral::text::WordLists::default();
    /// assert_eq!(["银行", "北京", "bank", "3.5"].map(|word| lists.tag(word)), ["n", "ns", "eng", "m"]);
    /// ```
    pub fn tag<'a>(&'a self, word: &'a str) -> &'a str {
        if !word.contains(is_han) {
            return if word.contains(char::is_alphabetic) { "eng" } else { "m" };
        }
        match self.get_jieba().tag(word, true).as_slice() {
            [whole] if !matches!(whole.tag, "" | "x") => whole.tag,
            // A user's word is most likely a name or a technical term.
            _ if self.dictionary().contains(word) => "nz",
            _ => "x",
        }
    }
}

/// One of jieba's tags, including its subtags: `n` includes `nr`, `ns` and the other nouns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PartOfSpeech(&'static str);

/// The text is none of jieba's tags.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a part of speech: use jieba's tags, such as n (nouns), v (verbs), a (adjectives) or ns (places)"
)]
pub struct UnknownTag(String);

impl PartOfSpeech {
    /// Whether this includes the [tag](WordLists::tag).
    pub fn covers(self, tag: &str) -> bool {
        tag.starts_with(self.0)
    }
}

impl FromStr for PartOfSpeech {
    type Err = UnknownTag;

    fn from_str(text: &str) -> Result<Self, UnknownTag> {
        let tag = TAGS.split_whitespace().find(|tag| tag.eq_ignore_ascii_case(text.trim()));
        tag.map(Self).ok_or_else(|| UnknownTag(text.to_owned()))
    }
}
