//! A box falls on an Earth-sized planet. Space digs where the camera looks.

use bevy::prelude::*;
use bevy_nebula_terrain::prelude::*;
use bevy_rapier3d::prelude::*;

const PLACE: LatLon = LatLon::new(30.01, 70.0);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, RapierPhysicsPlugin::<()>::default()))
        .add_plugins(NebulaTerrainPlugin::new())
        .insert_resource(GlobalAmbientLight { brightness: 1500.0, ..default() })
        .add_systems(Startup, set_up)
        .add_systems(Update, dig)
        .run();
}

fn set_up(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let earth = Terrain::new(Planet::EARTH.grid(1.0)?, Seeded::new(7).with_sea(0.0));
    let start = earth.spawn_point(PLACE.to_direction(), 0.0).ok_or("no ground")?;
    let earth = VoxelTerrain::new(earth).with_origin(start);
    let at =
        |x, y, z| earth.upright(start) * Transform::from_xyz(x, y, z).looking_at(Vec3::Y, Vec3::Y);

    commands.spawn((Camera3d::default(), TerrainViewer::default(), at(0.0, 18.0, -14.0)));
    commands.spawn((DirectionalLight::default(), at(3.0, 5.0, -2.0)));
    let red = StandardMaterial::from(Color::srgb(0.9, 0.2, 0.1));
    let look = (Mesh3d(assets.add(Cuboid::default().into())), MeshMaterial3d(assets.add(red)));
    commands.spawn((RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5), look, at(0.3, 4.0, 0.2)));
    commands.spawn(earth);
    Ok(())
}

fn dig(
    terrain: TerrainEditor,
    keys: Res<ButtonInput<KeyCode>>,
    camera: Single<&Transform, With<Camera>>,
) -> Result {
    let hit = terrain.cast_ray(Ray3d::new(camera.translation, camera.forward()), 100.0);
    if let Some((point, _)) = hit.filter(|_| keys.just_pressed(KeyCode::Space)) {
        terrain.dig(point, 4.0)?;
    }
    Ok(())
}
