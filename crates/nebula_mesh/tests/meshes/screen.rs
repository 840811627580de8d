//! Stands for a renderer: keeps what a streamer says, and casts rays at it.

pub use fastrand::Rng;
pub use nebula_cubesphere::ChunkAddress;
pub use nebula_mesh::*;
pub use nebula_voxel::*;
use std::collections::BTreeMap;

pub const AIR: MaterialId = MaterialId::AIR;
pub const ROCK: MaterialId = MaterialId::ROCK;

/// A corner of a wall may fold through smooth ground by this many of its cells. A renderer culls it, and shows the ground
/// just behind.
pub const FOLD: f64 = 0.05;

pub fn vector(rng: &mut Rng) -> DVec3 {
    [(); 3].map(|()| rng.f64() * 2.0 - 1.0).into()
}

/// Terrains of every kind, each with a place on its ground. On planets that is at a cube's corner or edge.
pub fn worlds() -> Vec<(Terrain, WorldPoint)> {
    let mut rng = Rng::with_seed(1);
    let mut map = |side: usize, height: f32| {
        HeightMap::new(side, side, (0..side * side).map(|_| rng.f32() * height).collect()).unwrap()
    };
    let (flat, planet) = (Grid::flat(0.5).unwrap(), |radius| Grid::planet(radius, 1.0).unwrap());
    let terrains = [
        (Terrain::new(flat.clone(), Seeded::new(1)), DVec3::ZERO),
        (Terrain::new(flat, map(40, 60.0).with_sample_spacing(30.0).unwrap()), DVec3::splat(600.0)),
        (Terrain::new(planet(256.0), Seeded::new(2).with_sea(0.0)), DVec3::ONE),
        (Terrain::new(planet(5e3), map(64, 300.0)), DVec3::new(-1.0, 0.2, 1.0)),
        (Terrain::new(planet(6371e3), Seeded::new(7).with_sea(0.0)), DVec3::new(1.0, 1.0, -1.0)),
    ];
    terrains
        .map(|(terrain, place)| (terrain.clone(), terrain.spawn_point(place, 1.0).unwrap()))
        .into()
}

pub struct Hit {
    pub distance: f64,
    pub is_front: bool,
    pub vertex: Vertex,
}

#[derive(Default, PartialEq)]
pub struct Screen(pub BTreeMap<MeshKey, ChunkMesh>);

impl Screen {
    /// The meshes that a viewer's selection calls for, made from scratch.
    pub fn of(terrain: &Terrain, addresses: impl IntoIterator<Item = ChunkAddress>) -> Self {
        let (snapshot, mut mesher) = (terrain.snapshot(), Mesher::default());
        Self(
            addresses
                .into_iter()
                .flat_map(|address| mesher.mesh(&snapshot, address))
                .map(|mesh| (mesh.key, mesh))
                .collect(),
        )
    }

    pub fn around(terrain: &Terrain, eye: WorldPoint, detail: f64) -> Self {
        let mut selection = Selection::new(terrain);
        Self::of(
            terrain,
            selection
                .update(&[Viewer { eye, detail, frustum: None }])
                .loads
                .iter()
                .map(|chunk| chunk.address),
        )
    }

    pub fn apply(&mut self, changes: MeshChanges) {
        changes
            .remove
            .iter()
            .for_each(|key| assert!(self.0.remove(key).is_some(), "{key:?} is not shown"));
        changes.add.into_iter().for_each(|mesh| assert!(self.0.insert(mesh.key, mesh).is_none()));
    }

    /// Every triangle that a ray passes through, nearest first. `way` is a unit vector.
    pub fn hits(&self, from: WorldPoint, way: DVec3, part: fn(&ChunkMesh) -> &Mesh) -> Vec<Hit> {
        let mut hits = Vec::new();
        for chunk in self
            .0
            .values()
            .filter(|chunk| (chunk.anchor - from).cross(way).length() <= chunk.radius)
        {
            let (mesh, origin) = (part(chunk), from - chunk.anchor);
            for corners in Vec::from_iter(mesh.indices.iter()).as_chunks::<3>().0 {
                let [a, b, c] = corners.map(|corner| {
                    DVec3::from(mesh.vertices[corner as usize].position.map(f64::from))
                });
                let normal = (b - a).cross(c - a);
                let distance = (a - origin).dot(normal) / way.dot(normal);
                let point = origin + way * distance;
                if distance > 0.0
                    && [(a, b), (b, c), (c, a)]
                        .iter()
                        .all(|(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0)
                {
                    hits.push(Hit {
                        distance,
                        is_front: way.dot(normal) < 0.0,
                        vertex: mesh.vertices[corners[0] as usize],
                    });
                }
            }
        }
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    pub fn first(&self, from: WorldPoint, way: DVec3) -> Option<Hit> {
        self.hits(from, way, |chunk| &chunk.ground).into_iter().next()
    }

    /// As [`Self::first`], but a front face that is within `fold` metres behind that comes before it.
    pub fn seen(&self, from: WorldPoint, way: DVec3, fold: f64) -> Option<Hit> {
        let hits = self.hits(from, way, |chunk| &chunk.ground);
        let front =
            hits.iter().position(|hit| hit.is_front && hit.distance < hits[0].distance + fold);
        hits.into_iter().nth(front.unwrap_or(0))
    }

    /// Aims rays from the sky at the borders of chunks, where the ground is. Through a crack one would meet
    /// a back face first, or nothing.
    pub fn check_closed(&self, terrain: &Terrain, rng: &mut Rng, rays: usize) {
        let (grid, meshes) = (
            terrain.grid(),
            Vec::from_iter(self.0.values().filter(|mesh| !mesh.ground.is_empty())),
        );
        let extent = terrain.snapshot().extent().next().unwrap();
        for _ in 0..rays {
            let chunk = meshes[rng.usize(..meshes.len())];
            let (cells, corner) = (
                grid.chunk_cells(chunk.key.address).unwrap(),
                DVec3::from(rng.choice(&chunk.ground.vertices).unwrap().position.map(f64::from)),
            );
            let (mut place, axis, size) = (
                grid.to_grid(chunk.anchor + corner),
                2 * rng.usize(..2),
                f64::from(cells.size().x / 32),
            );
            place.0 = place.0.clamp(cells.corner(0).0, cells.corner(7).0);
            place.0[axis] = cells.corner(7 * rng.usize(..2)).0[axis];
            let target = grid.to_world(place) + vector(rng) * size * grid.voxel_size();
            let way =
                (vector(rng).reject_from(grid.up(target)) * 2.0 - grid.up(target)).normalize();
            let from = target - way * (2e4 + 40.0 * size * grid.voxel_size());
            let fold = if terrain.snapshot().materials().has_smooth() { FOLD } else { 0.0 };
            let hit = self.seen(from, way, fold * size * grid.voxel_size());
            let is_inland = grid.is_planet() || extent.size().x > 1 << 24 && size < 1e4;
            let is_over_ground = is_inland
                && grid.radius().is_none_or(|radius| target.0.cross(way).length() < 0.6 * radius);
            assert!(
                hit.map_or(!is_over_ground, |hit| hit.is_front),
                "{:?}: a crack at {target:?} along {way}",
                chunk.key
            );
        }
    }

    /// No chunk that is shown lies within another.
    pub fn check_once(&self) {
        let addresses = std::collections::BTreeSet::from_iter(self.0.keys().map(|key| key.address));
        assert!(addresses.iter().all(|address| {
            std::iter::successors(address.parent(), ChunkAddress::parent)
                .all(|above| !addresses.contains(&above))
        }));
    }
}
