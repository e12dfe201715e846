//! A rendered plot, and saving it.

use std::path::{Path, PathBuf};

use textral_plot::{DrawError, Image};
use textral_readers::InputGuard;

use crate::output::{OutputError, write_file};

/// A plot could not be rendered or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlotError {
    /// plotters or the PNG encoder failed.
    #[error("the plot could not be drawn: {0}")]
    Drawing(String),
    /// The extension is neither `.png` nor `.svg`. This keeps swapped arguments from overwriting a document or a
    /// library.
    #[error("{}: plots are PNG or SVG files, so the name must end in .png or .svg", .0.display())]
    Name(PathBuf),
    /// The file could not be written.
    #[error(transparent)]
    Write(#[from] OutputError),
}

/// A finished plot. The file's own title field repeats the picture's as text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PlotImage(pub(super) Image);

impl From<DrawError> for PlotError {
    fn from(DrawError(message): DrawError) -> Self {
        Self::Drawing(message)
    }
}

impl PlotImage {
    /// The bytes of the PNG file.
    pub fn png(&self) -> &[u8] {
        &self.0.png
    }

    /// The text of the SVG file.
    pub fn svg(&self) -> &str {
        &self.0.svg
    }

    /// Fails unless the name ends in `.png` or `.svg`.
    pub fn check_name(path: &Path) -> Result<(), PlotError> {
        if has_extension(path, "png") || has_extension(path, "svg") {
            Ok(())
        } else {
            Err(PlotError::Name(path.to_owned()))
        }
    }

    /// Atomically writes an SVG file if the name ends in `.svg`, and otherwise a PNG file. A new file is private to its
    /// owner.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), PlotError> {
        self.save_guarded(path.as_ref(), &InputGuard::default())
    }

    /// Like [`Self::save`], but fails if the path is an input.
    pub fn save_guarded(&self, path: &Path, guard: &InputGuard) -> Result<(), PlotError> {
        Ok(write_file(
            path,
            if has_extension(path, "svg") { self.0.svg.as_bytes() } else { &self.0.png },
            guard,
        )?)
    }
}

fn has_extension(path: &Path, expected: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(expected))
}
