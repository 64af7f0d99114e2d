use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use snurp::Model;
use snurp::models::{Architecture, BuiltIn, Card, Purpose};
use snurp::seqio::Output;

/// List or describe models and architectures
#[derive(Args)]
#[command(after_help = "Example:\n  snurp models eukaryote")]
pub struct List {
    /// A built-in model, a model file or an architecture to describe
    name: Option<PathBuf>,

    /// Write JSON, with everything that the model's file records
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(&self) -> Result<()> {
        let built_in = snurp::built_in();
        let description = match &self.name {
            None => {
                let models = built_in
                    .iter()
                    .map(|built_in| Ok(model(built_in.name, Some(built_in), &built_in.load()?)));
                let architectures = Architecture::all().into_iter().map(architecture);
                json!({ "models": models.collect::<Result<Vec<_>>>()?, "architectures": architectures.collect::<Result<Vec<_>>>()? })
            }
            Some(path) => {
                let name = path.display().to_string();
                let known = built_in.iter().find(|built_in| built_in.name == name);
                match Architecture::named(&name) {
                    Ok(named) if !path.is_file() => architecture(named)?,
                    _ => model(&name, known, &snurp::open_model(path)?),
                }
            }
        };
        let mut output = Output::create(None)?;
        match (self.json, &self.name) {
            (true, _) => writeln!(output, "{description:#}")?,
            (false, None) => write_list(&mut output, &description)?,
            (false, Some(_)) => write_fields(&mut output, &description)?,
        }
        Ok(output.finish()?)
    }
}

/// The card as JSON, with each `f32` in its shortest form.
fn card(card: &Card) -> Value {
    serde_json::to_string(card)
        .and_then(|text| serde_json::from_str(&text))
        .unwrap_or_default()
}

fn model(name: &str, built_in: Option<&BuiltIn>, model: &Model) -> Value {
    let mut description = card(&model.card);
    description["name"] = json!(name);
    description["summary"] = json!(built_in.map_or("a model file", |built_in| built_in.summary));
    description["limits"] = json!(built_in.map(|built_in| built_in.limits));
    description["parameters"] = json!(model.weights().len());
    description["kinds"] = json!(model.card.kinds());
    description["sha256"] = json!(model.checksum());
    description
}

fn architecture(architecture: Architecture) -> Result<Value> {
    let published = Card::published(architecture.clone());
    Ok(json!({
        "name": architecture.name(),
        "summary": architecture.summary(),
        "parameters": published.network(Purpose::Predict)?.weight_count(),
        "architecture": card(&published)["architecture"],
        "window": published.window,
    }))
}

fn text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

fn write_list(output: &mut impl Write, lists: &Value) -> std::io::Result<()> {
    for (key, title) in [
        ("models", "Built-in models, for --model:"),
        (
            "architectures",
            "\nArchitectures, for `snurp train --arch`:",
        ),
    ] {
        writeln!(output, "{title}")?;
        for entry in lists[key].as_array().into_iter().flatten() {
            let [name, parameters, summary] =
                ["name", "parameters", "summary"].map(|field| text(&entry[field]));
            writeln!(output, "  {name:<18} {parameters:>9} parameters  {summary}")?;
        }
    }
    Ok(())
}

fn write_fields(output: &mut impl Write, description: &Value) -> std::io::Result<()> {
    let provenance = &description["provenance"];
    let own = [
        "name",
        "summary",
        "limits",
        "architecture",
        "parameters",
        "window",
        "kinds",
        "threshold",
        "intron_lengths",
        "sha256",
    ];
    let fields = own
        .map(|key| (key, &description[key]))
        .into_iter()
        .chain(["maker", "steps", "seed", "licence"].map(|key| (key, &provenance[key])));
    for (key, value) in fields.filter(|(_, value)| !value.is_null()) {
        writeln!(output, "{:<15} {}", key.replace('_', " "), text(value))?;
    }
    for file in provenance["data"]
        .as_array()
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .chunk_by(|a, b| a["source"] == b["source"])
    {
        let names: Vec<_> = file.iter().map(|file| text(&file["file"])).collect();
        writeln!(
            output,
            "{:<15} {}: {}",
            "trained on",
            text(&file[0]["source"]),
            names.join(", ")
        )?;
    }
    for (source, figures) in provenance["validation"].as_object().into_iter().flatten() {
        if let [Some(genes), Some(genome)] =
            ["in_gene", "genome"].map(|scope| figures[scope]["top_k"].as_f64())
        {
            writeln!(
                output,
                "{:<15} {source}: top-k {genes:.3} in genes, {genome:.3} genome-wide",
                "validation"
            )?;
        }
    }
    for test in provenance["tests"].as_array().into_iter().flatten() {
        let names = [
            ("top_k_in_genes", "top-k in genes"),
            ("top_k", "genome-wide"),
            ("precision", "precision"),
            ("recall", "recall"),
        ];
        let figures = names
            .iter()
            .filter_map(|(key, name)| Some(format!("{name} {:.3}", test[key].as_f64()?)));
        writeln!(
            output,
            "{:<15} {}: {}",
            "test",
            text(&test["sequence"]),
            figures.collect::<Vec<_>>().join(", ")
        )?;
    }
    Ok(())
}
