//! Encodes a model as named blobs, and decodes it.

use std::collections::BTreeMap;
use std::io;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use textral_core::dataset::TrainingSet;
use textral_core::embedding::{TABLE_VERSION, Vector};
use textral_core::lexicon::{Lexicon, RowIndex, RowTable, Weights};
use textral_core::model::{Calibration, Domain, MAX_DOMAINS, Model, ScoringParams, Settings, Transform};
use textral_core::text::Language;

use super::compression::DEFERRED;
use super::error::{StoreErrorKind, require};
use super::lexicon::INCONSISTENT;
use super::parts::{CHECKSUM, Parts, encode_floats, to_json};

/// An export of up to this many terms has no row table, which would double its size and takes about 20 ms to compile.
const MAX_COMPILED_TERM_COUNT: usize = 50_000;

#[derive(Serialize, Deserialize)]
struct DomainRecord {
    name: String,
    #[serde(default)]
    chinese_name: Option<String>,
    #[serde(rename = "documents")]
    document_count: usize,
    #[serde(default)]
    languages: BTreeMap<Language, usize>,
    threshold: f64,
    spectra: usize,
}

impl Parts {
    /// An export has no `set`. `level` is the compression level of a deferred lexicon.
    pub fn encode(model: &Model, set: Option<&TrainingSet>, level: i32) -> io::Result<Self> {
        let table = &model.table;
        let records = model.domains.iter().map(|domain| DomainRecord {
            name: domain.name.clone(),
            chinese_name: domain.chinese_name.clone(),
            document_count: domain.document_count,
            languages: domain.languages.clone(),
            threshold: domain.threshold,
            spectra: domain.spectra.nrows(),
        });
        let spectra = model.domains.iter().flat_map(|domain| &domain.spectra);
        let parts = [
            ("settings", to_json(&model.settings)),
            ("word_lists", to_json(&model.extractor.tokenizer.word_lists)),
            ("scoring", to_json(&model.scoring)),
            ("provenance", to_json(&model.provenance)),
            ("documents_checksum", to_json(&set.map(super::dataset::compute_checksum))),
            ("descriptions", to_json(&set.map(super::dataset::list_domains).unwrap_or_default())),
            ("meanings", encode_floats(table.embeddings.iter().flatten().copied())),
            ("shared_meaning", encode_floats(table.shared_embedding.into_iter().flatten())),
            ("domains", to_json(&records.collect::<Vec<_>>())),
            ("spectra", encode_floats(spectra.copied())),
            ("unknown_idf", to_json(&table.unknown_idf)),
            ("calibration", to_json(&model.calibration)),
        ];
        let (mut parts, mut lexicon) = (Self::from_iter(parts), Self::encode_lexicon(&model.lexicon));
        parts.0.extend(set.map(|_| ("mistakes".to_owned(), to_json(&model.misclassifications))));
        if set.is_some() || model.lexicon.vocabulary.len() > MAX_COMPILED_TERM_COUNT {
            parts.0.extend(
                Self::from_iter([
                    ("rows", table.rows.clone()),
                    ("row_index", table.index.as_bytes().to_vec()),
                ])
                .0,
            );
            lexicon = lexicon.compress(level, DEFERRED)?;
        }
        parts.0.append(&mut lexicon.0);
        parts.0.insert(CHECKSUM.to_owned(), parts.compute_checksum().into());
        Ok(parts)
    }

    /// Verifies a file's parts, and converts those of an earlier format version.
    pub fn migrate(mut self, version: i32) -> Result<Self, StoreErrorKind> {
        self.verify()?;
        self.0.extend(super::migration::migrate_parts(version, &self)?.0);
        Ok(self)
    }

