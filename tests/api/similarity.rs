//! Similarity measures.

use std::sync::LazyLock;

use proptest::prelude::*;
use tempfile::TempDir;
use textral::keywords::TermFrequency;
use textral::similarity::Measure::*;
use textral::similarity::{
    CompareOptions, Comparison, Inapplicable, Index, MAX_CHARACTERS, Measure, Synonyms, WordVectors,
};
use textral::{Library, Method};

use crate::{BREAD, FLU, FOOTBALL, RATE_CUT, build, create_sample_set, create_seeded_config};

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let set = create_sample_set();
    // Uses its own pool, because the tests that block on it may occupy the global one.
    rayon::ThreadPoolBuilder::new()
        .build()
        .unwrap()
        .install(|| Index::new(build(&set, Method::Carriers), &set, &()))
});

fn with(options: CompareOptions, measure: Measure, a: &str, b: &str) -> Result<f64, Inapplicable> {
    Comparison::new(INDEX.library(), a, b).with(options).measure(measure)
}

fn measure_texts(measure: Measure, a: &str, b: &str) -> Result<f64, Inapplicable> {
    let mut options = CompareOptions::default();
    options.index = Some(&INDEX);
    with(options, measure, a, b)
}

#[track_caller]
fn assert_near(value: Result<f64, Inapplicable>, expected: f64) {
    assert!(value.is_ok_and(|value| (value - expected).abs() < 1e-5), "{value:?} is not {expected}");
}

/// Computes the length of the longest common subsequence, or substring if `is_contiguous`, by the full DP table.
fn compute_reference_length(a: &str, b: &str, is_contiguous: bool) -> usize {
    let (mut row, mut best) = (vec![0; b.chars().count() + 1], 0);
    for letter in a.chars() {
        let above = row.clone();
        for (index, other) in b.chars().enumerate() {
            let skipping = if is_contiguous { 0 } else { row[index].max(above[index + 1]) };
            row[index + 1] = if letter == other { above[index] + 1 } else { skipping };
            best = best.max(row[index + 1]);
        }
    }
    best
}

#[test]
fn textbook_values() {
    let cases = [
        (Edit, "kitten", "sitting", 3.0),
        (Edit, "Café\r\nbar\r\n", "cafe\u{301}\nbar", 1.0),
        (Edit, "", "经济学", 3.0),
        (Pinyin, "权利", "权力", 0.0),
        (Pinyin, "妈，马", "骂 麻", 0.0),
        (Pinyin, "知心", "资星", 2.0),
        (Sound, "權利", "权力", 0.0),
        (Sound, "妈", "马", 0.2),
        (Sound, "知心", "资星", 0.6),
        (Sound, "南", "狼", 0.6),
        (Sound, "知心", "开心了", 2.0),
        (Substring, "ABABC", "BABCA", 4.0),
        (Subsequence, "ABCBDAB", "BDCABA", 4.0),
        (Jaccard, "the red apple", "The green apple, apple", 0.5),
        (Mismatch, "今天下雨，我在家。", "今天下雨，他们都出门了。", 9.0 / 17.0),
        (Mismatch, "Yes, yes, yes.", "yes and more than that", 21.0 / 27.0),
        (Mismatch, "one, two", "Two. One!", 0.0),
    ];
    for (measure, a, b, expected) in cases {
        assert_near(measure_texts(measure, a, b), expected);
    }
}

#[test]
fn cosine_applies_term_frequency_option_and_skips_stop_words() {
    let text = |counts: [usize; 5]| {
        let words = ["zorba ", "zorbe ", "zorbi ", "zorbo ", "zorbu "].into_iter().zip(counts);
        words.map(|(word, count)| word.repeat(count) + "the of ").collect::<String>()
    };
    let (a, b, mut options) =
        (text([30, 20, 20, 10, 0]), text([40, 0, 30, 20, 10]), CompareOptions::default());
    for tf in [TermFrequency::Raw, TermFrequency::Relative, TermFrequency::Max] {
        options.tf = tf;
        assert_near(with(options, Cosine, &a, &b), 0.86066);
    }
    options.tf = TermFrequency::Log;
    assert_near(
        with(options, Cosine, "zorba zorba zorbe", "zorbe"),
        (1.0 + (1.0 + 2_f64.ln()).powi(2)).sqrt().recip(),
    );
    (options.tf, options.keywords) = (TermFrequency::Raw, Some(2));
    // The merged keywords are the first three words.
    assert_near(with(options, Cosine, &a, &b), 1800.0 / (1700.0_f64 * 2500.0).sqrt());
    let rarity = |word| f64::from(INDEX.library().idf(word));
    assert!(rarity("team") < rarity("zorba"));
    assert_near(
        measure_texts(Cosine, "team zorba", "zorba"),
        rarity("zorba") / rarity("zorba").hypot(rarity("team")),
    );
}

