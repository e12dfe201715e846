//! Domains that are defined by a name or a description.

use textral_common::is_han;

use super::domain::Description;
use super::domain_list::{DescriptionError, ListedDomain, parse_domain_entries, parse_domain_list};
use super::glossary::find_label_keywords;
use super::labels::{LabelError, validate_new_domain_name};
use super::training_set::TrainingSet;

/// Keywords past this count are learned only as part of the whole description.
const MAX_KEYWORDS: usize = 300;

impl TrainingSet {
    /// Makes `name` a domain, even if it gets no document. `description` has keywords or a sentence, and replaces the
    /// previous one unless it is empty.
    pub fn describe(&mut self, name: &str, description: &str) -> Result<(), LabelError> {
        self.update_description(&validate_new_domain_name(name)?, &Description::from_text(description));
        Ok(())
    }

    /// Describes each domain of a [list](parse_domain_list), whose entries are `name` or `name: keywords or a sentence`.
    /// Gives the number of domains.
    ///
    /// ```
    /// # use textral_core::dataset as textral;
    /// let mut set = textral::TrainingSet::new();
    /// set.describe_lines("sport\nbilling: invoices, refunds and payments")?;
    /// assert_eq!(set.domain_sizes(), [("billing", 0), ("sport", 0)].into());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn describe_lines(&mut self, list: &str) -> Result<usize, DescriptionError> {
        Ok(self.add_descriptions(parse_domain_list(list)?))
    }

    /// Like [`Self::describe_lines`], with one entry in each item, whatever its punctuation.
    pub fn describe_entries<'a>(
        &mut self,
        entries: impl IntoIterator<Item = &'a str>,
    ) -> Result<usize, DescriptionError> {
        Ok(self.add_descriptions(parse_domain_entries(entries.into_iter())?))
    }

    /// Creates a domain for each of `names` that is not one yet, such as those of empty directories, and returns those
    /// names.
    pub fn describe_empty<'a>(&mut self, names: &'a [String]) -> Vec<&'a str> {
        let created =
            names.iter().filter(|name| self.find_domain(name).is_none() && self.describe(name, "").is_ok());
        created.map(String::as_str).collect()
    }

    fn add_descriptions(&mut self, domains: Vec<ListedDomain>) -> usize {
        domains.iter().for_each(|domain| self.update_description(&domain.name, &domain.description));
        domains.len()
    }

    #[doc(hidden)]
    pub fn update_description(&mut self, name: &str, update: &Description) {
        let domain_id = self.get_or_insert_domain(name);
        self.domains
            .entry(domain_id)
            .and_modify(|domain| domain.description = domain.description.apply_update(update));
    }

    #[doc(hidden)]
    pub fn description(&self, name: &str) -> Option<&Description> {
        self.domains.get(&self.find_domain(name)?).map(|domain| &domain.description)
    }

    /// The parts of a domain's description, if it has several: those between commas, or else its words. The
    /// built-in keywords for its name follow.
    pub(crate) fn list_keywords(&self, name: &str) -> Vec<&str> {
        const SEPARATORS: [char; 6] = [',', '，', '、', ';', '；', '。'];
        let text = self.description(name).map_or("", |description| &description.text);
        let parts = if text.contains(SEPARATORS) {
            text.split(&SEPARATORS[..])
        } else {
            text.split(&[' ', '\u{3000}'][..])
        };
        let parts = Vec::from_iter(parts.filter(|part| !part.trim().is_empty()).take(MAX_KEYWORDS));
        let parts = if parts.len() > 1 { parts } else { Vec::new() };
        parts.into_iter().chain(find_label_keywords(name).split_terminator(", ")).collect()
    }

    /// The training text from a domain's names and description.
    pub(crate) fn join_description_words(&self, name: &str) -> String {
        let (mut words, mut last) = (String::new(), ' ');
        for c in name.chars() {
            // `card_arrival`, `sci.med` and `RealEstate` are two words each.
            words.extend((last.is_lowercase() && c.is_uppercase()).then_some(' '));
            words.push(if matches!(c, '_' | '.') { ' ' } else { c });
            last = c;
        }
        // Skips codes such as `K3` or `2024`, which name no subject.
        let is_word = |word: &&str| {
            word.contains(is_han) || !word.contains(char::is_numeric) && word.chars().nth(1).is_some()
        };
        let mut parts: Vec<&str> = words.split([' ', '-', '/']).filter(is_word).collect();
        if let Some(Description { chinese_name, text, .. }) = self.description(name) {
            parts.extend(chinese_name.as_deref().into_iter().chain([text.as_str()]));
        }
        parts.extend(Some(find_label_keywords(name)).filter(|keywords| !keywords.is_empty()));
        parts.join(" ")
    }
}
