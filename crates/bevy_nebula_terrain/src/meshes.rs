//! The streamer's meshes as children of the terrain's entity.

use crate::VoxelTerrain;
use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::Aabb;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use nebula_terrain::mesh::{self, Frustum, MeshKey, Streamer, Vertex, Viewer};
use nebula_terrain::{Terrain, WorldPoint};

/// For a viewer that has no window yet, or is no camera.
const USUAL_PIXELS: f32 = 720.0;

/// Makes the terrain stream in around this entity, which is usually a camera. If that camera's far plane is
/// Bevy's default, it is moved out so that whole planets show.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct TerrainViewer {
    /// The most pixels that a cell which stands for several voxels may span. Half as many cost four times
    /// the triangles.
    pub error_pixels: f64,
}

impl Default for TerrainViewer {
    fn default() -> Self {
        Self { error_pixels: Viewer::ERROR_PIXELS }
    }
}

/// One mesh of the terrain. Its vertices have positions, normals, tiling coordinates, and colours that
/// include ambient occlusion.
#[derive(Component, Clone, Copy, Debug)]
pub struct TerrainMesh {
    /// Which chunk, and which slab of it.
    pub key: MeshKey,
    /// Whether it shows the materials that are not solid.
    pub is_water: bool,
    anchor: WorldPoint,
}

pub(crate) struct Stream {
    terrain: Terrain,
    streamer: Streamer,
    palette: Vec<[f32; 3]>,
    shown: HashMap<MeshKey, Vec<Entity>>,
    origin: WorldPoint,
}

fn viewer(
    terrain: &VoxelTerrain,
    (settings, place, camera, projection): (
        &TerrainViewer,
        &GlobalTransform,
        Option<&Camera>,
        Option<Mut<Projection>>,
    ),
) -> Viewer {
    let mut lens = PerspectiveProjection::default();
    if let Some(mut projection) = projection
        && let Projection::Perspective(own) = projection.clone()
    {
        if own.far == lens.far {
            *projection =
                Projection::Perspective(PerspectiveProjection { far: 1e10, ..own.clone() });
        }
        lens = own;
    }
    let pixels = camera.and_then(Camera::logical_viewport_size).map_or(USUAL_PIXELS, |size| size.y);
    let plain = Viewer::new(terrain.to_world(place.translation()), lens.fov.into(), pixels.into());
    Viewer {
        detail: plain.detail * Viewer::ERROR_PIXELS / settings.error_pixels,
        frustum: camera.map(|_| {
            Frustum::new(place.rotation().as_dquat(), lens.fov.into(), lens.aspect_ratio.into())
        }),
        ..plain
    }
}

fn convert(part: mesh::Mesh, palette: &[[f32; 3]]) -> Mesh {
    let lit =
        |(vertex, color): (&Vertex, [f32; 3])| (Vec3::from(color) * vertex.openness()).extend(1.0);
    let vertices = || part.vertices.iter();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            Vec::from_iter(vertices().map(|vertex| vertex.position)),
        )
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_NORMAL,
            Vec::from_iter(vertices().map(Vertex::unit_normal)),
        )
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_UV_0,
            Vec::from_iter(vertices().map(|vertex| vertex.uv.map(f32::from))),
        )
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_COLOR,
            Vec::from_iter(vertices().zip(part.colors(palette)).map(lit)),
        )
        .with_inserted_indices(match part.indices {
            mesh::Indices::U16(indices) => Indices::U16(indices),
            mesh::Indices::U32(indices) => Indices::U32(indices),
        })
}

