//! Streams meshes into a renderer of your own, on a descent from orbit.

use nebula_terrain::mesh::{ChunkMesh, MeshKey, Streamer, Viewer};
use nebula_terrain::*;
use std::collections::HashMap;

/// Stands for the GPU.
#[derive(Default)]
struct Renderer(HashMap<MeshKey, ChunkMesh>);

impl Renderer {
    /// Returns how many triangles it drew.
    fn draw(&self, streamer: &Streamer, viewer: &Viewer) -> usize {
        let visible = self
            .0
            .values()
            .filter(|mesh| streamer.selection().may_show(viewer, mesh.anchor, mesh.radius));
        let draw = |mesh: &ChunkMesh| {
            // Subtract in f64, and only then go to f32. This is the mesh's translation, with the camera at zero.
            let _translation = (mesh.anchor - viewer.eye).as_vec3();
            let _buffers = (&mesh.ground.vertices, mesh.ground.indices.as_bytes());
            mesh.ground.triangle_count() + mesh.water.triangle_count()
        };
        visible.map(draw).sum()
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let terrain = Terrain::new(Planet::EARTH.grid(1.0)?, Seeded::new(7).with_sea(0.0));
    let ground =
        terrain.spawn_point(LatLon::new(30.0, 70.0).to_direction(), 0.0).ok_or("no ground")?;
    let (mut streamer, mut renderer) = (Streamer::new(&terrain), Renderer::default());
    for height in [1e7, 1e4, 2.0] {
        let viewer =
            Viewer::new(ground + terrain.grid().up(ground) * height, 60f64.to_radians(), 720.0);
        loop {
            let changes = streamer.update(&[viewer]);
            changes.remove.iter().for_each(|key| _ = renderer.0.remove(key));
            renderer.0.extend(changes.add.into_iter().map(|mesh| (mesh.key, mesh)));
            if streamer.is_settled() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(16));
        }
        println!("from {height} m: {} triangles", renderer.draw(&streamer, &viewer));
    }
    Ok(())
}
