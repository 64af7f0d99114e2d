//! Names that stand for many: `{kind}` is a variable, and `{donor,acceptor}` lists alternatives.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One value for each variable.
pub type Binding = BTreeMap<String, String>;

/// Variables, each with one value or several.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Variables(BTreeMap<String, Values>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "a string, or a list of strings")]
enum Values {
    One(String),
    Many(Vec<String>),
}

impl Variables {
    /// Every combination. The variable whose name sorts first changes slowest.
    pub fn bindings(&self) -> Vec<Binding> {
        self.0
            .iter()
            .fold(vec![Binding::new()], |bindings, (name, values)| {
                let values = match values {
                    Values::One(value) => std::slice::from_ref(value),
                    Values::Many(values) => values,
                };
                let extended = bindings.iter().flat_map(|binding| {
                    values.iter().map(move |value| {
                        let mut binding = binding.clone();
                        binding.insert(name.clone(), value.clone());
                        binding
                    })
                });
                extended.collect()
            })
    }
}

/// `text` with the variables' values in their places. A value may hold another variable.
pub fn fill(text: &str, binding: &Binding) -> String {
    let rounds = binding.iter().cycle().take(binding.len().pow(2));
    rounds.fold(text.into(), |text, (name, value)| {
        text.replace(&format!("{{{name}}}"), value)
    })
}

/// A copy of `item` with every string in it filled.
pub fn fill_all<T: Serialize + DeserializeOwned>(item: &T, binding: &Binding) -> Result<T> {
    fn visit(value: &mut Value, binding: &Binding) {
        match value {
            Value::String(text) => *text = fill(text, binding),
            Value::Array(items) => items.iter_mut().for_each(|item| visit(item, binding)),
            Value::Object(items) => items.values_mut().for_each(|item| visit(item, binding)),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(item)?;
    visit(&mut value, binding);
    Ok(serde_json::from_value(value)?)
}

/// Every text that the lists of alternatives in `text` allow. Other braces stay as they are.
pub fn alternatives(text: &str) -> Vec<String> {
    let list = text
        .split_once('{')
        .and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (list, after))) = list.filter(|(_, (list, _))| list.contains(',')) else {
        return vec![text.into()];
    };
    let chosen = list
        .split(',')
        .flat_map(|choice| alternatives(&format!("{before}{choice}{after}")));
    chosen.collect()
}

/// Whether `name` is `pattern`, in which `*` stands for any characters.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    name.strip_prefix(start).is_some_and(|name| {
        (0..=name.len())
            .filter_map(|at| name.get(at..))
            .any(|end| matches(rest, end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_alternatives_and_stars() {
        let variables: Variables = toml::from_str("b = ['1', '2']\na = '{x,y}'").unwrap();
        let filled = variables
            .bindings()
            .into_iter()
            .map(|binding| fill("{a}{b}", &binding));
        assert!(
            filled
                .flat_map(|text| alternatives(&text))
                .eq(["x1", "y1", "x2", "y2"])
        );
        assert_eq!(alternatives("{unknown}"), ["{unknown}"]);
        assert!(matches("*-fly-*", "compare-fly-donor") && !matches("*-fly", "compare-fly-donor"));
    }
}
