//! A batch as a table, or as an archive with a directory for each domain.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path as FilePath;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use futures_util::stream;
use serde::Deserialize;

use super::answered_batch::AnsweredBatch;
use super::archive::write_archive;
use super::classify::get_media_type;
use super::common::{AppState, create_attachment, run_queued};
use crate::output::{TableFormat, TableWriter};
use crate::rows::{Classifying, Details, Record};
use crate::web::error::{ApiError, ApiResult};

const CHUNK_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
pub(super) struct DownloadQuery {
    output: String,
}

pub(super) async fn download_batch(
    State(app): AppState,
    Path(batch_id): Path<i64>,
    Query(DownloadQuery { output }): Query<DownloadQuery>,
) -> ApiResult<Response> {
    let format = (output != "zip")
        .then(|| output.parse::<TableFormat>())
        .transpose()
        .map_err(ApiError::bad_request)?;
    let file = run_queued(app, move |app| {
        let summary = app.get_batch(batch_id)?;
        let library = app.get_batch_library(&summary)?;
        let (batch, temporary_directory) = (
            AnsweredBatch { app, summary, batch_id, library: &library },
            app.data.path.parent().unwrap_or(FilePath::new(".")),
        );
        let mut file = tempfile::tempfile_in(temporary_directory)?;
        format.map_or_else(
            || write_archive(&batch, &file, temporary_directory),
            |format| write_table(&batch, &file, format, temporary_directory),
        )?;
        file.rewind()?;
        Ok(file)
    });
    let chunks = stream::try_unfold(file.await?, |file| async {
        let mut chunk = Vec::new();
        let read = move || {
            (&file)
                .take(CHUNK_BYTES)
                .read_to_end(&mut chunk)
                .map(|length| (length > 0).then_some((chunk, file)))
        };
        tokio::task::spawn_blocking(read).await?
    });
    let name = format!("batch-{batch_id}.{}", format.map_or("zip", Into::into));
    Ok(create_attachment(format.map_or("application/zip", get_media_type), &name, Body::from_stream(chunks)))
}

fn write_table(
    batch: &AnsweredBatch,
    file: &File,
    format: TableFormat,
    temporary_directory: &FilePath,
) -> ApiResult<()> {
    let verdict = Classifying::new(batch.library, Details::default(), format.cells()).columns();
    let fields = ["answer", "reviewed"].map(String::from).into_iter().chain(verdict).collect();
    let mut table = TableWriter::new(file, format, fields, false, temporary_directory)?;
    batch.for_each_page(format.cells(), |page| {
        Ok(table.write(
            page.into_iter().map(|(member, row)| Record { cells: member.cells, fields: Some(row) }).collect(),
        )?)
    })?;
    Ok(table.finish()?)
}
