//! The scores of some sites, and their files.

use std::io::{self, Cursor, Write};

use ndarray::{Array2, Array3, ArrayView3};
use rayon::prelude::*;
use snurp_seqio::{SiteKind, base};

use crate::Method;

/// What each base adds to the score of each site of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Attributions {
    /// How they were found, which also says what the scores mean.
    pub method: Method,
    /// The kind of site.
    pub kind: SiteKind,
    /// The index of the first base after the boundary between exon and intron.
    pub boundary: usize,
    /// Each site's name.
    pub names: Vec<String>,
    /// False for a window that is known to hold no site.
    pub is_site: Vec<bool>,
    /// The model's probability of each site: a window classifier's own, or else the calibrated one.
    pub probabilities: Vec<f32>,
    /// For DeepSHAP, the references' mean probability. Each site's scores add up to the difference.
    pub baselines: Option<Vec<f32>>,
    /// `[sites, positions]` base codes.
    pub windows: Array2<u8>,
    /// `[sites, positions]`: the score of the base that is there.
    pub scores: Array2<f32>,
    /// `[sites, positions, 4]`: the scores that A, C, G and T would have. Grad-CAM has none.
    pub hypothetical: Option<Array3<f32>>,
}

/// An archive whose `arr_0` is `[sites, 4, positions]`.
fn npz(values: ArrayView3<f32>) -> io::Result<Vec<u8>> {
    let mut archive = ndarray_npy::NpzWriter::new(Cursor::new(Vec::new()));
    archive
        .add_array(
            "arr_0",
            &values.permuted_axes([0, 2, 1]).as_standard_layout(),
        )
        .map_err(io::Error::other)?;
    Ok(archive.finish().map_err(io::Error::other)?.into_inner())
}

impl Attributions {
    /// The columns of [`Attributions::write_tsv`].
    pub const HEADER: &str = "name\tkind\tprobability\tposition\tbase\tscore\tA\tC\tG\tT";

    /// An index as a position: -1 is the last base before the boundary, and 1 the first after it.
    pub fn position(&self, index: usize) -> isize {
        index as isize - self.boundary as isize + isize::from(index >= self.boundary)
    }

    /// A line for each site and position, without the header.
    pub fn write_tsv(&self, out: &mut impl Write) -> io::Result<()> {
        for first in (0..self.names.len()).step_by(64) {
            let sites = (first..self.names.len().min(first + 64)).into_par_iter();
            for lines in sites.map(|site| self.lines(site)).collect::<Vec<_>>() {
                out.write_all(&lines?)?;
            }
        }
        Ok(())
    }

    fn lines(&self, site: usize) -> io::Result<Vec<u8>> {
        let (start, mut lines) = (
            format!(
                "{}\t{}\t{:.6}\t",
                self.names[site], self.kind, self.probabilities[site]
            ),
            Vec::new(),
        );
        for (index, &code) in self.windows.row(site).indexed_iter() {
            lines.extend(start.as_bytes());
            // Adding zero turns -0 into 0.
            write!(
                lines,
                "{}\t{}\t{:.5e}",
                self.position(index),
                char::from(base::to_ascii(code)),
                self.scores[[site, index]] + 0.0
            )?;
            match &self.hypothetical {
                Some(scores) => (0..4).try_for_each(|base| {
                    write!(lines, "\t{:.5e}", scores[[site, index, base]] + 0.0)
                })?,
                None => lines.extend(b"\tNA\tNA\tNA\tNA"),
            }
            lines.push(b'\n');
        }
        Ok(lines)
    }

    /// The two `.npz` files that TF-MoDISco reads: the one-hot sequences, and the hypothetical
    /// scores, which for Grad-CAM are the position's. Each is `[sites, 4, positions]`.
    pub fn to_npz(all: &[Self]) -> io::Result<[Vec<u8>; 2]> {
        let joined = |part: &dyn Fn(&Self, usize, usize, usize) -> f32| {
            let parts = all.iter().map(|one| {
                Array3::from_shape_fn(
                    (one.scores.nrows(), one.scores.ncols(), 4),
                    |(site, index, base)| part(one, site, index, base),
                )
            });
            let parts: Vec<_> = parts.collect();
            let joined = ndarray::concatenate(
                ndarray::Axis(0),
                &parts.iter().map(|part| part.view()).collect::<Vec<_>>(),
            );
            npz(joined.map_err(|_| io::Error::other("one array cannot hold windows of different lengths; explain each model alone"))?.view())
        };
        Ok([
            joined(&|one, site, index, base| {
                f32::from(usize::from(one.windows[[site, index]]) == base)
            })?,
            joined(&|one, site, index, base| {
                one.hypothetical
                    .as_ref()
                    .map_or(one.scores[[site, index]], |scores| {
                        scores[[site, index, base]]
                    })
            })?,
        ])
    }
}
