//! The ways that a Rapier user can collide with voxel hills today, each in its best form.

use super::hills::{HIGHEST, Hills};
use super::patchwork::Patchwork;
use nebula_physics::f32::rapier::parry::shape::{Compound, CompoundFlags};
use nebula_physics::f32::rapier::prelude::*;
use nebula_voxel::{Cell, Face, FaceInfo, Grid, IVec3, MaterialId, RegionBounds};
use std::collections::BTreeMap;

/// Columns on a side of a chunk.
pub const CHUNK: i32 = 32;

/// Boxes and voxels reach this many cells under the surface.
const CRUST: i32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Peer {
    /// A thin cuboid for each face, in one compound.
    ThinFaces,
    /// Parry's `Voxels`.
    Voxels,
    /// Merged faces, one mesh for each chunk.
    Trimesh,
    /// Merged boxes, one compound for each chunk.
    Compound,
    /// A collider for each merged box.
    Cuboids,
    /// No terrain at all: the least that a step can cost.
    Plane,
}

impl Peer {
    /// The stock set-ups but thin faces.
    pub const USUAL: [Self; 4] = [Self::Voxels, Self::Trimesh, Self::Compound, Self::Cuboids];

    pub const STOCK: [Self; 5] =
        [Self::ThinFaces, Self::Voxels, Self::Trimesh, Self::Compound, Self::Cuboids];

    pub fn name(self) -> &'static str {
        ["thin-faces", "voxels", "trimesh", "compound", "cuboids", "plane"][self as usize]
    }

    /// The low corner of each chunk.
    pub fn chunks(hills: &Hills) -> impl Iterator<Item = IVec3> + use<> {
        RegionBounds::new([0; 3], [hills.side / CHUNK, 1, hills.side / CHUNK])
            .cells()
            .map(|index| index.0 * CHUNK)
    }

    /// Each friction needs colliders of its own, so the ground is cut along the borders of the patches.
    pub fn colliders(self, hills: &Hills, grid: &Grid, patchwork: Patchwork) -> Vec<Collider> {
        if self == Self::Plane {
            return vec![ColliderBuilder::new(SharedShape::halfspace(Vector::Y)).build()];
        }
        let ground = Ground { height: &|x, z| hills.height(x, z), grid };
        let all = RegionBounds::new([0; 3], [hills.side, HIGHEST, hills.side]);
        let mut colliders = Vec::new();
        for (patch, friction) in patchwork.split(all) {
            let builders = self.builders(&ground, patch);
            colliders
                .extend(builders.into_iter().map(|builder| builder.friction(friction).build()));
        }
        colliders
    }

    fn builders(self, ground: &Ground, patch: RegionBounds) -> Vec<ColliderBuilder> {
        let counts = (patch.size() + CHUNK - 1) / CHUNK;
        let chunks = RegionBounds::new([0; 3], counts.with_y(1)).cells();
        let chunks = chunks.map(|index| patch.min.0 + index.0 * CHUNK);
        let faces = |chunk| {
            let within =
                |face: FaceInfo| Some(FaceInfo { cells: face.cells.intersection(&patch)?, ..face });
            Vec::from_iter(ground.faces(chunk).into_iter().filter_map(within))
        };
        match self {
            Self::Plane => Vec::new(),
            Self::Voxels => vec![ground.voxels(patch)],
            Self::Trimesh => {
                chunks.filter_map(|chunk| ground.mesh_of(&faces(chunk), chunk)).collect()
            }
            Self::Compound => {
                chunks.map(|chunk| ground.compound_of(ground.boxes(faces(chunk)), chunk)).collect()
            }
            Self::Cuboids => {
                let boxes = chunks.flat_map(|chunk| ground.boxes(faces(chunk)));
                boxes.map(|(pose, shape)| ColliderBuilder::new(shape).position(pose)).collect()
            }
            Self::ThinFaces => {
                let plates = chunks.flat_map(faces).flat_map(|face| ground.plates(face));
                vec![ColliderBuilder::compound(plates.collect())]
            }
        }
    }
}

pub struct Ground<'a> {
    /// Of a column, in cells.
    pub height: &'a dyn Fn(i32, i32) -> i32,
    pub grid: &'a Grid,
}

