//! OCR, by running the Tesseract program.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use textral_common::is_han;

use super::image::{check_tiff_pages, normalise_image};
use super::output::Send;
use super::text::{end_line, is_unspaced};
use crate::entry::{MAX_SCANNED_PAGES, ParseError};
use crate::format::Message;

const PROGRAM: &str = "tesseract";
const LANGUAGES: [&str; 2] = ["chi_sim", "eng"];
/// Combined with `chi_sim`, `chi_tra` converts simplified characters to traditional ones. So it runs separately, on
/// Chinese that was read with less than `MIN_SIMPLIFIED_CONFIDENCE`.
const TRADITIONAL: [&str; 2] = ["chi_tra", "eng"];
const MIN_SIMPLIFIED_CONFIDENCE: f32 = 88.0;
/// Out of 100. Tesseract finds spurious lines in photographs, with a lower confidence.
const MIN_CONFIDENCE: f32 = 45.0;

pub(super) fn recognise_image(bytes: &[u8], send: Send) -> Result<String, ParseError> {
    check_tiff_pages(bytes)?;
    let tesseract = Tesseract::find("the file is an image, so it needs OCR")?;
    let text = tesseract.read(normalise_image(bytes).as_deref().unwrap_or(bytes), None, send)?;
    if text.is_empty() { Err(ParseError::NothingRecognised) } else { Ok(text) }
}

pub(super) struct Tesseract {
    has_traditional: bool,
}

impl Tesseract {
    /// `need` says why OCR is required, and starts the error message.
    pub fn find(purpose: &str) -> Result<&'static Self, ParseError> {
        static INSTALLATION: OnceLock<Tesseract> = OnceLock::new();
        if let Some(installed) = INSTALLATION.get() {
            return Ok(installed);
        }
        let create_missing_error = |missing: String, language| ParseError::NoTesseract {
            need: purpose.to_owned(),
            missing,
            command: format_install_hint(language),
        };
        let listing = Command::new(PROGRAM).arg("--list-langs").stdin(Stdio::null()).output();
        let listing = listing.map_err(|_| create_missing_error("Tesseract".into(), None))?.stdout;
        let has =
            |language: &&str| String::from_utf8_lossy(&listing).lines().any(|line| line.trim() == *language);
        if let Some(language) = LANGUAGES.into_iter().find(|language| !has(language)) {
            return Err(create_missing_error(format!("Tesseract's data for {language}"), Some(language)));
        }
        Ok(INSTALLATION.get_or_init(|| Self { has_traditional: has(&TRADITIONAL[0]) }))
    }

    /// Reads every page of an image.
    pub fn read(&self, image: &[u8], dpi: Option<u32>, send: Send) -> Result<String, ParseError> {
        let (text, confidence) = Self::run(LANGUAGES, image, dpi, send)?;
        if confidence >= MIN_SIMPLIFIED_CONFIDENCE || !self.has_traditional || !text.contains(is_han) {
            return Ok(text);
        }
        let (traditional, traditional_text) = Self::run(TRADITIONAL, image, dpi, send)?;
        Ok(if traditional_text > confidence { traditional } else { text })
    }

    /// Returns the text and the mean confidence. Tesseract inherits the worker's resource limits.
    fn run(
        languages: [&str; 2],
        image: &[u8],
        dpi: Option<u32>,
        send: Send,
    ) -> Result<(String, f32), ParseError> {
        let failed = |error: io::Error| ParseError::Ocr(error.to_string());
        // Anonymous files, since three pipes could deadlock.
        let (mut input, mut output) =
            (tempfile::tempfile().map_err(failed)?, tempfile::tempfile().map_err(failed)?);
        input.write_all(image).and_then(|()| input.rewind()).map_err(failed)?;
        let mut command = Command::new(PROGRAM);
        // Page segmentation mode 1 detects the orientation. One thread, since files are processed in parallel.
        command
            .args(["stdin", "stdout", "--psm", "1", "-l", &languages.join("+")])
            .env("OMP_THREAD_LIMIT", "1");
        command.args(dpi.into_iter().flat_map(|dpi| ["--dpi".to_owned(), dpi.to_string()]));
        command
            .args(["-c", "tessedit_create_tsv=1"])
            .stdin(input)
            .stdout(output.try_clone().map_err(failed)?);
        send(Message::Scanning);
        let mut child = command.stderr(Stdio::piped()).spawn().map_err(failed)?;
        let (mut pages, mut error_line) = (0, String::new());
        for line in BufReader::new(child.stderr.take().expect("it is piped")).lines().map_while(Result::ok) {
            pages += usize::from(line.starts_with("Page "));
            if line.starts_with("Page ")
                && pages > 1
                && (pages > MAX_SCANNED_PAGES || !send(Message::Scanning))
            {
                let _ = child.kill().and_then(|()| child.wait());
                return Err(ParseError::TooManyScans);
            }
            if error_line.is_empty() && line.to_lowercase().contains("error") {
                error_line = line.chars().take(200).collect();
            }
        }
        let (status, mut table) = (child.wait().map_err(failed)?, Vec::new());
        send(Message::Heartbeat);
        if !status.success() {
            return Err(ParseError::Ocr(if error_line.is_empty() { status.to_string() } else { error_line }));
        }
        output.rewind().and_then(|()| output.read_to_end(&mut table)).map_err(failed)?;
        Ok(parse_lines(&String::from_utf8_lossy(&table)))
    }
}

fn format_install_hint(language: Option<&str>) -> String {
    match language {
        _ if cfg!(target_os = "macos") => "brew install tesseract tesseract-lang".into(),
        _ if cfg!(windows) => "conda install -c conda-forge tesseract".into(),
        Some(language) => format!("sudo apt install tesseract-ocr-{}", language.replace('_', "-")),
        None => "sudo apt install tesseract-ocr tesseract-ocr-chi-sim tesseract-ocr-chi-tra".into(),
    }
}

/// Parses Tesseract's TSV, which has a row for each line and then one for each of its words.
fn parse_lines(table: &str) -> (String, f32) {
    let rows = Vec::from_iter(table.lines().map(|row| Vec::from_iter(row.splitn(12, '\t'))));
    let (mut text, mut sum, mut count) = (String::new(), 0.0, 0);
    for line in rows.split(|row| row[0] != "5") {
        let words =
            line.iter().filter_map(|row| Some((row.get(10)?.parse::<f32>().ok()?, row.get(11)?.trim())));
        let words = Vec::from_iter(words.filter(|(_, word)| !word.is_empty()));
        let confidence: f32 = words.iter().map(|(confidence, _)| confidence).sum();
        (sum, count) = (sum + confidence, count + words.len());
        if confidence < MIN_CONFIDENCE * words.len() as f32 {
            continue;
        }
        for (index, (_, word)) in words.into_iter().enumerate() {
            let is_joined = index == 0 || (text.ends_with(is_unspaced) && word.starts_with(is_unspaced));
            text.extend([if is_joined { "" } else { " " }, word]);
        }
        end_line(&mut text);
    }
    (text, sum / count.max(1) as f32)
}
