use crate::rig::*;
use bevy::prelude::*;
use bevy_nebula_terrain::TerrainMesh;
use bevy_nebula_terrain::nebula_terrain::mesh::{StreamerSettings, Workers};
use bevy_nebula_terrain::prelude::*;

/// The height of the lowest vertex of ground within 3 m of the plumb line through a point.
fn lowest(rig: &mut Rig, along: f64) -> Option<f64> {
    let mut meshes =
        rig.app.world_mut().query_filtered::<(&Mesh3d, &GlobalTransform), With<TerrainMesh>>();
    let (world, terrain, foot) = (rig.app.world(), rig.terrain(), rig.point(along, 0.0));
    let points = meshes.iter(world).flat_map(|(mesh, place)| {
        let positions = world
            .resource::<Assets<Mesh>>()
            .get(mesh)
            .unwrap()
            .attribute(Mesh::ATTRIBUTE_POSITION)
            .unwrap();
        positions
            .as_float3()
            .unwrap()
            .iter()
            .map(|&point| terrain.to_world(place.transform_point(point.into())))
    });
    let near = points.filter(|&point| {
        (point - foot).length() < 9.0
            && (point - foot).reject_from(terrain.grid().up(foot)).length() < 3.0
    });
    near.map(|point| terrain.grid().height(point)).reduce(f64::min)
}

#[test]
fn meshes_follow_a_viewer_show_a_dig_in_the_same_frame_and_go_with_the_terrain() {
    for grid in grids() {
        let mut rig = Rig::new(grid, ());
        let workers = Workers::Inline(std::time::Duration::from_secs(60));
        let terrain = rig.app.world_mut().entity_mut(rig.terrain).take::<VoxelTerrain>().unwrap();
        rig.app
            .world_mut()
            .entity_mut(rig.terrain)
            .insert(terrain.with_streaming(StreamerSettings { workers, ..default() }));
        let viewer = rig.spawn(0.0, 3.0, (coarse_viewer(), Projection::default()));
        for along in [0.0, 1500.0] {
            rig.teleport(viewer, along, 3.0);
            rig.run(60);
            rig.fill(along, 0.0, 4.2, MaterialId::AIR);
            rig.run(1);
            let depth = lowest(&mut rig, along).unwrap();
            assert!((depth + 4.0).abs() < 0.01, "{depth}");
        }
        assert_eq!(rig.terrain().origin() != rig.start, rig.terrain().grid().is_planet());
        assert!(rig.app.world().get::<Projection>(viewer).unwrap().far() > 1e8);

        rig.app.world_mut().entity_mut(rig.terrain).remove::<VoxelTerrain>();
        rig.run(3);
        assert_eq!(rig.app.world().resource::<Assets<Mesh>>().len(), 0);
    }
}
