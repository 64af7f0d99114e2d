//! One update of the flat weights.

mod muon;

use rayon::prelude::*;
use snurp_core::{Network, Parameter, Role};

use crate::{Method, Recipe};

/// Each weight's running mean of its gradient, and of that gradient's square.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moments {
    pub first: Vec<f32>,
    pub second: Vec<f32>,
}

/// Some of one parameter's share of everything that an update touches.
struct Slot<'a> {
    parameter: &'a Parameter,
    weights: &'a mut [f32],
    gradient: &'a [f32],
    first: &'a mut [f32],
    second: &'a mut [f32],
}

/// The most weights in a slot, so that threads can share a large parameter.
const SLOT: usize = 1 << 16;

/// The settings of one update.
pub(crate) struct Update<'a> {
    pub recipe: &'a Recipe,
    /// The learning rate, by parameter name.
    pub rate: &'a (dyn Fn(&str) -> f32 + Sync),
    /// Counted from 1.
    pub number: u64,
    /// The factor on the gradient.
    pub scale: f32,
}

pub(crate) fn norm(values: &[f32]) -> f32 {
    let squares: Vec<_> = values
        .par_chunks(SLOT)
        .map(ndarray::aview1)
        .map(|part| part.dot(&part))
        .collect();
    squares.iter().sum::<f32>().sqrt()
}

/// Adds the gradient of the recipe's penalties, and returns their value.
pub(crate) fn penalise(
    recipe: &Recipe,
    network: &Network,
    weights: &[f32],
    gradient: &mut [f32],
) -> f64 {
    let (l1, l2) = (recipe.l1, recipe.l2);
    let kernels = network
        .parameters()
        .iter()
        .filter(|parameter| parameter.role == Role::Kernel && l1 + l2 > 0.0);
    let values = kernels.map(|kernel| {
        let (weights, mut sums) = (&weights[kernel.range()], [0.0; 16]);
        for (slope, &weight) in gradient[kernel.range()].iter_mut().zip(weights) {
            *slope += l1.copysign(weight) * f32::from(weight != 0.0) + 2.0 * l2 * weight;
        }
        for part in weights.chunks(sums.len()) {
            sums.iter_mut()
                .zip(part)
                .for_each(|(sum, weight)| *sum += weight.abs() * (l1 + l2 * weight.abs()));
        }
        f64::from(sums.iter().sum::<f32>())
    });
    values.sum()
}

/// A moment that only decays would end among the subnormal numbers, where arithmetic is slow.
#[inline(always)]
fn flushed(moment: f32) -> f32 {
    if moment.abs() < 1e-30 { 0.0 } else { moment }
}

