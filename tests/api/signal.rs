use std::f64::consts::{PI, TAU};

use ndarray::Array1;
use proptest::collection::vec;
use proptest::prelude::*;
use serde::Deserialize;
use textral::matching::area;
use textral::signal::{CarrierBank, Estimator, FastBurgEstimator, Pulse, Scale, burg, pulse_train};

fn assert_close(description: &str, actual: &[f64], expected: &[f64], relative: f64) {
    assert_eq!(actual.len(), expected.len(), "{description}");
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (actual - expected).abs() <= relative * expected.abs(),
            "{description}[{index}]: {actual} for {expected}"
        );
    }
}

#[test]
#[ignore = "reads Octave's values from ../shared/burg"]
fn burg_and_its_density_match_octave() {
    #[derive(Deserialize)]
    struct Case {
        signal: Vec<f64>,
        order: usize,
        nfft: usize,
        coefficients: Vec<f64>,
        reflection: Vec<f64>,
        variance: f64,
        psd: Vec<f64>,
    }
    let cases = std::fs::read_to_string("../shared/burg/cases.jsonl").unwrap();
    assert!(!cases.is_empty());
    for line in cases.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let model = burg(&case.signal, case.order);
        assert_close("coefficients", &model.coefficients, &case.coefficients, 1e-8);
        assert_close("reflection", &model.reflection, &case.reflection, 1e-8);
        assert_close("variance", &[model.variance], &[case.variance], 1e-8);
        assert_close("psd", &Estimator::new(case.order, case.nfft).density(&case.signal), &case.psd, 1e-8);
    }
}

#[test]
fn ramp_at_order_one_matches_a_manual_calculation() {
    let (ramp, k) = ([1.0, 2.0, 3.0, 4.0], -40.0_f64 / 43.0);
    let variance = 7.5 * (1.0 - k * k);
    assert_close("variance", &[burg(&ramp, 1).variance], &[variance], 1e-12);
    let gains = [(1.0 + k).powi(2), (1.0 + k * k) / 2.0, (1.0 - k).powi(2)];
    assert_close(
        "psd",
        &Estimator::new(1, 4).density(&ramp),
        &gains.map(|gain| variance / TAU / gain),
        1e-12,
    );
}

#[test]
fn zero_short_and_predictable_signals_give_finite_spectra() {
    let estimator = Estimator::new(8, 64);
    assert_eq!(estimator.density(&[0.0; 20]), [0.0; 33]);
    for signal in [&[][..], &[0.0; 20], &[1.0], &[1.0, 2.0], &[3.0; 20], &[1.0, -1.0, 1.0, -1.0]] {
        for scale in [Scale::UnitArea, Scale::Decibels] {
            assert!(estimator.spectrum(signal, scale).iter().all(|power| power.is_finite()), "{signal:?}");
        }
    }
}

#[test]
fn pulses_start_at_their_onsets_and_add() {
    let signal = pulse_train([
        Pulse { onset: 1, height: 2.0, decay: 1.0 },
        Pulse { onset: 2, height: 1.0, decay: 4.0 },
    ]);
    let decayed = |x: f64| (-x).exp();
    let expected = [0.0, 2.0, 2.0 * decayed(1.0) + 1.0, 2.0 * decayed(2.0) + decayed(0.25)];
    assert_close("signal", &signal[..4], &expected, 1e-12);
}

#[test]
fn carrier_follows_its_formula() {
    let (classes, class, decay, order) = (30, 7, 1.5 * 30.0 * 1.4, 90);
    let mut amplitudes = vec![[-1.0; 4]; classes];
    amplitudes[class] = [0.0, 2.0, 0.0, 0.0];
    let signal = CarrierBank::new(classes).synthesize(&amplitudes);
    let (prefix, body) = signal.split_at(2 * order + 1);
    let (body, suffix) = body.split_at(body.len() - order);
    assert!(suffix.iter().all(|&sample| sample == 0.0));
    assert_eq!((prefix[order], prefix.iter().sum::<f64>()), (0.3, 0.3));
    for (sample, x) in body.iter().zip((0..).map(f64::from)) {
        let carrier = (PI * 7.5 / 30.0 * x + PI * 49.0 / 30.0).cos();
        assert!((sample - 2.0 * f64::sqrt(2.0 / decay) * (-x / decay).exp() * carrier).abs() < 1e-9);
    }
}

