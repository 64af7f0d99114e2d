//! Parsers of flags' values.

use std::error::Error;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// A library's type by one of its `names`, which help, completions and suggestions then know.
pub fn one_of<T>(names: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: Into<Box<dyn Error + Send + Sync>>> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

pub fn probability(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("give a number from 0 to 1")
}

pub fn positive<T: FromStr + PartialOrd + Default>(text: &str) -> Result<T, &'static str> {
    text.parse()
        .ok()
        .filter(|value| *value > T::default())
        .ok_or("give a number above zero")
}