impl Update<'_> {
    pub(crate) fn apply(
        &self,
        network: &Network,
        mut weights: &mut [f32],
        mut gradient: &[f32],
        moments: &mut Moments,
    ) {
        // Fresh zeros take no memory until they are written, and SGD never writes the second.
        for moment in [&mut moments.first, &mut moments.second]
            .into_iter()
            .filter(|moment| moment.is_empty())
        {
            *moment = vec![0.0; weights.len()];
        }
        let (mut first, mut second) = (&mut moments.first[..], &mut moments.second[..]);
        let pieces = network.parameters().iter().flat_map(|parameter| {
            let len = parameter.range().len();
            let size = if self.matrix(parameter).is_some() {
                len
            } else {
                SLOT
            };
            (0..len)
                .step_by(size)
                .map(move |start| (parameter, ..size.min(len - start)))
        });
        let slots = pieces.filter_map(|(parameter, next)| {
            let (weights, first, second) = (
                weights.split_off_mut(next)?,
                first.split_off_mut(next)?,
                second.split_off_mut(next)?,
            );
            Some(Slot {
                parameter,
                weights,
                gradient: gradient.split_off(next)?,
                first,
                second,
            })
            .filter(|_| parameter.role != Role::Statistic)
        });
        slots
            .collect::<Vec<_>>()
            .into_par_iter()
            .for_each(|slot| self.slot(slot));
    }

    /// The shape of a parameter that Muon updates.
    fn matrix(&self, parameter: &Parameter) -> Option<(usize, usize)> {
        match (self.recipe.optimiser, parameter.role, &parameter.shape[..]) {
            (Method::Muon { .. }, Role::Matrix, &[rows, columns]) if rows.min(columns) >= 16 => {
                Some((rows, columns))
            }
            _ => None,
        }
    }

    fn slot(&self, slot: Slot) {
        let rate = (self.rate)(&slot.parameter.name);
        let ([beta1, beta2], epsilon) = match self.recipe.optimiser {
            Method::Muon { betas, .. } => (betas, 1e-8),
            _ => ([0.9, 0.999], 1e-7),
        };
        let [unbiased1, unbiased2] = [beta1, beta2].map(|beta| 1.0 - beta.powf(self.number as f32));
        let mean = |moment: f32, value: f32, beta: f32| moment + (1.0 - beta) * (value - moment);
        match (self.recipe.optimiser, self.matrix(slot.parameter)) {
            (
                Method::Muon {
                    rate_share,
                    momentum,
                    ..
                },
                Some(shape),
            ) => self.muon(slot, shape, rate * rate_share, momentum),
            (Method::Sgd { momentum }, _) => self.each::<false>(slot, rate, |g, [velocity, _]| {
                let velocity = momentum * velocity - rate * g;
                (rate * g - momentum * velocity, [velocity, 0.0])
            }),
            (Method::Adamax, _) => self.each::<true>(slot, rate, |g, [first, second]| {
                let (first, second) = (mean(first, g, beta1), (beta2 * second).max(g.abs()));
                (
                    rate / unbiased1 * first / (second + epsilon),
                    [first, second],
                )
            }),
            (Method::Nadam, _) => {
                // The momentum warms up. Its running product is soon too small to matter.
                let momentum =
                    |number: u64| beta1 * (1.0 - 0.5 * 0.96f32.powf(0.004 * number as f32));
                let (now, next) = (momentum(self.number), momentum(self.number + 1));
                let product: f32 = (1..=self.number.min(32)).map(momentum).product();
                let shares = [
                    rate * (1.0 - now) / (1.0 - product),
                    rate * next / (1.0 - product * next),
                    unbiased2.recip(),
                ];
                self.each::<true>(slot, rate, |g, [first, second]| {
                    let (first, second) = (mean(first, g, beta1), mean(second, g * g, beta2));
                    (
                        (shares[0] * g + shares[1] * first)
                            / ((second * shares[2]).sqrt() + epsilon),
                        [first, second],
                    )
                });
            }
            // As in Keras, epsilon is added before the correction for the moments' zero start.
            (Method::Adam | Method::Muon { .. }, _) => {
                self.each::<true>(slot, rate, |g, [first, second]| {
                    let (first, second) = (mean(first, g, beta1), mean(second, g * g, beta2));
                    (
                        rate * unbiased2.sqrt() / unbiased1 * first / (second.sqrt() + epsilon),
                        [first, second],
                    )
                })
            }
        }
    }

    /// `rule` takes a weight's gradient and moments, and gives its fall and its new moments.
    #[inline(always)]
    fn each<const SECOND: bool>(
        &self,
        slot: Slot,
        rate: f32,
        rule: impl Fn(f32, [f32; 2]) -> (f32, [f32; 2]),
    ) {
        let (kept, scale) = (1.0 - rate * self.recipe.weight_decay, self.scale);
        for (((weight, gradient), first), second) in slot
            .weights
            .iter_mut()
            .zip(slot.gradient)
            .zip(slot.first)
            .zip(slot.second)
        {
            let (fall, moments) = rule(gradient * scale, [*first, *second]);
            (*weight, *first) = (*weight * kept - fall, flushed(moments[0]));
            if SECOND {
                *second = flushed(moments[1]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A weight of one after two steps at a rate of 0.1, with gradients of 0.5 and -0.2.
    fn after_two_steps(optimiser: Method) -> f32 {
        let mut net = snurp_core::Layers::new();
        net.vector("weight", 1, 1.0);
        let network = net.finish(&[]).unwrap();
        let recipe = Recipe {
            optimiser,
            ..Recipe::for_architecture(&snurp_models::Architecture::SpliceFinder {})
        };
        let (mut weights, mut moments) = ([1.0], Moments::default());
        for (number, gradient) in [(1, 0.5), (2, -0.2)] {
            Update {
                recipe: &recipe,
                rate: &|_| 0.1,
                number,
                scale: 1.0,
            }
            .apply(&network, &mut weights, &[gradient], &mut moments);
        }
        weights[0]
    }

    #[test]
    fn updates_agree_with_pytorchs() {
        for (method, expected) in [
            (Method::Sgd { momentum: 0.9 }, 0.90250),
            (Method::Adam, 0.86544),
            (Method::Adamax, 0.87366),
            (Method::Nadam, 0.92733),
        ] {
            assert!(
                (after_two_steps(method) - expected).abs() < 1e-5,
                "{method:?}"
            );
        }
    }
}
