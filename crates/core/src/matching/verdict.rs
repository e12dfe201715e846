//! The answer for one document.

use serde::ser::{Serialize, SerializeStruct, Serializer};

/// How a document compares with one domain.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    /// The domain's name.
    pub domain: String,
    /// The trimmed mean of the areas to the domain's library spectra.
    pub distance: f64,
    /// The distance under which the domain accepts a document.
    pub threshold: f64,
}

/// The answer for one document. It serialises as `domain`, `nearest`, `distance` and `threshold`.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// The nearest domain, unless the document has no known term.
    pub nearest: Option<Match>,
}

impl Verdict {
    /// The nearest domain if its distance is under the threshold, and otherwise none.
    pub fn domain(&self) -> Option<&str> {
        let accepted = self.nearest.as_ref().filter(|nearest| nearest.distance < nearest.threshold);
        accepted.map(|nearest| nearest.domain.as_str())
    }

    /// `distance / threshold`, which ranks documents from most to least like the library. It is
    /// infinite for a document with no known term.
    pub fn ratio(&self) -> f64 {
        self.nearest.as_ref().map_or(f64::INFINITY, |nearest| nearest.distance / nearest.threshold)
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let nearest = self.nearest.as_ref();
        let mut row = serializer.serialize_struct("Verdict", 4)?;
        row.serialize_field("domain", &self.domain())?;
        row.serialize_field("nearest", &nearest.map(|nearest| &nearest.domain))?;
        row.serialize_field("distance", &nearest.map(|nearest| nearest.distance))?;
        row.serialize_field("threshold", &nearest.map(|nearest| nearest.threshold))?;
        row.end()
    }
}
