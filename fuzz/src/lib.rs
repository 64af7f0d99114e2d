//! One check for each parser. It reads any bytes, uses whatever they give as a command would, and
//! says whether they were accepted. A refusal must be one line, and nothing may panic.

mod models;
mod text;

use std::fmt::Display;

pub use models::{checkpoint, model};
pub use text::{annotation, bed, fasta, vcf};

/// The value, or nothing if the error is fit to show.
fn accepted<T>(outcome: Result<T, impl Display>) -> Option<T> {
    outcome
        .map_err(|error| {
            let message = error.to_string();
            assert!(
                !message.is_empty() && !message.contains(char::is_control),
                "{message:?}"
            );
        })
        .ok()
}
