//! Points of a search, and the choices that lead from one to another.

use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use snurp_models::Architecture;

use crate::{Error, Recipe, Result};

/// An architecture's settings and a recipe. As TOML it is a [recipe file](crate::RecipeFile).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// What to train.
    pub architecture: Architecture,
    /// How.
    pub training: Recipe,
}

/// The values that one setting can take, or several that go together.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    /// Paths into a [`Point`], such as `training.batch` or `architecture.stages.0.width`. A `*`
    /// stands for each item of a list, and each gets a choice of its own.
    pub set: Vec<String>,
    /// Each is the one path's value, or a list of one for each path.
    pub values: Vec<Value>,
}

fn pointer(path: &str) -> String {
    format!("/{}", path.replace('.', "/"))
}

impl Choice {
    /// The choice itself, or one for each item that its `*` stands for.
    fn spread(&self, point: &Point) -> Result<Vec<Self>> {
        let Some((list, _)) = self.set.iter().find_map(|path| path.split_once(".*")) else {
            return Ok(vec![self.clone()]);
        };
        let count = json!(point)
            .pointer(&pointer(list))
            .and_then(Value::as_array)
            .map(Vec::len);
        let count =
            count.ok_or_else(|| Error::Unsuited(format!("`{list}` is not a list of settings")))?;
        let nth = |index: usize| Self {
            set: self
                .set
                .iter()
                .map(|path| path.replace('*', &index.to_string()))
                .collect(),
            values: self.values.clone(),
        };
        Ok((0..count).map(nth).collect())
    }

    /// The point with each of the values.
    fn options(&self, point: &Point) -> Result<Vec<Point>> {
        let refuse =
            |cause: String| Error::Unsuited(format!("`{}`: {cause}", self.set.join("`, `")));
        if self.values.is_empty() {
            return Err(refuse("there is no value to choose".into()));
        }
        let option = |value: &Value| {
            let values = match value {
                _ if self.set.len() == 1 => std::slice::from_ref(value),
                Value::Array(values) if values.len() == self.set.len() => values,
                _ => {
                    return Err(refuse(format!(
                        "{value} is not a list of one value for each"
                    )));
                }
            };
            let mut settings = json!(point);
            for (path, value) in self.set.iter().zip(values) {
                let setting = settings.pointer_mut(&pointer(path));
                *setting.ok_or_else(|| refuse("there is no such setting".into()))? = value.clone();
            }
            serde_json::from_value(settings).map_err(|error| refuse(error.to_string()))
        };
        self.values.iter().map(option).collect()
    }
}

impl Point {
    /// This point with every combination of the choices, of which the first changes slowest.
    pub fn grid(&self, choices: &[Choice]) -> Result<Vec<Self>> {
        let Some((first, rest)) = choices.split_first() else {
            return Ok(vec![self.clone()]);
        };
        let spread = first.spread(self)?;
        let Some((own, later)) = spread.split_first() else {
            return self.grid(rest);
        };
        let rest = [later, rest].concat();
        let grids = own
            .options(self)?
            .into_iter()
            .map(|point| point.grid(&rest));
        Ok(grids.collect::<Result<Vec<_>>>()?.concat())
    }

    /// This point with a value drawn for each choice in turn.
    pub(super) fn draw(&self, choices: &[Choice], random: &mut impl Rng) -> Result<Self> {
        let mut point = self.clone();
        for choice in choices {
            for choice in choice.spread(&point)? {
                point = choice
                    .options(&point)?
                    .choose(random)
                    .cloned()
                    .unwrap_or(point);
            }
        }
        Ok(point)
    }
}
