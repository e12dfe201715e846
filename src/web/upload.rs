//! A request's files, or its JSON texts, as documents.

use std::io::Cursor;
use std::sync::{Arc, mpsc};

use axum::body::Bytes;
use axum::extract::{FromRequest, Query, Request};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use encoding_rs::Encoding;
use mime::Mime;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::value::RawValue;
use textral_common::{Document, report};
use textral_core::{Interrupt, Progress};
use textral_readers::{
    Columns, Entry, Inputs, MAX_DOCUMENT_BYTES, Unreadable, decode, parse_directory_label, sanitize_json,
    transcode,
};

use super::app::App;
use super::error::{ApiError, ApiResult};
use super::queue::{QueuePermit, WorkerPool};

/// A small compressed table may have any number of rows.
pub(super) const MAX_DOCUMENTS: usize = 100_000;
const MAX_NAME_BYTES: usize = 1024;
const MAX_NOTES: usize = 10;

pub(super) type Documents = Vec<Result<Document, Unreadable>>;

/// A fully received request that holds a queue permit.
pub(super) struct Upload {
    permit: QueuePermit,
    content: Content,
    /// The options for reading its tables.
    pub inputs: Inputs,
    /// Whether the first directory in a file's name labels its documents.
    pub uses_directories_as_labels: bool,
    skips_ocr: bool,
}

enum Content {
    Files(Vec<UploadedFile>),
    Json(Payload),
}

pub(super) struct UploadedFile {
    pub name: String,
    pub payload: Payload,
    /// Whether it is a `text` field of JSON, which is read as a JSON body is.
    is_json_texts: bool,
}

/// The bytes of a body or a form field, and the encoding that its `charset` names.
pub(super) struct Payload {
    pub bytes: Bytes,
    encoding: Option<&'static Encoding>,
}

impl Payload {
    fn new(bytes: Bytes, headers: &HeaderMap) -> ApiResult<Self> {
        let media_type =
            headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()?.parse::<Mime>().ok());
        // `file --mime` reports the last two.
        let charset = media_type
            .as_ref()
            .and_then(|media_type| media_type.get_param(mime::CHARSET))
            .filter(|&name| name != "binary" && name != "unknown-8bit");
        let encoding = charset.map(|name| {
            Encoding::for_label_no_replacement(name.as_str().as_bytes()).ok_or_else(|| {
                ApiError::invalid_request(format!("the charset {:?} is unknown", name.as_str()))
            })
        });
        Ok(Self { bytes, encoding: encoding.transpose()? })
    }

    fn into_content(self) -> Bytes {
        match self.encoding {
            Some(encoding) => transcode(self.bytes.into(), encoding).into(),
            None => self.bytes,
        }
    }
}

/// A query's parameters, where a name may be repeated.
pub(super) struct Parameters(pub Vec<(String, String)>);

impl Parameters {
    pub fn get_all(&self, name: &str) -> Vec<String> {
        self.0.iter().filter(|(key, _)| key == name).map(|(_, value)| value.clone()).collect()
    }

    fn create_inputs(&self) -> Inputs {
        let [label, id, separator] =
            ["label_column", "id_column", "label_separator"].map(|name| self.get_all(name).pop());
        let inputs = Inputs::default().with_columns(Columns { text: None, label, id });
        inputs.with_text_columns(self.get_all("text_column")).with_label_separator(separator)
    }
}

impl FromRequest<Arc<App>> for Upload {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Arc<App>) -> ApiResult<Self> {
        let (head, body) = request.into_parts();
        let (permit, bytes) = app.queue.receive_body(&head.headers, body).await?;
        let kind =
            head.headers.get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        let Query(parameters) = Query::try_from_uri(&head.uri).map_err(ApiError::invalid_request)?;
        let is_form = kind.to_ascii_lowercase().starts_with("multipart/");
        let content = if is_form {
            Content::Files(parse_files(kind, bytes).await?)
        } else {
            Content::Json(Payload::new(bytes, &head.headers)?)
        };
        let parameters = Parameters(parameters);
        let skips_ocr = parameters.get_all("no_ocr").pop().map_or(Ok(false), |value| value.parse());
        let skips_ocr = skips_ocr.map_err(|_| ApiError::invalid_request("no_ocr must be true or false"))?;
        Ok(Self {
            permit,
            content,
            inputs: parameters.create_inputs(),
            uses_directories_as_labels: false,
            skips_ocr,
        })
    }
}

