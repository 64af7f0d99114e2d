//! Orders a network's nodes into sweeps, and gives each value a buffer.
//!
//! A network of pointwise layers and scans runs in *sweeps* along the sequence, a few rows at a
//! time, so that most values never leave the cache: only those that a later sweep reads are *kept*
//! at full length. Any other network is one sweep over whole sequences.

use std::collections::BTreeSet;

use crate::network::Network;
use crate::ops::Op;

#[derive(Debug)]
pub(super) struct Sweep {
    pub reverse: bool,
    pub nodes: Vec<usize>,
    /// The kept values that it reads.
    pub fetched: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct Schedule {
    /// Whether a sweep may take a few rows at a time.
    pub streams: bool,
    pub sweeps: Vec<Sweep>,
    /// Each node's sweep.
    pub sweep_of: Vec<usize>,
    /// Each node's buffer for the current rows.
    pub local: Vec<usize>,
    /// Where each node's rows are kept, if a later sweep reads them.
    pub kept: Vec<Option<usize>>,
}

impl Schedule {
    pub(super) fn new(network: &Network) -> Self {
        let nodes = &network.nodes;
        let direction = |index: usize| match nodes[index].op {
            Op::Scan { reverse } => Some(usize::from(reverse)),
            _ => None,
        };
        let streams = (0..nodes.len()).any(|index| direction(index).is_some())
            && nodes.iter().enumerate().all(|(index, node)| {
                node.shape.length == nodes[0].shape.length
                    && (node.op.is_pointwise() || direction(index).is_some())
            });

        // Even sweeps run forwards and odd ones backwards. A scan takes the first that it can;
        // any other node waits for its first reader, so that its value need not be kept.
        let mut sweep_of = vec![0; nodes.len()];
        for (index, node) in nodes.iter().enumerate().filter(|_| streams) {
            let ready = node.reads().map(|read| sweep_of[read]).max().unwrap_or(0);
            sweep_of[index] = ready + direction(index).map_or(0, |parity| (ready + parity) % 2);
        }
        let mut readers = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            if direction(index).is_none() {
                let first = readers[index]
                    .iter()
                    .map(|&reader: &usize| sweep_of[reader])
                    .min();
                sweep_of[index] = first.unwrap_or(sweep_of[index]);
            }
            node.reads().for_each(|read| readers[read].push(index));
        }
        let sweeps = (0..=sweep_of.iter().copied().max().unwrap_or(0)).map(|sweep| Sweep {
            reverse: sweep % 2 == 1,
            fetched: Vec::new(),
            nodes: (0..nodes.len())
                .filter(|&index| sweep_of[index] == sweep)
                .collect(),
        });
        let mut schedule = Self {
            streams,
            sweeps: sweeps.collect(),
            sweep_of,
            local: vec![0; nodes.len()],
            kept: vec![None; nodes.len()],
        };
        schedule.assign_buffers(network, &readers);
        for (number, sweep) in schedule.sweeps.iter_mut().enumerate() {
            let earlier = sweep
                .nodes
                .iter()
                .flat_map(|&index| nodes[index].reads())
                .filter(|&read| schedule.sweep_of[read] < number);
            sweep.fetched = earlier
                .filter_map(|read| schedule.kept[read])
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
        }
        schedule
    }

    fn assign_buffers(&mut self, network: &Network, readers: &[Vec<usize>]) {
        // Each kept buffer's channels and last sweep. Rows are kept once all their nodes have run,
        // so a value may replace one of equal width that its own sweep still reads.
        let mut kept: Vec<(usize, usize)> = Vec::new();
        for (number, sweep) in self.sweeps.iter().enumerate() {
            // Each local buffer's last reader.
            let mut local: Vec<usize> = Vec::new();
            for &index in &sweep.nodes {
                let last_sweep = readers[index]
                    .iter()
                    .map(|&reader| self.sweep_of[reader])
                    .max()
                    .unwrap_or(0);
                let mut last_reader = readers[index].iter().copied().max().unwrap_or(index);
                if last_sweep > number {
                    let channels = network.nodes[index].shape.channels;
                    let free = |held: &(usize, usize)| held.0 == channels && held.1 <= number;
                    self.kept[index] = Some(claim(&mut kept, free, (channels, last_sweep)));
                }
                if last_sweep > number || network.outputs.contains(&index) {
                    last_reader = usize::MAX;
                }
                // A reshape takes over its input's buffer, if nothing reads that later.
                match network.nodes[index]
                    .reshapes()
                    .filter(|&input| !self.streams && local[self.local[input]] == index)
                {
                    Some(input) => {
                        (self.local[index], local[self.local[input]]) =
                            (self.local[input], last_reader)
                    }
                    None => {
                        self.local[index] = claim(&mut local, |&reader| reader < index, last_reader)
                    }
                }
            }
        }
    }
}

/// Puts `user` in the first free place, or in a new one, and returns which.
fn claim<T>(places: &mut Vec<T>, is_free: impl Fn(&T) -> bool, user: T) -> usize {
    let place = places.iter().position(is_free).unwrap_or(places.len());
    places.splice(place..places.len().min(place + 1), [user]);
    place
}
