//! The results as Markdown.

use anyhow::Result;
use indicatif::HumanCount;
use snurp::Device;
use snurp_core::Isa;

use super::process::Bench;
use crate::measure::Finished;

/// One side's work a second.
#[derive(Clone)]
pub struct Side {
    pub rate: f64,
    megabytes: f64,
    settings: String,
}

impl Side {
    pub fn ours(items: usize, process: &Finished) -> Self {
        Self {
            rate: items as f64 / process.seconds,
            megabytes: process.megabytes,
            settings: String::new(),
        }
    }

    /// Our rate on so many units of work, each of `size` items. A GPU takes seconds to start, which
    /// a peer is not charged, so there the time of a run of `few` units is left out.
    pub fn timed(
        bench: &Bench,
        [few, units, size]: [usize; 3],
        run: impl Fn(usize) -> Result<Finished>,
    ) -> Result<Self> {
        if bench.device == Device::Cpu {
            return Ok(Self::ours(units * size, &run(units)?));
        }
        let (start, mut whole) = (run(few)?.seconds, run(few + units)?);
        whole.seconds -= start;
        Ok(Self {
            settings: format!(" (after {start:.1} s)"),
            ..Self::ours(units * size, &whole)
        })
    }

    pub fn peer(process: &Finished) -> Result<Self> {
        let settings = format!(
            " ({})",
            process.answer["settings"].as_str().unwrap_or_default()
        );
        Ok(Self {
            rate: process.number("rate")?,
            megabytes: process.megabytes,
            settings,
        })
    }
}

#[derive(Clone)]
pub struct Row {
    pub work: String,
    pub ours: Side,
    pub torch: Option<Side>,
    pub onnx: Option<Side>,
}

/// Seconds for the same work.
pub struct Scaling {
    pub work: String,
    pub command: f64,
    pub library: f64,
    /// The command on one thread.
    pub alone: f64,
}

pub struct Explained {
    pub work: &'static str,
    pub ours: Side,
    pub peer: Side,
    /// As a share of the largest score.
    pub difference: f64,
}

pub struct Agreement {
    pub name: &'static str,
    pub outputs: f32,
    pub gradients: Option<f64>,
}

#[derive(Default)]
pub struct Results {
    pub rows: Vec<Row>,
    /// The work, our seconds and the peer's.
    pub starts: Vec<(String, f64, f64)>,
    pub scalings: Vec<Scaling>,
    pub explanations: Vec<Explained>,
    pub agreements: Vec<Agreement>,
    /// Bases of one strand a second, in training and in a scan.
    pub genome_training: Option<(f64, f64)>,
}

fn table(title: &str, header: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.map(|row| format!("| {row} |\n")).collect();
    let rule = "---:|".repeat(header.matches('|').count());
    if rows.is_empty() {
        rows
    } else {
        format!("\n### {title}\n\n| {header} |\n|---|{rule}\n{rows}")
    }
}

impl Results {
    pub fn markdown(&self, bench: &Bench, versions: &str) -> String {
        let rate = |side: Option<&Side>| {
            side.map_or(String::new(), |side| {
                format!("{}{}", HumanCount(side.rate as u64), side.settings)
            })
        };
        let rows = self.rows.iter().map(
            |Row {
                 work,
                 ours,
                 torch,
                 onnx,
             }| {
                let fastest = torch
                    .iter()
                    .chain(onnx)
                    .map(|side| side.rate)
                    .reduce(f64::max);
                let ratio = fastest.map_or(String::new(), |fastest| {
                    format!("**{:.2}**", ours.rate / fastest)
                });
                let theirs = torch
                    .as_ref()
                    .map_or(String::new(), |torch| format!(" / {:.0}", torch.megabytes));
                let [own, torch, onnx] = [Some(ours), torch.as_ref(), onnx.as_ref()].map(rate);
                format!(
                    "{work} | {own} | {torch} | {onnx} | {ratio} | {:.0}{theirs}",
                    ours.megabytes
                )
            },
        );
        let training = self.genome_training.map_or(String::new(), |(training, scanning)| {
            format!("\nSnurpNet trains on {:.2} Mb a second, which is {:.2} of the rate at which it scans one strand.\n", training / 1e6, training / scanning)
        });
        let starts = self.starts.iter().map(|(work, ours, peer)| {
            format!(
                "{work} | {:.0} | {:.0} | **{:.1}**",
                1e3 * ours,
                1e3 * peer,
                peer / ours
            )
        });
        let scalings = self.scalings.iter().map(|row| {
            format!(
                "{} | {:.2} | {:.2}",
                row.work,
                row.command / row.library,
                row.alone / row.command
            )
        });
        let agreements = self.agreements.iter().map(|row| {
            format!(
                "{} | {:.0e} | {}",
                row.name,
                row.outputs,
                row.gradients
                    .map_or(String::new(), |gradients| format!("{gradients:.0e}"))
            )
        });
        let explanations = self.explanations.iter().map(
            |Explained {
                 work,
                 ours,
                 peer,
                 difference,
             }| {
                format!(
                    "{work} | {:.2} | {:.2}{} | **{:.2}** | {difference:.0e}",
                    ours.rate,
                    peer.rate,
                    peer.settings,
                    ours.rate / peer.rate
                )
            },
        );
        let processor = match ["model name", "cpu family", "model"].map(crate::tools::processor) {
            [Some(name), Some(family), Some(model)] => {
                format!("{name} (family {family}, model {model})")
            }
            _ => std::env::consts::ARCH.into(),
        };
        [
            format!("Measured on the {} device, with {} threads of an {processor} and {}, against {versions}.\n", bench.device, bench.threads, Isa::current().name()),
            table("Large inputs", "Work | snurp, a second | PyTorch | ONNX Runtime | Ratio | Peak MB, snurp / PyTorch", rows),
            training,
            table("Explaining DRANetSplicer", "Method | snurp, windows a second | Peer | Ratio | Largest difference, of the largest score", explanations),
            table("Small inputs, from process start", "Work | snurp, ms | ONNX Runtime, ms | Ratio", starts),
            table("The library, and threads", "Work | Library's rate over the command's | Rate over that of one thread", scalings),
            table("Agreement with the twins", "Architecture | Largest difference in a probability | Relative difference in the gradient", agreements),
        ]
        .concat()
    }
}
