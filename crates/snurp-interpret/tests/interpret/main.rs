//! The three methods, on random models, on a planted motif and on real sites.

mod deepshap;
mod findings;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use snurp_interpret::{Attributions, Explainer, Options, Subjects};
use snurp_models::Model;
use snurp_seqio::SiteKind;

fn random_codes(random: &mut Pcg64Mcg, length: usize) -> Vec<u8> {
    (0..length).map(|_| random.random_range(0..4)).collect()
}

/// Explains windows as donors.
fn explain(model: &Model, options: Options, windows: &[Vec<u8>]) -> Attributions {
    let explainer = Explainer::new(std::slice::from_ref(model), options).unwrap();
    let extent = explainer.extent(SiteKind::Donor).unwrap();
    let mut subjects = Subjects::new(SiteKind::Donor, extent);
    windows
        .iter()
        .for_each(|window| subjects.push_window("window", window, extent.offset, true));
    explainer.explain(&subjects, &|_| {}).unwrap()
}