pub(crate) fn stream(
    mut commands: Commands,
    terrain: Option<Single<(Entity, &VoxelTerrain)>>,
    mut viewers: Query<(
        &TerrainViewer,
        &GlobalTransform,
        Option<&Camera>,
        Option<&mut Projection>,
    )>,
    mut placed: Query<(&TerrainMesh, &mut Transform)>,
    mut assets: ResMut<Assets<Mesh>>,
    mut stream: Local<Option<Stream>>,
) {
    let is_wanted = |stream: &Stream| {
        !viewers.is_empty()
            && terrain.as_ref().is_some_and(|terrain| terrain.1.terrain().is_same(&stream.terrain))
    };
    let ended = stream
        .take_if(|stream| !is_wanted(stream))
        .into_iter()
        .flat_map(|stream| stream.shown.into_values());
    ended.flatten().for_each(|entity| commands.entity(entity).try_despawn());
    let Some(&(parent, terrain)) = terrain.as_deref().filter(|_| !viewers.is_empty()) else {
        return;
    };
    let stream = stream.get_or_insert_with(|| Stream {
        terrain: terrain.terrain().clone(),
        streamer: Streamer::with_settings(terrain.terrain(), terrain.streaming),
        palette: terrain.terrain().materials().palette(),
        shown: HashMap::default(),
        origin: terrain.origin,
    });
    if std::mem::replace(&mut stream.origin, terrain.origin) != terrain.origin {
        placed.iter_mut().for_each(|(mesh, mut transform)| {
            transform.translation = terrain.to_local(mesh.anchor)
        });
    }

    let changes = stream
        .streamer
        .update(&Vec::from_iter(viewers.iter_mut().map(|parts| viewer(terrain, parts))));
    let removed = changes.remove.iter().filter_map(|key| stream.shown.remove(key));
    removed.flatten().for_each(|entity| commands.entity(entity).try_despawn());
    for mesh::ChunkMesh { key, anchor, ground, water, .. } in changes.add {
        let parts =
            [(ground, false), (water, true)].into_iter().filter(|(part, _)| !part.is_empty());
        let spawn = |(part, is_water): (mesh::Mesh, bool)| {
            let bounds =
                Aabb::enclosing(part.vertices.iter().map(|vertex| Vec3::from(vertex.position)))
                    .unwrap_or_default();
            let mesh = Mesh3d(assets.add(convert(part, &stream.palette)));
            let place = Transform::from_translation(terrain.to_local(anchor));
            commands
                .spawn((
                    TerrainMesh { key, is_water, anchor },
                    mesh,
                    bounds,
                    place,
                    Visibility::default(),
                    ChildOf(parent),
                ))
                .id()
        };
        stream.shown.insert(key, parts.map(spawn).collect());
    }
}

/// What new meshes are drawn with. Vertex colours tint both. Insert your own to replace them.
#[cfg(feature = "pbr")]
#[derive(Resource, Clone, Debug)]
#[allow(missing_docs)]
pub struct TerrainMaterials {
    pub ground: Handle<StandardMaterial>,
    pub water: Handle<StandardMaterial>,
}

#[cfg(feature = "pbr")]
impl FromWorld for TerrainMaterials {
    fn from_world(world: &mut World) -> Self {
        let mut assets = world.get_resource_or_init::<Assets<StandardMaterial>>();
        let water = StandardMaterial {
            perceptual_roughness: 0.2,
            double_sided: true,
            cull_mode: None,
            ..Color::WHITE.with_alpha(0.8).into()
        };
        Self {
            ground: assets.add(StandardMaterial {
                perceptual_roughness: 1.0,
                reflectance: 0.1,
                ..default()
            }),
            water: assets.add(water),
        }
    }
}

#[cfg(feature = "pbr")]
pub(crate) fn give_material(added: On<Add<TerrainMesh>>, mut commands: Commands) {
    commands.entity(added.entity).queue(|mut entity: EntityWorldMut| {
        let TerrainMaterials { ground, water } =
            entity.world_scope(|world| world.get_resource_or_init::<TerrainMaterials>().clone());
        let is_water = entity.get::<TerrainMesh>().is_some_and(|mesh| mesh.is_water);
        entity.insert_if_new(MeshMaterial3d(if is_water { water } else { ground }));
    });
}
