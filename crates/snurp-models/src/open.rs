//! From a name or some bytes to a model: built in, in our own file, or in another program's.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::{Architecture, BUILT_IN, BuiltIn, Error, Model, Result, file};

/// No network has more weights than fit in this.
const LARGEST_FILE: u64 = 1 << 30;

/// What a file's first bytes say that it is.
enum Kind {
    Own,
    Keras,
    PyTorch,
}

impl Kind {
    fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            // Our own file's length comes first, and could be any of the others, but its JSON follows.
            [_, _, _, _, _, _, _, _, b'{', ..] => Some(Self::Own),
            [0x89, b'H', b'D', b'F', ..] => Some(Self::Keras),
            [b'P', b'K', 3, 4, ..] | [0x80, 2..=5, ..] => Some(Self::PyTorch),
            _ => None,
        }
    }
}

/// A file's bytes, or only the first few if it is plainly no model.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("too large to be a model (over 1 GiB)");
    let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    if file.metadata()?.len() > LARGEST_FILE {
        return Err(too_large());
    }
    let mut content = snurp_seqio::decompressed(file)?.take(LARGEST_FILE);
    content.by_ref().take(16).read_to_end(&mut bytes)?;
    if Kind::of(&bytes).is_some() {
        content.read_to_end(&mut bytes)?;
    }
    if content.limit() == 0 {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

impl Model {
    /// A built-in model by name, or else a model file, compressed or not. A name that is both is
    /// an error.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        Self::open_among(name, BUILT_IN)
    }

    /// The same, with another list of built-in models.
    pub fn open_among(name: impl AsRef<Path>, built_in: &[BuiltIn]) -> Result<Self> {
        let path = name.as_ref();
        let name = path.display().to_string();
        if let Some(built_in) = built_in.iter().find(|built_in| built_in.name == name) {
            let is_another_model =
                |bytes: Vec<u8>| Kind::of(&bytes).is_some() && bytes != built_in.bytes;
            if path.is_file() && read(path).is_ok_and(is_another_model) {
                return Err(Error::Ambiguous { name });
            }
            return built_in.load();
        }
        match (read(path), Architecture::named(&name)) {
            (Ok(bytes), _) => Self::from_bytes(&bytes, &name),
            (Err(_), Ok(architecture)) => {
                let data = if architecture.reads_windows() {
                    "--dataset DIR"
                } else {
                    "--genome FASTA --annotation FILE"
                };
                Err(Error::Untrained { name, data })
            }
            (Err(cause), _) if cause.kind() == ErrorKind::NotFound => {
                let known: Vec<_> = built_in.iter().map(|built_in| built_in.name).collect();
                Err(Error::Unknown {
                    name,
                    known: known.join(", "),
                })
            }
            (Err(cause), _) => Err(Error::Read {
                path: path.into(),
                cause,
            }),
        }
    }

    /// Reads the bytes of a model file or, with the `foreign` feature, the Keras file of Deep
    /// Splicer or SpliceAI, or the PyTorch file of OpenSpliceAI. `name` is for messages.
    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Self> {
        let decoded = match Kind::of(bytes) {
            None | Some(Kind::Own) => file::decode(bytes),
            #[cfg(feature = "foreign")]
            Some(Kind::Keras) => crate::foreign::keras(bytes),
            #[cfg(feature = "foreign")]
            Some(Kind::PyTorch) => crate::foreign::pytorch(bytes),
            #[cfg(not(feature = "foreign"))]
            Some(Kind::Keras | Kind::PyTorch) => Err("a Keras or PyTorch file, which this build cannot read; turn on the `foreign` feature".into()),
        };
        // A cause may quote the file.
        decoded.map_err(|cause| Error::Format {
            name: name.into(),
            cause: cause.replace(char::is_control, " "),
        })
    }
}
