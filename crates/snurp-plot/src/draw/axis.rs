//! Ranges of values, their round ticks, and their places in a drawing.

use super::text;

/// A labelled value on an axis.
#[derive(Clone, Debug)]
pub struct Tick {
    pub value: f64,
    pub label: String,
}

/// A range that is never empty, with ticks in rising order.
#[derive(Clone, Debug)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<Tick>,
}

/// A linear map from values to pixels.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    low: f64,
    high: f64,
    /// Where the lowest value lies.
    pub start: f64,
    /// Where the highest value lies.
    pub end: f64,
}

impl Scale {
    /// Where a value lies. One beyond the range lies at its nearer end.
    pub fn at(self, value: f64) -> f64 {
        let share = (value - self.low) / (self.high - self.low);
        self.start + share.clamp(0.0, 1.0) * (self.end - self.start)
    }

    pub fn middle(self) -> f64 {
        (self.start + self.end) / 2.0
    }
}

/// 1, 2, 5, 10, 20 and so on, from the first that is at least `least`, which must be positive.
pub fn round_steps(least: f64) -> impl Iterator<Item = f64> {
    (least.log10().floor() as i32..f64::MAX_10_EXP)
        .flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)))
        .filter(move |&step| step >= least * (1.0 - SLACK))
}

/// Absorbs the rounding of values that should fall on a tick.
const SLACK: f64 = 1e-6;

impl Axis {
    /// From 0 to 1 in about so many steps.
    pub fn unit(steps: f64) -> Self {
        Self::covering([0.0, 1.0], steps)
    }

    /// The round range that holds all of some drawable values, in about so many steps.
    pub fn covering(values: impl IntoIterator<Item = f64>, steps: f64) -> Self {
        let (low, high) = extent(values);
        let step = round_steps((high - low) / steps).next().unwrap_or(1.0);
        let (first, last) = ((low / step + SLACK).floor(), (high / step - SLACK).ceil());
        let (low, high) = (first * step, last * step);
        let largest = high.max(-low);
        let power = |value: f64| (value.log10() + SLACK).floor();
        let label = |value: f64| {
            if value == 0.0 {
                "0".to_owned()
            } else if !(1e-3..1e6).contains(&largest) {
                let digits = (power(value.abs()) - power(step)) as usize;
                format!("{value:.digits$e}").replace('-', "−")
            } else {
                text::number(value, -power(step) as usize)
            }
        };
        Self::stepped(low, high, step, label)
    }

    /// Exactly the range of some drawable values, with ticks at as many round whole numbers as
    /// fit side by side in `length` pixels.
    pub fn counting(values: impl IntoIterator<Item = f64>, length: f64) -> Self {
        let (low, high) = extent(values);
        let room = text::width(&text::number(high.max(-low), 0)) + 28.0;
        let least = (high - low) * room / length;
        let step = round_steps(least.max(1.0)).next().unwrap_or(1.0);
        Self::stepped(low, high, step, |value| text::number(value, 0))
    }

    /// A range with a tick at each multiple of `step`.
    pub fn stepped(low: f64, high: f64, step: f64, label: impl Fn(f64) -> String) -> Self {
        let multiples = (low / step - SLACK).ceil() as i64..=(high / step + SLACK).floor() as i64;
        let tick = |multiple| {
            let value = multiple as f64 * step;
            let label = label(value);
            Tick { value, label }
        };
        let ticks = multiples.map(tick).collect();
        Self { low, high, ticks }
    }

    pub fn scale(&self, start: f64, end: f64) -> Scale {
        let Self { low, high, .. } = *self;
        Scale {
            low,
            high,
            start,
            end,
        }
    }
}

/// The least and the greatest value, moved apart if they are too close to tell from each other.
fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let ranges = values.into_iter().map(|value| (value, value));
    let (low, high) = ranges
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or_default();
    let size = high.max(-low);
    if size < 1e-60 {
        (0.0, 1.0)
    } else if high - low < size * 1e-12 {
        (low - size / 2.0, high + size / 2.0)
    } else {
        (low, high)
    }
}
