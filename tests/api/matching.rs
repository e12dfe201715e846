use std::f64::consts::PI;

use ndarray::{Array1, array};
use proptest::collection::vec;
use proptest::prelude::*;
use textral::matching::{ErrorRates, Match, area, threshold, trimmed_mean};
use textral::{Evaluation, Verdict};

fn create_verdict(domain: &str, distance: f64) -> Verdict {
    Verdict { nearest: Some(Match { domain: domain.to_owned(), distance, threshold: 1.0 }) }
}

#[test]
fn trimmed_mean_drops_only_outliers() {
    assert_eq!(trimmed_mean(vec![1.0, 2.0, 3.0, 4.0, 7.0]), Some(3.4));
    assert_eq!(trimmed_mean(vec![1.0, 2.0, 3.0, 4.0, 7.1]), Some(2.5));
    assert_eq!(trimmed_mean(vec![5.0]), Some(5.0));
    assert_eq!(trimmed_mean(vec![]), None);
}

#[test]
fn distance_at_the_threshold_is_none() {
    assert_eq!(create_verdict("a", 0.999).domain(), Some("a"));
    assert_eq!(create_verdict("a", 1.0).domain(), None);
}

#[test]
fn metrics_match_a_manual_count() {
    let mut evaluation = Evaluation::new(["a", "b", "unused"]);
    let unknown = Verdict { nearest: None };
    let documents = [
        ("a", create_verdict("a", 0.1)),
        ("a", create_verdict("a", 1.2)),
        ("a", create_verdict("b", 0.6)),
        ("b", create_verdict("b", 0.2)),
        ("b", unknown),
        ("x", create_verdict("a", 0.5)),
        ("x", create_verdict("b", 1.5)),
    ];
    documents.iter().for_each(|(label, verdict)| evaluation.record(label, verdict));
    let metrics = evaluation.figures();
    assert_eq!(metrics.documents, 7);
    assert_eq!((metrics.accuracy, metrics.macro_f1), (Some(0.6), Some((0.8 + 0.5) / 2.0)));
    assert_eq!((metrics.false_rejection, metrics.false_acceptance), (Some(0.4), Some(0.5)));
    assert_eq!(metrics.decision_accuracy, Some(3.0 / 7.0));
    assert!((metrics.auroc.unwrap() - 0.6).abs() < 1e-12);
    let domains: Vec<_> = metrics.domains.iter().map(|domain| (domain.precision, domain.recall)).collect();
    assert_eq!(domains, [(Some(0.5), Some(1.0 / 3.0)), (Some(0.5), Some(0.5)), (None, None)]);
    assert_eq!(evaluation.confusion(), array![[1, 1, 0, 1], [0, 1, 0, 1], [0, 0, 0, 0], [1, 0, 0, 1]]);
    let create_rates = |false_acceptance| ErrorRates { false_acceptance, false_rejection: 0.4 };
    assert_eq!(evaluation.error_curve().unwrap().at_threshold, create_rates(0.5));
    assert_eq!(evaluation.wrong_domain_curve().at_threshold, create_rates(2.0 / 7.0));
}

#[test]
fn undefined_metrics_are_absent() {
    let compute_metrics = |label| {
        let mut evaluation = Evaluation::new(["a"]);
        evaluation.record(label, &create_verdict("a", 0.1));
        evaluation.figures()
    };
    let (in_domain, out_of_domain) = (compute_metrics("a"), compute_metrics("x"));
    assert_eq!([in_domain.false_acceptance, in_domain.auroc], [None; 2]);
    assert_eq!(
        [out_of_domain.accuracy, out_of_domain.macro_f1, out_of_domain.false_rejection, out_of_domain.auroc],
        [None; 4]
    );
}

proptest! {
    #![proptest_config(crate::create_seeded_config())]

    #[test]
    fn area_is_a_sum_of_trapezoids(bins in vec((0.0..9.0_f32, 0.0..9.0_f32), 2..100)) {
        let (p, q): (Vec<_>, Vec<_>) = bins.iter().copied().unzip();
        let (p, q) = (Array1::from(p), Array1::from(q));
        let gap = |bin: (f32, f32)| f64::from((bin.0 - bin.1).abs());
        let heights: f64 = bins.windows(2).map(|ends| (gap(ends[0]) + gap(ends[1])) / 2.0).sum();
        prop_assert!((area(p.view(), q.view()) - heights * PI / (bins.len() - 1) as f64).abs() < 1e-4);
        prop_assert_eq!(area(p.view(), q.view()), area(q.view(), p.view()));
        prop_assert_eq!(area(p.view(), p.view()), 0.0);
    }

    #[test]
    fn threshold_is_the_quantile_of_reject_rate(distances in vec(0.0..2.0, 1..300), rate in 0.0..0.99) {
        let threshold = threshold(distances.clone(), rate).unwrap();
        let rejected = distances.iter().filter(|&&distance| distance >= threshold).count() as f64;
        let expected_count = rate * distances.len() as f64;
        prop_assert!(expected_count - 2.0 < rejected && rejected <= expected_count);
    }

    #[test]
    fn auroc_is_the_fraction_of_ordered_pairs(in_domain in vec(0..6_u8, 1..20), out_of_domain in vec(0..6_u8, 1..20)) {
        let mut evaluation = Evaluation::new(["a"]);
        for (label, distances) in [("a", &in_domain), ("x", &out_of_domain)] {
            distances.iter().for_each(|&distance| evaluation.record(label, &create_verdict("a", distance.into())));
        }
        let ordered_pairs = in_domain.iter().flat_map(|a| out_of_domain.iter().map(move |x| f64::from(x.cmp(a) as i8 + 1) / 2.0));
        let expected = ordered_pairs.sum::<f64>() / (in_domain.len() * out_of_domain.len()) as f64;
        prop_assert!((evaluation.figures().auroc.unwrap() - expected).abs() < 1e-12);
    }
}
