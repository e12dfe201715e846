//! Pictures of spectra and of evaluations, as PNG or SVG files. They need no font from the system.
//!
//! A [`PlotRenderer`] draws in English or Chinese.

mod evaluation;
mod image;
mod library;
mod map;
mod spectra;

use serde::Deserialize;
use textral_core::model::Domain;

use crate::library::{Analysis, Library};

pub use image::{PlotError, PlotImage};
pub use spectra::Against;
pub use textral_plot::Language;

/// Renders plots.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct PlotRenderer {
    /// The language of the pictures' labels
    #[cfg_attr(feature = "cli", arg(long, value_enum, ignore_case = true, default_value_t))]
    language: Language,
}

impl PlotRenderer {
    /// A renderer whose labels are in `language`.
    pub fn new(language: Language) -> Self {
        Self { language }
    }

    fn localize<T>(self, english: T, chinese: T) -> T {
        self.language.select(english, chinese)
    }

    fn get_domain_name(self, domain: &Domain) -> &str {
        self.localize(None, domain.chinese_name()).unwrap_or(domain.name())
    }

    /// The name of a class. The last class is the background and the unknown words.
    fn get_class_name(self, library: &Library, class: usize) -> &str {
        library
            .domains()
            .get(class)
            .map_or(self.localize("(other)", "（其他）"), |domain| self.get_domain_name(domain))
    }

    /// A verdict's domains, or none.
    fn format_domains(self, analysis: &Analysis) -> String {
        let library = analysis.library();
        let positions = analysis.domains().into_iter().filter_map(|name| library.position(name).ok());
        let names = Vec::from_iter(positions.map(|index| self.get_class_name(library, index)));
        if names.is_empty() { self.localize("none", "无").to_owned() } else { names.join(", ") }
    }
}
