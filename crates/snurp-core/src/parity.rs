//! How far a device's results lie from those of the plain definitions on the CPU.

use rand::{RngExt, SeedableRng};

use crate::{Device, Gradients, Input, Learner, Mode, Network, Predictor, Result, Role, Workspace};

/// Differences from [`Device::Reference`], each as a share of the size of the reference's values.
#[derive(Clone, Copy, Debug)]
pub struct Parity {
    /// The largest difference in any output, in prediction.
    pub prediction: f32,
    /// The largest difference in any output or batch statistic, in training.
    pub training: f32,
    /// The length of the difference in the gradient of the worst parameter. Lengths, because
    /// rounding may tip a single rectifier or maximum the other way.
    pub gradients: f32,
}

/// The larger value, or NaN if either is.
fn worse(a: f32, b: f32) -> f32 {
    if a.is_nan() || a > b { a } else { b }
}

fn largest_difference(found: &[f32], expected: &[f32]) -> f32 {
    let size = expected
        .iter()
        .fold(1e-3, |size, value| worse(size, value.abs()));
    let differences = found
        .iter()
        .zip(expected)
        .map(|(found, expected)| (found - expected).abs() / size);
    differences.fold(
        if found.len() == expected.len() {
            0.0
        } else {
            f32::INFINITY
        },
        worse,
    )
}

fn length(values: impl Iterator<Item = f32>) -> f32 {
    values.map(|value| value * value).sum::<f32>().sqrt()
}

impl Parity {
    /// The tolerance on the gradients of a whole architecture. Among its millions of rectifiers,
    /// rounding tips a few the other way; each kernel alone agrees within 2e-4.
    pub const DEEP: f32 = 0.02;

    /// Weights to compare with. Nothing is left at zero or one, and each batch norm's shift is
    /// raised: as it starts, a deep network is chaotic enough to blow any rounding up.
    pub fn weights(network: &Network, seed: u64) -> Vec<f32> {
        let (mut weights, mut random) = (
            network.draw_weights(seed),
            rand_pcg::Pcg64Mcg::seed_from_u64(!seed),
        );
        for parameter in network
            .parameters()
            .iter()
            .filter(|parameter| matches!(parameter.role, Role::Vector | Role::Statistic))
        {
            let raised = f32::from(parameter.name.ends_with(".beta"));
            weights[parameter.range()]
                .iter_mut()
                .for_each(|weight| *weight += raised + random.random_range(-0.3..0.3));
        }
        weights
    }

    /// The same weights, but with the batch-norm statistics of these inputs and a last bias that
    /// centres their outputs, so that no probability saturates.
    pub fn settled_weights(network: &Network, inputs: &[Input], seed: u64) -> Result<Vec<f32>> {
        let (mut weights, mut found) = (Self::weights(network, seed), Gradients::default());
        Learner::new(network, &weights, Device::Cpu)?.gradients(
            inputs,
            Mode::Training { seed },
            &mut found,
            &|_, _, _| {},
        )?;
        found.statistics.iter().for_each(|(offset, values)| {
            weights[*offset..][..values.len()].copy_from_slice(values)
        });
        if let (Some(bias), [output]) = (network.parameters().last(), &network.outputs[..])
            && bias.shape == [network.nodes[*output].shape.channels]
        {
            let values = Predictor::new(network, &weights, Device::Cpu)?
                .run(inputs, &mut Workspace::default())?
                .concat();
            let share = bias.range().len() as f32 / values.len() as f32;
            bias.range()
                .cycle()
                .zip(values)
                .for_each(|(at, value)| weights[at] -= share * value);
        }
        Ok(weights)
    }

    /// Predicts, and differentiates a weighted sum of the outputs, on both devices.
    pub fn measure(
        network: &Network,
        weights: &[f32],
        inputs: &[Input],
        device: Device,
    ) -> Result<Self> {
        let run = |device| -> Result<_> {
            let predicted = Predictor::new(network, weights, device)?
                .run(inputs, &mut Workspace::default())?
                .concat();
            let mut gradients = Gradients::default();
            Learner::new(network, weights, device)?.gradients(
                inputs,
                Mode::Training { seed: 1 },
                &mut gradients,
                &|sequences, _, d_outputs| {
                    for d_output in d_outputs {
                        let places = sequences.start * d_output.len() / sequences.len()..;
                        places
                            .zip(d_output)
                            .for_each(|(place, d)| *d = (place as f32 * 2.4 + 1.0).sin());
                    }
                },
            )?;
            let mut trained = gradients.outputs.concat();
            let mut statistics = gradients.statistics;
            statistics.sort_by_key(|statistic| statistic.0);
            trained.extend(statistics.into_iter().flat_map(|statistic| statistic.1));
            Ok((predicted, trained, gradients.weights))
        };
        let (found, expected) = (run(device)?, run(Device::Reference)?);
        // A bias that a batch norm cancels has a gradient of pure rounding.
        let floor = 1e-2 * length(expected.2.iter().copied()).max(1e-6);
        let gradients = network.parameters().iter().map(|parameter| {
            let (found, expected) = (&found.2[parameter.range()], &expected.2[parameter.range()]);
            length(found.iter().zip(expected).map(|(a, b)| a - b))
                / length(expected.iter().copied()).max(floor)
        });
        Ok(Self {
            prediction: largest_difference(&found.0, &expected.0),
            training: largest_difference(&found.1, &expected.1),
            gradients: gradients.fold(0.0, worse),
        })
    }

    /// Whether the outputs agree within 1e-4, and the gradients within `gradient_tolerance`.
    pub fn holds(&self, gradient_tolerance: f32) -> bool {
        self.prediction <= 1e-4 && self.training <= 1e-4 && self.gradients <= gradient_tolerance
    }
}
