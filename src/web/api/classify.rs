//! `POST /api/classify`.

use std::collections::{HashMap, VecDeque};

use axum::extract::{Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use textral_common::report;
use textral_readers::{ArrowRow, Entry, Origin};

use super::common::{AppState, create_attachment};
use crate::library::{Library, LibrarySource};
use crate::output::{ResultWriter, TableFormat, TableWriter};
use crate::rows::{Classifying, Details, Format, Row, RowFilter, as_cells};
use crate::web::data::{Batch, ResultRecord, Source};
use crate::web::error::{ApiError, ApiResult};
use crate::web::upload::{Parameters, Upload};

#[derive(Deserialize)]
pub(super) struct ClassifyQuery {
    /// Domain names to classify into, instead of the library's.
    domains: Option<String>,
    /// The batch to append to, which then also stores the files and the rows' cells.
    batch: Option<i64>,
    /// Which of the batch's declared files this is.
    file_index: Option<u32>,
    precision: Option<f64>,
    #[serde(default)]
    keep_columns: bool,
    /// The extension of the response's file format.
    output: Option<String>,
    store: Option<bool>,
    /// Whether each row has its `result` number.
    #[serde(default)]
    numbered: bool,
}

pub(super) fn get_media_type(format: TableFormat) -> &'static str {
    match format {
        TableFormat::Csv => "text/csv; charset=utf-8",
        TableFormat::Tsv => "text/tab-separated-values; charset=utf-8",
        TableFormat::Jsonl => "application/jsonl",
        TableFormat::Json => "application/json",
        TableFormat::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        TableFormat::Parquet => "application/vnd.apache.parquet",
    }
}

pub(super) async fn classify(
    State(app): AppState,
    Query(details): Query<Details>,
    Query(query): Query<ClassifyQuery>,
    Query(parameters): Query<Vec<(String, String)>>,
    mut upload: Upload,
) -> ApiResult<Response> {
    if query.batch.is_some() && (query.domains.is_some() || query.store == Some(false)) {
        return Err(ApiError::invalid_request(
            "a batch is stored, and has its own domains: leave out `store` and `domains`",
        ));
    }
    if query.file_index.is_some() && query.batch.is_none() {
        return Err(ApiError::invalid_request("`file_index` needs the `batch` that declared the file"));
    }
    if query.domains.is_none() && query.batch.is_none() {
        app.live.get_library()?;
    }
    let output =
        query.output.as_deref().map(str::parse::<TableFormat>).transpose().map_err(ApiError::bad_request)?;
    let has_one_input = !query.keep_columns || upload.has_one_table();
    let (keeps_sources, mut files) = (query.batch.is_some(), HashMap::<_, VecDeque<_>>::new());
    for file in upload.get_files().iter().filter(|_| keeps_sources) {
        files.entry(file.name.clone()).or_default().push_back(file.payload.bytes.clone());
    }
    let has_files = !upload.get_files().is_empty();
    upload.inputs = upload.inputs.keeping_columns(query.keep_columns || (keeps_sources && has_files));
    let outcome = upload.run_on_entries(app, move |app, mut entries| {
        let (library, domains) = match query.batch.map(|batch_id| app.get_batch(batch_id)).transpose()? {
            Some(summary) => {
                (app.get_batch_library(&summary)?, summary["domains"].as_str().map(str::to_owned))
            }
            None => (app.get_library_for_domains(query.domains.as_deref())?, query.domains),
        };
        let options = LibrarySource { precision: query.precision, ..LibrarySource::default() };
        let library = options.configure(Library::clone(&library)).map_err(ApiError::bad_request)?;
        let (name, batch) = (
            domains.clone().unwrap_or_else(|| app.live.source.get_name()),
            Batch { batch_id: query.batch, domains, file_index: query.file_index },
        );

        let filter = RowFilter::new(&library, &Parameters(parameters).get_all("only"))
            .map_err(ApiError::bad_request)?;
        let classifying = Classifying::new(&library, details.clone(), Format::Jsonl).only(filter);
        let format = output.unwrap_or(TableFormat::Json);
        let mut fields = Classifying::new(&library, details, format.cells()).columns();
        let mut rows = classifying.rows(&entries);
        let mut cells = Vec::from_iter(entries.iter_mut().map(|entry| entry.cells.take()));
        if keeps_sources {
            // Deleting a result must erase its values.
            let mut arrow_rows =
                Vec::from_iter(cells.iter_mut().flatten().flat_map(|cells| &mut cells.arrow_row));
            ArrowRow::isolate_rows(&mut arrow_rows).map_err(ApiError::unexpected)?;
        }
        let render_table = |entries: &mut [Entry], mut rows: Vec<Option<Row>>, fields: &[String]| {
            if query.keep_columns {
                entries.iter_mut().zip(&cells).for_each(|(entry, cells)| entry.cells.clone_from(cells));
            }
            rows.iter_mut().flatten().for_each(|row| as_cells(row, format.cells()));
            let mut body = Vec::new();
            let table =
                TableWriter::new(&mut body, format, fields.to_vec(), has_one_input, &std::env::temp_dir())?;
            let mut writer = ResultWriter::new(table);
            writer.write_batch(entries, rows).and_then(|()| writer.finish())?;
            ApiResult::Ok(body)
        };
        // Rendered first: the format may reject a value, and a failed request must store nothing.
        let mut body = render_table(&mut entries, rows.clone(), &fields)?;
        if query.store != Some(false) {
            let kept = rows.iter().zip(&entries).zip(&cells).filter_map(
                |((row, Entry { document, origin, .. }), cells)| {
                    let id = document.as_ref().map_or_else(|unreadable| &unreadable.id, |read| &read.id);
                    let file =
                        files.get_mut(id).filter(|_| *origin == Origin::Stream).and_then(VecDeque::pop_front);
                    let table_name = if let Origin::Row(path) = origin { path.to_str() } else { None };
                    let source = Source { cells: cells.as_ref().filter(|_| keeps_sources), table_name, file };
                    let text = document.as_ref().ok().map(|read| read.text.as_str());
                    Some(ResultRecord { row: row.as_ref()?, text, source })
                },
            );
            let result_ids = app.data.store_results(&name, &batch, kept)?.ok_or_else(|| {
                ApiError::not_found(report!(
                    "unknown_batch",
                    "there is no batch {batch}: it has been deleted",
                    batch = query.batch.unwrap_or_default()
                ))
            })?;
            if query.numbered {
                for (row, result_id) in rows.iter_mut().flatten().zip(result_ids) {
                    row.insert("result".into(), result_id.into());
                }
                // Programs may count CSV columns, so it stays before the newer ones.
                fields
                    .insert(fields.iter().take_while(|name| *name != "warning").count(), "result".to_owned());
                body = render_table(&mut entries, rows, &fields)?;
            }
        }
        Ok(match output {
            Some(format) => {
                create_attachment(get_media_type(format), &format!("results.{}", <&str>::from(format)), body)
            }
            None => ([(header::CONTENT_TYPE, get_media_type(format))], body).into_response(),
        })
    });
    outcome.await.map(|(response, notes)| (notes, response).into_response())
}
