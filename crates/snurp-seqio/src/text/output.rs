//! Writing results so that a failure leaves no partial file.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Seek, Write},
    path::{Path, PathBuf},
};

use same_file::Handle;

use crate::{
    Error, Result,
    text::input::{self, is_standard},
};

/// A buffered destination for results: a file that appears only when it is complete, or a stream.
///
/// A regular file is drafted without a name and put in place by [`finish`](Self::finish), so an error,
/// a drop or a kill leaves nothing behind and an existing file unharmed. Symbolic links are followed,
/// an existing file keeps its permissions, and a name that ends in `.gz` or `.bgz` gets bgzip.
/// Standard output, devices and FIFOs are written as the bytes come.
///
/// Errors from `write` name the destination and keep their [`io::ErrorKind`]; as an [`Error`], ask
/// [`Error::is_broken_pipe`].
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("sites.bed");
/// let mut output = snurp_seqio::Output::create(Some(&path))?;
/// output.write_all(b"chr1\t5\t7\n")?;
/// assert!(!path.exists());
/// output.finish()?;
/// assert_eq!(std::fs::read(&path)?, b"chr1\t5\t7\n");
/// # Ok::<(), snurp_seqio::Error>(())
/// ```
pub struct Output {
    writer: BufWriter<Sink>,
    label: String,
}

enum Sink {
    Stream(Box<dyn Write + Send>),
    Draft {
        file: File,
        target: PathBuf,
        compress: bool,
    },
}

impl Output {
    /// Starts writing to `path`; `None` and `-` are standard output.
    ///
    /// # Errors
    /// If the file could not be written, so that this shows before any work is done.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let (sink, label) = match path.filter(|path| !is_standard(path)) {
            None => (
                Sink::Stream(Box::new(io::stdout())),
                "standard output".to_owned(),
            ),
            Some(path) => {
                let label = path.display().to_string();
                (
                    Sink::open(path).map_err(|error| failure(&label, &error))?,
                    label,
                )
            }
        };
        Ok(Self {
            writer: BufWriter::with_capacity(1 << 16, sink),
            label,
        })
    }

    /// Refuses an `output` that is one of the `inputs`, under any name or link, or on standard input;
    /// or that is the index of one.
    pub fn check_not_input(
        output: Option<&Path>,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<()> {
        // Only regular files can be lost, and opening a FIFO to identify it would block.
        let identify = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
        let Some(output) = output.filter(|path| !is_standard(path)) else {
            return Ok(());
        };
        let Some(written) = identify(output) else {
            return Ok(());
        };
        for path in inputs {
            let path = path.as_ref();
            let mut files = ["", "fai", "gzi"]
                .map(|ending| path.with_added_extension(ending))
                .into_iter();
            let is_written = |file: &PathBuf| {
                let read = if is_standard(file) {
                    Handle::stdin().ok()
                } else {
                    identify(file)
                };
                read.as_ref() == Some(&written)
            };
            if let Some(input) = files.find(is_written) {
                let input = input::label(&input);
                let cause =
                    format!("the output would overwrite an input ({input}); choose another name");
                return Err(Error::new(cause).in_file(output.display()));
            }
        }
        Ok(())
    }

    /// Writes what is buffered, and puts the file in place.
    pub fn finish(self) -> Result<()> {
        Self::finish_all(vec![self])
    }

    /// Finishes files that belong together. None is put in place until all have been written.
    pub fn finish_all(outputs: Vec<Self>) -> Result<()> {
        let mut copies = Vec::new();
        for mut output in outputs {
            output.flush()?;
            if let Sink::Draft {
                file,
                target,
                compress,
            } = output.writer.get_mut()
            {
                let copy = copy_beside(file, target, *compress)
                    .map_err(|error| failure(&output.label, &error))?;
                copies.push((copy, std::mem::take(target), output.label));
            }
        }
        for (copy, target, label) in copies {
            copy.persist(target)
                .map_err(|error| failure(&label, &error.error))?;
        }
        Ok(())
    }

    pub(crate) fn is_stream(&self) -> bool {
        matches!(self.writer.get_ref(), Sink::Stream(_))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer
            .write(bytes)
            .map_err(|error| failure(&self.label, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer
            .flush()
            .map_err(|error| failure(&self.label, &error))
    }
}

fn failure(label: &str, error: &io::Error) -> io::Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "cannot write: its folder does not exist".to_owned(),
        _ => format!("cannot write: {error}"),
    };
    Error::from(io::Error::new(error.kind(), cause))
        .in_file(label)
        .into()
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        let append = || File::options().append(true).open(path);
        match fs::metadata(path) {
            Ok(found) if !found.is_file() => return Ok(Self::Stream(Box::new(append()?))),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            _ => {}
        }
        // `metadata` has refused any loop of links.
        let mut target = path.to_owned();
        loop {
            let folder = folder_of(&target).canonicalize()?;
            // `/dev/stdout` and its like stand for a file that the shell holds open.
            if folder == Path::new("/dev/fd")
                || (folder.starts_with("/proc") && folder.ends_with("fd"))
            {
                return Ok(Self::Stream(if target.ends_with("1") {
                    Box::new(io::stdout())
                } else {
                    Box::new(append()?)
                }));
            }
            match fs::read_link(&target) {
                Ok(next) => target = folder.join(next),
                Err(_) => break,
            }
        }
        if path.exists() {
            // A rename would replace even a write-protected file.
            append()?;
        }
        let file = tempfile::tempfile_in(folder_of(&target))?;
        let compress = path
            .extension()
            .is_some_and(|end| end == "gz" || end == "bgz");
        Ok(Self::Draft {
            file,
            target: std::path::absolute(target)?,
            compress,
        })
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::Draft { file, .. } => file,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Copies the nameless `draft` beside `target`, to be renamed over it.
fn copy_beside(
    draft: &mut File,
    target: &Path,
    compress: bool,
) -> io::Result<tempfile::NamedTempFile> {
    // Made like any new file, and so with its permissions: tempfile's own are private.
    let mut copy =
        tempfile::Builder::new().make_in(folder_of(target), |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(target) {
        copy.as_file().set_permissions(existing.permissions())?;
    }
    draft.rewind()?;
    if compress {
        let mut writer = noodles_bgzf::io::Writer::new(copy.as_file_mut());
        io::copy(draft, &mut writer)?;
        writer.finish()?;
    } else {
        io::copy(draft, copy.as_file_mut())?;
    }
    // A network file system may tell of a full disk only now.
    copy.as_file().sync_data()?;
    Ok(copy)
}