    /// Takes the large parts out. It validates everything that prediction relies on, so that no file can cause a panic.
    pub fn decode_model(&mut self) -> Result<Model, StoreErrorKind> {
        let (settings, records): (Settings, Vec<DomainRecord>) =
            (self.decode_json("settings")?, self.decode_json("domains")?);
        require((1..=MAX_DOMAINS).contains(&records.len()), "its number of domains is out of range")?;
        let (scoring, classes): (ScoringParams, _) =
            (self.decode_json("scoring")?, settings.count_classes(records.len()));
        if let Some(table_version) = settings.meaning.filter(|&table_version| table_version != TABLE_VERSION)
        {
            return Err(StoreErrorKind::NewerTable(table_version));
        }
        let extractor = settings.create_extractor(self.decode_json("word_lists")?);
        let mut dense = Weights { unknown_idf: self.decode_json("unknown_idf")?, ..Weights::default() };
        if settings.meaning.is_some() {
            dense.embeddings = self.decode_vectors("meanings")?;
            dense.shared_embedding = self.decode_vectors("shared_meaning")?.pop();
            require(dense.embeddings.len() == classes, INCONSISTENT)?;
        }
        let (lexicon, table) = match self.0.remove("rows").zip(self.0.remove("row_index")) {
            Some((rows, index)) => {
                let index =
                    RowIndex::from_bytes(index).ok_or_else(|| StoreErrorKind::damaged(INCONSISTENT))?;
                let Weights { unknown_idf, embeddings, shared_embedding, .. } = dense.clone();
                let table =
                    RowTable { index, rows, class_count: classes, unknown_idf, embeddings, shared_embedding };
                // The checksum holds, so only a forged lexicon fails to decode. It then has no terms.
                let deferred = Self(self.0.extract_if(.., |name, _| name.ends_with(DEFERRED)).collect());
                let decode = move || deferred.decompress(DEFERRED)?.decode_lexicon(classes, dense);
                (Lexicon::defer(|| decode().unwrap_or_default()), table)
            }
            None => {
                let lexicon = self.decode_lexicon(classes, dense)?;
                let table = RowTable::compile(&extractor, &lexicon.vocabulary, &lexicon.weights, classes);
                (Lexicon::defer(|| lexicon), table)
            }
        };
        let can_share_carriers = |carriers| (2..records.len().min(64)).contains(&carriers);
        require(scoring.shared_carriers.is_none_or(can_share_carriers), INCONSISTENT)?;
        let transform = Transform::new(settings.method, &scoring, records.len());

        let mut powers = self.decode_items("spectra", f32::from_le_bytes)?;
        let domains = records.into_iter().map(|record| {
            let values: Vec<f32> =
                powers.by_ref().take(record.spectra.saturating_mul(transform.count_bins())).collect();
            let is_valid =
                record.spectra > 0 && record.threshold > 0.0 && values.iter().all(|power| power.is_finite());
            require(is_valid, "a domain's values are out of range")?;
            let spectra = Array2::from_shape_vec((record.spectra, transform.count_bins()), values)
                .map_err(StoreErrorKind::damaged)?;
            Ok(Domain {
                name: record.name,
                chinese_name: record.chinese_name,
                document_count: record.document_count,
                languages: record.languages,
                threshold: record.threshold,
                spectra,
            })
        });
        let domains: Vec<_> = domains.collect::<Result<_, StoreErrorKind>>()?;
        let calibration: Option<Calibration> = self.decode_json("calibration")?;
        require(
            calibration.iter().all(|calibration| calibration.is_valid(domains.len())),
            "its calibration is inconsistent",
        )?;
        require((0.0..1.0).contains(&settings.reject_rate), "its reject rate is out of range")?;
        let model = Model {
            extractor,
            settings,
            scoring,
            provenance: self.decode_json("provenance")?,
            lexicon,
            table: table.into(),
            domains,
            calibration,
            misclassifications: self
                .0
                .get("mistakes")
                .map_or(Ok(Default::default()), |_| self.decode_json("mistakes"))?,
            transform,
            bounds: None,
            thresholds: Default::default(),
        };
        Ok(model.prepare())
    }

    fn decode_vectors(&self, name: &str) -> Result<Vec<Vector>, StoreErrorKind> {
        let values: Vec<f32> = self.decode_items(name, f32::from_le_bytes)?.collect();
        require(values.iter().all(|value| value.is_finite()), INCONSISTENT)?;
        Ok(values.as_chunks().0.to_vec())
    }
}
