//! Labelled files brought to one layout.

use snurp_seqio::base::to_ascii;
use snurp_seqio::{SiteKind, WindowReader};

use super::collection::Windows;
use super::error::{Error, Result};
use super::layout::{Class, Layout, canonical_pair};
use super::protocol::Protocol;
use super::source::WindowFile;

/// The share of windows that must agree for an offset to count as found. The runner-up in real
/// data, the AG that ends an exon before a donor, stays below it.
const CONSENSUS: f64 = 0.75;

/// Reads the files, and gives the data set's layout and each file's windows in it.
pub(super) fn read(
    files: &[WindowFile],
    protocol: Protocol,
    kinds: &[SiteKind],
) -> Result<(Layout, Vec<Windows>)> {
    let fixed = protocol
        .layout()
        .filter(|_| !matches!(protocol, Protocol::Files { .. }));
    let mut sets: Vec<Windows> = Vec::new();
    for file in files {
        let required = match fixed {
            Some(layout) => Some((
                layout.length,
                "use the protocol's length, or crop longer windows under the `files` protocol",
            )),
            None => sets
                .first()
                .map(|first| (first.window_length(), SAME_LENGTH)),
        };
        sets.push(read_file(file, required)?);
    }

    let layout =
        match (protocol, fixed, sets.first()) {
            (_, Some(layout), _) => layout,
            (
                Protocol::Files {
                    donor_offset,
                    acceptor_offset,
                    ..
                },
                _,
                Some(first),
            ) => {
                let offset = |kind: SiteKind| {
                    let kind = if kinds.contains(&kind) {
                        kind
                    } else {
                        kinds[0]
                    };
                    [donor_offset, acceptor_offset][kind.index()]
                        .map_or_else(|| detect(files, &sets, kind), Ok)
                };
                Layout {
                    length: first.window_length(),
                    donor_offset: offset(SiteKind::Donor)?,
                    acceptor_offset: offset(SiteKind::Acceptor)?,
                }
            }
            _ => return Err(Error::Settings(
                "the `files` protocol has no window files; give some, or choose a paper's protocol"
                    .into(),
            )),
        };
    layout.check()?;
    for (file, windows) in files.iter().zip(&sets) {
        check_offset(file, windows, layout, fixed.is_some())?;
    }

    let Protocol::Files {
        crop: Some(target), ..
    } = protocol
    else {
        return Ok((layout, sets));
    };
    target.check()?;
    let cropped = files
        .iter()
        .zip(sets)
        .map(|(file, windows)| crop(file, &windows, kinds, layout, target));
    Ok((target, cropped.collect::<Result<_>>()?))
}

const SAME_LENGTH: &str = "make all windows as long as the first";

/// Its windows' labels are all 0: their class is the file's.
fn read_file(file: &WindowFile, required: Option<(usize, &'static str)>) -> Result<Windows> {
    let mut reader = WindowReader::open(&file.path)?;
    let refusal = |problem| snurp_seqio::Error::new(problem).in_file(file.path.display());
    let first = reader.next().ok_or_else(|| refusal("holds no windows"))??;
    if first.codes.is_empty() {
        return Err(
            refusal("the header has no bases after it; remove it or add them")
                .at_line(first.line)
                .into(),
        );
    }
    let (length, remedy) = required.unwrap_or((first.codes.len(), SAME_LENGTH));
    let (mut windows, source) = (Windows::new(length), file.name());
    for record in std::iter::once(Ok(first)).chain(reader) {
        let record = record?;
        Error::check_length(&file.path, &record, length, remedy)?;
        windows.push(
            format!("{source}:{}:{}", record.line, record.name),
            0,
            &record.codes,
        );
    }
    Ok(windows)
}

/// The one offset at which nearly all of `windows` have the canonical pair of `kind`.
fn consensus(windows: &Windows, kind: SiteKind) -> Option<usize> {
    let pair = canonical_pair(kind)[0];
    let sample = || windows.iter().step_by(windows.len().div_ceil(2000));
    let mut counts = vec![0usize; windows.window_length()];
    for window in sample() {
        for (count, here) in counts.iter_mut().zip(window.windows(2)) {
            *count += usize::from(here == pair);
        }
    }
    let most = *counts.iter().max()?;
    let mut best = (0..counts.len()).filter(|&offset| counts[offset] == most);
    best.next()
        .filter(|_| best.next().is_none() && most as f64 >= CONSENSUS * sample().count() as f64)
}

fn detect(files: &[WindowFile], sets: &[Windows], kind: SiteKind) -> Result<usize> {
    let mut of_kind = files
        .iter()
        .zip(sets)
        .filter(|(file, _)| file.class == Class::from(kind));
    let found = of_kind
        .clone()
        .find_map(|(_, windows)| consensus(windows, kind));
    found.ok_or_else(|| match of_kind.next() {
        Some((file, _)) => Error::Offset {
            path: file.path.clone(),
            problem: format!("no one offset has {} in most windows; check that they are {kind}s, or give the offset", letters(kind)),
        },
        None => Error::Settings(format!("no file of {kind}s shows where their {} lies; give the offset", letters(kind))),
    })
}

/// Refuses sites that are plainly somewhere else. Sites with no consensus at all may be
/// non-canonical on purpose, so they pass under the `files` protocol, but not under a paper's.
fn check_offset(
    file: &WindowFile,
    windows: &Windows,
    layout: Layout,
    is_paper: bool,
) -> Result<()> {
    let Some(kind) = file.class.kind() else {
        return Ok(());
    };
    let fitting = windows
        .iter()
        .filter(|window| layout.shows_candidate(window, kind))
        .count();
    if 2 * fitting >= windows.len() {
        return Ok(());
    }
    let (pair, offset) = (letters(kind), layout.offset(kind));
    let problem = match consensus(windows, kind) {
        Some(found) => format!(
            "the windows have {pair} at offset {found} (from 0), not {offset}; check their class, or use that offset under the `files` protocol"
        ),
        None if is_paper => format!(
            "only {fitting} of {} windows have {pair} at offset {offset}; check that they are {kind}s",
            windows.len()
        ),
        None => return Ok(()),
    };
    Err(Error::Offset {
        path: file.path.clone(),
        problem,
    })
}

/// Keeps each site in its place. A decoy moves with the kind of site that it imitates.
fn crop(
    file: &WindowFile,
    windows: &Windows,
    kinds: &[SiteKind],
    from: Layout,
    to: Layout,
) -> Result<Windows> {
    let mut cropped = Windows::new(to.length);
    for (window, name) in windows.iter().zip(windows.names()) {
        let imitated = || {
            kinds
                .iter()
                .copied()
                .find(|&kind| from.shows_candidate(window, kind))
        };
        let kind = file.class.kind().or_else(imitated).unwrap_or(kinds[0]);
        let start = from.offset(kind).checked_sub(to.offset(kind));
        let kept = start.and_then(|start| window.get(start..start + to.length));
        cropped.push(
            name.clone(),
            0,
            kept.ok_or_else(|| Error::Crop {
                path: file.path.clone(),
                kind,
                from,
                to,
            })?,
        );
    }
    Ok(cropped)
}

fn letters(kind: SiteKind) -> String {
    canonical_pair(kind)[0]
        .into_iter()
        .map(|code| char::from(to_ascii(code)))
        .collect()
}
