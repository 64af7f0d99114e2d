//! Sites to explain, with the bases around them.

use snurp_seqio::{Contig, Site, SiteKind, Strand, base};

/// The bases that an explanation needs around a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Bases that get a score.
    pub length: usize,
    /// Where the site's dinucleotide starts among those.
    pub offset: usize,
    /// Further bases that the model reads on either side.
    pub context: usize,
}

/// Sites of one kind, each read 5' to 3' on its own strand.
#[derive(Clone, Debug)]
pub struct Subjects {
    pub(crate) kind: SiteKind,
    pub(crate) extent: Extent,
    pub(crate) all: Vec<Subject>,
}

#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub name: String,
    /// With the context on both sides.
    pub codes: Vec<u8>,
    /// False for a window that is known to hold no site.
    pub is_site: bool,
}

impl Extent {
    /// The bases of a subject that get a score.
    pub(crate) fn window(self, subject: &Subject) -> &[u8] {
        &subject.codes[self.context..][..self.length]
    }

    pub(crate) fn cut(self, contig: &Contig, site: Site) -> Subject {
        let mut codes = vec![base::N; self.length + 2 * self.context];
        let start =
            site.strand_offset(contig.sequence.len()) as i64 - (self.offset + self.context) as i64;
        contig.sequence.read(site.strand, start, &mut codes);
        let first = if site.strand == Strand::Forward {
            site.edge().start + 1
        } else {
            site.edge().end
        };
        Subject {
            name: format!("{}:{first}:{}:{}", contig.name, site.strand, site.kind),
            codes,
            is_site: true,
        }
    }
}

impl Subjects {
    /// None yet. The extent is [`Explainer::extent`](crate::Explainer::extent)'s.
    pub fn new(kind: SiteKind, extent: Extent) -> Self {
        Self {
            kind,
            extent,
            all: Vec::new(),
        }
    }

    /// Adds a site of a contig. Its name is `CONTIG:POS:STRAND:KIND`, with the 1-based position of
    /// the dinucleotide's first base as read on that strand.
    pub fn push_site(&mut self, contig: &Contig, site: Site) {
        self.all.push(self.extent.cut(
            contig,
            Site {
                kind: self.kind,
                ..site
            },
        ));
    }

    /// Adds a window whose dinucleotide starts at `offset`. Beyond its ends everything is N.
    pub fn push_window(&mut self, name: &str, window: &[u8], offset: usize, is_site: bool) {
        let Extent {
            length, context, ..
        } = self.extent;
        let base = |at: usize| {
            (at + offset)
                .checked_sub(self.extent.offset + context)
                .and_then(|at| window.get(at))
        };
        let codes = (0..length + 2 * context)
            .map(|at| base(at).map_or(base::N, |&code| code.min(base::N)))
            .collect();
        self.all.push(Subject {
            name: name.into(),
            codes,
            is_site,
        });
    }

    /// The number of sites.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}
