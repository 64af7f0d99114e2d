//! The parts of a genome to work on.

use std::{collections::BTreeMap, path::Path};

use crate::{
    Error, Genome, Interval, Result, Spans,
    genome::names::{NameIndex, alias_note, nothing_matches},
    text::bed::{self, Row},
    text::source::{Line, Source},
    text::wording::{NAMES_SHOWN, counted, quoted, some_names},
};

/// Intervals by contig, merged. Names match as in [`Genome::find`].
///
/// ```
/// use snurp_seqio::{Interval, Regions};
///
/// let regions = Regions::from_iter([("chr1".to_owned(), Interval::new(10, 20))]);
/// assert_eq!(regions.on("1").map(|spans| spans.bases()), Some(10));
/// assert!(regions.on("2").is_none());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Regions {
    contigs: Vec<(String, Spans)>,
    names: NameIndex,
    label: Option<String>,
}

impl Regions {
    /// Reads the first three columns of a BED file, which must cover at least one base.
    pub fn read(path: &Path) -> Result<Self> {
        let (mut source, mut line) = (Source::open(path)?, Line::default());
        let mut intervals = Vec::new();
        while bed::read_data_line(&mut source, &mut line)? {
            let region = Row::new(&line.text, 3, "contig, start and end")
                .and_then(|row| Ok((row.text(0).to_owned(), row.interval(1)?)));
            intervals.push(region.map_err(|error| {
                source.on(&line, bed::explain(error, &line.text, "a BED of regions"))
            })?);
        }
        if intervals.is_empty() {
            return Err(source.lacks("regions"));
        }
        let regions = Self {
            label: Some(source.label().to_owned()),
            ..intervals.into_iter().collect()
        };
        if regions.bases() == 0 {
            return Err(regions
                .error("every region is empty; BED starts count from 0, and ends are excluded"));
        }
        Ok(regions)
    }

    /// The regions on a contig, if it has any. They may run past its end.
    pub fn on(&self, contig_name: &str) -> Option<&Spans> {
        self.names
            .find(contig_name)
            .map(|place| &self.contigs[place].1)
    }

    /// Whether a stretch of a contig lies wholly inside the regions.
    pub fn covers(&self, contig_name: &str, stretch: Interval) -> bool {
        self.on(contig_name)
            .is_some_and(|spans| spans.within(stretch).next() == Some(stretch))
    }

    /// Every contig's name and regions, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Spans)> {
        self.contigs
            .iter()
            .map(|(name, spans)| (name.as_str(), spans))
    }

    /// The number of bases covered.
    pub fn bases(&self) -> u64 {
        self.iter()
            .fold(0, |sum, (_, spans)| sum.saturating_add(spans.bases()))
    }

    /// Checks the regions against a genome, as [`RegionMatcher::finish`] does, and gives its notes.
    pub fn check(&self, genome: &Genome) -> Result<Vec<String>> {
        let mut matcher = self.matcher();
        for contig in genome.contigs() {
            matcher.on(&contig.name, contig.sequence.len());
        }
        matcher.finish()
    }

    /// A look-up that keeps account, for a caller who meets contigs one by one.
    pub fn matcher(&self) -> RegionMatcher<'_> {
        RegionMatcher {
            regions: self,
            matches: vec![None; self.contigs.len()],
            first_names: Vec::new(),
            contigs_seen: 0,
            clash: None,
        }
    }

    fn error(&self, cause: impl Into<String>) -> Error {
        self.place(Error::new(cause))
    }

    fn place(&self, error: Error) -> Error {
        self.label.iter().fold(error, Error::in_file)
    }
}

impl FromIterator<(String, Interval)> for Regions {
    fn from_iter<I: IntoIterator<Item = (String, Interval)>>(regions: I) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (name, interval) in regions {
            by_name.entry(name).or_default().push(interval);
        }
        let names = NameIndex::new(by_name.keys().map(String::as_str));
        let contigs = by_name
            .into_iter()
            .map(|(name, list)| (name, Spans::from_iter(list)));
        Self {
            contigs: contigs.collect(),
            names,
            label: None,
        }
    }
}

/// Looks up [`Regions`] contig by contig, and says at the end how well the two files agreed.
///
/// ```
/// use snurp_seqio::{Interval, Regions};
///
/// let regions = Regions::from_iter([("chr1".to_owned(), Interval::new(10, 20))]);
/// let mut matcher = regions.matcher();
/// assert!(matcher.on("scaffold_1", 1000).is_none());
/// assert!(matcher.finish().unwrap_err().to_string().contains("\"scaffold_1\""));
/// ```
#[derive(Debug)]
pub struct RegionMatcher<'a> {
    regions: &'a Regions,
    /// The genome's name and length for each contig of the regions.
    matches: Vec<Option<(String, u64)>>,
    first_names: Vec<String>,
    contigs_seen: usize,
    clash: Option<String>,
}

impl<'a> RegionMatcher<'a> {
    /// [`Regions::on`], to be called once for each contig of the genome.
    pub fn on(&mut self, contig_name: &str, contig_len: u64) -> Option<&'a Spans> {
        self.contigs_seen += 1;
        if self.first_names.len() < NAMES_SHOWN {
            self.first_names.push(contig_name.to_owned());
        }
        let place = self.regions.names.find(contig_name)?;
        let (name, spans) = &self.regions.contigs[place];
        if let Some((earlier, _)) =
            self.matches[place].replace((contig_name.to_owned(), contig_len))
            && earlier != contig_name
        {
            let [name, earlier, later] = [name, &earlier, contig_name].map(quoted);
            self.clash = Some(format!(
                "{name} could be the genome's {earlier} or its {later}; rename one of the two"
            ));
        }
        Some(spans)
    }

    /// One-line notes on names matched by alias and on regions that the genome lacks.
    ///
    /// # Errors
    /// If no region lies on any contig seen, or one name stood for two contigs.
    pub fn finish(self) -> Result<Vec<String>> {
        let regions = self.regions;
        if let Some(clash) = self.clash {
            return Err(regions.error(clash));
        }
        let (mut absent, mut alias) = (Vec::new(), None);
        let (mut inside, mut beyond) = (0, 0);
        for ((name, spans), found) in regions.iter().zip(&self.matches) {
            let Some((contig_name, contig_len)) = found else {
                absent.push(name);
                continue;
            };
            if name != contig_name {
                alias.get_or_insert_with(|| alias_note("regions", name, contig_name));
            }
            let here = spans.within(Interval::new(0, *contig_len)).count();
            inside += here;
            beyond += spans.len() - here;
        }
        let absent_names = some_names(absent.iter().copied(), absent.len());
        if absent.len() == regions.contigs.len() {
            let seen = some_names(
                self.first_names.iter().map(String::as_str),
                self.contigs_seen,
            );
            return Err(regions.place(nothing_matches("region list", &absent_names, &seen)));
        }
        if inside == 0 {
            return Err(
                regions.error("every region lies past its contig's end; use files of one assembly")
            );
        }
        let mut notes = Vec::from_iter(alias);
        if !absent.is_empty() {
            notes.push(format!(
                "regions skipped on contigs that the genome lacks: {absent_names}"
            ));
        }
        if beyond > 0 {
            notes.push(format!(
                "{} skipped (past a contig's end)",
                counted(beyond, "region")
            ));
        }
        Ok(notes)
    }
}
