//! The confusion matrix of an evaluation.

use std::cmp::Reverse;

use ndarray::{Array2, ArrayView2};
use plotters::style::{Color, WHITE};

use crate::canvas::{
    DOCUMENT, DrawError, GRID, HEADER, Image, LABEL_SIZE, LIBRARY, Label, Language, MARGIN,
    SECONDARY_TEXT_COLOR, TEXT_COLOR, fit_text, measure_text,
};

/// With more domains, only those with the most errors get their own row and column.
const MAX_VISIBLE_DOMAINS: usize = 40;

/// Counts by label and answer. Right answers are blue and wrong ones red, darker for a greater
/// share of the row.
pub fn draw_confusion_matrix(
    language: Language,
    domains: &[String],
    confusion: ArrayView2<usize>,
) -> Result<Image, DrawError> {
    let Matrix { names, counts, merged } =
        Matrix::new(domains, confusion, language.select("(other domains)", "（其他领域）"));
    let with_last = |last: &str| {
        let names = names.iter().copied().chain([last]);
        names.map(|name| fit_text(name, LABEL_SIZE, 220.0)).collect::<Vec<_>>()
    };
    let (rows, columns) = (
        with_last(language.select("(no domain)", "（无领域）")),
        with_last(language.select("(none)", "（无）")),
    );
    let longest = f64::from(rows.iter().map(|name| measure_text(name, LABEL_SIZE)).fold(0.0, f32::max));
    let cell = (560 / rows.len()).clamp(42, 140) as f64;
    let side = cell * rows.len() as f64;
    let (left, top) = (MARGIN + 40.0 + longest, HEADER + 40.0 + longest);
    let size = (((left + side + MARGIN) as usize).max(800), (top + side + MARGIN) as usize);
    let detail = match merged {
        Some(_) => language.select(format!(
            "The {MAX_VISIBLE_DOMAINS} domains with the most mistakes. The cell where the rest meet holds right and wrong answers"
        ), format!("错误最多的 {MAX_VISIBLE_DOMAINS} 个领域。其余领域相交的格子里有对也有错")),
        None => language.select("Right answers in blue, wrong ones in red, darker for a greater share of the row", "蓝色为正确，红色为错误；在该行中占比越大，颜色越深").to_owned(),
    };
    Image::draw(size, [language.select("Confusion matrix", "混淆矩阵"), &detail], |canvas| {
        canvas.draw_text(
            language.select("Answer", "判定"),
            (left + side / 2.0, HEADER + 12.0),
            Label::new(SECONDARY_TEXT_COLOR).align_center(),
        )?;
        canvas.draw_text(
            language.select("Label", "标签"),
            (MARGIN + 8.0, top + side / 2.0),
            Label::new(SECONDARY_TEXT_COLOR).align_center().rotate_upward(),
        )?;
        canvas.draw_rectangle((left, top), (left + side, top + side), GRID)?;
        for (index, (row, column)) in rows.iter().zip(&columns).enumerate() {
            let middle = cell * (index as f64 + 0.5);
            canvas.draw_text(row, (left - 8.0, top + middle), Label::new(TEXT_COLOR).align_end())?;
            canvas.draw_text(column, (left + middle, top - 8.0), Label::new(TEXT_COLOR).rotate_upward())?;
        }
        for ((row, column), &count) in counts.indexed_iter() {
            let (x, y) = (left + cell * column as f64, top + cell * row as f64);
            let (corner, opposite) = ((x + 1.0, y + 1.0), (x + cell - 1.0, y + cell - 1.0));
            canvas.draw_rectangle(corner, opposite, WHITE)?;
            if count > 0 {
                let depth = (count as f64 / counts.row(row).sum() as f64).sqrt();
                let color = match row == column {
                    true if merged == Some(row) => SECONDARY_TEXT_COLOR,
                    true => LIBRARY,
                    false => DOCUMENT,
                };
                canvas.draw_rectangle(corner, opposite, color.mix(depth))?;
                let count = count.to_string();
                let size =
                    LABEL_SIZE.min(LABEL_SIZE * (cell as f32 - 6.0) / measure_text(&count, LABEL_SIZE));
                let label =
                    Label::new(if depth > 0.7 { WHITE } else { TEXT_COLOR }).with_size(size).align_center();
                canvas.draw_text(&count, (x + cell / 2.0, y + cell / 2.0), label)?;
            }
        }
        Ok(())
    })
}

/// The confusion matrix, reduced to at most `MAX_VISIBLE_DOMAINS` domains.
struct Matrix<'a> {
    /// The names of all rows and columns except the last, which is for no domain.
    names: Vec<&'a str>,
    counts: Array2<usize>,
    /// The index of the row and column that merge the remaining domains.
    merged: Option<usize>,
}

impl<'a> Matrix<'a> {
    fn new(domains: &'a [String], full: ArrayView2<usize>, remainder_label: &'a str) -> Self {
        let count_errors =
            |&index: &usize| full.row(index).sum() + full.column(index).sum() - 2 * full[[index, index]];
        let mut visible: Vec<usize> = (0..domains.len()).collect();
        visible.sort_by_cached_key(|index| Reverse(count_errors(index)));
        visible.truncate(MAX_VISIBLE_DOMAINS);
        visible.sort_unstable();
        let merged = (visible.len() < domains.len()).then_some(visible.len());
        let mut names: Vec<_> = visible.iter().map(|&index| domains[index].as_str()).collect();
        names.extend(merged.map(|_| remainder_label));
        let get_cell_index = |index: usize| match index == domains.len() {
            true => names.len(),
            false => visible.binary_search(&index).unwrap_or(visible.len()),
        };
        let mut counts = Array2::zeros((names.len() + 1, names.len() + 1));
        for ((row, column), count) in full.indexed_iter() {
            counts[[get_cell_index(row), get_cell_index(column)]] += count;
        }
        Self { names, counts, merged }
    }
}
