//! Converts radicals to characters. Fonts share one glyph between the two, so PDF writers may emit the radical.

use unicode_normalization::UnicodeNormalization;

/// NFKC converts the Kangxi block, but not these.
const RADICALS: [&str; 2] = [
    "⺠⻁⻄⻅⻆⻉⻋⻐⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲⻳⺒⺎⺏⺐⺓⺝⺞⻑",
    "民虎西见角贝车钅长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀龟巳兀尣尢幺月歺長",
];

#[inline]
pub fn is_radical(c: char) -> bool {
    matches!(c, '\u{2E80}'..='\u{2FDF}')
}

/// The character that a radical looks like.
pub fn convert_radical(radical: char) -> char {
    let listed = RADICALS[0].chars().zip(RADICALS[1].chars()).find(|pair| pair.0 == radical);
    listed.map_or_else(|| radical.nfkc().next().unwrap_or(radical), |pair| pair.1)
}

pub fn replace_radicals(text: String) -> String {
    // Every radical starts with this byte.
    match memchr::memchr_iter(0xE2, text.as_bytes()).any(|offset| text[offset..].starts_with(is_radical)) {
        true => text.chars().map(|c| if is_radical(c) { convert_radical(c) } else { c }).collect(),
        false => text,
    }
}
