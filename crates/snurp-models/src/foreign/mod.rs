//! Other programs' checkpoints. Only tensors are read; nothing in a file is run.

mod keras;
mod pytorch;

use snurp_core::Network;

pub(crate) use self::pytorch::decode as pytorch;
use crate::architectures::spliceai::{CONTEXTS, Config, UNITS};
use crate::{Architecture, Card, Model, Purpose};

/// What is wrong with the file, for a message that names it.
type Result<T> = std::result::Result<T, String>;

/// Reads a Keras file.
pub(crate) fn keras(bytes: &[u8]) -> Result<Model> {
    // With overflow checks, hdf5-reader panics on some damaged sizes.
    std::panic::catch_unwind(|| keras::decode(bytes))
        .unwrap_or_else(|_| Err(keras::damaged("a size is impossible")))
}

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

/// The network of a card that a file's shapes imply, unless it has more weights than the file has bytes.
fn network(card: &Card, file: &[u8]) -> Result<Network> {
    let network = card
        .network(Purpose::Predict)
        .map_err(|error| error.to_string())?;
    match network.weight_count() {
        count if count > file.len() => Err(format!(
            "its tensors claim {count} values, more than its {} bytes could hold; copy it again",
            file.len()
        )),
        _ => Ok(network),
    }
}
