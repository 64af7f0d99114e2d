use snurp_models::Model;
use snurp_train::genomes::{self, Source, SourceFiles};
use snurp_train::{Length, Method, RecipeFile, Run};

use crate::{check_repeats, excerpt, quiet, run};

fn sources() -> [Source; 1] {
    let [genome, annotation] = excerpt();
    [SourceFiles {
        name: Some("excerpt".into()),
        genome,
        annotation,
        ..Default::default()
    }
    .read()
    .unwrap()]
}

fn top_k(model: &Model) -> f64 {
    model.card.provenance.validation["excerpt"]["in_gene"]["top_k"]
        .as_f64()
        .unwrap()
}

#[test]
fn a_short_run_learns_sites_and_fits_a_threshold_on_sequence_that_it_held_out() {
    let model = genomes::train(&run("snurpnet", 150), &sources(), &mut quiet).unwrap();
    assert!(top_k(&model) > 0.5, "{}", top_k(&model));
    assert!(model.card.fitted && (0.001..0.05).contains(&model.card.site_share.unwrap()));
    assert_eq!(model.card.provenance.history.as_array().unwrap().len(), 5);
}

#[test]
fn runs_repeat_and_resume_exactly() {
    let sources = sources();
    check_repeats(run("snurpnet", 10), 5, |run, observer| {
        genomes::train(run, &sources, observer)
    });
}

#[test]
fn training_can_start_from_a_model() {
    let run = Run {
        init: Some(Model::open("eukaryote").unwrap()),
        ..run("snurpnet", 2)
    };
    assert!(top_k(&genomes::train(&run, &sources(), &mut quiet).unwrap()) > 0.7);
}

#[test]
fn a_recipe_file_changes_only_what_it_names_and_a_mistyped_key_has_its_line() {
    let parse = |text| RecipeFile::parse(text, "r.toml", |path| path.into());
    let file = parse("architecture = { name = 'deep-splicer', dropout = 0.1 }\n[training]\noptimiser = { name = 'nadam' }").unwrap();
    let recipe = file.run(run("snurpnet", 1).architecture).unwrap().recipe;
    assert_eq!(
        (recipe.optimiser, recipe.length, recipe.l1),
        (Method::Nadam, Length::Epochs(10), 7e-5)
    );
    let message = parse("seed = 1\n[[source]]\ngenom = 'a.fa'")
        .unwrap_err()
        .to_string();
    assert!(
        message.starts_with("r.toml:3: unknown field `genom`"),
        "{message}"
    );
    let message = parse("[training]\nrate = 0.1\nbach = 3")
        .unwrap()
        .run(run("snurpnet", 1).architecture)
        .unwrap_err()
        .to_string();
    assert!(
        message.starts_with("r.toml:3: unknown field `bach`"),
        "{message}"
    );
}

#[test]
fn fine_tuning_is_short_and_gentle_unless_the_file_says_otherwise() {
    let init = Model::open("eukaryote").unwrap();
    let file = RecipeFile::parse("[training]\nlength = { steps = 7 }", "r.toml", |path| {
        path.into()
    })
    .unwrap();
    let [default, told] = [RecipeFile::default(), file].map(|file| {
        file.run_from(init.card.architecture.clone(), init.clone())
            .unwrap()
            .recipe
    });
    assert_eq!(
        [(default.length, default.rate), (told.length, told.rate)],
        [(Length::Steps(1000), 0.001), (Length::Steps(7), 0.001)]
    );
}

#[test]
fn spliceai_learns_sites_and_its_runs_repeat() {
    let (sources, mut run) = (
        sources(),
        Run::new(serde_json::from_str(r#"{"name": "spliceai", "context": 80}"#).unwrap()),
    );
    (
        run.recipe.length,
        run.recipe.batch,
        run.recipe.crop,
        run.recipe.rate,
    ) = (Length::Steps(250), 8, 1000, 0.003);
    let model = genomes::train(&run, &sources, &mut quiet).unwrap();
    assert!(top_k(&model) > 0.3, "{}", top_k(&model));
    run.recipe.length = Length::Steps(4);
    check_repeats(run, 2, |run, observer| {
        genomes::train(run, &sources, observer)
    });
}
