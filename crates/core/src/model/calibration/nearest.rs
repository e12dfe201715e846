//! A text's nearest domain.

use crate::lexicon::TextStats;

/// A text's nearest domain, with the inputs of its confidence and threshold.
#[derive(Debug, Clone, Copy)]
pub struct Nearest {
    pub domain: usize,
    pub distance: f64,
    /// The next domain's distance minus `distance`, if there is one.
    pub margin: Option<f64>,
    pub stats: TextStats,
}

impl Nearest {
    /// `distances` has distances with their domain indices, in ascending order.
    pub fn new(distances: &[(f64, usize)], stats: TextStats) -> Option<Self> {
        let &(distance, domain) = distances.first()?;
        Some(Self { domain, distance, margin: distances.get(1).map(|next| next.0 - distance), stats })
    }
}
