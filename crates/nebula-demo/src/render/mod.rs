//! Draws a game. Every position reaches the GPU relative to the eye, so nothing jitters far from the
//! origin.

mod bodies;
mod gpu;
mod pipelines;
mod view;

pub use gpu::Gpu;
pub use pipelines::is_linear;

use crate::game::Game;
use gpu::GpuMesh;
use nebula_terrain::f64::rapier::prelude::SharedShape;
use nebula_terrain::glam::DQuat;
use nebula_terrain::mesh::{MeshChanges, MeshKey, Selection};
use nebula_terrain::{Terrain, WorldPoint};
use pipelines::{DEPTH, Instance, LineEnd, Pipelines, SAMPLES};
use std::collections::HashMap;
use std::sync::Arc;
use wgpu::{BufferUsages, LoadOp, Operations, StoreOp, TextureUsages};

/// For bodies, and for levels.
const COLORS: [[f32; 3]; 6] = [
    [0.8, 0.09, 0.04],
    [0.9, 0.5, 0.02],
    [0.1, 0.6, 0.1],
    [0.02, 0.5, 0.55],
    [0.04, 0.2, 0.8],
    [0.7, 0.1, 0.5],
];

struct Chunk {
    anchor: WorldPoint,
    radius: f64,
    ground: Option<GpuMesh>,
    water: Option<GpuMesh>,
}

/// What one frame drew.
#[derive(Clone, Copy)]
pub struct Stats {
    pub meshes: usize,
    pub triangles: usize,
}

/// The meshes of a frame, each with the index of its instance.
#[derive(Default)]
struct Draws<'a> {
    instances: Vec<Instance>,
    solid: Vec<(&'a GpuMesh, u32)>,
    water: Vec<(&'a GpuMesh, u32)>,
}

impl<'a> Draws<'a> {
    fn add(&mut self, instance: Instance, solid: Option<&'a GpuMesh>, water: Option<&'a GpuMesh>) {
        let index = self.instances.len() as u32;
        self.instances.push(instance);
        self.solid.extend(solid.map(|mesh| (mesh, index)));
        self.water.extend(water.map(|mesh| (mesh, index)));
    }
}

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    format: wgpu::TextureFormat,
    palette: wgpu::Buffer,
    /// Colour and depth, with several samples for each pixel.
    canvas: Option<[wgpu::TextureView; 2]>,
    chunks: HashMap<MeshKey, Chunk>,
    /// By the address of a shape, which is held so that no other can take that address.
    bodies: HashMap<usize, (SharedShape, Option<GpuMesh>)>,
}

fn address(shape: &SharedShape) -> usize {
    Arc::as_ptr(&shape.0).addr()
}

