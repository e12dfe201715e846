//! A temporary file for the rows that wait until all the columns are known.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::layout::MappedRow;

const BUFFER_BYTES: usize = 1 << 17;
/// The limits of one batch that is read back.
const MAX_BATCH_ROWS: usize = 2048;
const MAX_BATCH_BYTES: usize = 16 << 20;

/// Holds a line of JSON for each row. An Arrow batch is written once, with the first of its rows.
pub(super) struct Spool {
    file: BufWriter<File>,
    last_arrow_batch: Arc<str>,
}

impl Spool {
    pub fn create(directory: &Path) -> io::Result<Self> {
        Ok(Self {
            file: BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile_in(directory)?),
            last_arrow_batch: Arc::default(),
        })
    }

    pub fn write_rows(&mut self, mut rows: Vec<MappedRow>) -> io::Result<()> {
        for arrow_row in rows.iter_mut().flat_map(|row| &mut row.arrow_row) {
            match Arc::ptr_eq(&arrow_row.batch, &self.last_arrow_batch) {
                true => arrow_row.batch = Arc::default(),
                false => self.last_arrow_batch = arrow_row.batch.clone(),
            }
        }
        let lines: Vec<_> = rows.par_iter().map(serde_json::to_string).collect();
        lines.into_iter().try_for_each(|line| writeln!(self.file, "{}", line?))
    }

    /// Passes the rows to `consume`, a batch at a time.
    pub fn read_rows(self, mut consume: impl FnMut(&[MappedRow]) -> io::Result<()>) -> io::Result<()> {
        let mut file = self.file.into_inner().map_err(|error| error.into_error())?;
        file.rewind()?;
        let (mut batch, mut byte_count, mut arrow_batch) = (Vec::new(), 0, Arc::default());
        let mut lines = BufReader::with_capacity(BUFFER_BYTES, file).lines().peekable();
        while let Some(line) = lines.next().transpose()? {
            byte_count += line.len();
            batch.push(line);
            if batch.len() == MAX_BATCH_ROWS || byte_count >= MAX_BATCH_BYTES || lines.peek().is_none() {
                let mut rows: Vec<MappedRow> =
                    batch.par_drain(..).map(|line| serde_json::from_str(&line)).collect::<Result<_, _>>()?;
                for arrow_row in rows.iter_mut().flat_map(|row| &mut row.arrow_row) {
                    match arrow_row.batch.is_empty() {
                        true => arrow_row.batch.clone_from(&arrow_batch),
                        false => arrow_batch = arrow_row.batch.clone(),
                    }
                }
                consume(&rows)?;
                byte_count = 0;
            }
        }
        Ok(())
    }
}
