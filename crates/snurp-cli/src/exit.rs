//! How a command ends: its last message, and its exit status.

use std::fmt;
use std::io;
use std::process::ExitCode;

use anyhow::{Error, Result};
use snurp::{datasets, models, seqio, train};

use crate::reporter::Reporter;

const DATA: u8 = 1;
/// The same as clap's.
const USAGE: u8 = 2;
/// What a shell gives for Ctrl-C.
pub const INTERRUPTED: u8 = 130;

pub const HELP: &str = "Exit status:
  0    success, or whatever read the output closed it
  1    a file or the device is at fault
  2    the command line is at fault
  130  training was interrupted";

#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// The error for a command line that is wrong whatever the files hold.
pub fn usage<T>(message: impl ToString) -> Result<T> {
    Err(Usage(message.to_string()).into())
}

fn is_usage(error: &Error) -> bool {
    error.is::<Usage>()
        || matches!(error.downcast_ref(), Some(models::Error::Untrained { .. }))
        || matches!(
            error.downcast_ref(),
            Some(datasets::windows::Error::Settings(_))
        )
}

/// Whether whatever read our output has gone away, as `head` does once it has enough.
fn is_broken_pipe(error: &Error) -> bool {
    let file = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(snurp::Error::File(file)), _) | (_, Some(train::Error::File(file))) => Some(file),
        _ => error.downcast_ref(),
    };
    file.is_some_and(seqio::Error::is_broken_pipe)
        || error
            .downcast_ref()
            .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Says what went wrong, if anything did.
pub fn status(outcome: Result<()>) -> ExitCode {
    let (opening, error, status) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(error) if is_broken_pipe(&error) => return ExitCode::SUCCESS,
        Err(error) if is_usage(&error) => ("error: ", error, USAGE),
        Err(error) if matches!(error.downcast_ref(), Some(train::Error::Stopped { .. })) => {
            ("", error, INTERRUPTED)
        }
        Err(error) => ("error: ", error, DATA),
    };
    Reporter::new(false).note(format!("{opening}{error}"));
    status.into()
}
