//! A map comes out the right way up, and in the right place.

use crate::writer::*;
use nebula_io::WorldFile;
use nebula_voxel::glam::DVec2;
use nebula_voxel::{Georeference, Grid, HeightMap, LatLon, Planet, Terrain};
use tiff::tags::Tag;

/// For each value of TIFF's Orientation from 1: the steps to the east and south along a stored row, and
/// from one row to the next.
const ORIENTATIONS: [[[i32; 2]; 2]; 8] = [
    [[1, 0], [0, 1]],
    [[-1, 0], [0, 1]],
    [[-1, 0], [0, -1]],
    [[1, 0], [0, -1]],
    [[0, 1], [1, 0]],
    [[0, 1], [-1, 0]],
    [[0, -1], [-1, 0]],
    [[0, -1], [1, 0]],
];

#[test]
fn all_eight_orders_of_samples_give_the_same_map() {
    for (steps, orientation) in ORIENTATIONS.into_iter().zip(1..) {
        let [along, down] = steps.map(|step| DVec2::from(step.map(f64::from)));
        let corner = (-along - down).max(DVec2::ZERO) * DVec2::new(WIDTH as f64, HEIGHT as f64);
        let size = if along.x == 0.0 { [HEIGHT, WIDTH] } else { [WIDTH, HEIGHT] };
        let image = Image::of_floats(size, |column, row| {
            let place = corner + along * (column as f64 + 0.5) + down * (row as f64 + 0.5);
            slope(place.x as usize, place.y as usize)
        });
        assert_is_slope(&image.clone().with(Tag::Orientation, orientation).map());

        let degrees = DVec2::new(0.25, -0.125);
        let corner = DVec2::new(7.0, 46.0) + corner * degrees;
        let image =
            image.transformed(corner.into(), (along * degrees).into(), (down * degrees).into());
        let map = image.with_keys(&[GEOGRAPHIC]).map();
        assert_is_slope(&map);
        let place =
            Georeference::Degrees { first: LatLon::new(45.9375, 7.125), step: [0.25, 0.125] };
        assert_eq!((map.georeference(), map.skew()), (Some(place), [0.0; 2]));
    }
}

#[test]
fn a_negative_pixel_scale_is_south_up() {
    let image = Image::of_shorts(|x, y| slope(x, HEIGHT - 1 - y)).placed([5e5, 5e6], 30.0);
    assert_is_slope(&image.with_reals(Tag::ModelPixelScaleTag, &[30.0, -30.0, 0.0]).map());
}

#[test]
fn grads_from_paris_become_degrees_from_greenwich() {
    let image = Image::of_shorts(slope).placed([9.5, 50.5], 1.0);
    let in_grads = [GEOGRAPHIC, (2054, 9105)];
    for image in [
        image.clone().with_keys(&[GEOGRAPHIC, (2048, 4807), (2054, 9105)]),
        image.with_all_keys(&in_grads, &[(2061, 2.596_921_3)]),
    ] {
        let Some(Georeference::Degrees { first, step }) = image.map().georeference() else {
            panic!()
        };
        assert_eq!((first.latitude, step), (45.0, [0.9; 2]));
        assert!((first.longitude - 11.337_229).abs() < 1e-6, "{first:?}");
    }
}

/// Turned about its corner, with a function from its columns and rows to places.
fn turned(degrees: f64, corner: DVec2) -> (HeightMap, impl Fn(f64, f64) -> LatLon) {
    let along = DVec2::from_angle(-degrees.to_radians()) * 0.001;
    let down = -along.perp();
    let image = Image::of_shorts(slope).transformed(corner.into(), along.into(), down.into());
    let place = move |x: f64, y: f64| {
        let place = corner + along * (x + 0.5) + down * (y + 0.5);
        LatLon::new(place.y, place.x)
    };
    (image.with_keys(&[GEOGRAPHIC]).map(), place)
}

fn saved_and_opened(terrain: &Terrain) -> Terrain {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.nebula");
    WorldFile::create(&path).unwrap().save(&terrain.snapshot()).unwrap();
    WorldFile::open(&path).unwrap().terrain().unwrap()
}

#[test]
fn a_turned_map_lies_in_its_place_on_a_planet_and_in_a_saved_one() {
    let grid = Planet::EARTH.grid(1.0).unwrap();
    for (degrees, corner) in
        [(20.0, [7.0, 46.0]), (-44.0, [179.98, -3.0]), (110.0, [-70.0, 10.0]), (200.0, [7.0, 46.0])]
    {
        let (map, place) = turned(degrees, corner.into());
        map.check_fits(&grid).unwrap();
        let fresh = Terrain::new(grid.clone(), map);
        for terrain in [saved_and_opened(&fresh), fresh] {
            let height = |x, y| terrain.surface_height(grid.at(place(x, y), 0.0).unwrap()).unwrap();
            for (x, y) in [(0, 0), (59, 0), (0, 39), (59, 39), (17, 30), (41, 8)] {
                let found = height(x as f64, y as f64);
                assert!((found - slope(x, y)).abs() < 0.01, "{degrees}°, {x} {y}: {found}");
            }
            for (x, y) in [(-1.0, 20.0), (60.0, 20.0), (30.0, -1.0), (30.0, 40.0), (9000.0, 9000.0)]
            {
                assert!(height(x, y).abs() < 0.01, "{degrees}°, {x} {y}");
            }
        }
    }
}

#[test]
fn a_flat_world_has_the_maps_true_size_and_keeps_it_when_saved() {
    let map = Image::of_shorts(slope).placed([7.0, 60.02], 0.001).with_keys(&[GEOGRAPHIC]).map();
    let fresh = Terrain::new(Grid::flat(1.0).unwrap(), map);
    for terrain in [saved_and_opened(&fresh), fresh] {
        let height =
            |x: f64, y: f64| terrain.surface_height([(x + 0.5) * 55.6, 0.0, (y + 0.5) * 111.2]);
        assert_eq!(
            [height(0.0, 0.0), height(59.0, 0.0), height(59.0, 39.0)],
            [100.0, 218.0, 257.0].map(Some)
        );
        assert_eq!([height(60.0, 0.0), height(0.0, 40.0)], [None; 2]);
    }
}

#[test]
fn a_region_with_no_latitude_and_longitude_does_not_fit_a_planet() {
    let planet = Planet::EARTH.grid(1.0).unwrap();
    let plain = Image::of_shorts(slope);
    let control_points = [[0.0, 0.0, 0.0, 7.0, 46.0, 0.0], [60.0, 40.0, 0.0, 7.1, 45.9, 0.0]];
    for region in [
        plain.clone().placed([5e5, 5e6], 30.0).with_keys(&[PROJECTED]),
        plain.clone().transformed([5e5, 5e6], [28.0, 10.0], [10.0, -28.0]),
        plain.clone().with_reals(Tag::ModelTiepointTag, control_points.as_flattened()),
        plain.clone().with_keys(&[PROJECTED]),
    ] {
        assert!(region.map().check_fits(&planet).is_err());
        assert_eq!(region.map().check_fits(&Grid::flat(1.0).unwrap()), Ok(()));
    }
    assert_eq!(plain.map().check_fits(&planet), Ok(()));
}
