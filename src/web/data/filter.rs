//! The conditions that select results.

use rusqlite::ToSql;
use serde::{Deserialize, Deserializer};
use textral_core::text::NormalText;

use super::to_json;

/// Selects results. An unknown field is an error, or a misspelt deletion would match every result.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Filter {
    /// Matches the ID, a label or the text.
    search: Option<String>,
    /// Matches any label of the verdict or of the correction.
    domain: Option<String>,
    outcome: Option<Outcome>,
    /// Only results with a lower number, or a higher one.
    pub before: Option<i64>,
    pub after: Option<i64>,
    batch: Option<i64>,
    #[serde(default, deserialize_with = "parse_result_ids")]
    results: Option<Vec<i64>>,
    #[serde(default)]
    pub oldest_first: bool,
    pub limit: Option<u32>,
    #[serde(skip)]
    search_matches: LabelMatches,
    #[serde(skip)]
    domain_matches: LabelMatches,
}

/// What matches a parameter by the library's current names, which SQL can't see.
#[derive(Clone, Default)]
struct LabelMatches {
    domains: Vec<String>,
    corrected_results: Vec<i64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Domain,
    None,
    Error,
}

fn parse_result_ids<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Option<Vec<i64>>, D::Error> {
    let list = String::deserialize(deserializer)?;
    list.split_terminator(',')
        .map(str::parse)
        .collect::<Result<_, _>>()
        .map(Some)
        .map_err(serde::de::Error::custom)
}

/// The labels of a result's verdict.
const LABELS: &str = "json_each(coalesce(row -> '$.domains', json_array(domain)))";

impl Filter {
    pub fn from_ids(result_ids: Vec<i64>) -> Self {
        Self { results: Some(result_ids), ..Self::default() }
    }

    pub fn from_batch(batch_id: i64) -> Self {
        Self { batch: Some(batch_id), ..Self::default() }
    }

    /// The name of a parameter that is present but blank, such as from an unset variable.
    pub fn find_blank_field(&self) -> Option<&'static str> {
        let is_blank = |value: &Option<String>| value.as_ref().is_some_and(|value| value.trim().is_empty());
        [("search", &self.search), ("domain", &self.domain)]
            .into_iter()
            .find(|(_, value)| is_blank(value))
            .map(|(name, _)| name)
    }

    fn get_search(&self) -> Option<&str> {
        self.search.as_deref().map(str::trim).filter(|search| !search.is_empty())
    }

    pub fn matches_labels(&self) -> bool {
        self.get_search().or(self.domain.as_deref()).is_some()
    }

    /// Extends `search` and `domain` to the pairs of a domain and its Chinese name, and to the corrected results' labels.
    pub fn resolve_labels(
        &mut self,
        chinese_names: &[(&str, &str)],
        corrections: &foldhash::HashMap<i64, Vec<String>>,
    ) {
        let find_matches = |is_match: &dyn Fn(&str) -> bool| {
            let translated = chinese_names.iter().filter(|(_, chinese_name)| is_match(chinese_name));
            let domains = Vec::from_iter(translated.map(|&(domain, _)| domain.to_owned()));
            let corrected = corrections
                .iter()
                .filter(|(_, labels)| labels.iter().any(|label| is_match(label) || domains.contains(label)));
            LabelMatches { corrected_results: corrected.map(|(&result_id, _)| result_id).collect(), domains }
        };
        let search = self.get_search().map(str::to_lowercase);
        self.search_matches =
            find_matches(&|name| search.as_ref().is_some_and(|search| name.to_lowercase().contains(search)));
        self.domain_matches = find_matches(&|name| self.domain.as_deref() == Some(name));
    }

    /// The SQL condition on `results`. [`Self::bind`] supplies its parameters.
    pub(super) fn format_condition(&self) -> String {
        // These two are omitted unless they apply, so that SQLite can use their indices.
        let (batch, results) = (
            if self.batch.is_some() { "batch = :batch" } else { ":batch IS NULL" },
            if self.results.is_some() {
                "number IN (SELECT value FROM json_each(:results))"
            } else {
                ":results IS NULL"
            },
        );
        format!(
            r"scope = current_scope() AND number < :before AND number > :after AND {batch} AND {results}
            AND (:outcome IS NULL OR :outcome = CASE WHEN failed THEN 2 WHEN domain IS NULL THEN 1 ELSE 0 END)
            AND (:domain IS NULL OR number IN (SELECT value FROM json_each(:domain_results))
                 OR EXISTS (SELECT 1 FROM {LABELS} WHERE value = :domain OR value IN (SELECT value FROM json_each(:domain_names))))
            AND (:search IS NULL OR id LIKE :search ESCAPE '\' OR number IN (SELECT value FROM json_each(:search_results))
                 OR EXISTS (SELECT 1 FROM {LABELS} WHERE value LIKE :search ESCAPE '\'
                            OR value IN (SELECT value FROM json_each(:search_names)))
                 OR EXISTS (SELECT 1 FROM texts WHERE texts.number = results.number
                            AND (text LIKE :search ESCAPE '\' OR has_phrase(text, :phrase))))"
        )
    }

    pub(super) fn bind<T>(&self, run: impl FnOnce(&[(&str, &dyn ToSql)]) -> T) -> T {
        let escape = |search: &str| search.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
        run(rusqlite::named_params! {
            ":before": self.before.unwrap_or(i64::MAX),
            ":after": self.after.unwrap_or(0),
            ":batch": self.batch,
            ":results": self.results.as_ref().map(to_json),
            ":outcome": self.outcome.map(|outcome| outcome as u8),
            ":domain": self.domain,
            ":domain_names": to_json(&self.domain_matches.domains),
            ":domain_results": to_json(&self.domain_matches.corrected_results),
            ":search": self.get_search().map(|search| format!("%{}%", escape(search))),
            ":search_names": to_json(&self.search_matches.domains),
            ":search_results": to_json(&self.search_matches.corrected_results),
            ":phrase": NormalText::new(self.get_search().unwrap_or_default()).as_str(),
        })
    }
}
