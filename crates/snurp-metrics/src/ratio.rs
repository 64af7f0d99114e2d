//! Ratios and means that may be undefined.

pub(crate) fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// The mean of the figures that are defined, or `None` if none is.
pub fn mean(figures: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let defined = figures.into_iter().flatten();
    let (sum, count) = defined.fold((0.0, 0u64), |(sum, count), x| (sum + x, count + 1));
    (count > 0).then(|| sum / count as f64)
}
