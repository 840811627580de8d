use super::*;
use nebula_terrain::io::WorldFile;
use nebula_terrain::{Grid, Level};
use std::path::Path;
use std::sync::Arc;

/// It looks straight down at level ground, and saves into `folder`.
fn game(folder: &Path) -> Game {
    let scene = Scene::new(Grid::flat(1.0).unwrap(), Arc::new(Level));
    let file = WorldFile::create(folder.join("world.nebula")).unwrap();
    let mut game = Game::new(scene, Saves::of(Some(file))).unwrap();
    let eye = WorldPoint(DVec3::new(0.5, 5.0, 0.5));
    game.camera = Camera::new(game.terrain().grid(), eye, 0.0, -1.57);
    game
}

fn depth(game: &Game) -> f64 {
    -game.terrain().surface_height(game.camera.eye).unwrap()
}

#[test]
fn a_load_asks_before_it_drops_digs_and_only_then() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game(folder.path());
    [Action::Dig, Action::Save, Action::Load].into_iter().for_each(|action| game.act(action));
    assert_eq!((game.question(), game.notice.as_str()), (None, "loaded"));
    let saved = depth(&game);

    game.act(Action::Dig);
    let dug = depth(&game);
    assert!(dug > saved && saved > 0.0);
    for between in [Action::ThrowBox, Action::Quit] {
        [Action::Load, between].into_iter().for_each(|action| game.act(action));
    }
    game.act(Action::Load);
    game.dismiss_question();
    game.act(Action::Load);
    assert!(game.question().unwrap().contains("F9") && !game.has_quit);
    assert_eq!(depth(&game), dug);

    game.act(Action::Load);
    assert_eq!((game.question(), depth(&game)), (None, saved));
    game.act(Action::Quit);
    assert!(game.has_quit);
}

#[test]
fn a_switch_of_surface_keeps_the_digs_and_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game(folder.path());
    [Action::Dig, Action::Save, Action::SwitchSurface]
        .into_iter()
        .for_each(|action| game.act(action));
    let dug = depth(&game);
    assert!(dug > 2.0 && dug.fract() != 0.0, "{dug}");
    game.act(Action::Place);
    let filled = depth(&game);
    [Action::Save, Action::Load].into_iter().for_each(|action| game.act(action));
    assert_eq!((game.notice.as_str(), depth(&game)), ("loaded", filled));
    assert!(filled < dug);
}

#[test]
fn the_rover_goes_where_the_camera_looks() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game(folder.path());
    [Action::SwitchSurface, Action::DriveOrFly].into_iter().for_each(|action| game.act(action));
    (0..600).for_each(|_| game.advance(DVec3::NEG_Z, 1.0 / 60.0));
    let eye = game.camera.eye.0;
    assert!(eye.z < -70.0 && eye.x.abs() < 2.0 && eye.y > 2.0, "{eye}");
    assert_eq!(game.shapes().count(), 5);
    game.act(Action::DriveOrFly);
    assert_eq!((game.mode(), game.shapes().count()), ("flying", 0));
}

#[test]
fn digs_that_a_save_failed_to_write_are_still_unsaved() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = game(folder.path());
    game.act(Action::Dig);
    folder.close().unwrap();
    game.act(Action::Save);
    game.act(Action::Quit);
    assert!(game.question().is_some() && !game.has_quit);
    game.act(Action::Quit);
    assert!(game.has_quit);
}
