//! Means, shares and their 95% intervals, and histograms.

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_963_985;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub value: f64,
    /// `None` if one sample is all there is.
    pub interval: Option<(f64, f64)>,
}

/// The mean of at least one sample, and their variance about it: 0 if there is only one.
pub(crate) fn moments(samples: &[f64]) -> (f64, f64) {
    let mean = mean(samples).value;
    let squares: f64 = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
    (mean, squares / (samples.len().max(2) - 1) as f64)
}

/// The mean of at least one sample, with Student's interval.
pub(crate) fn mean(samples: &[f64]) -> Estimate {
    let count = samples.len() as f64;
    // Measured from the first, so that equal samples have exactly their own mean and no spread.
    let value = samples[0] + samples.iter().map(|sample| sample / count - samples[0] / count).sum::<f64>();
    let interval = (samples.len() > 1).then(|| {
        let spread = samples.iter().fold(0.0, |sum: f64, sample| sum.hypot(sample - value));
        let margin = student(samples.len() - 1) * spread / (count * (count - 1.0)).sqrt();
        (value - margin, value + margin)
    });
    Estimate { value, interval }
}

/// The 97.5th percentile of Student's t, to three decimals.
fn student(freedom: usize) -> f64 {
    const FEW: [f64; 9] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262];
    // From there on, Fisher's expansion in 1 / freedom is as good.
    const TERMS: [f64; 4] = [2.555_850, 2.822_499, 2.372_271, Z];
    FEW.get(freedom - 1).copied().unwrap_or_else(|| TERMS.iter().fold(0.0, |sum, term| sum / freedom as f64 + term))
}

/// The share that `hits` are of `trials`, with Wilson's interval, which holds near 0 and 1 too.
pub(crate) fn share(hits: usize, trials: usize) -> Estimate {
    let (hits, trials) = (hits as f64, trials as f64);
    let centre = (hits + Z * Z / 2.0) / (trials + Z * Z);
    let margin = Z * (hits * (trials - hits) / trials + Z * Z / 4.0).sqrt() / (trials + Z * Z);
    Estimate { value: hits / trials, interval: Some(((centre - margin).max(0.0), (centre + margin).min(1.0))) }
}

/// Counts of samples in bins of a round width.
#[derive(Debug, PartialEq)]
pub(crate) struct Histogram {
    /// The lower edge of the first bin.
    pub start: f64,
    pub width: f64,
    pub counts: Vec<usize>,
}

/// The least and the greatest of `samples`.
pub(crate) fn extremes(samples: &[f64]) -> (f64, f64) {
    samples.iter().fold((f64::MAX, f64::MIN), |(low, high), &sample| (low.min(sample), high.max(sample)))
}

/// About ten bins, or `None` if the samples are too alike to spread over any.
pub(crate) fn histogram(samples: &[f64]) -> Option<Histogram> {
    const BINS: f64 = 10.0;
    let (low, high) = extremes(samples);
    let rough = high / BINS - low / BINS;
    if rough <= (low.abs().max(high.abs()) * 1e-12).max(1e-300) {
        return None;
    }
    let power = 10_f64.powf(rough.log10().floor());
    let round = [1.0, 2.0, 5.0, 10.0].map(|times| times * power).into_iter().find(|&width| width >= rough)?;
    let width = if samples.iter().all(|sample| sample.fract() == 0.0) { round.max(1.0) } else { round };
    let bin = |sample: f64| (sample / width + ruleyard_runtime::EPSILON).floor();
    let mut counts = vec![0; (bin(high) - bin(low)) as usize + 1];
    for &sample in samples {
        counts[(bin(sample) - bin(low)) as usize] += 1;
    }
    Some(Histogram { start: bin(low) * width, width, counts })
}

#[cfg(test)]
mod tests {
    use super::{Estimate, Histogram, histogram, mean, share, student};

    #[track_caller]
    fn assert_near(estimate: Estimate, expected: [f64; 3]) {
        let (low, high) = estimate.interval.unwrap();
        let mut pairs = [low, estimate.value, high].into_iter().zip(expected);
        assert!(pairs.all(|(got, expected)| (got - expected).abs() < 1e-3), "{estimate:?}");
    }

    /// The area under Student's density, by substituting t = √n tan θ, which makes it cos(θ)^(n - 1).
    fn central_area(t: f64, freedom: usize) -> f64 {
        let area = |end: f64| {
            (0..4000).map(|i| (end * (f64::from(i) + 0.5) / 4000.0).cos().powi(freedom as i32 - 1) * end).sum::<f64>()
        };
        area((t / (freedom as f64).sqrt()).atan()) / area(std::f64::consts::FRAC_PI_2)
    }

    #[test]
    fn students_percentile_encloses_95_per_cent() {
        for freedom in (1..40).chain([100, 1000]) {
            assert!((central_area(student(freedom), freedom) - 0.95).abs() < 1e-4, "{freedom}");
        }
    }

    #[test]
    fn a_mean_has_students_interval() {
        // The deviation is √2.5, so the margin is 2.776 × √(2.5 / 5).
        assert_near(mean(&[1.0, 2.0, 3.0, 4.0, 5.0]), [1.037, 3.0, 4.963]);
        assert_eq!(mean(&[0.1; 7]).interval, Some((0.1, 0.1)));
        assert_eq!(mean(&[4.0]).interval, None);
        assert_eq!(mean(&[1e308, 1e308, -1e308, -1e308]).value, 0.0);
    }

    #[test]
    fn a_share_has_wilsons_interval() {
        assert_near(share(50, 100), [0.404, 0.5, 0.596]);
        assert_near(share(0, 10), [0.0, 0.0, 0.278]);
    }

    #[test]
    fn bins_have_round_edges_and_hold_every_sample() {
        let expected = Histogram { start: -5.0, width: 5.0, counts: vec![1, 1, 2, 0, 0, 1] };
        assert_eq!(histogram(&[-1.0, 4.9, 5.0, 9.0, 20.0]), Some(expected));
        assert_eq!(histogram(&[1.0, 3.0]).unwrap().counts, [1, 0, 1]);
        assert_eq!(histogram(&[0.0, 0.3, 0.9]).unwrap().counts, [1, 0, 0, 1, 0, 0, 0, 0, 0, 1]);
        assert_eq!(histogram(&[f64::MIN, f64::MAX]).unwrap().counts.iter().sum::<usize>(), 2);
        assert_eq!(histogram(&[0.3, 0.1 + 0.2]), None);
    }
}
