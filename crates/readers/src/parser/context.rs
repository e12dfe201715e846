//! The state that a parser passes to the parsers of embedded files.

use std::fmt::Display;

use super::output::Send;
use super::text::append;
use super::{article, html, ocr};
use crate::entry::{MAX_SCANNED_PAGES, ParseError, ReadError};
use crate::format::{Content, Job, Message, identify};

/// The maximum nesting depth of embedded files, such as an attachment in a forwarded message.
const MAX_NESTING_DEPTH: usize = 8;
const MAX_NAME_BYTES: usize = 200;

/// The context for parsing a document and its embedded files.
#[derive(Clone, Copy)]
pub(super) struct Parser<'a> {
    pub(crate) send: Send<'a>,
    pub(crate) uses_ocr: bool,
    pub(super) depth: usize,
    /// Dispatches on the format of an embedded file.
    pub(super) parse_text: fn(Parser, Job, Vec<u8>) -> Result<String, ParseError>,
}

impl Parser<'_> {
    /// An embedded page has no boilerplate to remove.
    pub(crate) fn parse_html(self, source: &str) -> Result<String, ParseError> {
        if self.depth == 0 { article::extract_text(source) } else { html::extract_text(source) }
    }

    pub(super) fn create_nested(self) -> Result<Self, ParseError> {
        let inner = Self { depth: self.depth + 1, ..self };
        if inner.depth > MAX_NESTING_DEPTH { Err(ParseError::TooDeep(MAX_NESTING_DEPTH)) } else { Ok(inner) }
    }

    /// The text of an embedded file of any format.
    pub(crate) fn parse_embedded(self, bytes: Vec<u8>) -> Result<String, ReadError> {
        (self.send)(Message::Heartbeat);
        match identify(bytes)? {
            Content::Text(text) => Ok(text),
            Content::Encoded(Job::Image, _) if !self.uses_ocr => Err(ReadError::Image),
            Content::Encoded(job, bytes) => Ok((self.parse_text)(self.create_nested()?, job, bytes)?),
        }
    }

    /// The text of the attachment `name`. If that can't be read, it is reported, and its text is empty.
    pub(super) fn parse_attachment(self, name: &str, bytes: Vec<u8>) -> String {
        self.parse_embedded(bytes).unwrap_or_else(|error| {
            if !error.means_no_text() {
                let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
                let part =
                    if name.is_empty() { "an attachment".into() } else { format!("the attachment {name:?}") };
                self.report_omission(&part, error);
            }
            String::new()
        })
    }

    pub(super) fn report_omission(self, part: &str, cause: impl Display) {
        (self.send)(Message::Omission(format!("{part} could not be read: {cause}")));
    }

    /// `text`, or if that is blank the text in the document's `images`, as in a scan that was pasted into it.
    pub(super) fn fall_back_to_images(
        self,
        mut text: String,
        images: impl IntoIterator<Item = Result<Vec<u8>, ParseError>>,
    ) -> Result<String, ParseError> {
        if !self.uses_ocr || !text.trim().is_empty() {
            return Ok(text);
        }
        for (index, image) in images.into_iter().enumerate() {
            if index == MAX_SCANNED_PAGES {
                return Err(ParseError::TooManyScans);
            }
            let Ok(Content::Encoded(Job::Image, image)) = identify(image?) else { continue };
            match ocr::recognise_image(&image, self.send) {
                Err(ParseError::NothingRecognised) => {}
                recognised => append(&mut text, &recognised?)?,
            }
        }
        Ok(text)
    }
}
