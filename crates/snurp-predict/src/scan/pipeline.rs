//! Keeps every thread busy with tiles, and their calls in order.
//!
//! The calling thread reads contigs, hands out jobs and passes on results. While it waits it takes
//! jobs too, if it belongs to the pool.

use std::borrow::Borrow;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use snurp_seqio::{Call, Contig, Spans, Strand};

use super::tile::Tile;
use super::{Found, ScanOptions, Scanner, Summary};
use crate::{Error, Result};

/// The most bases that are parsed ahead of the contig being scanned.
const READ_AHEAD: u64 = 16 << 20;

/// What a tile costs besides its bases, so that a job of tiny contigs stays small.
const TILE_OVERHEAD: u64 = 100;

struct Piece<C> {
    contig: Arc<C>,
    tile: Tile,
    /// Once this tile is done, the calls that start before here are complete.
    settled: u64,
    calls: Vec<Call>,
}

/// Jobs under way, oldest first, and the calls that wait for a neighbouring tile.
struct Queue<'a, C, S> {
    jobs: VecDeque<Receiver<Result<Vec<Piece<C>>>>>,
    waiting: Vec<Call>,
    sink: S,
    summary: Summary,
    /// Bases done, on each strand apart.
    strand_bases: u64,
    progress: &'a dyn Fn(u64),
}

impl<C: Borrow<Contig>, S: FnMut(Found) -> Result<()>> Queue<'_, C, S> {
    /// Passes on the oldest jobs until no more than `most` remain.
    fn drain_to(&mut self, most: usize) -> Result<()> {
        while self.jobs.len() > most {
            let Some(job) = self.jobs.pop_front() else {
                break;
            };
            for piece in wait(&job)? {
                self.waiting.extend(piece.calls);
                self.waiting
                    .sort_by_key(|call| (call.site.edge().start, call.site.strand, call.site.kind));
                let ready = self
                    .waiting
                    .partition_point(|call| call.site.edge().start < piece.settled);
                self.strand_bases += piece.tile.wanted_bases();
                (self.progress)(self.strand_bases);
                (self.sink)(Found {
                    contig: (*piece.contig).borrow(),
                    calls: &self.waiting[..ready],
                    ends_contig: piece.settled == u64::MAX,
                })?;
                self.waiting
                    .drain(..ready)
                    .for_each(|call| self.summary.calls[call.site.kind.index()] += 1);
            }
        }
        Ok(())
    }
}

fn wait<T>(job: &Receiver<Result<T>>) -> Result<T> {
    let mut patience = Duration::ZERO;
    loop {
        match job.recv_timeout(patience) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::Request("a scanning thread failed".into()));
            }
            Err(RecvTimeoutError::Timeout) => {
                let worked = rayon::yield_now() == Some(rayon::Yield::Executed);
                patience = Duration::from_millis(u64::from(!worked));
            }
        }
    }
}

/// `next` takes a contig from `contigs`, with the parts of it to report. `expected` forecasts their bases.
pub(super) fn run<C, I>(
    scanner: &Scanner,
    mut contigs: I,
    mut next: impl FnMut(&mut I) -> Option<snurp_seqio::Result<(C, Spans)>>,
    read_ahead: impl Fn(&mut I, u64),
    expected: &dyn Fn() -> Option<u64>,
    options: &ScanOptions,
    sink: impl FnMut(Found) -> Result<()>,
) -> Result<Summary>
where
    C: Borrow<Contig> + Send + Sync,
{
    if options
        .min_probability
        .is_some_and(|lowest| !(0.0..=1.0).contains(&lowest))
    {
        return Err(Error::Request(
            "the lowest probability to report must be from 0 to 1".into(),
        ));
    }
    scanner
        .scorers
        .iter()
        .try_for_each(|scorer| scorer.check(options.positions))?;
    let strands = Strand::BOTH
        .into_iter()
        .filter(|&strand| options.strands.admits(strand))
        .count() as u64;
    let mut queue = Queue {
        jobs: VecDeque::new(),
        waiting: Vec::new(),
        sink,
        summary: Summary::default(),
        strand_bases: 0,
        progress: &|bases| (scanner.progress)(bases / strands, expected()),
    };
    let in_flight = 2 * rayon::current_num_threads() + 1;
    rayon::in_place_scope_fifo(|scope| {
        let start = |mut job: Vec<Piece<C>>| {
            let (sender, receiver) = mpsc::sync_channel(1);
            scope.spawn_fifo(move |_| {
                let scored = job.iter_mut().try_for_each(|piece| {
                    let contig: &Contig = (*piece.contig).borrow();
                    scanner
                        .calls(&contig.sequence, &piece.tile, options)
                        .map(|calls| piece.calls = calls)
                });
                // Nobody listens once the scan has failed elsewhere.
                sender.send(scored.map(|()| job)).ok();
            });
            receiver
        };
        let (mut job, mut cost) = (Vec::new(), 0);
        while let Some((contig, spans)) = next(&mut contigs).transpose()? {
            let contig = Arc::new(contig);
            let Contig { sequence, .. } = (*contig).borrow();
            queue.summary.contigs += 1;
            queue.summary.bases += spans.bases();
            let mut tiles = scanner
                .tiles(sequence.len(), &spans, options)
                .into_iter()
                .peekable();
            let mut ahead = 0;
            while let Some(tile) = tiles.next() {
                cost += tile.len() + TILE_OVERHEAD;
                let settled = tiles.peek().map_or(u64::MAX, |next| next.first_edge);
                job.push(Piece {
                    contig: contig.clone(),
                    tile,
                    settled,
                    calls: Vec::new(),
                });
                // A job must not keep a long contig alive while the next one is read.
                if cost >= scanner.tile_length() / 4 || sequence.len() > scanner.tile_length() {
                    queue.jobs.push_back(start(std::mem::take(&mut job)));
                    if queue.jobs.len() > in_flight {
                        ahead = READ_AHEAD.min(ahead + cost);
                        read_ahead(&mut contigs, ahead);
                    }
                    cost = 0;
                    queue.drain_to(in_flight)?;
                }
            }
            if sequence.len() > READ_AHEAD {
                queue.drain_to(0)?;
            }
        }
        queue.jobs.push_back(start(job));
        queue.drain_to(0)
    })?;
    Ok(queue.summary)
}
