//! Block shapes, against inequalities that are written out for each.

use crate::worlds::*;
use query::{Phase, trace_ray};

/// Whether a shape holds a point of its unit cell.
type Model = Box<dyn Fn(DVec3) -> bool>;

/// The id of the first of [`shapes`].
const FIRST: u16 = 10;

/// Every built-in shape in every orientation, and a fence.
fn shapes() -> Vec<(MaterialShape, Model)> {
    let along = |face: Face, point: DVec3| (point - 0.5).dot(face.step().as_dvec3()) + 0.5;
    let mut all = Vec::<(_, Model)>::new();
    for base in Face::ALL {
        let height = move |point| along(base.opposite(), point);
        all.push((MaterialShape::slab(base), Box::new(move |point| height(point) < 0.5)));
        for facing in Face::ALL.into_iter().filter(|facing| facing.axis() != base.axis()) {
            let stairs = move |point| height(point) < 0.5 || along(facing, point) > 0.5;
            all.push((MaterialShape::stairs(base, facing).unwrap(), Box::new(stairs)));
            let ramp = move |point| height(point) < along(facing, point);
            all.push((MaterialShape::ramp(base, facing).unwrap(), Box::new(ramp)));
        }
    }
    let fence = [([0.4, 0.0, 0.4], [0.6, 1.0, 0.6]), ([0.0, 0.6, 0.45], [1.0, 0.8, 0.55])];
    let in_fence = move |point: DVec3| {
        let is_between = |&(min, max): &([f64; 3], [f64; 3])| {
            point.cmpgt(min.into()).all() && point.cmplt(max.into()).all()
        };
        fence.iter().any(is_between)
    };
    let parts = fence.map(|(min, max)| ShapePart::cuboid(min, max).unwrap());
    all.push((MaterialShape::from_parts(parts).unwrap(), Box::new(in_fence)));
    all
}

fn unit_corners() -> [DVec3; 8] {
    *ShapePart::cuboid([0.0; 3], [1.0; 3]).unwrap().corners()
}

/// A heap of cubes and shapes, across a border of bricks.
struct Heap {
    terrain: Snapshot,
    region: RegionBounds,
    models: Vec<Model>,
}

impl Heap {
    /// The lower half is the source's, if the grid is flat, and the rest is edits.
    fn new(grid: &Grid, rng: &mut Rng) -> Self {
        let (shapes, models): (Vec<_>, Vec<_>) = shapes().into_iter().unzip();
        let mut materials = materials();
        for (shape, id) in shapes.into_iter().zip(FIRST..) {
            materials.set(MaterialId(id), Material { shape, ..Material::default() }).unwrap();
        }
        let region = RegionBounds::new([-4; 3], [4; 3]);
        let pick = |cell| match rng.u8(..10) {
            0..4 => (cell, AIR),
            4 | 5 => (cell, ROCK),
            6 => (cell, MaterialId(FIRST + models.len() as u16 - 1)),
            _ => (cell, MaterialId(FIRST + rng.u16(..models.len() as u16))),
        };
        let (lower, upper): (Vec<_>, Vec<_>) =
            region.cells().map(pick).partition(|(cell, _)| cell.0.y < 1);
        let terrain =
            Terrain::builder(grid.clone(), Cube::from_cells(lower)).materials(materials).build();
        for (cell, material) in upper {
            terrain.apply(&Edit::cell(cell, material)).unwrap();
        }
        Self { terrain: terrain.snapshot(), region, models }
    }

    fn is_solid(&self, point: GridPoint) -> bool {
        let cell = point.cell();
        match self.terrain.get(cell) {
            MaterialId(id @ FIRST..) => {
                self.models[usize::from(id - FIRST)](point.0 - cell.0.as_dvec3())
            }
            id => id == ROCK,
        }
    }

    fn is_solid_at(&self, point: WorldPoint) -> bool {
        self.is_solid(self.terrain.grid().to_grid(point))
    }

    fn point(&self, rng: &mut Rng) -> WorldPoint {
        point_in(rng, self.terrain.grid(), &self.region.grown(1))
    }
}

fn heaps() -> impl Iterator<Item = (Heap, Rng)> {
    let grids = flat_grids().into_iter().chain([Planet::EARTH.grid(1.0).unwrap()]);
    grids.zip(1..).map(|(grid, seed)| {
        let mut rng = Rng::with_seed(seed);
        (Heap::new(&grid, &mut rng), rng)
    })
}

#[test]
fn a_point_is_in_a_material_only_within_its_shape() {
    for (heap, mut rng) in heaps() {
        for _ in 0..5000 {
            let point = heap.point(&mut rng);
            assert_eq!(
                heap.terrain.material_at(point) != AIR,
                heap.is_solid_at(point),
                "{point:?}"
            );
        }
    }
}

