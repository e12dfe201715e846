//! One file to its text, whatever its format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use textral_common::replace_radicals;

use super::process::{ParseStream, Workers};
use crate::entry::{Extraction, MAX_DOCUMENT_BYTES, ParseError, ReadError};
use crate::format::{Content, Job, Request, decode_plain_text, identify};

const MAX_LISTED_OMISSIONS: usize = 5;

/// Turns files into text. The format is detected from the content, never from the name.
///
/// The default reader runs the parsers in this process. It survives their panics, but not a hang, a stack overflow or
/// memory exhaustion. Untrusted files need [`Reader::with_workers`].
#[derive(Debug, Clone, Default)]
pub struct Reader {
    workers: Option<Workers>,
    skips_ocr: bool,
    on_scan: Option<fn()>,
}

/// Reads a whole file as one document, with the default [`Reader`].
pub fn read_text(path: impl AsRef<Path>) -> Result<String, ReadError> {
    Reader::default().read_file(path)
}

/// Reads a text file in any encoding, without parsing its markup.
pub fn read_plain_text(path: impl AsRef<Path>) -> Result<String, ReadError> {
    decode_plain_text(read_all(File::open(path)?)?)
}

impl Reader {
    /// A reader whose parsers run in other processes, with limits.
    pub fn with_workers(workers: Workers) -> Self {
        Self { workers: Some(workers), ..Self::default() }
    }

    /// Whether scans and images are read with Tesseract. The default is true.
    pub fn ocr(self, is_used: bool) -> Self {
        Self { skips_ocr: !is_used, ..self }
    }

    /// Calls `listener` for each page that Tesseract starts on.
    pub fn on_scan(self, listener: fn()) -> Self {
        Self { on_scan: Some(listener), ..self }
    }

    /// Reads a whole file as one document.
    pub fn read_file(&self, path: impl AsRef<Path>) -> Result<String, ReadError> {
        Ok(self.extract_file(path.as_ref())?.text)
    }

    /// Reads a file's content, to its end, as one document.
    pub fn read(&self, source: impl Read) -> Result<String, ReadError> {
        Ok(self.extract(source)?.text)
    }

    /// Like [`Self::read`], and also says which parts could not be read.
    pub fn extract(&self, source: impl Read) -> Result<Extraction, ReadError> {
        self.extract_content(identify(read_all(source)?)?)
    }

    pub(crate) fn extract_file(&self, path: &Path) -> Result<Extraction, ReadError> {
        let file = File::open(path)?;
        if file.metadata()?.len() > MAX_DOCUMENT_BYTES {
            return Err(ReadError::TooLarge);
        }
        self.extract(file)
    }

    pub(crate) fn extract_content(&self, content: Content) -> Result<Extraction, ReadError> {
        let (text, warning) = match content {
            Content::Text(text) => (text, None),
            Content::Encoded(job, bytes) => self.parse_text(job, bytes)?,
        };
        Ok(Extraction { text: replace_radicals(text), warning })
    }

    pub(crate) fn parse(&self, job: Job, bytes: Vec<u8>) -> Result<ParseStream, ReadError> {
        let request = Request { job, uses_ocr: !self.skips_ocr };
        let mut parse = match &self.workers {
            Some(workers) => workers.start(request, &bytes)?,
            None => ParseStream::spawn_thread(request, bytes)?,
        };
        parse.on_scan = self.on_scan;
        Ok(parse)
    }

    /// Returns the text, and a warning if it is incomplete.
    fn parse_text(&self, job: Job, bytes: Vec<u8>) -> Result<(String, Option<String>), ReadError> {
        if job == Job::Image && self.skips_ocr {
            return Err(ReadError::Image);
        }
        let mut chunks = self.parse(job, bytes)?;
        let text: String = chunks.by_ref().collect::<Result<_, _>>()?;
        let warning = format_omissions(chunks.omissions);
        match text.trim().len() as u64 {
            0 => Err(warning.map_or(ParseError::Blank, ParseError::Damaged).into()),
            1..=MAX_DOCUMENT_BYTES => Ok((text, warning)),
            _ => Err(ReadError::TooLarge),
        }
    }
}

fn format_omissions(mut omissions: Vec<String>) -> Option<String> {
    if let Some(unlisted_count @ 1..) = omissions.len().checked_sub(MAX_LISTED_OMISSIONS) {
        omissions.splice(MAX_LISTED_OMISSIONS.., [format!("{unlisted_count} more parts were not read")]);
    }
    (!omissions.is_empty()).then(|| omissions.join("; "))
}

fn read_all(source: impl Read) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    source.take(MAX_DOCUMENT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_DOCUMENT_BYTES { Err(ReadError::TooLarge) } else { Ok(bytes) }
}
