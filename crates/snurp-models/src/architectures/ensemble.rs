//! Architectures that are several two-class networks and a combiner, which is fitted after them.

use ndarray::ArrayView2;
use snurp_core::{Layers, Network, Tensor};

use super::baselines::{ensemblesplice, splice2deep};
use crate::{Architecture, Error, Result, WindowSpec};

/// An architecture's members and its combiner. Member `n`'s parameters are named `member{n}.*`,
/// from 1, and the combiner's come last.
#[derive(Clone, Copy)]
pub struct Ensemble {
    members: fn(&mut Layers, &WindowSpec) -> Vec<Tensor>,
    combine: fn(&mut Layers, &[Tensor]) -> Tensor,
}

impl Architecture {
    /// Its members and combiner, if it is an ensemble.
    pub fn ensemble(&self) -> Option<Ensemble> {
        match self {
            Self::Splice2Deep {} => Some(Ensemble::SPLICE2DEEP),
            Self::EnsembleSplice {} => Some(Ensemble::ENSEMBLESPLICE),
            _ => None,
        }
    }
}

impl Ensemble {
    pub(super) const SPLICE2DEEP: Self = Self {
        members: splice2deep::members,
        combine: splice2deep::combine,
    };
    pub(super) const ENSEMBLESPLICE: Self = Self {
        members: ensemblesplice::members,
        combine: ensemblesplice::combine,
    };

    /// The member, from 0, that the parameter or layer of this name belongs to.
    pub fn member_of(name: &str) -> Option<usize> {
        name.strip_prefix("member")?
            .split('.')
            .next()?
            .parse::<usize>()
            .ok()?
            .checked_sub(1)
    }

    /// The combined logits, then each member's.
    pub(super) fn define(self, net: &mut Layers, window: &WindowSpec) -> Result<Vec<Tensor>> {
        if window.classes() != 2 {
            return Err(Error::Unsuited("this ensemble tells one kind of site from other windows; build its data set with --kind donor or --kind acceptor".into()));
        }
        let mut outputs = (self.members)(net, window);
        outputs.insert(0, (self.combine)(net, &outputs));
        Ok(outputs)
    }

    /// The combiner alone, on each member's fixed `[windows, 2]` logits. Its input is a window's
    /// number, and its weights are the last of the whole network's.
    pub fn combiner(self, logits: &[ArrayView2<f32>]) -> Result<Network> {
        let mut net = Layers::new();
        let numbers = net.input(1);
        let members = logits.iter().map(|logits| {
            let table = net.constant(logits.iter().copied().collect(), 2);
            net.lookup(numbers, table)
        });
        let members: Vec<_> = members.collect();
        let output = (self.combine)(&mut net, &members);
        Ok(net.finish(&[output])?)
    }
}
