use std::{
    fs,
    io::{Read, Write},
    path::Path,
};

use snurp_seqio::{Output, Result};
use tempfile::tempdir;

use crate::files::{assert_error, bgzip};

fn write(path: &Path, text: &str) -> Result<()> {
    let mut output = Output::create(Some(path))?;
    output.write_all(text.as_bytes())?;
    output.finish()
}

#[test]
fn an_unfinished_output_leaves_nothing_and_harms_nothing() {
    let folder = tempdir().unwrap();
    let old = folder.path().join("old.bed");
    fs::write(&old, "old").unwrap();
    for name in ["old.bed", "new.bed"] {
        let mut output = Output::create(Some(&folder.path().join(name))).unwrap();
        output.write_all(&[b'x'; 200_000]).unwrap();
    }
    assert_eq!(fs::read_to_string(&old).unwrap(), "old");
    write(&old, "new").unwrap();
    assert_eq!(fs::read_to_string(&old).unwrap(), "new");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_gz_name_gets_bgzip() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("sites.bed.gz");
    write(&path, "sites\n").unwrap();
    assert_eq!(fs::read(&path).unwrap(), bgzip("sites\n"));
    let mut text = String::new();
    snurp_seqio::open(&path)
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    assert_eq!(text, "sites\n");
}

#[test]
fn unwritable_places_fail_before_any_work() {
    let folder = tempdir().unwrap();
    let create = |name| Output::create(Some(&folder.path().join(name)));
    assert_error(
        create("no/sites.bed"),
        &["no/sites.bed: ", "folder does not exist"],
    );
    assert_error(create("new/"), &["new/: ", "directory"]);
    assert_error(create("."), &["cannot write"]);
}

#[test]
fn an_input_is_refused_as_output_under_any_name() {
    let folder = tempdir().unwrap();
    let [input, link, other, new] =
        ["a.fa", "b.fa", "c.bed", "d.bed"].map(|n| folder.path().join(n));
    fs::write(&input, "a").unwrap();
    fs::write(&other, "a").unwrap();
    fs::hard_link(&input, &link).unwrap();
    for same in [&input, &link, &folder.path().join("./a.fa")] {
        assert_error(
            Output::check_not_input(Some(same), [&other, &input]),
            &["overwrite an input", "a.fa"],
        );
    }
    for harmless in [None, Some(Path::new("-")), Some(&other), Some(&new)] {
        assert_eq!(Output::check_not_input(harmless, [&input]), Ok(()));
    }
}

#[cfg(unix)]
mod unix {
    use std::{
        fs::{File, Permissions},
        os::{
            fd::AsRawFd,
            unix::fs::{FileTypeExt, PermissionsExt, symlink},
        },
        process::Command,
    };

    use super::*;

    #[test]
    fn new_files_get_ordinary_permissions_and_old_ones_keep_theirs() {
        let folder = tempdir().unwrap();
        let [ordinary, ours] = ["a", "b"].map(|name| folder.path().join(name));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        fs::write(&ordinary, "").unwrap();
        write(&ours, "x").unwrap();
        assert_eq!(mode(&ours), mode(&ordinary));
        fs::set_permissions(&ours, Permissions::from_mode(0o640)).unwrap();
        write(&ours, "y").unwrap();
        assert_eq!(mode(&ours), 0o640);
    }

    #[test]
    fn links_are_followed_even_when_dangling() {
        let folder = tempdir().unwrap();
        let [link, target, circle] = ["link", "target", "circle"].map(|n| folder.path().join(n));
        symlink("target", &link).unwrap();
        for text in ["first", "second"] {
            write(&link, text).unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read_to_string(&target).unwrap(), text);
        }
        symlink("circle", &circle).unwrap();
        assert_error(write(&circle, "x"), &["circle: cannot write"]);
    }

    #[test]
    fn devices_are_written_in_place() {
        write(Path::new("/dev/null"), "x").unwrap();
        assert!(
            fs::metadata("/dev/null")
                .unwrap()
                .file_type()
                .is_char_device()
        );
    }

    #[test]
    fn an_open_descriptor_is_added_to_and_not_replaced() {
        let folder = tempdir().unwrap();
        let path = folder.path().join("log");
        let mut held = File::create(&path).unwrap();
        held.write_all(b"before ").unwrap();
        write(Path::new(&format!("/dev/fd/{}", held.as_raw_fd())), "ours").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "before ours");
    }

    #[test]
    fn a_fifo_is_streamed_and_its_closing_is_recognised() {
        let folder = tempdir().unwrap();
        let fifo = folder.path().join("fifo");
        assert!(
            Command::new("mkfifo")
                .arg(&fifo)
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(Output::check_not_input(Some(&fifo), [&fifo]), Ok(()));
        std::thread::scope(|scope| {
            let head = scope.spawn(|| {
                let mut head = [0; 4];
                File::open(&fifo).unwrap().read_exact(&mut head).unwrap();
                head
            });
            let error = write(&fifo, &"ACGT".repeat(1 << 20)).unwrap_err();
            assert!(error.is_broken_pipe(), "{error}");
            assert_eq!(
                std::io::Error::from(error).kind(),
                std::io::ErrorKind::BrokenPipe
            );
            assert_eq!(&head.join().unwrap(), b"ACGT");
        });
    }
}