async fn parse_files(kind: &str, bytes: Bytes) -> ApiResult<Vec<UploadedFile>> {
    let malformed = |error| ApiError::invalid_request(format!("the multipart form is malformed: {error}"));
    let boundary = multer::parse_boundary(kind).map_err(malformed)?;
    let mut form =
        multer::Multipart::new(futures_util::stream::iter([Ok::<_, std::io::Error>(bytes)]), boundary);
    let mut files = Vec::new();
    while let Some(field) = form.next_field().await.map_err(malformed)? {
        if !matches!(field.name(), Some("file" | "text")) {
            let name = field.name().unwrap_or_default();
            return Err(ApiError::invalid_request(format!(
                "the form has a field {name:?}: name each one \"file\", or \"text\""
            )));
        }
        let name = get_file_name(&field).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| field.name().unwrap_or_default().to_owned());
        check_file_name(&name)?;
        let is_json_texts = field.name() == Some("text")
            && field.content_type().is_some_and(|kind| kind.subtype() == mime::JSON);
        let headers = field.headers().clone();
        files.push(UploadedFile {
            is_json_texts,
            name,
            payload: Payload::new(field.bytes().await.map_err(malformed)?, &headers)?,
        });
        check_size(files.len(), 0)?;
    }
    if files.is_empty() {
        Err(ApiError::invalid_request("the form has no \"file\" field"))
    } else {
        Ok(files)
    }
}

/// multer knows neither `filename*`, which .NET and Java send, nor a name that is not UTF-8.
fn get_file_name(field: &multer::Field) -> Option<String> {
    let disposition = decode(field.headers().get(header::CONTENT_DISPOSITION)?.as_bytes().to_vec()).ok()?;
    let value = |name: &str| Some(disposition.split_once(name)?.1.trim_start());
    let extended = value("filename*=").and_then(|value| {
        let mut parts = value.split(';').next()?.trim().trim_matches('"').splitn(3, '\'');
        let (encoding, name) = (Encoding::for_label(parts.next()?.as_bytes())?, parts.nth(1)?);
        Some(encoding.decode(&Vec::from_iter(percent_decode_str(name))).0.into_owned())
    });
    let quoted = || Some(value("filename=")?.strip_prefix('"')?.split('"').next()?.to_owned());
    extended.or_else(|| field.file_name().map(str::to_owned)).or_else(quoted)
}

pub(super) fn check_file_name(name: &str) -> ApiResult<()> {
    if name.len() <= MAX_NAME_BYTES {
        return Ok(());
    }
    Err(ApiError::bad_request(report!(
        "file_name_too_long",
        "a file's name is over the limit of {max_bytes} bytes",
        max_bytes = MAX_NAME_BYTES
    )))
}

pub(super) fn check_size(documents: usize, text_bytes: usize) -> ApiResult<()> {
    if documents <= MAX_DOCUMENTS && text_bytes as u64 <= MAX_DOCUMENT_BYTES {
        return Ok(());
    }

    Err(ApiError::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        report!(
            "too_many_documents",
            "the upload holds over {max_count} documents or {max_mib} MiB of text: send it in parts",
            max_count = MAX_DOCUMENTS,
            max_mib = MAX_DOCUMENT_BYTES >> 20
        ),
    ))
}

