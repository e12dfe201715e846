//! A document's spectrum against others, and the area between them.

use textral_core::matching::Match;
use textral_core::signal::Scale;
use textral_plot::{
    Callout, Chart, DOCUMENT, LABEL_SIZE, LIBRARY, RGBColor, TEXT_COLOR, draw_spectra, fit_text,
    measure_text, shorten_name,
};

use super::PlotRenderer;
use super::image::{PlotError, PlotImage};
use crate::library::{Analysis, Library};

/// The domains' colours. Their count limits the domains in one chart.
const COLORS: [RGBColor; 6] = [
    LIBRARY,
    RGBColor(0, 140, 100),
    RGBColor(215, 120, 0),
    RGBColor(130, 70, 180),
    RGBColor(0, 150, 190),
    RGBColor(140, 100, 60),
];
const MAX_CALLOUTS: usize = 4;

/// The domains to draw a document against.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Against {
    /// This many of the nearest domains, and at most six.
    Top(usize),
    /// The one at this position.
    Domain(usize),
}

impl Against {
    /// The domain at `position`, or else the `top` nearest, or else the nearest alone.
    pub fn new(position: Option<usize>, top: Option<u16>) -> Self {
        position.map_or(Self::Top(top.unwrap_or(1).into()), Self::Domain)
    }

    fn list_positions(self, analysis: &Analysis) -> Vec<usize> {
        let library = analysis.library();
        match self {
            Self::Domain(position) => {
                Vec::from_iter((position < library.domains().len()).then_some(position))
            }
            Self::Top(..=1) => Vec::from_iter(analysis.nearest()),
            Self::Top(count) => {
                let nearest = analysis.ranking().into_iter().take(count.min(COLORS.len()));
                nearest.filter_map(|domain_match| library.position(domain_match.domain).ok()).collect()
            }
        }
    }
}

impl PlotRenderer {
    /// A document in red against the mean spectra of domains, the first of them in blue. The strongest lines are
    /// labelled with their domains and their top words in `text`. If the verdict uses a
    /// [blend](crate::library::Prediction::blend), that replaces the nearest domain.
    pub fn against_domains(
        self,
        name: &str,
        text: &str,
        analysis: &Analysis,
        against: Against,
    ) -> Result<PlotImage, PlotError> {
        let (library, positions) = (analysis.library(), against.list_positions(analysis));
        let short_name = |position: usize| shorten_name(self.get_class_name(library, position));
        let document = positions.first().and_then(|&position| analysis.spectrum(position));
        let mut curves = vec![(
            document.map(|spectrum| spectrum.to_vec()),
            DOCUMENT,
            self.localize("Document", "文档").to_owned(),
        )];
        for (&position, color) in positions.iter().zip(COLORS) {
            let (domain, name) = (&library.domains()[position], short_name(position));
            let count = domain.spectra().nrows();
            let caption = match analysis.against(position).filter(|_| positions.len() > 1) {
                Some(nearest) => format!(
                    "{}: {:.2}",
                    fit_text(&name, LABEL_SIZE, 540.0 / positions.len() as f32),
                    nearest.distance
                ),
                None => self.localize(
                    format!("{name}: mean of {count} library spectra"),
                    format!("{name}：{count} 条库谱的平均"),
                ),
            };
            curves.push((Some(analysis.mean_spectrum(position, positions[0]).to_vec()), color, caption));
        }
        let is_nearest = positions.first().copied() == analysis.nearest();
        let blend = analysis.blend().filter(|_| is_nearest);
        if let Some(blend) = blend.filter(|_| positions.len() == 1) {
            let names = Vec::from_iter(analysis.blended().iter().map(|&index| short_name(index)))
                .join(self.localize(", ", "、"));
            curves[1] = (
                Some(blend.to_vec()),
                LIBRARY,
                self.localize(format!("Blend of {names}"), format!("{names} 的混合")),
            );
        }

        let strong_lines = list_strong_lines(analysis)
            .into_iter()
            .map(|(class, _)| class)
            .filter(|class| !positions.contains(class));
        let classes = positions
            .iter()
            .copied()
            .chain(strong_lines)
            .take(MAX_CALLOUTS.max(positions.len()).max(analysis.blended().len()).min(COLORS.len()));
        let colors = COLORS.into_iter().take(positions.len()).chain(std::iter::repeat(TEXT_COLOR));
        let callouts = classes.zip(colors).filter_map(|(class, color)| {
            self.create_callout(analysis, text, [class, *positions.first()?], color)
        });
        let name = fit_text(name, 26.0, 640.0);
        let heading =
            format!("{name}  →  {}", self.format_verdict(analysis, 980.0 - measure_text(&name, 26.0)));
        let detail = self.format_distance(analysis, positions.first().copied(), blend.is_some());
        let chart = Chart { curves, callouts: callouts.collect(), ..self.create_chart(library) };
        Ok(PlotImage(draw_spectra(self.language, [&heading, &detail], chart)?))
    }

