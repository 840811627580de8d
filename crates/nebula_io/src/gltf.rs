//! Meshes as binary glTF.

use nebula_mesh::{ChunkMesh, Indices, Mesh};
use nebula_voxel::Materials;
use nebula_voxel::glam::Vec3;
use serde_json::{Value, json};
use std::io::{Error, ErrorKind, Result, Write};

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;

/// A vertex in the file: position, normal, texture coordinates and colour.
const STRIDE: usize = 12 + 12 + 8 + 8;

/// The share of light that water stops.
const WATER_OPACITY: f64 = 0.8;

/// Writes meshes as a `.glb` file, with vertex colours that include their ambient occlusion. Each is a
/// node that its translation places in world coordinates. The names of water's start with `water`, and
/// the others' with `ground`.
///
/// # Errors
/// If writing fails, or the file would be over the format's limit of 4 GB.
pub fn write_glb(mut file: impl Write, meshes: &[ChunkMesh], materials: &Materials) -> Result<()> {
    let parts = meshes
        .iter()
        .flat_map(|chunk| [(chunk, "ground", &chunk.ground), (chunk, "water", &chunk.water)]);
    let parts = Vec::from_iter(parts.filter(|(.., mesh)| !mesh.is_empty()));
    let (mut lists, mut length) = (Lists::default(), 0);
    for (chunk, kind, mesh) in &parts {
        let (address, slab) =
            (chunk.key.address, chunk.key.slab.map_or("relief".into(), |slab| slab.to_string()));
        let name =
            format!("{kind} {:?} {} {} {} {slab}", address.face, address.lod, address.x, address.y);
        lists.nodes.push(json!({ "name": name, "mesh": lists.meshes.len(), "translation": chunk.anchor.0.as_vec3().as_dvec3().to_array() }));
        length = lists.add(&name, mesh, remainder(chunk), usize::from(*kind == "water"), length);
    }
    let mut text = serde_json::to_vec(&lists.document(length))?;
    text.resize(text.len().next_multiple_of(4), b' ');

    let word = |count: usize| {
        u32::try_from(count)
            .map(u32::to_le_bytes)
            .map_err(|_| Error::new(ErrorKind::FileTooLarge, "a .glb file holds at most 4 GB"))
    };
    let total = 20 + text.len() + if length > 0 { 8 + length } else { 0 };
    file.write_all([*b"glTF", word(2)?, word(total)?, word(text.len())?, *b"JSON"].as_flattened())?;
    file.write_all(&text)?;
    if length > 0 {
        file.write_all([word(length)?, *b"BIN\0"].as_flattened())?;
    }
    let linear = materials.palette();
    for (chunk, _, mesh) in parts {
        let mut bytes =
            Vec::with_capacity(mesh.vertices.len() * STRIDE + mesh.triangle_count() * 12);
        let shift = remainder(chunk);
        for (vertex, color) in mesh.vertices.iter().zip(mesh.colors(&linear)) {
            let numbers = (Vec3::from(vertex.position) + shift)
                .to_array()
                .into_iter()
                .chain(vertex.unit_normal().to_array())
                .chain(vertex.uv.map(f32::from));
            let color = color.map(|part| part * vertex.openness()).into_iter().chain([1.0]);
            bytes.extend(numbers.flat_map(f32::to_le_bytes));
            bytes.extend(color.flat_map(|part| ((part * 65535.0) as u16).to_le_bytes()));
        }
        bytes.extend(
            mesh.indices
                .iter()
                .flat_map(|index| index.to_le_bytes().into_iter().take(index_type(mesh).1)),
        );
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        file.write_all(&bytes)?;
    }
    file.flush()
}

/// Readers keep a translation in f32, which on a planet would part the chunks. The vertices carry what it drops.
fn remainder(chunk: &ChunkMesh) -> Vec3 {
    (chunk.anchor.0 - chunk.anchor.0.as_vec3().as_dvec3()).as_vec3()
}

/// The format's name for a mesh's indices, and the size of one.
fn index_type(mesh: &Mesh) -> (u32, usize) {
    if let Indices::U16(_) = mesh.indices { (UNSIGNED_SHORT, 2) } else { (UNSIGNED_INT, 4) }
}

/// The lists of a document that grow with each mesh.
#[derive(Default)]
struct Lists {
    nodes: Vec<Value>,
    meshes: Vec<Value>,
    accessors: Vec<Value>,
    views: Vec<Value>,
}

impl Lists {
    /// Describes a mesh whose bytes start at `offset`, and returns where they end.
    fn add(
        &mut self,
        name: &str,
        mesh: &Mesh,
        shift: Vec3,
        material: usize,
        offset: usize,
    ) -> usize {
        let (first, view, count) = (self.accessors.len(), self.views.len(), mesh.vertices.len());
        let bound = |pick: fn(f32, f32) -> f32| {
            [0, 1, 2].map(|axis| {
                mesh.vertices.iter().map(|vertex| vertex.position[axis] + shift[axis]).reduce(pick)
            })
        };
        self.views.extend([
            json!({ "buffer": 0, "byteOffset": offset, "byteLength": count * STRIDE, "byteStride": STRIDE, "target": 34962 }),
            json!({ "buffer": 0, "byteOffset": offset + count * STRIDE, "byteLength": mesh.indices.as_bytes().len(), "target": 34963 }),
        ]);
        self.accessors.extend([
            json!({ "bufferView": view, "count": count, "componentType": FLOAT, "type": "VEC3", "min": bound(f32::min), "max": bound(f32::max) }),
            json!({ "bufferView": view, "byteOffset": 12, "count": count, "componentType": FLOAT, "type": "VEC3" }),
            json!({ "bufferView": view, "byteOffset": 24, "count": count, "componentType": FLOAT, "type": "VEC2" }),
            json!({ "bufferView": view, "byteOffset": 32, "count": count, "componentType": UNSIGNED_SHORT, "type": "VEC4", "normalized": true }),
            json!({ "bufferView": view + 1, "count": mesh.triangle_count() * 3, "componentType": index_type(mesh).0, "type": "SCALAR" }),
        ]);
        let attributes = json!({ "POSITION": first, "NORMAL": first + 1, "TEXCOORD_0": first + 2, "COLOR_0": first + 3 });
        self.meshes.push(json!({ "name": name, "primitives": [{ "attributes": attributes, "indices": first + 4, "material": material }] }));
        offset + count * STRIDE + mesh.indices.as_bytes().len().next_multiple_of(4)
    }

    fn document(self, length: usize) -> Value {
        let asset = json!({ "version": "2.0", "generator": "Nebula Terrain" });
        // The format allows no empty list.
        if self.nodes.is_empty() {
            return json!({ "asset": asset });
        }
        json!({
            "asset": asset,
            "scene": 0,
            "scenes": [{ "nodes": Vec::from_iter(0..self.nodes.len()) }],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{ "byteLength": length }],
            "materials": [
                { "name": "ground", "pbrMetallicRoughness": { "metallicFactor": 0 } },
                {
                    "name": "water",
                    "alphaMode": "BLEND",
                    "doubleSided": true,
                    "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, WATER_OPACITY], "metallicFactor": 0, "roughnessFactor": 0.2 },
                },
            ],
        })
    }
}
