use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use snurp_seqio::{Sequence, Strand, base};

use crate::files::{assert_error, letters};

const PAGE: usize = 1 << 16;

fn read_slowly(codes: &[u8], strand: Strand, start: i64, count: usize) -> Vec<u8> {
    let at = |offset: i64| match usize::try_from(offset).ok().filter(|&i| i < codes.len()) {
        None => base::N,
        Some(i) if strand == Strand::Forward => codes[i],
        Some(i) => base::complement(codes[codes.len() - 1 - i]),
    };
    (start..start + count as i64).map(at).collect()
}

#[test]
fn reads_agree_with_a_plain_vector() {
    let mut rng = Pcg64::seed_from_u64(2);
    for len in [
        0,
        1,
        2,
        3,
        4,
        5,
        26,
        27,
        28,
        200,
        PAGE - 1,
        PAGE,
        PAGE + 1,
        2 * PAGE + 7,
    ] {
        for (share_of_runs, longest_run) in [(0.0, 1), (0.001, 300), (0.3, 2), (1.0, 1)] {
            let mut codes = Vec::new();
            while codes.len() < len {
                if rng.random_bool(share_of_runs) {
                    codes.resize(codes.len() + rng.random_range(1..=longest_run), base::N);
                } else {
                    codes.push(rng.random_range(0..4));
                }
            }
            codes.truncate(len);
            let sequence = Sequence::from_codes(&codes);
            let text: Vec<_> = codes.iter().map(|&code| base::to_ascii(code)).collect();
            assert_eq!(Sequence::from_ascii(&text).unwrap(), sequence);

            let mut reads = vec![(-3, len + 6)];
            for anchor in [0, len / 2, len.saturating_sub(PAGE), PAGE, len] {
                for count in [0, 1, 2, 3, 4, 5, 15, 16, 17, 33] {
                    reads.extend((-18..5).map(|shift| (anchor as i64 + shift, count)));
                }
            }
            for (start, count) in reads {
                for strand in Strand::BOTH {
                    let mut read = vec![9; count];
                    sequence.read(strand, start, &mut read);
                    let expected = read_slowly(&codes, strand, start, count);
                    assert!(
                        expected
                            .first()
                            .is_none_or(|&code| code == sequence.code(strand, start))
                    );
                    assert!(
                        read == expected,
                        "{count} from {start} of {len} on {strand}"
                    );
                }
            }
        }
    }
}

#[test]
fn far_beyond_either_end_is_n() {
    for start in [i64::MIN, i64::MAX] {
        let mut codes = [0; 3];
        Sequence::from_codes(&[0, 1]).read(Strand::Reverse, start, &mut codes);
        assert_eq!(codes, [base::N; 3]);
    }
}

#[test]
fn iupac_letters_are_n_and_others_are_refused() {
    let sequence = Sequence::from_ascii(b"acgu RYSWKM\nbdhvnX-").unwrap();
    assert_eq!(letters(&sequence), "ACGTNNNNNNNNNNNNN");
    assert_error(Sequence::from_ascii(b"MKLV"), &["'L'", "protein"]);
}

#[test]
fn white_space_does_not_shift_pages() {
    let text = "ACGTN \n".repeat(PAGE / 2);
    let sequence = Sequence::from_ascii(text.as_bytes()).unwrap();
    assert!(letters(&sequence) == "ACGTN".repeat(PAGE / 2));
}
