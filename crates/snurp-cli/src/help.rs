//! The command line as a whole, and its first page of help.

use clap::{CommandFactory, Parser};

use crate::commands::Command;
use crate::exit;

const GROUPS: [(&str, &[&str]); 4] = [
    (
        "Predict",
        &["scan", "exons", "variants", "classify", "merge"],
    ),
    ("Train", &["dataset", "train"]),
    ("Inspect", &["evaluate", "explain", "models"]),
    ("Set up", &["completions", "man"]),
];

/// Find splice sites in DNA
#[derive(Parser)]
#[command(name = "snurp", version)]
#[command(after_help = format!("Example:\n  snurp scan genome.fa.gz -o sites.bed\n\n{}", exit::HELP))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// Print nothing but results and errors
    #[arg(short, long, global = true, display_order = 100)]
    pub quiet: bool,
}

/// The definition, with its subcommands listed by group.
pub fn command() -> clap::Command {
    let command = Cli::command();
    let (header, literal) = (
        *command.get_styles().get_header(),
        *command.get_styles().get_literal(),
    );
    let mut groups = String::new();
    for (title, names) in GROUPS {
        groups += &format!("{header}{title}:{header:#}\n");
        for found in names
            .iter()
            .filter_map(|name| command.find_subcommand(name))
        {
            let about = found.get_about().cloned().unwrap_or_default();
            groups += &format!("  {literal}{:<13}{literal:#}{about}\n", found.get_name());
        }
        groups.push('\n');
    }
    command.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{header}Options:{header:#}\n{{options}}{{after-help}}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_a_group_and_has_an_example() {
        command().debug_assert();
        for command in command().get_subcommands() {
            let (name, after) = (
                command.get_name(),
                command.get_after_help().unwrap().to_string(),
            );
            assert!(GROUPS.iter().any(|group| group.1.contains(&name)), "{name}");
            assert!(after.contains(&format!("snurp {name} ")), "{name}");
            for example in after.lines().skip(1) {
                let words = example.split_whitespace().take_while(|word| *word != ">");
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
