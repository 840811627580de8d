//! Random caves, and the same caves as a plain list of solids.

pub use super::shapes::convert::*;
pub use super::shapes::parry::math::{IVector, Pose, Real, Vector};
pub use super::shapes::parry::query::QueryDispatcher;
pub use super::shapes::parry::shape::{Shape, SharedShape};
pub use super::shapes::{TerrainDispatcher, TerrainShape};
use fastrand::Rng;
use nebula_shapes::f64::parry as exact;
use nebula_voxel::glam::DMat3;
use nebula_voxel::*;

/// How far an answer may be from the model's, in metres.
pub const TOLERANCE: Real = 1e-3;

const CELLS: i32 = 7;

pub struct Model {
    pub shape: TerrainShape,
    /// One for each solid cube, and for each part of a block shape.
    pub voxels: Vec<(Pose, SharedShape)>,
    pub size: Real,
    center: Vector,
    rng: Rng,
}

impl Model {
    pub fn all() -> impl Iterator<Item = Self> {
        let sheared =
            DMat3::from_cols(DVec3::X, DVec3::new(0.2, 0.9, -0.1), DVec3::new(0.5, 0.1, 0.9));
        let grids = [
            Grid::flat(1.0),
            Grid::flat(0.25).and_then(|g| g.with_origin([3.1, -2.0, 0.7])),
            Grid::sheared(sheared),
            Grid::planet(6371e3, 1.0),
        ];
        let boxes = [
            MaterialShape::slab(Face::NegY),
            MaterialShape::stairs(Face::PosY, Face::NegZ).unwrap(),
        ];
        let ramps = [(Face::NegY, Face::PosX), (Face::PosZ, Face::NegX)]
            .map(|(base, facing)| MaterialShape::ramp(base, facing).unwrap());
        let mixed = [&boxes[..], &ramps].concat();
        let shaped = [
            (Grid::flat(0.5), boxes.to_vec()),
            (Grid::flat(1.0), mixed.clone()),
            (Grid::planet(6371e3, 1.0), mixed),
        ];
        let worlds = grids.into_iter().map(|grid| (grid, Vec::new())).chain(shaped);
        worlds.zip(0..).map(|((grid, shapes), seed)| Self::new(grid.unwrap(), &shapes, seed))
    }

    /// Some cells in and over the caves get each of `shapes`.
    fn new(grid: Grid, shapes: &[MaterialShape], seed: u64) -> Self {
        let mut materials = Materials::default();
        for (id, shape) in (2..).zip(shapes.iter().cloned()) {
            materials.set(MaterialId(id), Material { shape, ..Material::default() }).unwrap();
        }
        let terrain = Terrain::builder(grid.clone(), ()).materials(materials).build();
        let mut rng = Rng::with_seed(seed);
        let region = RegionBounds::new([-CELLS; 3], [CELLS, 0, CELLS]);
        terrain.apply(&Edit::cells(region, MaterialId::ROCK)).unwrap();
        for round in 0..24 {
            let center =
                grid.to_world(Cell([(); 3].map(|()| rng.i32(-CELLS..CELLS)).into()).center());
            let radius = grid.voxel_size() * (0.5 + 2.0 * rng.f64());
            terrain.apply(&Edit::sphere(center, radius, MaterialId(round % 2))).unwrap();
        }
        for id in (2..2 + shapes.len() as u16).cycle().take(400) {
            let cell =
                Cell::new(rng.i32(-CELLS..CELLS), rng.i32(-CELLS..2), rng.i32(-CELLS..CELLS));
            terrain.apply(&Edit::cell(cell, MaterialId(id))).unwrap();
        }
        let origin = grid.to_world(GridPoint(DVec3::new(0.3, 1.0, -2.0)));
        let snapshot = terrain.snapshot();
        let solid = |(cell, part): (Cell, ShapePart)| {
            let corners =
                part.corners().map(|corner| grid.to_world(GridPoint(cell.0.as_dvec3() + corner)));
            let center = WorldPoint(corners[0].0.midpoint(corners[7].0));
            let corners = corners.map(|corner| narrow(corner - center));
            let is_cuboid = ShapePart::cuboid(part.corners()[0], part.corners()[7])
                .is_ok_and(|whole| whole == part);
            let shape = if grid.is_aligned() && is_cuboid {
                SharedShape::cuboid(corners[7].x, corners[7].y, corners[7].z)
            } else {
                SharedShape::convex_hull(&corners).unwrap()
            };
            (Pose::from_translation(narrow(center - origin)), shape)
        };
        let parts_of = |cell| {
            let parts = match snapshot.materials().get(snapshot.get(cell)).shape.parts() {
                [] => vec![ShapePart::cuboid([0.0; 3], [1.0; 3]).unwrap()],
                parts => parts.to_vec(),
            };
            parts.into_iter().map(move |part| (cell, part))
        };
        let around = RegionBounds::new([-CELLS - 5; 3], [CELLS + 5; 3]);
        let solid_cells = around.cells().filter(|&cell| snapshot.is_solid(cell));
        Self {
            voxels: solid_cells.flat_map(parts_of).map(solid).collect(),
            shape: TerrainShape::new(terrain, origin),
            size: narrow_real(grid.voxel_size()),
            center: narrow(grid.to_world(GridPoint::default()) - origin),
            rng,
        }
    }