/// A handler holds this, so that its work is cancelled if the client disconnects.
#[derive(Default)]
pub(super) struct CancelOnDrop(pub Arc<Interrupt>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

impl Upload {
    /// Reads the documents on a worker, and passes them to `work`. `work` must store nothing, since it is cancelled at
    /// its next progress report if the client disconnects.
    pub async fn run_cancellable<T: Send + 'static>(
        self,
        app: Arc<App>,
        work: impl FnOnce(&App, Documents, &dyn Progress) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let cancel_guard = CancelOnDrop::default();
        let interrupt = cancel_guard.0.clone();
        let response = self.run_on_entries(app, move |app, entries| {
            work(app, entries.into_iter().map(|entry| entry.document).collect(), &*interrupt)
        });
        response.await.map(|(value, _)| value)
    }

    /// Like `run_cancellable`, with whole entries and no cancellation. Also returns a header for each note of
    /// the readers.
    pub async fn run_on_entries<T: Send + 'static>(
        self,
        app: Arc<App>,
        work: impl FnOnce(&App, Vec<Entry>) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<(T, HeaderMap)> {
        let lane =
            if matches!(self.content, Content::Json(_)) { WorkerPool::Texts } else { WorkerPool::Files };
        let (
            Self { permit, content, inputs, uses_directories_as_labels, skips_ocr },
            shared,
            (sender, notes),
        ) = (self, app.clone(), mpsc::channel());
        let reader = if skips_ocr { app.reader.clone().ocr(false) } else { app.reader.clone() };
        let inputs = inputs.with_reader(reader).with_notes(move |note| drop(sender.send(note)));
        let value = app
            .queue
            .run_blocking(permit, lane, move || {
                work(&shared, content.read(&inputs, uses_directories_as_labels)?)
            })
            .await?;
        let notes = notes.try_iter().take(MAX_NOTES).filter_map(|note| percent_encode(&note).parse().ok());
        Ok((value, notes.map(|note| (HeaderName::from_static("textral-note"), note)).collect()))
    }

    pub fn get_files(&self) -> &[UploadedFile] {
        if let Content::Files(files) = &self.content { files } else { &[] }
    }

    pub fn has_one_table(&self) -> bool {
        self.get_files().len() <= 1
    }
}

/// A header holds only ASCII, and clients join repeated headers with commas.
fn percent_encode(text: &str) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b',');
    utf8_percent_encode(&text[..text.floor_char_boundary(MAX_NAME_BYTES)], ESCAPED).to_string()
}

impl Content {
    fn read(self, inputs: &Inputs, uses_directories_as_labels: bool) -> ApiResult<Vec<Entry>> {
        let files = match self {
            Self::Files(files) => files,
            Self::Json(payload) => {
                vec![UploadedFile { name: "request".into(), payload, is_json_texts: true }]
            }
        };
        let (mut entries, mut text_bytes) = (Vec::new(), 0);
        for UploadedFile { name, payload, is_json_texts } in files {
            let content = payload.into_content();
            let batches: Box<dyn Iterator<Item = Vec<Entry>>> = match is_json_texts {
                true => Box::new(
                    as_lines(&content)?.into_iter().flat_map(|lines| inputs.entries_of_lines(&name, lines)),
                ),
                false => Box::new(inputs.entries_of(&name, Cursor::new(content))),
            };
            let directory = name.split_once('/').filter(|_| uses_directories_as_labels);
            let directory_labels =
                directory.map(|(directory, _)| parse_directory_label(directory).map(|label| vec![label]));
            for mut batch in batches {
                if let Some(labels) = &directory_labels {
                    batch.iter_mut().for_each(|entry| entry.labels.clone_from(labels));
                }
                // A document is held once for each of its labels.
                let count_copies = |entry: &Entry| entry.labels.as_ref().map_or(1, Vec::len).max(1);
                text_bytes += batch.iter().map(|entry| entry.bytes() * count_copies(entry)).sum::<usize>();
                entries.extend(batch);
                check_size(entries.len(), text_bytes)?;
            }
        }
        Ok(entries)
    }
}

/// Decodes a JSON body in any encoding, such as a Windows console's.
fn parse_json_text(body: &[u8]) -> ApiResult<String> {
    Ok(sanitize_json(&decode(body.to_vec()).map_err(ApiError::bad_request)?).into_owned())
}

/// A JSON array's items as JSON lines, so that they are read just as the command line reads rows.
fn as_lines(json: &[u8]) -> ApiResult<Option<String>> {
    let json = parse_json_text(json)?;
    let items: Vec<&RawValue> = serde_json::from_str(&json).map_err(|error| {
        ApiError::invalid_request(format!(
            "send multipart \"file\" fields, or JSON [{{\"id\", \"text\"}}]: {error}"
        ))
    })?;
    check_size(items.len(), 0)?;
    if let Some(index) = items.iter().position(|item| !item.get().starts_with('{')) {
        return Err(ApiError::invalid_request(format!(
            "item {} of the array is not an object with a \"text\"",
            index + 1
        )));
    }
    // Inside a JSON string a line break is escaped, so any other is only white space.
    let lines: String = items.iter().map(|item| item.get().replace(['\n', '\r'], " ") + "\n").collect();
    Ok((!items.is_empty()).then_some(lines))
}