#[test]
fn fast_estimator_is_exact_with_hundreds_of_carriers() {
    let (bank, mut amplitudes) = (CarrierBank::new(400), vec![[0.0; 4]; 400]);
    (amplitudes[0], amplitudes[171]) = ([0.0, 0.0, 0.0, 2.0], [1.0, 0.5, 0.0, 0.0]);
    let plain = bank.estimator().spectrum(&bank.synthesize(&amplitudes), Scale::UnitArea);
    assert!(area(FastBurgEstimator::new(bank).spectrum(0.3, &amplitudes).view(), plain.view()) < 1e-4);
}

proptest! {
    #![proptest_config(crate::create_seeded_config())]

    #[test]
    fn each_reflection_minimises_the_errors_of_the_order_before(signal in vec(-1.0..1.0, 20..90), order in 1..12_usize) {
        // Computes the errors directly from the filter, independently of the lattice.
        let a = burg(&signal, order - 1).coefficients;
        let (mut cross, mut energy) = (0.0, 0.0);
        for window in signal.windows(order + 1) {
            let forward: f64 = a.iter().zip(window.iter().rev()).map(|(a, x)| a * x).sum();
            let backward: f64 = a.iter().zip(window).map(|(a, x)| a * x).sum();
            cross += forward * backward;
            energy += forward * forward + backward * backward;
        }
        prop_assert!((burg(&signal, order).coefficients[order] + 2.0 * cross / energy).abs() < 1e-10);
    }

    #[test]
    fn density_integrates_to_the_mean_power(signal in vec(-1.0..1.0, 100..200)) {
        let density = Estimator::new(4, 4096).density(&signal);
        let power = signal.iter().map(|x| x * x).sum::<f64>() / signal.len() as f64;
        prop_assert!((density.iter().sum::<f64>() * TAU / 4096.0 / power - 1.0).abs() < 1e-9);
    }

    #[test]
    fn fast_estimator_matches_the_reference_spectrum(heights in vec([0.0..1.0_f32, 0.0..1.0, 0.0..1.0, -0.02..1.0], 2..60), floor in 0.3..4.0) {
        // Cubed, for a wide dynamic range.
        let amplitudes: Vec<_> = heights.iter().map(|bands| bands.map(|height| height.powi(3))).collect();
        let bank = CarrierBank::new(amplitudes.len());
        let plain = bank.estimator().spectrum(&bank.synthesize_over(floor, &amplitudes), Scale::UnitArea);
        prop_assert!(area(FastBurgEstimator::new(bank).spectrum(floor, &amplitudes).view(), plain.view()) < 1e-5);
    }

    #[test]
    fn class_peaks_on_its_carrier_with_unit_area(classes in 2..40_usize, pick in 0..1000_usize, band in 0..4_usize) {
        let (bank, class) = (CarrierBank::new(classes), pick % classes);
        let mut amplitudes = vec![[0.0; 4]; classes];
        amplitudes[class][band] = 2.0;
        let spectrum = bank.estimator().spectrum(&bank.synthesize(&amplitudes), Scale::UnitArea);
        let peak = spectrum.indexed_iter().max_by(|a, b| a.1.total_cmp(b.1)).unwrap().0;
        let frequency = PI * peak as f64 / (spectrum.len() - 1) as f64;
        prop_assert!((frequency - bank.frequency(class)).abs() < 0.2 * PI / classes as f64);
        prop_assert!((area(spectrum.view(), Array1::zeros(spectrum.len()).view()) - 1.0).abs() < 1e-5);
    }
}
