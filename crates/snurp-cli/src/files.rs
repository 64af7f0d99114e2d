//! A command's files, kept from harming one another.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use snurp::datasets::windows::Dataset;
use snurp::seqio::Output;

use crate::exit::usage;

const STANDARD: &str = "-";

pub struct Files {
    read: Vec<PathBuf>,
    written: RefCell<Vec<PathBuf>>,
}

impl Files {
    /// A folder among the `inputs` stands for the files of a data set.
    pub fn reading(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let mut read = Vec::new();
        for input in inputs {
            match input.as_ref() {
                folder if folder.is_dir() => read.extend(Dataset::files(folder)),
                file => read.push(file.into()),
            }
        }
        if read.iter().filter(|path| *path == STANDARD).count() > 1 {
            return usage("only one input can be standard input");
        }
        Ok(Self {
            read,
            written: RefCell::default(),
        })
    }

    /// Fails if writing `path` would replace an input, or another output. `None` is standard output.
    pub fn claim(&self, path: Option<&Path>) -> Result<()> {
        Output::check_not_input(path, &self.read).or_else(usage)?;
        let path = path.unwrap_or(STANDARD.as_ref());
        let absolute = std::path::absolute(path)?;
        if self.written.borrow().contains(&absolute) {
            return usage(format!(
                "{}: two outputs are the same file; give each its own",
                path.display()
            ));
        }
        self.written.borrow_mut().push(absolute);
        Ok(())
    }

    /// Claims `path`, and starts to write it.
    pub fn create(&self, path: Option<&Path>) -> Result<Output> {
        self.claim(path)?;
        Ok(Output::create(path)?)
    }
}
