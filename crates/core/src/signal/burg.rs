//! Burg's estimator of an autoregressive model.

/// The model `x[n] + a₁·x[n−1] + … + aₚ·x[n−p] = e[n]`, where `e` is white noise.
#[derive(Debug, Clone, PartialEq)]
pub struct ArModel {
    /// `1, a₁, …, aₚ`.
    pub coefficients: Vec<f64>,
    /// One reflection coefficient for each order, from −1 to 1.
    pub reflection: Vec<f64>,
    /// The variance of `e`.
    pub variance: f64,
}

/// Fits a model as MATLAB's and Octave's `arburg` do, with no mean removed.
///
/// Once nothing is left to predict, because the signal is silent or shorter than the order, the
/// remaining reflection coefficients are zero.
///
/// ```
/// # use textral_core as textral;
/// let model = textral::signal::burg(&[1.0, 2.0, 3.0, 4.0], 1);
/// assert_eq!(model.coefficients, [1.0, -40.0 / 43.0]);
/// ```
pub fn burg(signal: &[f64], order: usize) -> ArModel {
    let length = signal.len();
    let (mut forward, mut backward) = (signal.to_vec(), signal.to_vec());
    let mut model = ArModel {
        coefficients: vec![1.0],
        reflection: Vec::with_capacity(order),
        variance: signal.iter().map(|x| x * x).sum::<f64>() / length.max(1) as f64,
    };
    for lag in 1..=order {
        let forward = &mut forward[lag.min(length)..];
        let backward = &mut backward[..length.saturating_sub(lag)];
        let reflection = compute_reflection(forward, backward);
        for (f, b) in forward.iter_mut().zip(backward) {
            (*f, *b) = (*f + reflection * *b, *b + reflection * *f);
        }
        model.increase_order(reflection);
    }
    model
}

impl ArModel {
    /// One step of Levinson's recursion.
    fn increase_order(&mut self, reflection: f64) {
        let a = &mut self.coefficients;
        a.push(0.0);
        let order = a.len() - 1;
        for i in 0..=order / 2 {
            let (low, high) = (a[i], a[order - i]);
            a[i] = low + reflection * high;
            a[order - i] = high + reflection * low;
        }
        self.reflection.push(reflection);
        self.variance *= 1.0 - reflection * reflection;
    }
}

/// The reflection coefficient that minimises the summed forward and backward error energy.
fn compute_reflection(forward: &[f64], backward: &[f64]) -> f64 {
    // Separate running sums let the compiler use vector instructions.
    const LANES: usize = 8;
    let (mut cross, mut energy) = ([0.0; LANES], [0.0; LANES]);
    let mut accumulate = |forward: &[f64], backward: &[f64]| {
        for (lane, (f, b)) in forward.iter().zip(backward).enumerate() {
            cross[lane] += f * b;
            energy[lane] += f * f + b * b;
        }
    };
    let (forward, forward_remainder) = forward.as_chunks::<LANES>();
    let (backward, backward_remainder) = backward.as_chunks::<LANES>();
    for (f, b) in forward.iter().zip(backward) {
        accumulate(f, b);
    }
    accumulate(forward_remainder, backward_remainder);
    let (cross, energy): (f64, f64) = (cross.iter().sum(), energy.iter().sum());
    if energy > 0.0 { (-2.0 * cross / energy).clamp(-1.0, 1.0) } else { 0.0 }
}
