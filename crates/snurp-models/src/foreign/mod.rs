//! Other programs' checkpoints. Only tensors are read; nothing in a file is run.

pub(crate) mod keras;
pub(crate) mod pytorch;

use crate::architectures::spliceai::{CONTEXTS, Config, UNITS};
use crate::{Architecture, Card};

/// What is wrong with the file, for a message that names it.
type Result<T> = std::result::Result<T, String>;

/// The card of a SpliceAI network with so many batch norms, if there is one.
fn spliceai_card(norms: usize, config: Config, maker: &str) -> Option<Card> {
    let groups = norms
        .is_multiple_of(2 * UNITS)
        .then_some(norms / (2 * UNITS))?;
    let context = *CONTEXTS.get(groups.checked_sub(1)?)?;
    let mut card = Card::published(Architecture::SpliceAi(Config { context, ..config }));
    card.provenance.maker = maker.into();
    Some(card)
}
