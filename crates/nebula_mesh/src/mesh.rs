//! Meshes as plain buffers.

use crate::Blend;
use bytemuck::{Pod, Zeroable};
use nebula_cubesphere::ChunkAddress;
use nebula_voxel::glam::Vec3;
use nebula_voxel::{DVec3, MaterialId, WorldPoint};

/// The axes that a vertex's `uv` runs along, by the axis of its face.
pub(crate) const UV_AXES: [[usize; 2]; 3] = [[2, 1], [0, 2], [0, 1]];

/// A corner of a face, laid out to go to a GPU as it is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// In metres from the mesh's [anchor](ChunkMesh::anchor), along the world's axes.
    pub position: [f32; 3],
    /// Out of the solid, scaled to a length of 127.
    pub normal: [i8; 3],
    /// Ambient occlusion: how much of the sky it sees, from 0 to 127.
    pub light: u8,
    /// In the mesh's own cells, so that a texture which repeats at whole numbers tiles. On a wall the
    /// second runs upward. Within a block shape it is rounded to whole cells. On smooth ground it is 0:
    /// project a texture from the position there.
    pub uv: [u8; 2],
    /// The number of a [`MaterialId`].
    pub material: u16,
}

impl Vertex {
    /// The light of a corner that nothing shades.
    pub const FULL_LIGHT: u8 = 127;

    #[inline]
    pub(crate) fn pack_normal(normal: DVec3) -> [i8; 3] {
        normal.to_array().map(|part| (part * 127.0 + 0.5f64.copysign(part)) as i8)
    }

    /// Its light as a share of [`Self::FULL_LIGHT`], to multiply its colour by.
    pub fn openness(&self) -> f32 {
        f32::from(self.light) / f32::from(Self::FULL_LIGHT)
    }

    /// Its normal as a unit vector.
    pub fn unit_normal(&self) -> Vec3 {
        Vec3::from(self.normal.map(f32::from)).normalize_or_zero()
    }

    /// What it is made of.
    pub fn material_id(&self) -> MaterialId {
        MaterialId(self.material)
    }
}

/// Three corners for each triangle. They have 16 bits unless there are too many vertices for that.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Indices {
    U16(Vec<u16>),
    U32(Vec<u32>),
}

impl Indices {
    /// Each of them.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let (short, long): (&[u16], &[u32]) = match self {
            Self::U16(short) => (short, &[]),
            Self::U32(long) => (&[], long),
        };
        short.iter().map(|&index| index.into()).chain(long.iter().copied())
    }

    /// As a GPU takes them.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::U16(short) => bytemuck::cast_slice(short),
            Self::U32(long) => bytemuck::cast_slice(long),
        }
    }
}

/// A list of triangles, which wind counter-clockwise seen from the air.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Indices,
    /// One for each vertex if the mesh has smooth ground, and otherwise none.
    pub blends: Vec<Blend>,
}

impl Mesh {
    /// A copy of these buffers, with no room to spare.
    pub fn new(vertices: &[Vertex], indices: &[u32]) -> Self {
        let is_small = vertices.len() < usize::from(u16::MAX);
        let indices = if is_small {
            Indices::U16(indices.iter().map(|&index| index as u16).collect())
        } else {
            Indices::U32(indices.into())
        };
        Self { vertices: vertices.into(), indices, blends: Vec::new() }
    }

    /// The colour of each vertex, with its materials blended and before its [light](Vertex::openness). `palette` is
    /// from [`Materials::palette`](nebula_voxel::Materials::palette).
    pub fn colors(&self, palette: &[[f32; 3]]) -> impl Iterator<Item = [f32; 3]> {
        self.vertices.iter().enumerate().map(|(index, vertex)| {
            self.blends
                .get(index)
                .map_or(palette[usize::from(vertex.material)], |blend| blend.color(palette))
        })
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        match &self.indices {
            Indices::U16(short) => short.len() / 3,
            Indices::U32(long) => long.len() / 3,
        }
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.triangle_count() == 0
    }

    /// Bytes in its buffers.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.vertices) + size_of_val(&*self.blends) + self.indices.as_bytes().len()
    }
}

/// A mesh that is being built.
#[derive(Default)]
pub(crate) struct Draft {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// For the first vertices, which are those of smooth ground.
    pub blends: Vec<Blend>,
}

impl Draft {
    /// Leaves it empty, with its room kept for the next mesh.
    pub fn finish(&mut self) -> Mesh {
        let mut mesh = Mesh::new(&self.vertices, &self.indices);
        if !self.blends.is_empty() {
            let rest = self.vertices[self.blends.len()..]
                .iter()
                .map(|vertex| Blend::of(vertex.material_id()));
            mesh.blends = self.blends.drain(..).chain(rest).collect();
        }
        self.vertices.clear();
        self.indices.clear();
        mesh
    }

    /// Adds a quad, cut along the diagonal whose ends are the more alike in light.
    #[inline]
    pub fn push_quad(&mut self, corners: [Vertex; 4]) {
        let [a, b, c, d] = corners.map(|corner| corner.light);
        let order =
            if a.abs_diff(c) <= b.abs_diff(d) { [0, 1, 2, 2, 3, 0] } else { [1, 2, 3, 3, 0, 1] };
        self.indices.extend(order.map(|corner| self.vertices.len() as u32 + corner));
        self.vertices.extend(corners);
    }
}

/// Names a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MeshKey {
    /// Its chunk.
    pub address: ChunkAddress,
    /// Which 32 of the chunk's own layers it shows, counted from layer 0; `None` for a far chunk's
    /// relief, which spans them all.
    pub slab: Option<i32>,
}

/// One slab of one chunk.
#[derive(Clone, Debug, PartialEq)]
pub struct ChunkMesh {
    /// Which.
    pub key: MeshKey,
    /// Where its own origin is. Subtract the eye from it in f64, and draw with what is left.
    pub anchor: WorldPoint,
    /// No vertex is farther from the anchor than this, in metres.
    pub radius: f64,
    /// The solid cells.
    pub ground: Mesh,
    /// The materials that are not solid, where they meet air. Draw it last, from both sides.
    pub water: Mesh,
}

impl ChunkMesh {
    /// `None` if there is nothing to draw.
    pub(crate) fn new(key: MeshKey, anchor: WorldPoint, ground: Mesh, water: Mesh) -> Option<Self> {
        let squares = ground
            .vertices
            .iter()
            .chain(&water.vertices)
            .map(|vertex| Vec3::from(vertex.position).length_squared());
        let radius = f64::from(squares.fold(0.0, f32::max)).sqrt() * (1.0 + 1e-6);
        (!ground.is_empty() || !water.is_empty()).then_some(Self {
            key,
            anchor,
            radius,
            ground,
            water,
        })
    }

    /// Bytes in its buffers.
    pub fn memory_bytes(&self) -> usize {
        self.ground.memory_bytes() + self.water.memory_bytes()
    }
}
