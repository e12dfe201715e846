//! Opens one file or pipe as a table, a mailbox or a single document.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::iter;
use std::path::Path;
use std::sync::Arc;

use super::batches::{Pending, Stream};
use super::directory::FoundFile;
use super::file_identity::is_standard_input;
use super::file_name::decode_file_name;
use super::partitions::Partitions;
use crate::entry::{Entry, MAX_DOCUMENT_BYTES, Origin, ReadError};
use crate::format::{ByteCounter, Compression, Job, identify, is_mailbox, is_parquet};
use crate::table::{
    Layout, Options, Row, Rows, Source as ParquetSource, read_parquet_rows, read_record_rows,
    read_workbook_rows,
};
use crate::worker::Reader;

/// The length of the prefix that distinguishes a table from a document.
const HEAD_BYTES: u64 = 128 << 10;
/// The length of the prefix that identifies a mailbox.
const MAILBOX_HEAD_BYTES: u64 = 512;

pub(super) enum Opened {
    Table(Stream),
    Documents(Stream),
}

impl Opened {
    pub fn into_stream(self) -> Stream {
        let (Self::Table(stream) | Self::Documents(stream)) = self;
        stream
    }
}

pub(super) struct Opener {
    pub options: Arc<Options>,
    pub reader: Reader,
}

impl Opener {
    /// An opener for a file in a directory. If the directories give the labels, no label column is guessed.
    pub fn for_directory_file(
        &self,
        file: &FoundFile,
        has_explicit_labels: bool,
        partitions: &Partitions,
    ) -> Self {
        let mut options = Options {
            is_in_directory: true,
            directory_label: file.label.clone(),
            ..Options::clone(&self.options)
        };
        options.expects_labels &= !has_explicit_labels;
        partitions.apply_label_partition(&mut options, self.options.expects_labels);
        Self { options: Arc::new(options), reader: self.reader.clone() }
    }

    pub fn open_file(&self, path: &Path, origin: &Origin) -> Result<Opened, ReadError> {
        self.open(path, origin, Box::new(File::open(path)?))
    }

    /// The source may be a pipe, so it is read only once.
    pub fn open(&self, path: &Path, origin: &Origin, source: Box<dyn Read>) -> Result<Opened, ReadError> {
        let counter = ByteCounter::default();
        let DecompressedSource { head, mut source, is_compressed } =
            DecompressedSource::new(Box::new(counter.wrap_source(source)), HEAD_BYTES)?;
        let (id, label, options) =
            (decode_file_name(path), self.options.directory_label.clone(), &self.options);
        let table = |rows| Ok(Opened::Table(stream_table(path, origin.clone(), rows)));
        let is_file = matches!(origin, Origin::File { .. });
        if is_mailbox(&head) {
            return Ok(Opened::Documents(open_mailbox(path, label, source)));
        }
        if is_parquet(&head) {
            let source = match (is_file && !is_compressed).then(|| path.canonicalize()) {
                Some(Ok(path)) => ParquetSource::File(path),
                _ => ParquetSource::Bytes(counter.read_unpacked(source)?),
            };
            return table(read_parquet_rows(id, source, &self.reader, options)?);
        }
        let size = if is_file { path.metadata().map_or(0, |file| file.len()) } else { 0 };
        match Layout::detect(path, &head, options)? {
            Some(Layout::Streamed(kind)) => return table(kind.read_rows(id, source, options)?),
            Some(Layout::Parsed(job)) if size <= MAX_DOCUMENT_BYTES => {
                let bytes = counter.read_unpacked(source)?;
                let rows = match job {
                    Job::Sheets | Job::HtmlTables => {
                        read_workbook_rows(id.clone(), job, bytes.clone(), &self.reader, options)?
                    }
                    _ => read_record_rows(&id, job, bytes.clone(), &self.reader, options)?,
                };
                if let Some(rows) = rows {
                    return table(rows);
                }
                source = Box::new(Cursor::new(bytes));
            }
            _ => {}
        }
        let document = match is_file {
            true => Pending::File(FoundFile { path: path.to_owned(), label, bytes: size }),
            false => {
                let extraction = self.reader.extract_content(identify(counter.read_unpacked(source)?)?)?;
                Pending::Loaded(Entry::from_extraction(id, label, Ok(extraction)))
            }
        };
        Ok(Opened::Documents(Box::new(iter::once((origin.clone(), document)))))
    }

    pub fn open_json_lines(&self, name: &str, source: impl Read + 'static) -> Result<Stream, ReadError> {
        let rows = crate::table::Kind::Jsonl.read_rows(
            name.to_owned(),
            source,
            &Options { keeps_markup: true, ..Options::clone(&self.options) },
        )?;
        Ok(stream_table(Path::new(name), Origin::Stream, rows))
    }
}

pub(super) fn create_origin(path: &Path) -> Origin {
    match path.file_name() {
        Some(name) if path.is_file() && !is_standard_input(path) => {
            Origin::File { path: path.to_owned(), relative: name.into() }
        }
        _ => Origin::Stream,
    }
}

pub(super) fn is_mailbox_file(path: &Path) -> bool {
    let opened =
        File::open(path).and_then(|file| DecompressedSource::new(Box::new(file), MAILBOX_HEAD_BYTES));
    opened.is_ok_and(|file| is_mailbox(&file.head))
}

/// A decompressed source, and a copy of its prefix.
struct DecompressedSource {
    head: Vec<u8>,
    source: Box<dyn Read>,
    is_compressed: bool,
}

impl DecompressedSource {
    fn new(source: Box<dyn Read>, head_bytes: u64) -> io::Result<Self> {
        let peek = |mut source: Box<dyn Read>, is_compressed| {
            let mut head = Vec::with_capacity(MAILBOX_HEAD_BYTES as usize);
            source.by_ref().take(head_bytes).read_to_end(&mut head)?;
            Ok(Self { source: Box::new(Cursor::new(head.clone()).chain(source)), head, is_compressed })
        };
        let stored: io::Result<Self> = peek(source, false);
        stored.and_then(|stored| match Compression::detect(&stored.head) {
            Some(compression) => peek(compression.decompress(stored.source)?, true),
            None => Ok(stored),
        })
    }
}

fn open_mailbox(path: &Path, label: Option<String>, source: Box<dyn Read>) -> Stream {
    let (origin, name) = (Origin::Row(path.to_owned()), decode_file_name(path));
    Box::new(crate::format::split_messages(source).zip(1_u64..).map(move |(message, message_number)| {
        let id = format!("{name}:{message_number}");
        let pending = match message {
            Ok(bytes) => Pending::Message { id, label: label.clone(), bytes },
            Err(cause) => Pending::Loaded(Entry::from_error(id, cause)),
        };
        (origin.clone(), pending)
    }))
}

fn stream_table(path: &Path, table_origin: Origin, rows: Rows) -> Stream {
    let (origin, name) = (Origin::Row(path.to_owned()), decode_file_name(path));
    Box::new(rows.map(move |row| match row {
        Row::Json(row) => (origin.clone(), Pending::Json(row)),
        Row::Read(entry) => {
            let is_table_error = entry.document.as_ref().is_err_and(|unreadable| unreadable.location == name);
            (if is_table_error { table_origin.clone() } else { origin.clone() }, Pending::Loaded(entry))
        }
    }))
}