#[test]
fn a_ray_stops_where_a_march_first_changes_phase() {
    const STEP: f64 = 0.002;
    for (heap, mut rng) in heaps() {
        let size = heap.terrain.grid().voxel_size();
        let mut slopes = 0;
        for _ in 0..1500 {
            let (origin, direction) = (heap.point(&mut rng), vector(&mut rng).normalize());
            let starts_inside = heap.is_solid_at(origin);
            let phase = if starts_inside { Phase::Open } else { Phase::Solid };
            let has_changed =
                |distance: f64| heap.is_solid_at(origin + direction * distance) != starts_inside;
            let stop = trace_ray(&heap.terrain, phase, origin, direction, 6.0 * size);
            let end = stop.map_or(6.0 * size, |stop| stop.distance);
            let before = (0..).map(|step| f64::from(step) * STEP * size);
            assert!(
                !before.take_while(|&at| at < end - 1e-5).any(has_changed),
                "{origin:?} {direction}"
            );
            if starts_inside {
                let hit = heap.terrain.cast_ray(origin, direction, size).unwrap();
                assert_eq!((hit.distance, hit.face), (0.0, None));
            }
            let Some(stop) = stop else { continue };
            let beside = |side: f64| heap.is_solid_at(stop.point + stop.normal * side * 1e-5);
            assert_eq!([beside(1.0), beside(-1.0)], [starts_inside, !starts_inside], "{stop:?}");
            let of_face = heap.terrain.grid().normal(stop.cell, stop.face.unwrap(), stop.point);
            slopes += usize::from(of_face.dot(stop.normal) < 0.99);
        }
        assert!(slopes > 20, "{slopes}");
    }
}

#[test]
fn rays_along_grid_lines_and_through_corners_meet_a_floor_of_any_shape() {
    for grid in
        [Grid::flat(1.0), Grid::flat(0.1), Grid::planet(256.0, 1.0), Planet::EARTH.grid(1.0)]
    {
        let grid = grid.unwrap();
        let (down, forward) = (Face::NegY, Face::PosX);
        for (shape, height) in [
            (MaterialShape::slab(down), [0.5, 0.5]),
            (MaterialShape::slab(Face::PosY), [1.0, 1.0]),
            (MaterialShape::stairs(down, forward).unwrap(), [1.0, 1.0]),
            (MaterialShape::ramp(down, forward).unwrap(), [1.0, 0.5]),
        ] {
            let mut materials = Materials::default();
            materials.set(MaterialId(2), Material { shape, ..Material::default() }).unwrap();
            let terrain = Terrain::builder(grid.clone(), ()).materials(materials).build();
            terrain
                .apply(&Edit::cells(RegionBounds::new([-20, 0, -20], [20, 1, 20]), MaterialId(2)))
                .unwrap();
            for Cell(half_cells) in RegionBounds::new([-34, 0, -2], [3, 1, 3]).cells() {
                let place = grid.to_world(GridPoint(half_cells.as_dvec3() / 2.0));
                let hit = terrain.snapshot().surface(place).unwrap();
                let found = grid.height(hit.point) / grid.voxel_size();
                let expected = height[half_cells.x as usize % 2];
                // A ramp's slope is flat, and a small planet is not.
                assert!((found - expected).abs() < 0.003, "{found} at {half_cells} on {grid:?}");
                assert_eq!(
                    (hit.face, hit.material, hit.cell.0.y),
                    (Some(Face::PosY), MaterialId(2), 0)
                );
            }
        }
    }
}

#[test]
fn a_box_is_pushed_only_if_it_overlaps_and_sweeps_never_end_inside() {
    for (heap, mut rng) in heaps() {
        let size = heap.terrain.grid().voxel_size();
        let overlaps = |bounds: &WorldBox| {
            let steps = RegionBounds::new([0; 3], [9; 3]).cells();
            let inner = bounds.grown(-1e-5);
            steps
                .map(|step| inner.min + inner.size() * step.0.as_dvec3() / 8.0)
                .any(|point| heap.is_solid_at(point.into()))
        };
        let (mut in_shaped_cells, mut stopped) = (0, 0);
        for _ in 0..600 {
            let half = (vector(&mut rng).abs() * 0.15 + 0.02) * size;
            let bounds = WorldBox::around(heap.point(&mut rng), half);
            let push = heap.terrain.push_out_box(&bounds).unwrap();
            let free = bounds.translated(push);
            assert!(!overlaps(&free), "{bounds:?}");
            let cell = heap.terrain.grid().to_grid(free.center()).cell();
            in_shaped_cells += usize::from(heap.terrain.is_solid(cell));

            let sweep = heap.terrain.sweep_box(&free, vector(&mut rng) * size);
            assert!(!overlaps(&free.translated(sweep.motion)), "{free:?}");
            stopped += usize::from(!sweep.normals.is_empty());
        }
        assert!(in_shaped_cells > 50 && stopped > 100, "{in_shaped_cells} {stopped}");
    }
}