impl Ground<'_> {
    fn point(&self, corner: IVec3) -> Vector {
        self.grid.to_world(nebula_voxel::GridPoint(corner.as_dvec3())).0.as_vec3()
    }

    /// The tops and walls of a chunk, merged into rectangles.
    fn faces(&self, chunk: IVec3) -> Vec<FaceInfo> {
        // For each plane, rows of bits: along X by Z for a top, and along Y for a wall.
        let mut planes = BTreeMap::<(Face, i32), [u64; CHUNK as usize]>::new();
        for Cell(offset) in RegionBounds::new([0; 3], [CHUNK, 1, CHUNK]).cells() {
            let height =
                |step: IVec3| (self.height)((chunk + offset + step).x, (chunk + offset + step).z);
            let top = height(IVec3::ZERO);
            planes.entry((Face::PosY, top - 1)).or_default()[offset.z as usize] |= 1 << offset.x;
            for wall in [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ] {
                let bare = ((1 << top) - 1) & !((1u64 << height(wall.step())) - 1);
                planes.entry((wall, offset[wall.axis()])).or_default()
                    [offset[2 - wall.axis()] as usize] = bare;
            }
        }
        let mut faces = Vec::new();
        for ((face, layer), mut rows) in planes {
            let (row_axis, bit_axis) = [(2, 1), (2, 0), (0, 1)][face.axis()];
            while let Some(first) = rows.iter().position(|&bits| bits != 0) {
                let start = rows[first].trailing_zeros();
                let width = (rows[first] >> start).trailing_ones();
                let run = (u64::MAX >> (64 - width)) << start;
                let covered = rows[first..].iter_mut().take_while(|bits| **bits & run == run);
                let (mut min, mut size) = (IVec3::splat(layer), IVec3::ONE);
                (min[row_axis], size[row_axis]) =
                    (first as i32, covered.map(|bits| *bits ^= run).count() as i32);
                (min[bit_axis], size[bit_axis]) = (start as i32, width as i32);
                let cells = RegionBounds::new(min, min + size).translated(chunk);
                faces.push(FaceInfo { cells, face, material: MaterialId::ROCK });
            }
        }
        faces
    }

    fn boxes(&self, faces: Vec<FaceInfo>) -> Vec<(Pose, SharedShape)> {
        let tops = faces.into_iter().filter(|top| top.face == Face::PosY);
        tops.map(|FaceInfo { cells, .. }| {
            self.cuboid(cells.with_layers((cells.max.0.y - CRUST).max(0)..cells.max.0.y))
        })
        .collect()
    }

    pub fn cuboid(&self, cells: RegionBounds) -> (Pose, SharedShape) {
        let half = (self.point(cells.max.0) - self.point(cells.min.0)) / 2.0;
        (
            Pose::from_translation(self.point(cells.min.0) + half),
            SharedShape::cuboid(half.x, half.y, half.z),
        )
    }

    pub fn compound_of(
        &self,
        mut parts: Vec<(Pose, SharedShape)>,
        chunk: IVec3,
    ) -> ColliderBuilder {
        let anchor = self.point(chunk);
        parts.iter_mut().for_each(|(pose, _)| pose.translation -= anchor);
        let compound = Compound::with_flags(parts, CompoundFlags::FIX_INTERNAL_EDGES, None);
        ColliderBuilder::new(SharedShape::new(compound)).translation(anchor)
    }

    pub fn mesh(&self, chunk: IVec3) -> ColliderBuilder {
        self.mesh_of(&self.faces(chunk), chunk).expect("every chunk of the hills has faces")
    }

    pub fn mesh_of(&self, faces: &[FaceInfo], chunk: IVec3) -> Option<ColliderBuilder> {
        let anchor = self.point(chunk);
        let corners = faces
            .iter()
            .flat_map(FaceInfo::corners)
            .map(|corner| self.point(corner.cell().0) - anchor);
        let triangles = (0..faces.len() as u32)
            .flat_map(|face| [[0, 1, 2], [0, 2, 3]].map(|ends| ends.map(|end| 4 * face + end)));
        let mesh = ColliderBuilder::trimesh_with_flags(
            corners.collect(),
            triangles.collect(),
            TriMeshFlags::FIX_INTERNAL_EDGES,
        );
        Some(mesh.ok()?.translation(anchor))
    }

    /// A cuboid a tenth of a cell thick just under each cell's share of a face.
    fn plates(
        &self,
        FaceInfo { cells, face, .. }: FaceInfo,
    ) -> impl Iterator<Item = (Pose, SharedShape)> {
        let (size, normal) = (self.grid.voxel_size() as f32, face.step().as_vec3());
        let half = (Vector::splat(0.5) - normal.abs() * 0.45) * size;
        let shape = SharedShape::cuboid(half.x, half.y, half.z);
        cells.cells().map(move |cell| {
            (
                Pose::from_translation(self.point(cell.0) + (0.5 + normal * 0.45) * size),
                shape.clone(),
            )
        })
    }

    /// The columns of `region`.
    pub fn voxels(&self, region: RegionBounds) -> ColliderBuilder {
        let columns = region.with_layers(0..1).cells();
        let cells = Vec::from_iter(columns.flat_map(|Cell(column)| {
            let top = (self.height)(column.x, column.z);
            ((top - CRUST).max(0)..top).map(move |y| column.with_y(y))
        }));
        self.voxels_of(&cells)
    }

    pub fn voxels_of(&self, cells: &[IVec3]) -> ColliderBuilder {
        let size = Vector::splat(self.grid.voxel_size() as f32);
        ColliderBuilder::voxels(size, cells).translation(self.point(IVec3::ZERO))
    }
}
