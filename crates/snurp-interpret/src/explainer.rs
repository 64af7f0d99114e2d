//! Models and a method, ready to explain.

use std::fmt;
use std::str::FromStr;

use ndarray::{Array2, Axis};
use snurp_core::Device;
use snurp_models::Model;
use snurp_predict::Scanner;
use snurp_seqio::SiteKind;

use crate::methods::{Scores, deepshap, gradcam, mutagenesis};
use crate::{Attributions, Error, Extent, Result, Subjects};

/// A way to score bases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Shares out the site's probability, less its mean over some references. For convolutional
    /// models.
    DeepShap,
    /// A coarse map from 0 to 1 of where one layer raises the probability of the window's class.
    GradCam,
    /// What the site's log-odds lose, on average, if the base is changed. For every model.
    Mutagenesis,
}

/// What DeepSHAP compares a window with.
#[derive(Clone, Debug)]
pub enum References {
    /// So many [shuffles](crate::shuffle) of that window.
    Shuffles(usize),
    /// The same windows for every site, as base codes laid end to end.
    Windows(Vec<u8>),
}

/// An explanation's settings.
#[derive(Clone, Debug)]
pub struct Options {
    /// By default DeepSHAP where it fits the models, and otherwise mutagenesis.
    pub method: Option<Method>,
    /// For DeepSHAP; by default 20 shuffles.
    pub references: References,
    /// Decides the shuffles, with the window itself.
    pub seed: u64,
    /// Grad-CAM's layer; by default the last convolution.
    pub layer: Option<String>,
    /// Negates a Grad-CAM map whose first value is negative, as DRANetSplicer's authors do.
    pub flip_sign: bool,
    /// Bases to score on either side of the boundary, for a whole-sequence model; by default 200.
    pub flank: usize,
    /// Where scans and mutagenesis run. The other methods need the CPU.
    pub device: Device,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: None,
            references: References::Shuffles(20),
            seed: 0,
            layer: None,
            flip_sign: false,
            flank: 200,
            device: Device::Cpu,
        }
    }
}

/// Explains the sites of one or more models. Those that score one kind of site are averaged.
pub struct Explainer {
    models: Vec<Model>,
    scanner: Scanner,
    method: Method,
    options: Options,
}

impl Explainer {
    /// Fails, naming the method that does, if the one asked for does not fit a model.
    pub fn new(models: &[Model], options: Options) -> Result<Self> {
        let fits = |method| {
            models.iter().try_for_each(|model| match method {
                Method::DeepShap => deepshap::check(model),
                Method::GradCam => gradcam::prepare(model, &options).map(drop),
                Method::Mutagenesis => Ok(()),
            })
        };
        let method = match options.method {
            Some(method) => fits(method).map(|()| method)?,
            None if options.layer.is_some() || options.flip_sign => {
                fits(Method::GradCam).map(|()| Method::GradCam)?
            }
            None => fits(Method::DeepShap).map_or(Method::Mutagenesis, |()| Method::DeepShap),
        };
        if method != Method::Mutagenesis && options.device != Device::Cpu {
            return Err(Error::Request(format!(
                "{method} runs on the cpu device only; use that, or mutagenesis"
            )));
        }
        if !(2..=10_000).contains(&options.flank) {
            return Err(Error::Request(format!(
                "the flank is {} bases, but must be from 2 to 10000",
                options.flank
            )));
        }
        Ok(Self {
            scanner: Scanner::new(models, options.device)?,
            models: models.into(),
            method,
            options,
        })
    }

    /// The method in use.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The models, ready to scan.
    pub fn scanner(&self) -> &Scanner {
        &self.scanner
    }

    /// The same, for [`Scanner::on_progress`].
    pub fn scanner_mut(&mut self) -> &mut Scanner {
        &mut self.scanner
    }

    /// The bases needed around a site of this kind.
    pub fn extent(&self, kind: SiteKind) -> Result<Extent> {
        let flank = self.options.flank;
        let scoring = self
            .scanner
            .scorers()
            .iter()
            .filter(|scorer| scorer.card().kinds().contains(&kind));
        let mut extents = scoring.map(|scorer| match &scorer.card().window {
            Some(window) => Extent {
                length: window.length,
                offset: window.offsets[kind.index()],
                context: 0,
            },
            None => Extent {
                length: 2 * flank,
                offset: flank - kind.bases_before_boundary(),
                context: scorer.context(),
            },
        });
        let first = extents.next().ok_or_else(|| {
            Error::Request(format!("no model scores {kind}s; give one that does"))
        })?;
        match extents.all(|extent| extent == first) {
            true => Ok(first),
            false => Err(Error::Request("the models read different windows, so their scores cannot be averaged; explain each alone".into())),
        }
    }

    /// Scores every base of every subject. `progress` hears each share of them that is done.
    pub fn explain(
        &self,
        subjects: &Subjects,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Attributions> {
        let (kind, extent) = (subjects.kind, self.extent(subjects.kind)?);
        if extent != subjects.extent {
            return Err(Error::Request(
                "the subjects were cut for another model".into(),
            ));
        }
        let scoring: Vec<_> = self
            .models
            .iter()
            .zip(self.scanner.scorers())
            .filter(|(model, _)| model.card.kinds().contains(&kind))
            .collect();
        let share = 1.0 / scoring.len() as f32;
        let (mut total, progress) = (Scores::zeros(subjects), |done: f64| {
            progress(done * f64::from(share) / subjects.len() as f64)
        });
        for (model, scorer) in scoring {
            let scores = match self.method {
                Method::DeepShap => deepshap::score(model, subjects, &self.options, &progress)?,
                Method::GradCam => {
                    gradcam::score((model, scorer), subjects, &self.options, &progress)?
                }
                Method::Mutagenesis => mutagenesis::score(scorer, subjects, &progress)?,
            };
            total.by_base.scaled_add(share, &scores.by_base);
            total.outputs.scaled_add(share, &scores.outputs);
        }
        if !total
            .by_base
            .iter()
            .chain(&total.outputs)
            .all(|value| value.is_finite())
        {
            return Err(snurp_core::Error::NotFinite.into());
        }
        let windows = Array2::from_shape_fn((subjects.len(), extent.length), |(site, index)| {
            extent.window(&subjects.all[site])[index]
        });
        Ok(Attributions {
            method: self.method,
            kind,
            boundary: extent.offset + kind.bases_before_boundary(),
            names: subjects
                .all
                .iter()
                .map(|subject| subject.name.clone())
                .collect(),
            is_site: subjects.all.iter().map(|subject| subject.is_site).collect(),
            probabilities: total.outputs.column(0).to_vec(),
            baselines: (self.method == Method::DeepShap).then(|| total.outputs.column(1).to_vec()),
            scores: Array2::from_shape_fn(windows.dim(), |(site, index)| {
                total.by_base[[site, index, windows[[site, index]].into()]]
            }),
            hypothetical: (self.method != Method::GradCam)
                .then(|| total.by_base.slice_axis(Axis(2), (..4).into()).to_owned()),
            windows,
        })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::DeepShap => "DeepSHAP",
            Self::GradCam => "Grad-CAM",
            Self::Mutagenesis => "mutagenesis",
        })
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "deepshap" => Ok(Self::DeepShap),
            "gradcam" => Ok(Self::GradCam),
            "mutagenesis" => Ok(Self::Mutagenesis),
            _ => Err(Error::Request(format!(
                "unknown method {name:?}; use deepshap, gradcam or mutagenesis"
            ))),
        }
    }
}
