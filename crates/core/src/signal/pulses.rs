//! The paper's signal: a decaying pulse at each word's position.

/// A pulse is cut off after this many decay times, at about a millionth of its height.
const DECAY_TIMES: f64 = 14.0;

/// `height · exp(−(x − onset) / decay)` for `x ≥ onset`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pulse {
    /// The first sample.
    pub onset: usize,
    /// The value at the onset.
    pub height: f64,
    /// The decay time in samples, above zero.
    pub decay: f64,
}

/// The sum of the pulses, long enough for the last one to decay.
pub fn pulse_train(pulses: impl IntoIterator<Item = Pulse>) -> Vec<f64> {
    let mut signal = Vec::new();
    for pulse in pulses {
        let end = pulse.onset + 1 + (DECAY_TIMES * pulse.decay) as usize;
        signal.resize(signal.len().max(end), 0.0);
        let (mut value, ratio) = (pulse.height, (-1.0 / pulse.decay).exp());
        for sample in &mut signal[pulse.onset..end] {
            *sample += value;
            value *= ratio;
        }
    }
    signal
}
