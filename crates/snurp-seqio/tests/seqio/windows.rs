use snurp_seqio::{Result, WindowReader};

use crate::files::{assert_error, file, savings};

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<(String, u64, Vec<u8>)>> {
    WindowReader::open(&file(bytes))?
        .map(|w| w.map(|w| (w.name, w.line, w.codes)))
        .collect()
}

#[test]
fn both_layouts_give_the_same_codes_however_saved() {
    for (how, bytes) in [">a\nAC\nGT\n>a\nggun\n", "ACGT\nggun\n"]
        .into_iter()
        .flat_map(savings)
    {
        let codes: Vec<_> = read(bytes)
            .expect(how)
            .into_iter()
            .map(|window| window.2)
            .collect();
        assert_eq!(codes, [[0, 1, 2, 3], [2, 2, 3, 4]], "{how}");
    }
}

#[test]
fn names_may_repeat_or_be_missing() {
    let expected = [("a", 1, vec![0, 1]), ("a", 5, vec![2]), ("7", 7, vec![3])];
    let expected = expected.map(|(name, line, codes)| (name.to_owned(), line, codes));
    assert_eq!(read(">a x\nA\nC\n\n>a\nG\n>\nT\n").unwrap(), expected);
}

#[test]
fn wrong_files_name_line_and_cause() {
    for (text, pieces) in [
        ("\n", ["empty", "no windows"]),
        ("@r\nACGT\n+\nIIII\n", [":1: ", "FASTQ"]),
        ("ACGT\nMEEP\n", [":2: ", "protein"]),
        (">a\nACGT\n>b\nMEEP\n", [":4: ", "protein"]),
        ("a\tACGT\n", [":1: ", "several columns"]),
    ] {
        assert_error(read(text), &pieces);
    }
}
