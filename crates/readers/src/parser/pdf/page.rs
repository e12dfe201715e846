//! Collects one page's glyphs in drawing order, and measures its images.

use foldhash::HashMap;
use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, RectExt, SoftMask, interpret_page,
};

use super::form::{self, decode_text_string};
use super::lines::{self, GlyphPosition, Letter};

const UNITS_PER_EM: f64 = 1000.0;
/// Fake bold and shadows draw a glyph again within this distance, in ems.
const OVERPRINT: f64 = 0.1;
/// The sine of the angle from which a line is diagonal, as watermarks are.
const DIAGONAL: f64 = 0.25;

#[derive(Default)]
pub(super) struct PageText {
    pub text: String,
    /// The share of the page that images cover.
    pub image_coverage: f64,
    /// The number of glyphs with a Unicode mapping, and without one.
    pub mapped: usize,
    pub unmapped: usize,
    /// Whether it has invisible text, as in the OCR layer of a scan.
    pub has_ocr: bool,
    /// Whether it has drawings, which may be the outlines of letters.
    has_paths: bool,
}

impl PageText {
    pub fn read<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, settings: &InterpreterSettings) -> Self {
        let bounds = page.intersected_crop_box().to_kurbo();
        let mut context = Context::new(Affine::IDENTITY, bounds, cache, page.xref(), settings.clone());
        let mut collector = Collector { bounds, ..Collector::default() };
        interpret_page(page, &mut context, &mut collector);
        let Collector { page: mut own, image_area, upright, diagonal, .. } = collector;
        own.image_coverage = image_area / bounds.area().abs();
        own.text =
            lines::assemble_text(if upright.is_empty() && image_area == 0.0 { &diagonal } else { &upright });
        let unspaced = |text: &str| String::from_iter(text.split_whitespace());
        let mut drawn = None;
        for value in form::extract_values(page) {
            if !drawn.get_or_insert_with(|| unspaced(&own.text)).contains(&unspaced(&value)) {
                own.mapped += value.chars().count();
                own.text.extend([&value, "\n"]);
            }
        }
        own
    }

    pub fn is_blank(&self) -> bool {
        self.image_coverage == 0.0 && self.unmapped == 0 && !self.has_paths
    }
}

impl GlyphPosition {
    fn new(glyph: &Glyph, transform: Affine, mode: WritingMode) -> Self {
        let width = match glyph {
            Glyph::Outline(glyph) => glyph.advance_width(),
            Glyph::Type3(glyph) => glyph.advance_width(),
        };
        let (axis, advance) = match mode {
            WritingMode::Vertical => (Vec2::new(0.0, -1.0), UNITS_PER_EM),
            WritingMode::Horizontal => (Vec2::new(1.0, 0.0), width.map_or(UNITS_PER_EM / 2.0, f64::from)),
        };
        let start = transform * Point::ZERO;
        let unit = transform * axis.to_point() - start;
        let em = (transform * Point::new(0.0, UNITS_PER_EM) - start).length();
        Self { start, end: start + unit * advance, direction: unit.normalize(), em }
    }
}

#[derive(Default)]
struct Collector {
    page: PageText,
    image_area: f64,
    bounds: Rect,
    upright: Vec<Letter>,
    /// Also the text that is marked as a watermark. Both count only on a page that has nothing else.
    diagonal: Vec<Letter>,
    /// The depth of the watermark's marked content.
    watermark: Option<usize>,
    /// Where each character was drawn, by cells twice as wide as [`OVERPRINT`].
    drawn: HashMap<(char, i64, i64), Point>,
    depth: usize,
    /// The depth of the marked content that has an `ActualText`, and what is left to write of it.
    actual_text: Option<(usize, String)>,
}

impl Collector {
    fn write(&mut self, text: &str, position: GlyphPosition) {
        let Some(first) = text.chars().next() else {
            let last = self.upright.iter_mut().rfind(|letter| letter.starts_glyph);
            return last.into_iter().for_each(|letter| letter.position.end = position.end);
        };
        if self.is_overprint(first, position) {
            return;
        }
        let is_diagonal = position.direction.x.abs().min(position.direction.y.abs()) > DIAGONAL;
        let letters = text.char_indices().map(|(index, character)| Letter {
            character,
            position,
            starts_glyph: index == 0,
        });
        if is_diagonal || self.watermark.is_some() { &mut self.diagonal } else { &mut self.upright }
            .extend(letters);
    }

    fn is_overprint(&mut self, c: char, GlyphPosition { start, em, .. }: GlyphPosition) -> bool {
        let tolerance = OVERPRINT * em;
        let cell = |position: f64| (position / (2.0 * tolerance)).floor() as i64;
        let cells = |position: f64| [cell(position - tolerance), cell(position + tolerance)];
        let mut neighbours = cells(start.x).into_iter().flat_map(|x| cells(start.y).map(|y| (c, x, y)));
        let is_overprint =
            neighbours.any(|key| self.drawn.get(&key).is_some_and(|index| index.distance(start) < tolerance));
        self.drawn.insert((c, cell(start.x), cell(start.y)), start);
        is_overprint
    }
}

/// A glyph's characters, unless they are placeholders.
fn decode_glyph(glyph: &Glyph) -> Option<String> {
    let text = match glyph.as_unicode()? {
        BfString::Char(c) => c.to_string(),
        BfString::String(text) => text,
    };
    let is_placeholder = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{E000}'..='\u{F8FF}' | '\u{FFFD}'..='\u{FFFF}')
    };
    (!text.contains(is_placeholder)).then_some(text)
}

impl<'a> Device<'a> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        self.page.has_ocr |= matches!(mode, DrawMode::Invisible);
        for glyph in run.glyphs() {
            let position = GlyphPosition::new(glyph, props.transform * glyph.transform(), run.writing_mode());
            if !self.bounds.abs().inflate(position.em, position.em).contains(position.start) {
                continue;
            }
            let actual = self.actual_text.as_mut().map(|(_, text)| std::mem::take(text));
            let Some(text) = actual.or_else(|| decode_glyph(glyph)) else {
                self.page.unmapped += 1;
                continue;
            };
            self.page.mapped += usize::from(text != " ");
            self.write(&text, position);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        // The transform is for one pixel.
        self.image_area +=
            props.transform.determinant().abs() * f64::from(image.width()) * f64::from(image.height());
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        self.depth += 1;
        let text = properties.and_then(|properties| properties.get::<object::String>(b"ActualText"));
        if let (Some(text), None) = (text, &self.actual_text) {
            self.actual_text = Some((self.depth, decode_text_string(&text)));
        }
        if properties
            .and_then(|properties| properties.get::<Name>(b"Subtype"))
            .is_some_and(|kind| kind.as_ref() == b"Watermark")
        {
            self.watermark.get_or_insert(self.depth);
        }
    }

    fn end_marked_content(&mut self) {
        self.actual_text.take_if(|(depth, _)| *depth == self.depth);
        self.watermark.take_if(|depth| *depth == self.depth);
        self.depth = self.depth.saturating_sub(1);
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.page.has_paths = true;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}

    fn pop_clip(&mut self) {}

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}

    fn pop_transparency_group(&mut self) {}
}
