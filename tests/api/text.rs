use proptest::prelude::*;
use textral::text::{
    Analyzer, Language, LocatedText, NormalText, Segmenter, TermKind, Tokenizer, WordLists, label_key,
    passages,
};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

fn segment_words(segmenter: Segmenter, text: &str) -> String {
    let (text, mut words) = (NormalText::new(text), Vec::new());
    segmenter.for_each_word(&text, |word| words.push(word));
    words.join("|")
}

fn extract_terms(characters: bool, text: &str) -> String {
    let mut terms = Vec::new();
    let analyzer = Analyzer { segmenter: Segmenter::Jieba, word_pairs: true, characters };
    let tokenizer = textral::text::Tokenizer { analyzer, stems: false, word_lists: Default::default() };
    tokenizer.for_each(&NormalText::new(text), |textral::text::Occurrence { term, kind, .. }| {
        assert_eq!(TermKind::of(term).0, kind);
        terms.push(term.to_owned());
    });
    terms.join("|")
}

#[test]
fn mixed_text_splits_by_script() {
    assert_eq!(
        segment_words(Segmenter::Jieba, "Café’s ＧＤＰ增长了3.5%，經濟\r\n  發展!"),
        "café's|gdp|增长|了|3.5|经济|发展"
    );
}

#[test]
fn forward_maximum_matching_takes_the_longest_word_even_when_it_is_wrong() {
    assert_eq!(segment_words(Segmenter::ForwardMaximumMatching, "研究生命起源"), "研究生|命|起源");
    assert_eq!(segment_words(Segmenter::Jieba, "研究生命起源"), "研究|生命|起源");
    assert_eq!(
        segment_words(Segmenter::ForwardMaximumMatching, "中华人民共和国𠮷经济"),
        "中华人民共和国|𠮷|经济"
    );
}

#[test]
fn pairs_span_punctuation_but_not_chinese_and_need_a_non_stop_word() {
    assert_eq!(
        extract_terms(false, "Rates, of the bank 利率 fell"),
        "rates|rates of|bank|the bank|利率|fell"
    );
}

#[test]
fn character_terms_include_punctuation_and_need_chinese() {
    assert_eq!(extract_terms(true, "股市 !"), "股市|#股|#市|#股市|#!|#市!");
    assert_eq!(extract_terms(true, "stocks!"), "stocks");
}

proptest! {
    #![proptest_config(crate::create_seeded_config())]

    #[test]
    fn fast_path_matches_full_nfkc(text in "[ae<经 \u{301}\u{323}\u{338}é¨Ａﬁ，ｶﾞ\u{1100}\u{1161}\u{F900}]{0,12}") {
        let full: String = text.nfkc().collect();
        let expected = full.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ").replace('\u{8C48}', "岂");
        let normal = NormalText::new(&text);
        prop_assert_eq!(normal.as_str(), expected);
    }

    #[test]
    fn chinese_punctuation_and_wide_letters_are_normalised_as_nfkc_does(text in "([\u{3000}-\u{3011}！-～—‘“”·a经 ]|\u{301}|\u{338}){0,12}") {
        let expected = text.nfkc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let normal = NormalText::new(&text);
        prop_assert_eq!(normal.as_str(), expected);
    }

    #[test]
    fn other_scripts_split_into_unicode_words(text in "([ab1_.,:' (。éя\u{93E}\u{301}א🇦]| {1,3}){0,90}") {
        let normal = NormalText::new(&text);
        let expected: Vec<_> = normal.as_str().unicode_words().collect();
        prop_assert_eq!(segment_words(Segmenter::Jieba, &text), expected.join("|"));
    }

    #[test]
    fn chinese_words_cover_their_text_however_it_is_wrapped(text in "[研究生命起源中华人民的了𠮷]{2,30}", index in 1..30_usize) {
        let mut wrapped: Vec<char> = text.chars().collect();
        wrapped.insert(index % wrapped.len(), '\n');
        for segmenter in [Segmenter::Jieba, Segmenter::ForwardMaximumMatching] {
            prop_assert_eq!(&segment_words(segmenter, &text).replace('|', ""), &text);
            prop_assert_eq!(segment_words(segmenter, &String::from_iter(&wrapped)), segment_words(segmenter, &text));
        }
    }

    #[test]
    fn terms_contain_no_line_break(text in "(.|[\n#经 ]){0,40}") {
        prop_assert!(!extract_terms(true, &text).contains('\n'));
    }
}

