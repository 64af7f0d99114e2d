//! The models that this build has compiled in.

use std::path::Path;

use snurp_models::{BUILT_IN, BuiltIn, Model, Result};

/// The default model and, with the `zoo` feature, the others.
pub fn built_in() -> Vec<BuiltIn> {
    let all = BUILT_IN.iter().copied();
    #[cfg(feature = "zoo")]
    let all = all.chain(snurp_zoo::MODELS.iter().map(
        |&snurp_zoo::File {
             name,
             summary,
             limits,
             bytes,
         }| BuiltIn {
            name,
            summary,
            limits,
            bytes,
        },
    ));
    all.collect()
}

/// As [`Model::open`], but with all the [`built_in`] models.
///
/// ```
/// for model in snurp::built_in() {
///     assert!(snurp::open_model(model.name)?.card.fitted);
/// }
/// # Ok::<(), snurp::models::Error>(())
/// ```
pub fn open_model(name: impl AsRef<Path>) -> Result<Model> {
    Model::open_among(name, &built_in())
}