#[test]
fn texts_on_one_subject_are_nearer_than_texts_on_two() {
    for (a, alike, other) in
        [("striker goal", "coach league", "vaccine doses"), ("央行 利率", "贷款 股市", "疫苗 患者")]
    {
        assert_near(measure_texts(Cosine, a, alike), 0.0);
        for measure in [Lsi, Semantic] {
            assert!(
                measure_texts(measure, a, alike).unwrap() > 0.3 + measure_texts(measure, a, other).unwrap(),
                "{measure} {a}"
            );
        }
    }
    let cup = include_str!("../../examples/corpus/sports/cup-final.txt");
    assert!(
        measure_texts(Spectrum, FOOTBALL, cup).unwrap()
            < measure_texts(Spectrum, FOOTBALL, RATE_CUT).unwrap() / 2.0
    );
    assert!(
        measure_texts(Hamming, FLU, &format!("{FLU} Thanks.")).unwrap()
            < measure_texts(Hamming, FLU, BREAD).unwrap() / 2.0
    );
}

#[test]
fn inapplicable_measure_reports_its_cause() {
    assert_eq!(measure_texts(Spectrum, FLU, BREAD), Err(Inapplicable::NoDomain("the second text")));
    assert_eq!(measure_texts(Cosine, "the", FLU), Err(Inapplicable::NoWords("the first text")));
    assert_eq!(measure_texts(Lsi, FLU, "zorba"), Err(Inapplicable::UnknownWords("the second text")));
    assert_eq!(Comparison::new(&Library::starter(), FLU, FLU).measure(Lsi), Err(Inapplicable::NoDocuments));
    let long = "a".repeat(MAX_CHARACTERS + 1);
    assert_eq!(measure_texts(Substring, &long, "a"), Err(Inapplicable::TooLong));
    assert_eq!(measure_texts(Sound, &long[..400_000], &long[..400_000]), Err(Inapplicable::TooLongTogether));
}

fn write_temporary_file(content: &[u8]) -> (TempDir, std::path::PathBuf) {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("data.noun");
    std::fs::write(&path, content).unwrap();
    (directory, path)
}

#[test]
fn synonyms_count_as_one_word_in_every_kind_of_list() {
    let wordnet = "  1 A licence line\n00000010 06 n 02 Car 0 automobile 0 001 @ 00000020 n 0000 | a vehicle\n\
                   00000020 06 n 02 car 1 gondola(p) 0 000 | a cabin\n00000030 06 n 02 电脑 0 计算机 0 000 | a machine";
    let cilin =
        "Bo21A01= car automobile\r\nBo21A02= car gondola\r\nBo01A27= 电脑 計算機\r\nBo01A28# 电脑 香蕉\r\n";
    let table = "\u{FEFF}# Ours\n\n\"car\";\"Automobile\";\ncar\tgondola\n电脑，计算机";
    let in_gbk =
        encoding_rs::GBK.encode(&format!("{cilin}Aa01A01= 人民 百姓 群众 民众 大众 老百姓")).0.into_owned();
    for content in [wordnet.as_bytes(), cilin.as_bytes(), table.as_bytes(), &in_gbk] {
        let synonyms = Synonyms::read(write_temporary_file(content).1).unwrap();
        let mut options = CompareOptions::default();
        options.synonyms = Some(&synonyms);
        assert_near(with(options, Jaccard, "red car automobile 电脑", "red car 计算机 香蕉"), 0.75);
        assert_near(with(options, Jaccard, "automobile", "gondola"), 0.0);
        assert_near(with(options, Semantic, "car", "automobile"), 1.0);
    }
    let (directory, _) = write_temporary_file(wordnet.as_bytes());
    let (synonyms, mut options) = (Synonyms::read(directory.path()).unwrap(), CompareOptions::default());
    options.synonyms = Some(&synonyms);
    assert_near(with(options, Jaccard, "cars", "automobiles"), 1.0);
    assert!(Synonyms::read(write_temporary_file(b"car\nbus\n").1).unwrap_err().cause.contains("two or more"));
}

