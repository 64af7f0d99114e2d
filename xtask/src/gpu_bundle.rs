//! One archive for a machine that has a GPU but no Rust.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use snurp::Device;

use crate::tools::{build, run};
use crate::workspace;

/// The bundle has the checkout's layout, so that this program finds the twins and the data in it.
const SCRIPT: &str = r#"#!/bin/sh
# Checks the GPU against the CPU, then times snurp beside the PyTorch that python3 has.
# Arguments, such as `--only dranetsplicer`, go to both.
set -e
cd "$(dirname "$0")"
./xtask parity --device DEVICE "$@"
./xtask peers --device DEVICE --snurp ./snurp --python "${PYTHON:-python3}" "$@"
"#;

pub fn write(device: Device, archive: &Path) -> Result<()> {
    ensure!(device != Device::Cpu, "a bundle is for cuda or wgpu");
    let (programs, folder) = (
        build(&["snurp-cli", "xtask"], device)?,
        tempfile::tempdir()?,
    );
    for program in ["snurp", "xtask"] {
        run(Command::new("strip")
            .arg(programs.join(program))
            .arg("-o")
            .arg(folder.path().join(program)))?;
    }
    std::fs::write(
        folder.path().join("run"),
        SCRIPT.replace("DEVICE", &device.to_string()),
    )?;
    let mut tar = Command::new("tar");
    tar.args([
        "--create",
        "--auto-compress",
        "--mode=a+rx",
        "--exclude=__pycache__",
        "--transform=s,^,snurp-gpu/,",
        "--file",
    ])
    .arg(archive);
    tar.arg("--directory")
        .arg(folder.path())
        .args(["run", "snurp", "xtask"]);
    run(tar
        .arg("--directory")
        .arg(workspace())
        .args(["benches/peers", "examples/data"]))?;
    eprintln!(
        "wrote {} ({:.1} MB); unpack it and start snurp-gpu/run",
        archive.display(),
        archive.metadata()?.len() as f64 / 1e6
    );
    Ok(())
}
