//! The distance beyond which a document belongs to no domain.

/// The threshold that rejects about `reject_rate` of new documents from the same distribution. `None` if `distances` is
/// empty.
///
/// A new document is equally likely to fall in each of the `n + 1` gaps around `n` sorted distances, so the threshold
/// is just above the distance of rank `(n + 1)·(1 − reject_rate)`, or the last.
pub fn threshold(mut distances: Vec<f64>, reject_rate: f64) -> Option<f64> {
    let last = distances.len().checked_sub(1)?;
    distances.sort_unstable_by(f64::total_cmp);
    let gaps = distances.len() + 1;
    let rank = gaps.saturating_sub((gaps as f64 * reject_rate) as usize);
    // The margin keeps `distance / threshold` defined when every distance is zero.
    Some(distances[rank.saturating_sub(1).min(last)] + 1e-9)
}
