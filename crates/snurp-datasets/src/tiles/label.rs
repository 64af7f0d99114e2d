//! What is known about one base, in one byte.

use snurp_seqio::SiteKind;

/// The part of a gene that a base lies in, seen from the strand being read.
///
/// Where transcripts overlap, sense beats antisense, and coding beats exon beats intron.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// In no transcript.
    Intergenic,
    /// In an intron.
    Intron,
    /// In an exon, outside its coding sequence.
    NonCodingExon,
    /// The first base of a codon.
    Codon1,
    /// The second base of a codon.
    Codon2,
    /// The third base of a codon.
    Codon3,
    /// In an exon of the other strand.
    AntisenseExon,
    /// In an intron of the other strand.
    AntisenseIntron,
}

impl Class {
    /// The codon positions, in order.
    pub const CODON: [Class; 3] = [Class::Codon1, Class::Codon2, Class::Codon3];

    /// The mask of the four sense exon classes.
    pub const ANY_EXON: u8 = 0b1111 << Class::NonCodingExon as u8;

    /// This class's bit in [`Label::classes`].
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// The training targets of one base. The default has no site and no loss.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label(u8);

// The low four bits are one class's number if SINGLE is set, else a set of sense exon classes.
const PAYLOAD: u8 = 0x0f;
const SINGLE: u8 = 0x10;
const SITE_LOSS: u8 = 0x20;

fn site_bit(kind: SiteKind) -> u8 {
    0x40 << kind.index()
}

impl Label {
    /// Whether the dinucleotide of an annotated site of this kind starts here, on this strand.
    #[inline]
    pub fn is_site(self, kind: SiteKind) -> bool {
        self.0 & site_bit(kind) != 0
    }

    /// Whether a candidate site that starts here counts in the loss.
    #[inline]
    pub fn site_loss(self) -> bool {
        self.0 & SITE_LOSS != 0
    }

    /// The classes allowed here, as a mask of [`Class::bit`]s; 0 where there is no class loss.
    ///
    /// Several bits are set in an exon whose coding sequence is unknown, and where coding
    /// sequences overlap in different frames.
    #[inline]
    pub fn classes(self) -> u8 {
        match self.0 & SINGLE {
            0 => (self.0 & PAYLOAD) << Class::NonCodingExon as u8,
            _ => 1 << (self.0 & PAYLOAD),
        }
    }

    /// A base of one class, with site loss.
    pub(super) fn of(class: Class) -> Label {
        Label(SITE_LOSS | SINGLE | class as u8)
    }

    /// A base of any of the sense exon classes in `mask`, with site loss.
    pub(super) fn of_exon(mask: u8) -> Label {
        Label(SITE_LOSS | (mask & Class::ANY_EXON) >> Class::NonCodingExon as u8)
    }

    pub(super) fn mark_site(&mut self, kind: SiteKind) {
        self.0 |= site_bit(kind);
    }

    pub(super) fn drop_site_loss(&mut self) {
        self.0 &= !SITE_LOSS;
    }

    pub(super) fn drop_all_loss(&mut self) {
        self.0 &= !(SITE_LOSS | SINGLE | PAYLOAD);
    }
}
