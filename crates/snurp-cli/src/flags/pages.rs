//! The flags that ask for a report, and writing it.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use snurp::report::Report;
use snurp::seqio::{Error, Output};

use crate::files::Files;

#[derive(Args)]
#[group(id = "pages", multiple = true)]
pub struct Pages {
    /// Also write a self-contained page of figures
    #[arg(long, value_name = "HTML", help_heading = "Output")]
    report: Option<PathBuf>,

    /// Also write each figure to this folder, as SVG
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    figures: Option<PathBuf>,
}

/// A report's outputs, opened before the work so that a bad path shows at once.
pub struct OpenPages<'a> {
    page: Option<Output>,
    figures: Option<&'a Path>,
    files: &'a Files,
}

impl Pages {
    pub fn create<'a>(&'a self, files: &'a Files) -> Result<OpenPages<'a>> {
        let page = self
            .report
            .as_deref()
            .map(|path| files.create(Some(path)))
            .transpose()?;
        self.figures.iter().try_for_each(|folder| {
            std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))
        })?;
        Ok(OpenPages {
            page,
            figures: self.figures.as_deref(),
            files,
        })
    }
}

fn write(mut output: Output, text: &str) -> Result<()> {
    output.write_all(text.as_bytes())?;
    Ok(output.finish()?)
}

impl OpenPages<'_> {
    /// Makes the report and writes it, if one was asked for.
    pub fn finish(self, report: impl FnOnce() -> Result<Report>) -> Result<()> {
        if self.page.is_none() && self.figures.is_none() {
            return Ok(());
        }
        let report = report()?;
        for (folder, (slug, svg)) in self.figures.iter().cycle().zip(report.figures()) {
            write(
                self.files
                    .create(Some(&folder.join(format!("{slug}.svg"))))?,
                &svg,
            )?;
        }
        self.page.map_or(Ok(()), |page| write(page, &report.html()))
    }
}
