//! The conventional names of text and label columns.

use textral_common::is_han;

/// Conventional last words of column names.
const TEXT_NAMES: &str = "text content body message review comment description sentence document article feedback \
                          utterance tweet narrative 文本 内容 正文 评论 评价 描述 句子 留言 反馈 內容 評論";

pub(crate) const LABEL_NAMES: &str = "label labels category categories class topic topics domain intent intents tag tags cats \
                           标签 类别 分类 类目 领域 意图 標籤 類別 分類";

/// Counts space-separated words, and one word for every two Chinese characters.
pub(crate) fn count_words(cell: &str) -> f32 {
    let start = &cell[..cell.floor_char_boundary(4096)];
    let spaced =
        start.split_whitespace().filter(|word| word.chars().any(|c| c.is_alphabetic() && !is_han(c)));
    spaced.count() as f32 + start.chars().filter(|&c| is_han(c)).count() as f32 / 2.0
}

/// Whether a name is one of `known`, or ends in one, as `Review text` and 工单内容 do.
pub(crate) fn has_known_suffix(name: &str, known: &str) -> bool {
    let name = name.trim().to_lowercase();
    let is_whole_word = |start: &str| !start.ends_with(|c: char| c.is_ascii_alphabetic());
    count_words(&name) <= 3.0
        && known
            .split_whitespace()
            .any(|end| name.strip_suffix(end).is_some_and(|start| !end.is_ascii() || is_whole_word(start)))
}

pub(crate) fn is_text_name(name: &str) -> bool {
    has_known_suffix(name, TEXT_NAMES)
}

pub(crate) fn is_known_name(name: &str) -> bool {
    [TEXT_NAMES, LABEL_NAMES, "id 编号 序号"].iter().any(|known| has_known_suffix(name, known))
}

pub(crate) fn is_named(cell: &str, name: &str) -> bool {
    let (cell, name) = (cell.trim(), name.trim());
    match cell.is_ascii() && name.is_ascii() {
        true => cell.eq_ignore_ascii_case(name),
        false => cell.chars().flat_map(char::to_lowercase).eq(name.chars().flat_map(char::to_lowercase)),
    }
}
