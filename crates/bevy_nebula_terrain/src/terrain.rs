//! The terrain as an entity.

use bevy::prelude::*;
use nebula_terrain::mesh::StreamerSettings;
use nebula_terrain::{DVec3, Grid, Terrain, WorldPoint};

/// A terrain in the app. There may be one at a time, and its own `Transform` must stay the identity.
///
/// Bevy's coordinates are relative to its [origin](Self::origin), which on a planet follows the action.
#[derive(Component)]
#[require(Transform, Visibility)]
pub struct VoxelTerrain {
    terrain: Terrain,
    pub(crate) origin: WorldPoint,
    pub(crate) gravity: f64,
    pub(crate) streaming: StreamerSettings,
}

impl VoxelTerrain {
    /// A flat terrain keeps its own coordinates. On a planet, Bevy's origin starts on the ground at the
    /// north pole, where up is +Y.
    pub fn new(terrain: Terrain) -> Self {
        let pole = terrain.grid().radius().map(|radius| DVec3::Y * radius);
        let origin = pole.and_then(|pole| terrain.spawn_point(pole, 0.0)).unwrap_or_default();
        Self { terrain, origin, gravity: -9.81, streaming: StreamerSettings::default() }
    }

    /// Starts Bevy's origin at another point of the terrain.
    pub fn with_origin(self, origin: impl Into<WorldPoint>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Sets a planet's pull, in m/s² along up: −9.81 by default. It replaces the physics engine's own gravity,
    /// which a flat terrain leaves alone.
    pub fn with_gravity(self, gravity: f64) -> Self {
        Self { gravity, ..self }
    }

    /// Sets the threads and the memory for its meshes.
    pub fn with_streaming(self, streaming: StreamerSettings) -> Self {
        Self { streaming, ..self }
    }

    /// The terrain itself, for queries, edits and saves.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Where its cells are.
    pub fn grid(&self) -> &Grid {
        self.terrain.grid()
    }

    /// The point of the terrain that lies at Bevy's origin.
    pub fn origin(&self) -> WorldPoint {
        self.origin
    }

    /// A point of the terrain in Bevy's coordinates.
    pub fn to_local(&self, point: impl Into<WorldPoint>) -> Vec3 {
        (point.into() - self.origin).as_vec3()
    }

    /// A point of Bevy's in the terrain's world.
    pub fn to_world(&self, point: Vec3) -> WorldPoint {
        self.origin + point.as_dvec3()
    }

    /// Which way is up at a point of Bevy's.
    pub fn up(&self, point: Vec3) -> Dir3 {
        Dir3::new(self.grid().up(self.to_world(point)).as_vec3()).unwrap_or(Dir3::Y)
    }

    /// The transform that stands something upright at a point of the terrain.
    pub fn upright(&self, point: impl Into<WorldPoint>) -> Transform {
        let point = point.into();
        Transform::from_translation(self.to_local(point))
            .with_rotation(self.grid().up_frame(point).as_quat())
    }
}

/// Something is wrong with the terrain, such as damage in a saved world. It is logged too.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
pub struct TerrainError(pub String);

pub(crate) fn check(
    terrains: Query<&VoxelTerrain>,
    mut errors: MessageWriter<TerrainError>,
    mut seen: Local<Option<(Terrain, usize)>>,
) {
    seen.take_if(|(old, _)| !terrains.iter().any(|new| new.terrain.is_same(old)));
    if terrains.count() > 1 {
        errors.write(TerrainError(
            "there is more than one VoxelTerrain, so none is drawn or collides".into(),
        ));
    } else if let Ok(terrain) = terrains.single() {
        let (_, seen) = seen.get_or_insert_with(|| (terrain.terrain.clone(), 0));
        errors.write_batch(
            terrain.terrain.check_reads(seen).err().map(|error| TerrainError(error.to_string())),
        );
    }
}

/// A fault that lasts is logged once.
pub(crate) fn log_errors(mut errors: MessageReader<TerrainError>, mut last: Local<String>) {
    for TerrainError(text) in errors.read() {
        if *last != *text {
            error!("{text}");
            last.clone_from(text);
        }
    }
}
