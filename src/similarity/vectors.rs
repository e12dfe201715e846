//! Word vectors, from word2vec's text and binary files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use foldhash::HashMap;
use ndarray::Array1;
use textral_core::text::NormalText;
use textral_readers::{Compression, DecodingReader};

use super::words::{WordFileError, normalize_vector};

const MAX_DIMENSIONS: usize = 10_000;
const MAX_LINE_BYTES: u64 = 1 << 20;
const NOT_VECTORS: &str = "this is not a file of word vectors in word2vec's text or binary format";

/// A vector for each of some words.
#[derive(Debug, Clone, Default)]
pub struct WordVectors {
    vectors: HashMap<String, Array1<f32>>,
    dimensions: usize,
}

impl WordVectors {
    /// Reads word2vec's text or binary format, compressed or not. A text file needs no header, as in GloVe. Files hold
    /// millions of words, so only those whose normalised form passes `is_needed` are kept. The first vector of each
    /// form wins.
    pub fn read(path: impl AsRef<Path>, is_needed: impl Fn(&str) -> bool) -> Result<Self, WordFileError> {
        let (path, mut vectors) = (path.as_ref(), Self::default());
        vectors.load(path, &is_needed).map_err(|cause| WordFileError::new(path, cause))?;
        Ok(vectors)
    }

    /// The number of words that were kept.
    pub fn words(&self) -> usize {
        self.vectors.len()
    }

    pub(super) fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// At unit length.
    pub(super) fn get(&self, word: &str) -> Option<Array1<f32>> {
        self.vectors.get(word).cloned()
    }

    fn load(&mut self, path: &Path, is_needed: &dyn Fn(&str) -> bool) -> io::Result<()> {
        let mut file = BufReader::new(File::open(path)?);
        let mut source: Box<dyn Read> = match Compression::detect(file.fill_buf()?) {
            Some(compression) => compression.decompress(file)?,
            None => Box::new(file),
        };
        let mut head = Vec::new();
        source.by_ref().take(MAX_LINE_BYTES).read_to_end(&mut head)?;
        let is_binary = is_binary(&head);
        let source = Cursor::new(head).chain(source);
        let (expected, loaded_count) = match is_binary {
            true => self.load_binary(BufReader::new(source), is_needed)?,
            false => self.load_text(BufReader::new(DecodingReader::new(source)), is_needed)?,
        };
        match expected {
            _ if loaded_count == 0 => Err(io::Error::other(NOT_VECTORS)),
            Some(expected) if loaded_count < expected => Err(io::Error::other(format!(
                "the file is truncated: it has {loaded_count} of {expected} words"
            ))),
            _ => Ok(()),
        }
    }

    /// Returns the word count in the header, and the actual count.
    fn load_binary(
        &mut self,
        mut source: impl BufRead,
        is_needed: &dyn Fn(&str) -> bool,
    ) -> io::Result<(Option<usize>, usize)> {
        let (words, dimensions) =
            parse_header(&read_until(b'\n', &mut source)?).ok_or(io::Error::other(NOT_VECTORS))?;
        self.dimensions = dimensions;
        let mut bytes = vec![0; 4 * dimensions];
        for loaded_count in 0..words {
            let word = read_until(b' ', &mut source)?;
            match source.read_exact(&mut bytes) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    return Ok((Some(words), loaded_count));
                }
                other => other?,
            }
            let components =
                || Some(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect());
            self.insert_vector(&word, is_needed, components)?;
        }
        Ok((Some(words), words))
    }

    fn load_text(
        &mut self,
        mut source: impl BufRead,
        is_needed: &dyn Fn(&str) -> bool,
    ) -> io::Result<(Option<usize>, usize)> {
        let (mut expected, mut loaded_count) = (None, 0);
        while !source.fill_buf()?.is_empty() {
            let line = read_until(b'\n', &mut source)?;
            let Some((word, remaining)) = line.trim_ascii().split_once([' ', '\t']) else { continue };
            let components = || {
                remaining
                    .split_ascii_whitespace()
                    .map(|component| component.parse().ok())
                    .collect::<Option<Vec<f32>>>()
            };
            if self.dimensions == 0 {
                if let Some((words, dimensions)) = parse_header(&line) {
                    (expected, self.dimensions) = (Some(words), dimensions);
                    continue;
                }
                self.dimensions = components().ok_or(io::Error::other(NOT_VECTORS))?.len();
            }
            loaded_count += 1;
            // A few of GloVe's words hold spaces, and no text has those.
            let is_phrase =
                || remaining.split_ascii_whitespace().count() > self.dimensions && components().is_none();
            if is_needed(NormalText::new(word).as_str()) && !is_phrase() {
                self.insert_vector(word, is_needed, components)?;
            }
        }
        Ok((expected, loaded_count))
    }

    fn insert_vector(
        &mut self,
        word: &str,
        is_needed: &dyn Fn(&str) -> bool,
        components: impl Fn() -> Option<Vec<f32>>,
    ) -> io::Result<()> {
        let (word, dimensions) = (NormalText::new(word), self.dimensions);
        let word = word.as_str();
        if is_needed(word) && !self.vectors.contains_key(word) {
            let is_valid = |components: &Vec<f32>| {
                components.len() == dimensions && components.iter().all(|component| component.is_finite())
            };
            let damaged = || io::Error::other(format!("the vector of {word:?} is not {dimensions} numbers"));
            let vector = normalize_vector(components().filter(is_valid).ok_or_else(damaged)?.into(), 0.0);
            self.vectors.extend(vector.map(|vector| (word.to_owned(), vector)));
        }
        Ok(())
    }
}

fn read_until(end: u8, source: &mut impl BufRead) -> io::Result<String> {
    let mut bytes = Vec::new();
    if source.take(MAX_LINE_BYTES).read_until(end, &mut bytes)? as u64 == MAX_LINE_BYTES {
        return Err(io::Error::other(NOT_VECTORS));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The numbers of words and of dimensions.
fn parse_header(line: &str) -> Option<(usize, usize)> {
    let (words, dimensions) = line.trim().split_once([' ', '\t'])?;
    Some((
        words.parse().ok()?,
        dimensions.trim().parse().ok().filter(|size| (1..=MAX_DIMENSIONS).contains(size))?,
    ))
}

/// Both formats start with the same header, so only what follows the first word tells them apart.
fn is_binary(head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n').map(String::from_utf8_lossy);
    let Some((_, dimensions)) = lines.next().and_then(|line| parse_header(&line)) else { return false };
    let first = lines.find(|line| !line.trim().is_empty()).unwrap_or_default();
    let components: Option<Vec<f32>> =
        first.split_ascii_whitespace().skip(1).map(|component| component.parse().ok()).collect();
    // Raw bytes may start with a line feed, or with a digit and one.
    let has_raw_bytes = || head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    match components {
        Some(components) if components.len() == dimensions => false,
        Some(components) if !components.is_empty() => has_raw_bytes(),
        _ => has_raw_bytes() || !head.is_ascii(),
    }
}