#[test]
fn custom_words_are_not_split_and_custom_stop_words_are_removed() {
    let mut lists = WordLists::default();
    assert_eq!(lists.add_dictionary("# comment\n雲原生 3 n\n5G网络\nC++\t9\n\n---\n"), 3);
    lists.add_stop_words("版权所有\nAll Rights Reserved\nacme\n");
    let terms = |text: &str, characters| {
        let (analyzer, mut terms) =
            (Analyzer { segmenter: Segmenter::Jieba, word_pairs: true, characters }, Vec::new());
        let tokenizer = Tokenizer { analyzer, stems: false, word_lists: lists.clone() };
        tokenizer.for_each(&NormalText::new(text), |occurrence| terms.push(occurrence.term.to_owned()));
        terms
    };
    assert_eq!(terms("云原生和５Ｇ网络", false), ["云原生", "5g网络"]);
    assert_eq!(terms("C++ acme abc++ all rights\nreserved", false), ["c++", "abc"]);
    assert_eq!(terms("猫版权所有狗", true), ["猫", "狗", "#猫", "#狗"]);
}

#[test]
fn language_is_the_majority_language() {
    let texts = [
        ("使用 Linux 的服务器", Language::Chinese),
        ("The word 经济 means the economy.", Language::English),
        ("Le café a été fermé.", Language::Other),
        ("経済は成長しています", Language::Other),
    ];
    assert_eq!(
        texts.map(|(text, _)| Language::of(&NormalText::new(text))),
        texts.map(|(_, language)| language)
    );
}

#[test]
fn integer_label_is_equal_with_or_without_a_decimal_point() {
    assert_eq!(["1.0", "1", "1.5", "web 2.0"].map(label_key), ["1", "1", "1.5", "web 2.0"]);
}

proptest! {
    #![proptest_config(crate::create_seeded_config())]

    #[test]
    fn every_word_maps_to_its_source_span(text in "([aB經济Ｃé.,ß] ?|e\u{301}|\r\n|  |\u{AD}|ﬁ){0,24}") {
        let located = LocatedText::new(&text);
        prop_assert_eq!(located.normal(), &NormalText::new(&text));
        let analyzer = Analyzer { segmenter: Segmenter::Jieba, word_pairs: true, characters: false };
        let mut pairs = Vec::new();
        Tokenizer { analyzer, stems: true, word_lists: WordLists::default() }.for_each(located.normal(), |occurrence| {
            let written = NormalText::new(&text[located.source(occurrence.span.clone())]);
            pairs.push((written.as_str().to_owned(), located.normal().as_str()[occurrence.span].to_owned()));
        });
        prop_assert!(pairs.iter().all(|(written, normal)| written == normal), "{pairs:?}");
    }

    #[test]
    fn passages_partition_the_text_evenly(sentence in "[a经 。.\n]{1,40}", times in 0..400_usize) {
        let text = sentence.repeat(times);
        let spans = passages(&text);
        prop_assert_eq!(spans.iter().map(|span| &text[span.clone()]).collect::<String>(), text);
        prop_assert!(spans.len() == 1 || spans.iter().all(|span| (150..1700).contains(&span.len())));
    }
}

#[test]
fn only_letter_spacing_is_removed() {
    for (written, normal) in [
        ("粮 食 产 量", "粮食产量"),
        ("我 是 在 家 工作 的 人", "我 是 在 家 工作 的 人"),
        ("标题 今 年 粮 食 产 量 增 长", "标题今年粮食产量增长"),
        ("⻢⻋", "马车"),
    ] {
        assert_eq!(NormalText::new(written).as_str(), normal);
        assert_eq!(textral::text::LocatedText::new(written).normal().as_str(), normal);
    }
}

#[test]
fn word_list_may_have_tags_without_frequencies() {
    let mut lists = textral::text::WordLists::default();
    lists.add_dictionary("云原生 nz\nC++ eng\n卡拉OK n\nvitamin c\nnew york ns");
    assert_eq!(Vec::from_iter(lists.dictionary()), ["c++", "new york", "vitamin c", "云原生", "卡拉ok"]);
}