#[test]
fn merged_faces_enclose_just_the_solid() {
    for (heap, mut rng) in heaps() {
        let mut volume = 0.0;
        for face in heap.terrain.merged_faces(&heap.region) {
            let [a, b, c, d] = face.corners().map(|corner| corner.0);
            for [a, b, c] in [[a, b, c], [c, d, a]] {
                volume += a.dot(b.cross(c)) / 6.0;
                let normal = (b - a).cross(c - a).normalize();
                let within =
                    a + (b - a) * (0.1 + 0.3 * rng.f64()) + (c - a) * (0.1 + 0.3 * rng.f64());
                let beside = |side: f64| heap.is_solid(GridPoint(within + normal * side * 1e-6));
                assert_eq!([beside(1.0), beside(-1.0)], [false, true], "{face:?}");
            }
        }
        let volume_of = |cell| match heap.terrain.materials().get(heap.terrain.get(cell)) {
            material if !material.solid => 0.0,
            material => match material.shape.parts() {
                [] => 1.0,
                [_] => 0.5,
                [post, _] if post.corners()[0].x == 0.4 => 0.04 + 0.8 * 0.02,
                _ => 0.75,
            },
        };
        let expected: f64 = heap.region.cells().map(volume_of).sum();
        assert!((volume - expected).abs() < 1e-6, "{volume} against {expected}");
    }
}

#[test]
fn a_part_that_is_not_convex_or_leaves_its_cell_is_refused_with_its_cause() {
    let moved = |index: usize, to: [f64; 3]| {
        let mut corners = unit_corners();
        corners[index] = to.into();
        ShapePart::from_corners(corners).unwrap_err().to_string()
    };
    assert!(moved(7, [0.6; 3]).contains("convex"));
    assert!(moved(7, [1.0, 0.9, 1.0]).contains("flat faces"));
    assert!(moved(7, [1.0, 1.5, 1.0]).contains("within its cell"));
    assert!(moved(0, [f64::NAN; 3]).contains("within its cell"));
    let mirrored = unit_corners().map(|corner| corner.with_x(1.0 - corner.x));
    assert!(ShapePart::from_corners(mirrored).unwrap_err().to_string().contains("in order"));
    assert!(
        ShapePart::cuboid([0.0; 3], [1.0, 0.0, 1.0]).unwrap_err().to_string().contains("thick")
    );
    assert!(ShapePart::from_corners(unit_corners().map(|corner| corner * DVec3::Y)).is_err());
    assert!(ShapePart::cuboid([f64::NAN; 3], [1.0; 3]).is_err());
    assert!(MaterialShape::from_parts([]).is_err());
    assert!(MaterialShape::ramp(Face::NegY, Face::PosY).is_err());

    let pyramid = unit_corners()
        .map(|corner| if corner.y > 0.0 { DVec3::new(0.5, 1.0, 0.5) } else { corner });
    assert!(ShapePart::from_corners(pyramid).is_ok());
    let whole = ShapePart::from_corners(unit_corners()).unwrap();
    assert!(MaterialShape::from_parts([whole]).unwrap().is_cube());
}

#[test]
fn the_space_over_a_slope_stays_open_when_another_part_stands_in_it() {
    let ramp = |facing| MaterialShape::ramp(Face::NegY, facing).unwrap().parts()[0].clone();
    let post = ShapePart::cuboid([0.4, 0.0, 0.4], [0.6, 1.0, 0.6]).unwrap();
    for (other, height) in [(post, 0.25), (ramp(Face::PosZ), 0.75)] {
        let shape = MaterialShape::from_parts([ramp(Face::PosX), other]).unwrap();
        let mut materials = materials();
        materials.set(MaterialId(FIRST), Material { shape, ..Material::default() }).unwrap();
        let terrain = Terrain::builder(Grid::flat(1.0).unwrap(), ()).materials(materials).build();
        terrain.apply(&Edit::cell(Cell::new(0, 0, 0), MaterialId(FIRST))).unwrap();
        let hit = terrain.cast_ray([0.25, 2.0, 0.75], DVec3::NEG_Y, 5.0).unwrap();
        assert!((hit.point.0.y - height).abs() < 1e-9, "{hit:?}");
    }
}
