//! One domain of a model.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2, Axis};

use crate::signal::Spectrum;
use crate::text::Language;

/// One of a library's domains.
#[derive(Debug, Clone, PartialEq)]
pub struct Domain {
    pub name: String,
    pub chinese_name: Option<String>,
    #[doc(hidden)]
    pub document_count: usize,
    pub languages: BTreeMap<Language, usize>,
    pub threshold: f64,
    pub spectra: Array2<f32>,
}

impl Domain {
    /// The label of its training documents.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name to show to readers of Chinese, if it was given one.
    pub fn chinese_name(&self) -> Option<&str> {
        self.chinese_name.as_deref()
    }

    /// The number of its training documents.
    pub fn documents(&self) -> usize {
        self.document_count
    }

    /// How many of them are in each language. A file of format version 1 does not say.
    pub fn languages(&self) -> &BTreeMap<Language, usize> {
        &self.languages
    }

    /// The distance under which it accepts a document of typical length and evidence.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// Its library spectra, one in each row. There is at least one.
    pub fn spectra(&self) -> ArrayView2<'_, f32> {
        self.spectra.view()
    }

    /// The mean of its library spectra, as plots show it.
    pub fn mean_spectrum(&self) -> Spectrum {
        self.spectra.sum_axis(Axis(0)) / self.spectra.nrows() as f32
    }
}
