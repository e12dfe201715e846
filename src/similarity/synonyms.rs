//! Groups of words that mean the same.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use foldhash::HashMap;
use textral_common::is_han;
use textral_core::text::NormalText;
use textral_readers::read_plain_text;

use super::words::{WeightedWords, WordFileError};

const WORDNET_PARTS: [&str; 4] = ["noun", "verb", "adj", "adv"];
const SEPARATORS: [char; 5] = [',', ';', '\t', '|', '、'];
/// WordNet lists only base forms. These are the noun and verb endings of its `morphy(7)`.
const SUFFIXES: [(&str, &str); 12] = [
    ("s", ""),
    ("ses", "s"),
    ("xes", "x"),
    ("zes", "z"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("men", "man"),
    ("ies", "y"),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
];

/// Groups of synonyms. A word may be in several, and that does not join them.
#[derive(Debug, Clone, Default)]
pub struct Synonyms {
    word_groups: HashMap<String, Vec<u32>>,
    groups: u32,
    is_wordnet: bool,
}

impl Synonyms {
    /// Reads WordNet's directory or one of its `data.*` files, or a list with a group on each line.
    ///
    /// A list's words stand between spaces, commas, semicolons or tabs, and `#` starts a comment line.
    /// Of the lines that start with a Cilin code, only those marked `=` are synonyms.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, WordFileError> {
        let path = path.as_ref();
        let files = match path.is_dir() {
            true => {
                let directories = [path.to_owned(), path.join("dict")];
                let files = directories
                    .iter()
                    .flat_map(|directory| WORDNET_PARTS.map(|part| directory.join(format!("data.{part}"))));
                files.filter(|file| file.exists()).collect()
            }
            false => vec![path.to_owned()],
        };
        if files.is_empty() {
            return Err(WordFileError::new(
                path,
                "the directory has none of WordNet's files, such as data.noun",
            ));
        }
        let mut synonyms = Self::default();
        for file in files {
            synonyms.add_lines(&read_plain_text(&file).map_err(|error| WordFileError::new(&file, error))?);
        }
        if synonyms.groups == 0 {
            return Err(WordFileError::new(path, "there are no synonyms: put two or more on each line"));
        }
        Ok(synonyms)
    }

    /// Adds one group.
    pub fn add(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>) {
        let words =
            words.into_iter().map(|word| NormalText::new(word.as_ref())).filter(NormalText::has_words);
        let words: BTreeSet<String> = words.map(|word| word.as_str().to_owned()).collect();
        // A WordNet synset of one word still links that word's inflections.
        if words.len() >= 2 || self.is_wordnet {
            words.into_iter().for_each(|word| self.word_groups.entry(word).or_default().push(self.groups));
            self.groups += 1;
        }
    }

    fn add_lines(&mut self, text: &str) {
        let lines = || text.split(['\n', '\r']);
        if lines().take(100).any(|line| parse_synset(line).is_some()) {
            self.is_wordnet = true;
            return lines().filter_map(parse_synset).for_each(|words| self.add(words));
        }
        for line in lines().map(str::trim).filter(|line| !line.starts_with('#')) {
            let Some(line) = strip_cilin_code(line) else { continue };
            let line = line.replace(['，', '；', ':', '：'], ",").replace("=>", ",");
            // Between separators, a space is part of an English phrase.
            let is_spaced = !line.trim_end_matches(SEPARATORS).contains(SEPARATORS) || line.contains(is_han);
            let words = line.split(|c: char| SEPARATORS.contains(&c) || (is_spaced && c.is_whitespace()));
            self.add(words.map(|word| word.trim().trim_matches('"')));
        }
    }

    /// The IDs of the groups that contain a normalised word.
    pub(super) fn find_groups(&self, word: &str) -> BTreeSet<u32> {
        let endings = if self.is_wordnet { &SUFFIXES[..] } else { &[] };
        let bases =
            endings.iter().filter_map(|(ending, base)| Some(word.strip_suffix(ending)?.to_owned() + base));
        // "as" and "sing" are no forms of "a" and "s".
        let forms = bases.filter(|base| base.len() >= 3).chain([word.to_owned()]);
        forms.filter_map(|form| self.word_groups.get(&form)).flatten().copied().collect()
    }

    /// Both texts' words, with each set of synonyms merged into one word with their summed weight. A word in several
    /// groups goes to the one that best connects the two texts.
    pub(super) fn merge_synonyms<'a>(&self, texts: [WeightedWords<'a>; 2]) -> [WeightedWords<'a>; 2] {
        let sets = texts.each_ref().map(|words| words.iter().map(|&(word, _)| word).collect::<BTreeSet<_>>());
        let mut present = BTreeMap::<u32, Vec<&str>>::new();
        for &word in sets[0].union(&sets[1]) {
            self.find_groups(word).into_iter().for_each(|group| present.entry(group).or_default().push(word));
        }
        let mut present: Vec<Vec<&str>> = present.into_values().collect();
        present.sort_by_cached_key(|words| {
            let missing = sets.iter().filter(|set| words.iter().any(|word| !set.contains(word)));
            Reverse((missing.count(), words.len()))
        });
        let mut heads = HashMap::default();
        for mut words in present {
            words.retain(|word| !heads.contains_key(word));
            heads.extend(words.iter().filter(|_| words.len() >= 2).map(|&word| (word, words[0])));
        }
        texts.map(|words| {
            let mut sums = BTreeMap::new();
            words.into_iter().for_each(|(word, weight)| {
                *sums.entry(*heads.get(word).unwrap_or(&word)).or_default() += weight
            });
            sums.into_iter().collect()
        })
    }
}

/// The words of a line of `wndb(5)`: `offset file type count word id word id …`, with a hexadecimal count.
fn parse_synset(line: &str) -> Option<Vec<String>> {
    let mut fields = line.split(' ');
    let (offset, _, kind, count) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
    let is_synset =
        offset.len() == 8 && offset.parse::<u32>().is_ok() && matches!(kind, "n" | "v" | "a" | "s" | "r");
    let words = fields.step_by(2).take(usize::from_str_radix(count, 16).ok().filter(|_| is_synset)?);
    // An adjective may end with where it stands, such as `(p)`.
    Some(words.filter_map(|word| word.split('(').next()).map(|word| word.replace('_', " ")).collect())
}

/// `Aa01A01=` starts synonyms. With `#` the words are only related, and with `@` there is one.
fn strip_cilin_code(line: &str) -> Option<&str> {
    let fits = |(byte, is_digit): (&u8, u8)| {
        if is_digit == 1 { byte.is_ascii_digit() } else { byte.is_ascii_alphabetic() }
    };
    match line.as_bytes().first_chunk::<8>() {
        Some([code @ .., mark @ (b'=' | b'#' | b'@')])
            if code.iter().zip([0, 0, 1, 1, 0, 1, 1]).all(fits) =>
        {
            (*mark == b'=').then(|| &line[8..])
        }
        _ => Some(line),
    }
}

pub(super) fn compute_jaccard(sets: [BTreeSet<&str>; 2], synonyms: Option<&Synonyms>) -> f64 {
    let mut sets = sets.map(|set| set.into_iter().map(|word| (word, 1.0)).collect::<WeightedWords>());
    if let Some(synonyms) = synonyms {
        sets = synonyms.merge_synonyms(sets);
    }
    let [a, b] = sets.map(|set| set.into_iter().map(|(word, _)| word).collect::<BTreeSet<_>>());
    a.intersection(&b).count() as f64 / a.union(&b).count() as f64
}
