//! The machine, and running other programs on it, cargo among them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use snurp::Device;

use crate::workspace;

pub fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// Cargo's target folder, which this program runs from.
pub fn target_folder() -> Result<PathBuf> {
    Ok(std::env::current_exe()?
        .ancestors()
        .nth(2)
        .context("this program is not in a target folder")?
        .into())
}

/// Builds packages for release with a device's feature, and gives the folder of their programs.
pub fn build(packages: &[&str], device: Device) -> Result<PathBuf> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo
        .current_dir(workspace())
        .args(["build", "--release"])
        .args(
            packages
                .iter()
                .map(|package| format!("--package={package}")),
        );
    run(cargo.args((device != Device::Cpu).then(|| format!("--features={device}"))))?;
    Ok(target_folder()?.join("release"))
}

/// A field of Linux's description of the processor, such as `model name`.
pub fn processor(field: &str) -> Option<String> {
    let text = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields
        .find(|(key, _)| key.trim() == field)
        .map(|(_, value)| value.trim().into())
}

/// Replaces the part of a page of the manual that `task` writes.
pub fn write_page(page: &str, task: &str, tables: &str) -> Result<()> {
    let (opening, closing) = (
        format!("<!-- cargo xtask {task} writes from here -->\n"),
        "<!-- to here -->\n",
    );
    let path = workspace().join("docs").join(page);
    let text = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let parts = text
        .split_once(&opening)
        .and_then(|(before, rest)| Some((before, rest.split_once(closing)?.1)));
    let (before, after) = parts.with_context(|| format!("{} lacks its markers", path.display()))?;
    Ok(std::fs::write(
        path,
        [before, &opening, tables, closing, after].concat(),
    )?)
}

/// The `snurp` command: the one given, or else one built now.
pub fn snurp(given: Option<&Path>, device: Device) -> Result<PathBuf> {
    match given {
        Some(path) => Ok(std::path::absolute(path)?),
        None => Ok(build(&["snurp-cli"], device)?.join("snurp")),
    }
}
