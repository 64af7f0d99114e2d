//! Bases as *codes*: 0 to 3 for A, C, G and T, and 4 for anything unknown.
//!
//! ```
//! use snurp_seqio::base;
//!
//! assert_eq!(base::from_ascii(b'u'), base::T);
//! assert_eq!(base::from_ascii(b'R'), base::N);
//! assert_eq!(base::to_ascii(base::complement(base::G)), b'C');
//! ```

use crate::{Error, Result};

/// Adenine.
pub const A: u8 = 0;
/// Cytosine.
pub const C: u8 = 1;
/// Guanine.
pub const G: u8 = 2;
/// Thymine, or uracil.
pub const T: u8 = 3;
/// An unknown base: N, any other IUPAC letter, or a position beyond a contig's end.
pub const N: u8 = 4;

// One bit each, so that the OR of a whole line tells whether it holds either.
const BLANK: u8 = 8;
const FOREIGN: u8 = 16;

static CLASSES: [u8; 256] = {
    let groups: [(&[u8], u8); 6] = [
        (b"Aa", A),
        (b"Cc", C),
        (b"Gg", G),
        (b"TtUu", T),
        (b"NnRrYySsWwKkMmBbDdHhVvXx-", N),
        (b" \t\r\n", BLANK),
    ];
    let mut table = [FOREIGN; 256];
    let mut group = 0;
    while group < groups.len() {
        let (letters, class) = groups[group];
        let mut letter = 0;
        while letter < letters.len() {
            table[letters[letter] as usize] = class;
            letter += 1;
        }
        group += 1;
    }
    table
};

/// The code of a letter of either case. U is T, and all but A, C, G, T and U is [`N`].
#[inline]
pub fn from_ascii(letter: u8) -> u8 {
    CLASSES[usize::from(letter)].min(N)
}

/// The capital letter of a code.
#[inline]
pub fn to_ascii(code: u8) -> u8 {
    b"ACGTN"[usize::from(code.min(N))]
}

/// The code on the other strand. That of [`N`] is [`N`].
#[inline]
pub fn complement(code: u8) -> u8 {
    if code < N { T - code } else { N }
}

/// Appends the codes of `text`, passing over white space and refusing what is not DNA.
#[inline]
pub(crate) fn encode(text: &[u8], codes: &mut Vec<u8>) -> Result<()> {
    let before = codes.len();
    codes.extend(text.iter().map(|&letter| CLASSES[usize::from(letter)]));
    if codes[before..].iter().fold(0, |all, class| all | class) < BLANK {
        return Ok(());
    }
    codes.truncate(before);
    for &letter in text {
        match CLASSES[usize::from(letter)] {
            BLANK => {}
            FOREIGN => return Err(not_a_base(letter)),
            code => codes.push(code),
        }
    }
    Ok(())
}

/// The error for a byte that has no place in DNA, with its likeliest cause.
pub(crate) fn not_a_base(letter: u8) -> Error {
    let cause = match letter {
        b'>' => "a header must start its own line; were files joined without a last newline?",
        b'0'..=b'9' => "remove position numbers from the sequence",
        b'*' | b'A'..=b'Z' | b'a'..=b'z' => "this looks like protein, and DNA is needed",
        b'!'..=b'~' => "only IUPAC nucleotide letters are allowed",
        _ => "the file is damaged or is not plain text",
    };
    let letter = letter.escape_ascii();
    Error::new(format!("'{letter}' is not a DNA base: {cause}"))
}