    /// Two documents in red and blue, each with its name and its text. Under `paper` both spectra come
    /// from the lexicon of the domain at `position`.
    pub fn against_document(
        self,
        documents: [(&str, &str, &Analysis); 2],
        position: usize,
    ) -> Result<PlotImage, PlotError> {
        let [(.., first), (.., second)] = documents;
        let detail = match first.area_to(second, position) {
            Some(area) => {
                format!("{} {area:.3}", self.localize("Area between the spectra", "两条谱之间的面积"))
            }
            None => self
                .localize(
                    "A document with no known term has no spectrum, so there is no area",
                    "没有已知词语的文档没有谱，因此没有面积",
                )
                .to_owned(),
        };
        let (mut chart, mut verdicts) = (self.create_chart(first.library()), Vec::new());
        for ((name, text, analysis), color) in documents.into_iter().zip([DOCUMENT, LIBRARY]) {
            verdicts.push(format!(
                "{} → {}",
                fit_text(name, 26.0, 240.0),
                self.format_verdict(analysis, 130.0)
            ));
            chart.curves.push((
                analysis.spectrum(position).map(|spectrum| spectrum.to_vec()),
                color,
                name.to_owned(),
            ));
            let strongest = list_strong_lines(analysis).into_iter().take(MAX_CALLOUTS / 2);
            chart.callouts.extend(
                strongest
                    .filter_map(|(class, _)| self.create_callout(analysis, text, [class, position], color)),
            );
        }
        Ok(PlotImage(draw_spectra(self.language, [&verdicts.join("   |   "), &detail], chart)?))
    }

