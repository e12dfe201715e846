//! Groups glyphs into words and lines by their positions.

use std::ops::Range;

use hayro_interpret::kurbo::{Point, Vec2};
use unicode_normalization::UnicodeNormalization;

use crate::parser::text::is_unspaced;

// Distances in ems.
const WORD_GAP: f64 = 0.15;
/// Justified and letter-spaced Chinese leaves wide gaps inside words.
const CHINESE_GAP: f64 = 3.0;
const LINE_SHIFT: f64 = 0.6;
/// The gaps of letter-spaced words. Wider ones are a table's.
const TRACKING: Range<f64> = 0.05..1.2;

/// A glyph's position, in page space.
#[derive(Clone, Copy)]
pub(super) struct GlyphPosition {
    pub start: Point,
    pub end: Point,
    /// Of unit length, along the line.
    pub direction: Vec2,
    pub em: f64,
}

impl GlyphPosition {
    /// The displacement to `next` in ems, along the line and across it.
    fn compute_offset(&self, next: &Self) -> (f64, f64) {
        let step = (next.start - self.end) / next.em.max(self.em);
        (step.dot(self.direction), step.cross(self.direction))
    }

    fn is_on_same_line(&self, next: &Self) -> bool {
        self.compute_offset(next).1.abs() <= LINE_SHIFT && self.direction.dot(next.direction) > 0.9
    }
}

/// One character. The characters of a ligature share a position.
#[derive(Clone, Copy)]
pub(super) struct Letter {
    pub character: char,
    pub position: GlyphPosition,
    pub starts_glyph: bool,
}

pub(super) fn assemble_text(letters: &[Letter]) -> String {
    let is_one_line = |a: &Letter, b: &Letter| !b.starts_glyph || a.position.is_on_same_line(&b.position);
    let mut lines: Vec<Vec<Letter>> = Vec::new();
    for line in letters.chunk_by(is_one_line) {
        // A stamp may be drawn in the middle of a line.
        let resumes = |last: &Letter| {
            is_one_line(last, &line[0]) && last.position.compute_offset(&line[0].position).0.abs() < WORD_GAP
        };
        match &mut lines[..] {
            [.., before, between]
                if before.last().is_some_and(resumes) && between[0].position.em > line[0].position.em =>
            {
                before.extend(line)
            }
            _ => lines.push(line.to_vec()),
        }
    }
    let mut text = String::new();
    lines.iter().for_each(|line| write(line, &mut text));
    text
}

fn write(line: &[Letter], text: &mut String) {
    let glyphs = Vec::from_iter(line.chunk_by(|_, next| !next.starts_glyph));
    let mut gaps = Vec::from_iter(
        glyphs.windows(2).map(|pair| pair[0][0].position.compute_offset(&pair[1][0].position).0),
    );
    remove_tracking_gaps(&glyphs, &mut gaps);
    for (glyph, gap) in glyphs.iter().zip([0.0].into_iter().chain(gaps)) {
        let first = glyph[0].character;
        let widest = if is_unspaced(first) && text.ends_with(is_unspaced) { CHINESE_GAP } else { WORD_GAP };
        if (gap > widest || gap < -2.0) && !first.is_whitespace() && !text.ends_with(' ') {
            text.push(' ');
        }
        for letter in *glyph {
            match letter.character {
                c @ '\u{FB00}'..='\u{FB06}' => text.extend(c.nfkc()),
                c => text.push(if c.is_whitespace() { ' ' } else { c }),
            }
        }
    }
    text.push('\n');
}

/// Subtracts the tracking from letter-spaced words, so that only the gaps between words remain.
fn remove_tracking_gaps(glyphs: &[&[Letter]], gaps: &mut [f64]) {
    let (count, mut start) = (gaps.len(), 0);
    for run in gaps.chunk_by_mut(|a, b| (*a >= TRACKING.start) == (*b >= TRACKING.start)) {
        let (first, end) = (start, start + run.len());
        start = end;
        // A run's outer gaps lead to ordinary words, as in "if a n is".
        let inner = usize::from(first > 0)..run.len() - usize::from(end < count);
        let letters = glyphs[first + inner.start..=first + inner.end]
            .iter()
            .filter(|glyph| glyph[0].character.is_alphabetic());
        if inner.len() < 2 || letters.count() < if run.len() == count { 3 } else { 4 } {
            continue;
        }
        let mut sorted = run[inner.clone()].to_vec();
        sorted.sort_by(f64::total_cmp);
        let tracking = sorted[(sorted.len() - 1) / 2];
        if TRACKING.contains(&tracking) {
            run[inner].iter_mut().for_each(|gap| *gap -= tracking);
        }
    }
}