#[test]
fn word_vectors_read_the_same_from_every_format() {
    let words: [(&str, [f32; 2]); 4] =
        [("Cat", [3.0, 4.0]), ("小猫", [4.0, 3.0]), ("cat", [0.0, 1.0]), ("tax", [-4.0, 3.0])];
    let lines: String = words.iter().map(|(word, [x, y])| format!("{word} {x} {y} \r\n")).collect();
    let binary = |end: &[u8]| {
        let entries = words
            .map(|(word, [x, y])| [word.as_bytes(), b" ", &x.to_le_bytes(), &y.to_le_bytes(), end].concat());
        [&b"4 2\n"[..], &entries.concat()].concat()
    };
    let mut compressed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut compressed, &binary(b"\n")).unwrap();
    let read = |content: &[u8]| WordVectors::read(write_temporary_file(content).1, |word| word != "tax");
    let texts = [format!("4 2\n{lines}"), format!("\u{FEFF}4 2\n\n{lines}"), lines.replace(' ', "\t")];
    for content in texts.map(String::into_bytes).into_iter().chain([
        binary(b"\n"),
        binary(b""),
        compressed.finish().unwrap(),
    ]) {
        let (vectors, mut options) = (read(&content).unwrap(), CompareOptions::default());
        options.vectors = Some(&vectors);
        assert_eq!(vectors.words(), 2);
        assert_near(with(options, Semantic, "cat", "小猫"), 0.96);
        assert_near(with(options, Semantic, "cat zorba", "小猫 zorba"), 0.98);
    }
    let invalid_files = [
        (&binary(b"")[..30], "of 4 words"),
        (b"2 2\ncat 1 2\ndog 1\n", "\"dog\" is not 2 numbers"),
        (b"1 2\ncat 1 nan\n", "\"cat\" is not 2 numbers"),
        (FLU.as_bytes(), "not a file of word vectors"),
        (b"", "not a file of word vectors"),
    ];
    for (content, cause) in invalid_files {
        let error = read(content).unwrap_err().to_string();
        assert!(error.contains("data.noun") && error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn common_substring_and_subsequence_are_valid_and_maximal(a in "[ab经𠮷]{0,150}", b in "[abc经𠮷]{0,150}") {
        let comparison = Comparison::new(INDEX.library(), &a, &b);
        let (substring, subsequence) = (comparison.common_substring().unwrap(), comparison.common_subsequence().unwrap());
        let is_subsequence = |text: &str| {
            let mut remaining = text.chars();
            text.contains(&substring) && subsequence.chars().all(|letter| remaining.any(|other| other == letter))
        };
        prop_assert!(is_subsequence(&a) && is_subsequence(&b));
        prop_assert_eq!(substring.chars().count(), compute_reference_length(&a, &b, true));
        prop_assert_eq!(subsequence.chars().count(), compute_reference_length(&a, &b, false));
        prop_assert_eq!(comparison.measure(Subsequence), Ok(subsequence.chars().count() as f64));
    }

    #[test]
    fn measures_are_symmetric_and_optimal_for_identical_texts(
        [a, b] in prop::array::uniform2("((goal|bank|the|7|利率|疫苗|知|资|é)[ ,。]?){0,12}")
    ) {
        for &measure in Measure::ALL {
            let (forward, backward) = (measure_texts(measure, &a, &b).ok(), measure_texts(measure, &b, &a).ok());
            prop_assert!(forward == backward && forward.is_none_or(f64::is_finite), "{measure}: {forward:?} and {backward:?}");
            let best = match measure {
                Cosine | Jaccard | Lsi | Semantic => 1.0,
                Substring | Subsequence => a.chars().count() as f64,
                _ => 0.0,
            };
            prop_assert!(measure_texts(measure, &a, &a).ok().is_none_or(|value| (value - best).abs() < 1e-5), "{measure}");
        }
    }
}
