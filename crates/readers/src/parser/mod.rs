//! The parsers of document formats. Their input may be corrupt, so `worker` isolates them.

mod article;
mod context;
mod css;
mod deletions;
mod docx;
mod html;
mod html_tables;
mod image;
mod json;
mod json_records;
mod mail;
mod markdown;
mod ocr;
mod odf;
mod office;
mod output;
mod package;
mod parquet;
mod pdf;
mod sheet_rows;
mod sheets;
mod styles;
mod text;
mod word6;
mod xml;

use crate::entry::ParseError;
use crate::format::{Job, Request};
use context::Parser;
use output::{Send, send_chunk, send_lines};

pub(crate) fn run(Request { job, uses_ocr }: Request, bytes: Vec<u8>, send: Send) -> Result<(), ParseError> {
    match job {
        Job::Parquet { keeps_columns } => parquet::send_bytes(bytes, keeps_columns, send),
        Job::ParquetFile { keeps_columns } => parquet::send_file(&bytes, keeps_columns, send),
        Job::Sheets => sheets::send_rows(&bytes, send),
        Job::HtmlTables => html_tables::send_rows(&crate::format::decode(bytes)?, send),
        Job::JsonRecords => send_lines(json_records::extract_records(&crate::format::decode(bytes)?)?, send),
        Job::FeedItems => send_lines(xml::extract_feed_items(&crate::format::decode(bytes)?)?, send),
        _ => send_chunk(parse_text(Parser { send, uses_ocr, depth: 0, parse_text }, job, bytes)?, send),
    }
}

fn parse_text(parser: Parser, job: Job, bytes: Vec<u8>) -> Result<String, ParseError> {
    let source = || String::from_utf8_lossy(&bytes);
    match job {
        Job::Pdf => pdf::extract_text(bytes, parser),
        Job::Office => office::extract_text(bytes, parser),
        Job::Html => parser.parse_html(&source()),
        Job::Markdown => markdown::extract_text(&source()),
        Job::Xml => xml::extract_text(&source()),
        Job::Json => json::extract_text(&source()),
        Job::Mail => mail::extract_text(&bytes, parser),
        Job::Tnef => mail::extract_tnef_text(&bytes, parser),
        Job::Image => ocr::recognise_image(&bytes, parser.send),
        _ => Err(ParseError::Blank),
    }
}