    pub fn number(&mut self, low: Real, high: Real) -> Real {
        low + (high - low) * narrow_real(self.rng.f64())
    }

    pub fn vector(&mut self) -> Vector {
        [(); 3].map(|()| self.number(-1.0, 1.0)).into()
    }

    /// Mostly among the cells, and now and then far from them.
    pub fn point(&mut self) -> Vector {
        let reach = if self.rng.u8(..10) == 0 { 80.0 } else { 9.0 };
        self.center + self.vector() * reach * self.size
    }

    pub fn pose(&mut self) -> Pose {
        Pose::new(self.point(), self.vector() * 3.0)
    }

    pub fn body(&mut self, kind: usize) -> SharedShape {
        let [a, b, c] = [(); 3].map(|()| self.number(0.2, 1.2) * self.size);
        match kind % 9 {
            0 => SharedShape::ball(a),
            1 => SharedShape::cuboid(a, b, c),
            2 => SharedShape::capsule_y(a, b / 2.0),
            3 => SharedShape::cylinder(a, b),
            4 => SharedShape::cone(a, b),
            5 => SharedShape::convex_hull(&[(); 12].map(|()| self.vector() * self.size)).unwrap(),
            6 => SharedShape::round_cuboid(a, b, c, a / 4.0),
            7 => SharedShape::triangle(self.vector() * a, self.vector() * b, self.vector() * c),
            _ => {
                let mut part =
                    |kind| (Pose::new(self.vector() * a, self.vector()), self.body(kind));
                SharedShape::compound(vec![part(0), part(1), part(2)])
            }
        }
    }

    /// The least distance from a body to any voxel, and negative for an overlap.
    pub fn gap(&self, pose: &Pose, body: &dyn Shape) -> Real {
        if let Some(compound) = body.as_compound() {
            return compound
                .shapes()
                .iter()
                .map(|(at, part)| self.gap(&(pose * *at), &**part))
                .fold(Real::MAX, Real::min);
        }
        let reach = body.compute_local_bounding_sphere();
        let (middle, radius) = (pose * reach.center, reach.radius + 1.3 * self.size);
        let mut voxels = Vec::from_iter(&self.voxels);
        voxels.sort_by(|a, b| {
            a.0.translation.distance(middle).total_cmp(&b.0.translation.distance(middle))
        });
        voxels.into_iter().fold(Real::MAX, |least, (place, voxel)| {
            let is_near = place.translation.distance(middle) - radius < least;
            if is_near {
                least.min(convex_gap(&place.inv_mul(pose), &**voxel, body))
            } else {
                least
            }
        })
    }

    /// When a ray first is in a voxel.
    pub fn time_of_impact(&self, origin: Vector, direction: Vector, reach: Real) -> Option<Real> {
        let ray = exact::query::Ray::new(wide(origin), wide(direction));
        let cast = |(place, voxel): &(Pose, SharedShape)| {
            let (shape, simplex) =
                (Exact(&**voxel, place), &mut exact::query::gjk::VoronoiSimplex::new());
            exact::query::details::local_ray_intersection_with_support_map_with_params(
                &shape,
                simplex,
                &ray,
                wide_real(reach),
                true,
            )
        };
        self.voxels
            .iter()
            .filter_map(cast)
            .map(|hit| narrow_real(hit.time_of_impact))
            .reduce(Real::min)
    }

    /// The distance from a point to the nearest voxel, which is 0 inside one.
    pub fn distance_to(&self, point: Vector) -> Real {
        self.gap(&Pose::from_translation(point), &*SharedShape::ball(0.0)).max(0.0)
    }
}

/// A shape at a pose, as Parry's f64 build sees it. In f32 Parry would be too rough to judge by.
struct Exact<'a>(&'a dyn Shape, &'a Pose);

impl exact::shape::SupportMap for Exact<'_> {
    fn local_support_point(&self, direction: DVec3) -> DVec3 {
        let rotation = wide_rotation(self.1.rotation).normalize();
        let point = self
            .0
            .as_support_map()
            .unwrap()
            .local_support_point(narrow(rotation.inverse() * direction));
        rotation * wide(point) + wide(self.1.translation)
    }
}

fn convex_gap(pos12: &Pose, first: &dyn Shape, second: &dyn Shape) -> Real {
    let (first, second) = (Exact(first, &Pose::IDENTITY), Exact(second, pos12));
    let contact = exact::query::details::contact_support_map_support_map(
        &Default::default(),
        &first,
        &second,
        1e9,
    );
    // It gives up only on shapes that just touch.
    contact.map_or(0.0, |contact| narrow_real(contact.dist))
}

/// The distance from a point of a body's own space to the body.
pub fn distance_to_body(body: &dyn Shape, point: Vector) -> Real {
    match body.as_compound() {
        Some(compound) => {
            let distances = compound
                .shapes()
                .iter()
                .map(|(at, part)| distance_to_body(&**part, at.inverse_transform_point(point)));
            distances.fold(Real::MAX, Real::min)
        }
        None => convex_gap(&Pose::from_translation(point), body, &*SharedShape::ball(0.0)).max(0.0),
    }
}