impl Renderer {
    pub fn new(gpu: &Gpu, terrain: &Terrain, format: wgpu::TextureFormat) -> Self {
        let colors = terrain.materials().palette().into_iter();
        let palette = gpu
            .buffer(BufferUsages::STORAGE, &Vec::from_iter(colors.map(|[r, g, b]| [r, g, b, 1.0])));
        Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(&gpu.device, format),
            format,
            palette,
            canvas: None,
            chunks: HashMap::new(),
            bodies: HashMap::new(),
        }
    }

    pub fn apply(&mut self, changes: MeshChanges) {
        changes.remove.iter().for_each(|key| _ = self.chunks.remove(key));
        for mesh in changes.add {
            let (ground, water) = (self.gpu.upload(&mesh.ground), self.gpu.upload(&mesh.water));
            self.chunks.insert(
                mesh.key,
                Chunk { anchor: mesh.anchor, radius: mesh.radius, ground, water },
            );
        }
        // Uploads wait in buffers of their own until the next submission.
        self.gpu.queue.submit([]);
    }

    fn prepare(&mut self, game: &Game, size: [u32; 2]) {
        self.canvas
            .take_if(|[color, _]| [color.texture().width(), color.texture().height()] != size);
        self.canvas.get_or_insert_with(|| {
            let usages =
                [(self.format, TextureUsages::empty()), (DEPTH, TextureUsages::TEXTURE_BINDING)];
            usages.map(|(format, usage)| {
                self.gpu.texture(size, format, SAMPLES, usage | TextureUsages::RENDER_ATTACHMENT)
            })
        });
        self.bodies.retain(|_, (shape, _)| Arc::strong_count(&shape.0) > 1);
        for (_, shape, _) in game.shapes() {
            self.bodies
                .entry(address(&shape))
                .or_insert_with(|| (shape.clone(), self.gpu.upload(&bodies::mesh(&*shape))));
        }
    }

    fn draws(&self, game: &Game, selection: &Selection, size: [u32; 2]) -> Draws<'_> {
        let (mut draws, viewer, finest) =
            (Draws::default(), game.camera.viewer(size), game.terrain().grid().finest_lod());
        let instance =
            |place: WorldPoint, rotation: DQuat, blockiness, [r, g, b]: [f32; 3], tint| Instance {
                offset: (place - viewer.eye).as_vec3().into(),
                blockiness,
                rotation: rotation.as_quat().into(),
                tint: [r, g, b, tint],
            };
        for (pose, shape, number) in game.shapes() {
            let (place, color) =
                (game.stepper().to_world(pose.translation), COLORS[number % COLORS.len()]);
            draws.add(
                instance(place, pose.rotation, 0.0, color, 1.0),
                self.bodies[&address(&shape)].1.as_ref(),
                None,
            );
        }
        // Nearest first, so that little is shaded and then hidden.
        let mut seen = Vec::from_iter(
            self.chunks
                .iter()
                .filter(|(_, chunk)| selection.may_show(&viewer, chunk.anchor, chunk.radius)),
        );
        seen.sort_by_key(|(key, chunk)| ((chunk.anchor - viewer.eye).length().to_bits(), **key));
        for (MeshKey { address, slab }, chunk) in seen {
            let shade = if (address.x + address.y) % 2 == 0 { 1.0 } else { 0.6 };
            let color =
                COLORS[usize::from(address.lod - finest) % COLORS.len()].map(|part| part * shade);
            let placed = instance(
                chunk.anchor,
                DQuat::IDENTITY,
                slab.is_some().into(),
                color,
                if game.shows_levels { 0.75 } else { 0.0 },
            );
            draws.add(placed, chunk.ground.as_ref(), chunk.water.as_ref());
        }
        // A low ray leaves the sea again far away, and that surface must lie behind the near one.
        draws.water.reverse();
        draws
    }

    pub fn draw(
        &mut self,
        game: &Game,
        selection: &Selection,
        target: &wgpu::TextureView,
    ) -> Stats {
        let size = [target.texture().width(), target.texture().height()];
        self.prepare(game, size);
        let (gpu, pipelines, draws) =
            (&self.gpu, &self.pipelines, self.draws(game, selection, size));
        let [color, depth] = self.canvas.as_ref().expect("it has been prepared");
        let bind = |layout, resources: &[wgpu::BindingResource]| {
            let entries = Vec::from_iter(
                resources
                    .iter()
                    .cloned()
                    .zip(0..)
                    .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }),
            );
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        };
        let view = gpu
            .buffer(BufferUsages::UNIFORM, &[view::View::new(&game.camera, game.terrain(), size)]);
        let frame = bind(
            &pipelines.frame_layout,
            &[view.as_entire_binding(), self.palette.as_entire_binding()],
        );
        let instances = gpu.buffer(BufferUsages::VERTEX, &draws.instances);
        let lines = if game.shows_contacts { crate::overlay::lines(game) } else { Vec::new() };
        let ends = Vec::from_iter(lines.iter().flat_map(|&(ends, color)| {
            ends.map(|end| LineEnd { offset: (end - game.camera.eye).as_vec3().into(), color })
        }));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for is_first in [true, false] {
            let load = if is_first { LoadOp::Clear(wgpu::Color::BLACK) } else { LoadOp::Load };
            let color = wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: (!is_first).then_some(target),
                ops: Operations { load, store: StoreOp::Store },
            };
            let depth_ops =
                is_first.then_some(Operations { load: LoadOp::Clear(0.0), store: StoreOp::Store });
            let depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops,
                stencil_ops: None,
            });
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color)],
                depth_stencil_attachment,
                ..Default::default()
            });
            pass.set_bind_group(0, &frame, &[]);
            if !is_first {
                pass.set_bind_group(
                    1,
                    &bind(&pipelines.depth_layout, &[wgpu::BindingResource::TextureView(depth)]),
                    &[],
                );
                pass.set_pipeline(&pipelines.sky);
                pass.draw(0..3, 0..1);
            }
            let (pipeline, meshes) = if is_first {
                (&pipelines.solid, &draws.solid)
            } else {
                (&pipelines.water, &draws.water)
            };
            if !meshes.is_empty() {
                pass.set_pipeline(pipeline);
                pass.set_vertex_buffer(1, instances.slice(..));
                meshes.iter().for_each(|(mesh, instance)| mesh.draw(&mut pass, *instance));
            }
            if !is_first && !ends.is_empty() {
                pass.set_pipeline(&pipelines.lines);
                pass.set_vertex_buffer(0, gpu.buffer(BufferUsages::VERTEX, &ends).slice(..));
                pass.draw(0..ends.len() as u32, 0..1);
            }
        }
        gpu.queue.submit([encoder.finish()]);
        let triangles =
            draws.solid.iter().chain(&draws.water).map(|(mesh, _)| mesh.count as usize / 3).sum();
        Stats { meshes: draws.instances.len(), triangles }
    }
}
