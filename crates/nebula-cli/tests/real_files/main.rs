//! Other people's files, which are not part of the project. They lie in the folder that `NEBULA_DATA`
//! names, or else in `../shared/data` beside the checkout. With neither, these tests show as ignored.

mod flat;
mod planets;
#[path = "../cli/program.rs"]
mod program;
#[path = "../cli/resting.rs"]
mod resting;

use libtest_mimic::{Arguments, Trial};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn folder() -> Option<PathBuf> {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    std::env::var_os("NEBULA_DATA").map(PathBuf::from).or(beside.exists().then_some(beside))
}

/// The path of a file, which must be there.
fn data(name: &str) -> String {
    let path = folder().expect("NEBULA_DATA names the folder of real files").join(name);
    let path = path.canonicalize().unwrap_or_else(|cause| panic!("{}: {cause}", path.display()));
    path.to_str().unwrap().into()
}

macro_rules! trials {
    ($($module:ident::$test:ident,)*) => {
        [$(Trial::test(concat!(stringify!($module), "::", stringify!($test)), || {
            $module::$test();
            Ok(())
        }),)*]
    };
}

fn main() -> ExitCode {
    let trials = trials![
        flat::voxel_scenes_give_their_figures_and_hold_bodies,
        flat::height_maps_give_their_figures_and_hold_bodies,
        flat::the_top_of_an_srtm_tile_is_at_its_true_distance,
        flat::a_model_is_a_body_that_rests_on_its_base,
        flat::minecraft_regions_give_their_figures_and_bodies_rest_in_their_caves,
        planets::bodies_rest_on_the_real_earth_and_mars,
        planets::geotiffs_give_their_figures,
        planets::olympus_mons_is_where_it_belongs,
    ];
    let trials = trials.map(|trial| trial.with_ignored_flag(folder().is_none()));
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}