    fn create_chart(self, library: &Library) -> Chart<'_> {
        let classes = (0..=library.domains().len())
            .filter_map(|class| Some((library.carrier(class)?, self.get_class_name(library, class))));
        Chart {
            classes: classes.collect(),
            is_decibels: library.settings().method.scale() == Scale::Decibels,
            curves: Vec::new(),
            callouts: Vec::new(),
        }
    }

    /// The verdict, shortened to `max_width`, and its confidence.
    fn format_verdict(self, analysis: &Analysis, max_width: f32) -> String {
        let domain_text = fit_text(&self.format_domains(analysis), 26.0, max_width);
        // Rounded down, so that it is never 100%. It is omitted for none, since it refers to the nearest domain.
        match analysis
            .confidence()
            .filter(|_| analysis.verdict().domain().is_some())
            .map(|probability| (100.0 * probability).floor())
        {
            Some(percent) => self.localize(
                format!("{domain_text}, confidence {percent}%"),
                format!("{domain_text}，置信度 {percent}%"),
            ),
            None => domain_text,
        }
    }

    fn format_distance(self, analysis: &Analysis, position: Option<usize>, is_blend: bool) -> String {
        let Some((position, single_domain)) =
            position.and_then(|position| Some((position, analysis.against(position)?)))
        else {
            let reason = match analysis.nearest() {
                Some(_) => self.localize(
                    "This domain's lexicon has none of the document's words",
                    "该领域的词典中没有这篇文档的词语",
                ),
                None => self.localize(
                    "The document has no known term, so it has no spectrum",
                    "文档中没有已知词语，因此没有谱",
                ),
            };
            return reason.to_owned();
        };
        let (name, verdict) =
            (shorten_name(self.get_class_name(analysis.library(), position)), analysis.verdict());
        let nearest_match = verdict.nearest.as_ref().filter(|_| Some(position) == analysis.nearest());
        let &Match { distance, threshold, .. } = nearest_match.unwrap_or(&single_domain);
        let relation = if distance < threshold { "<" } else { "≥" };
        let comparison =
            format!("{distance:.3} {relation} {} {threshold:.3}", self.localize("threshold", "阈值"));
        let probability = analysis
            .confidence()
            .filter(|_| nearest_match.is_some() && verdict.domain().is_none())
            .map(|probability| (100.0 * probability).floor());
        let confidence_text = probability.map(|percent| {
            self.localize(format!(" (confidence {percent}%)"), format!("（置信度 {percent}%）"))
        });
        let (single_domain, confidence_text) = (single_domain.distance, confidence_text.unwrap_or_default());
        match is_blend {
            true => self.localize(
                format!("Distance to the blend: {comparison}{confidence_text}. To {name} alone: {single_domain:.3}"),
                format!("到混合谱的距离：{comparison}{confidence_text}。仅到{name}：{single_domain:.3}"),
            ),
            false => self.localize(
                format!("Distance to {name}: {comparison}{confidence_text}"),
                format!("到{name}的距离：{comparison}{confidence_text}"),
            ),
        }
    }

    /// The callout for a class's line in the spectrum for the domain at `position`. `None` under `paper`, which has no
    /// carriers.
    fn create_callout(
        self,
        analysis: &Analysis,
        text: &str,
        [class, position]: [usize; 2],
        color: RGBColor,
    ) -> Option<Callout> {
        let (library, share) = (analysis.library(), analysis.shares()?[class]);
        let heading = format!("{} ({:.0}%)", self.get_class_name(library, class), 100.0 * share);
        Some(Callout {
            class,
            frequency: analysis.carrier(class, position)?,
            heading,
            words: list_top_words(analysis, text, class),
            color,
        })
    }
}

const MAX_WORDS: usize = 8;

/// The minimum power of a labelled line, as a fraction of the peak. A line leaks half of that into a neighbour.
const MIN_POWER: f64 = 0.12;

/// The minimum weight of a listed word, as a fraction of the maximum.
const MIN_WEIGHT: f64 = 0.2;

/// Word attribution needs many times a text's size in memory, so only this prefix is used.
const EXPLAINED_BYTES: usize = 1 << 20;

/// The classes over `MIN_POWER` with their shares of the power, in descending order.
pub(super) fn list_strong_lines(analysis: &Analysis) -> Vec<(usize, f64)> {
    let mut lines = Vec::from_iter(analysis.shares().unwrap_or_default().into_iter().enumerate());
    lines.sort_by(|a, b| b.1.total_cmp(&a.1));
    let min_power = lines.first().map_or(0.0, |&(_, strongest)| MIN_POWER * strongest);
    lines.retain(|&(_, share)| share > min_power);
    lines
}

fn list_top_words(analysis: &Analysis, text: &str, class: usize) -> Vec<String> {
    let start = &text[..text.floor_char_boundary(EXPLAINED_BYTES)];
    let reasons = analysis.words_of_line(start, class);
    let min_power = reasons.first().map_or(0.0, |strongest| MIN_WEIGHT * strongest.weight.max(0.0));
    reasons
        .iter()
        .take_while(|reason| reason.weight > min_power)
        .take(MAX_WORDS)
        .map(|reason| reason.word.to_owned())
        .collect()
}
