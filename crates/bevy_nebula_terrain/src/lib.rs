#![doc = include_str!("../README.md")]
// Bevy's queries are long types by design.
#![allow(clippy::type_complexity)]

#[cfg(feature = "avian")]
mod avian;
mod editor;
mod meshes;
mod origin;
#[cfg(feature = "rapier")]
mod rapier;
mod terrain;

#[cfg(feature = "avian")]
pub use avian::TerrainCollider;
pub use editor::TerrainEditor;
#[cfg(feature = "pbr")]
pub use meshes::TerrainMaterials;
pub use meshes::{TerrainMesh, TerrainViewer};
pub use nebula_terrain;
pub use origin::{IgnoresOrigin, OriginMoved};
#[cfg(feature = "rapier")]
pub use rapier::contact_pairs_between;
pub use terrain::{TerrainError, VoxelTerrain};

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;

/// What most games need, with no name that Bevy's or either engine's prelude has.
pub mod prelude {
    pub use crate::{NebulaTerrainPlugin, OriginMoved, TerrainEditor, TerrainViewer, VoxelTerrain};
    pub use nebula_terrain::{
        Edit, LatLon, Level, MaterialId, Planet, Seeded, Source, Terrain, WorldPoint,
    };
}

/// Draws a [`VoxelTerrain`], and gives it collision in whichever physics engine the app has.
pub struct NebulaTerrainPlugin {
    physics_schedule: Option<InternedScheduleLabel>,
    #[cfg(feature = "rapier")]
    begin_rapier_step: rapier::BeginStepSystem,
}

impl NebulaTerrainPlugin {
    /// For an app whose physics runs in its engine's usual schedule, or that has none.
    pub const fn new() -> Self {
        Self {
            physics_schedule: None,
            #[cfg(feature = "rapier")]
            begin_rapier_step: rapier::without_hooks,
        }
    }

    /// For an app whose physics plugin was given another schedule.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        let mut plugin = Self::new();
        plugin.physics_schedule = Some(schedule.intern());
        plugin
    }

    /// Names the hooks that `RapierPhysicsPlugin<H>` has, so that they are called when the origin moves too.
    /// Without this, a move keeps what they decided in the step before it.
    #[cfg(feature = "rapier")]
    pub fn with_rapier_hooks<H>(self) -> Self
    where
        H: bevy::ecs::system::SystemParam + 'static,
        for<'w, 's> H::Item<'w, 's>: bevy_rapier3d::prelude::BevyPhysicsHooks,
    {
        Self { begin_rapier_step: rapier::with_hooks::<H>, ..self }
    }
}

impl Default for NebulaTerrainPlugin {
    fn default() -> Self {
        Self::new()
    }
}

/// The plugin's systems in `PostUpdate`, which replace the meshes. They come before transforms propagate.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct TerrainSystems;

impl Plugin for NebulaTerrainPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<OriginMoved>().add_message::<TerrainError>();
        app.add_systems(
            PostUpdate,
            (terrain::check, meshes::stream.run_if(resource_exists::<Assets<Mesh>>))
                .in_set(TerrainSystems),
        );
        app.add_systems(Last, terrain::log_errors);
        let order = TerrainSystems
            .before(TransformSystems::Propagate)
            .before(bevy::asset::AssetEventSystems);
        app.configure_sets(
            PostUpdate,
            order.before(bevy::camera::visibility::VisibilitySystems::CalculateBounds),
        );
        #[cfg(feature = "pbr")]
        app.add_observer(meshes::give_material);
        #[cfg(feature = "rapier")]
        rapier::build(
            app,
            self.physics_schedule.unwrap_or(PostUpdate.intern()),
            self.begin_rapier_step,
        );
        #[cfg(feature = "avian")]
        avian::build(app, self.physics_schedule.unwrap_or(FixedPostUpdate.intern()));
        app.add_systems(
            PreUpdate,
            origin::follow_viewer.run_if(not(resource_exists::<origin::LedByPhysics>)),
        );
        #[cfg(not(any(feature = "rapier", feature = "avian")))]
        let _ = self.physics_schedule;
    }
}
