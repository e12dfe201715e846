//! The limits on an input.

/// The maximum size of a document, compressed or not, and of a table's row.
pub const MAX_DOCUMENT_BYTES: u64 = 256 << 20;

/// The maximum number of cells in a row of a text table.
pub const MAX_ROW_CELLS: usize = 100_000;

/// The maximum number of pages in a PDF.
pub const MAX_PAGES: usize = 20_000;

/// The maximum number of pages of one file for OCR.
pub const MAX_SCANNED_PAGES: usize = 2_000;

/// The memory limit of a worker process, where the system can enforce one.
pub const MAX_WORKER_BYTES: u64 = 2 << 30;
