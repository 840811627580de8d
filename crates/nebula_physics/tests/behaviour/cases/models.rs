use super::physics::VoxelColliderBuilder;
use super::prelude::*;
use nebula_voxel::glam::DMat3;
use nebula_voxel::{Cube, RegionBounds};

fn lumps(rng: &mut Rng) -> Cube {
    let mut cube = Cube::new(7);
    for round in 0..40 {
        let min = [rng.i32(0..70), rng.i32(0..20), rng.i32(0..20)];
        cube.fill(
            &RegionBounds::new(min, min.map(|low| low + rng.i32(1..14))),
            MaterialId(round % 3),
        );
    }
    cube
}

#[test]
fn a_model_has_the_mass_centre_and_inertia_of_its_voxels() {
    let mut rng = Rng::with_seed(4);
    for size in [0.05, 0.3, 1.0] {
        let cube = lumps(&mut rng);
        let (extent, mass) = (cube.extent(), 7.0 * size * size * size);
        let middle = extent.corner(0).0.midpoint(extent.corner(7).0);
        let points = Vec::from_iter(
            extent
                .cells()
                .filter(|&cell| cube.get(cell) != AIR)
                .map(|cell| (cell.center().0 - middle) * size),
        );
        let centre = points.iter().sum::<DVec3>() / points.len() as f64;
        let about = |point: &DVec3| {
            let arm = *point - centre;
            (DMat3::IDENTITY * (arm.length_squared() + size * size / 6.0)
                - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z))
                * mass
        };
        let inertia: DMat3 = points.iter().map(about).sum();

        let collider = VoxelColliderBuilder::from_model(&cube, size).unwrap().density(7.0).build();
        assert!(collider.shape().as_compound().unwrap().shapes().len() < 120);
        let found = collider.mass_properties();
        assert!((wide_real(found.mass()) / (mass * points.len() as f64) - 1.0).abs() < 1e-4);
        assert!(wide(found.local_com).abs_diff_eq(centre, 1e-3 * size));
        let found = DMat3::from_cols_array(
            &found.reconstruct_inertia_matrix().to_cols_array().map(wide_real),
        );
        assert!(found.abs_diff_eq(inertia, 1e-3 * inertia.y_axis.y), "{found} against {inertia}");
    }
    let refusal = VoxelColliderBuilder::from_model(&Cube::new(3), 1.0).unwrap_err().to_string();
    assert!(refusal.contains("from 1 to 2^20, not 0"), "{refusal}");
}

#[test]
fn a_model_comes_to_rest_on_every_strategy() {
    let mut rng = Rng::with_seed(8);
    let model = VoxelColliderBuilder::from_model(&lumps(&mut rng), 0.05).unwrap();
    for site in Site::some(Site::all(1.0)).chain(Site::meshed(1.0).into_iter().step_by(3)) {
        let mut rig = Rig::new(&site, &site.floor(2));
        let body = rig.add(
            RigidBodyBuilder::dynamic().angular_damping(1.0),
            model.clone(),
            (site.over([0.0; 2], 3.0), rng.rotation()),
        );
        rig.step(600);
        let depth = rig.push(body).unwrap().length();
        assert!(
            (rig.sleeps(body) || site.sag() > 0.0)
                && depth < 0.012
                && site.height(rig.position(body)) > 0.1,
            "{site:?}: {depth}"
        );
    }
}

#[test]
fn the_stock_meshes_of_a_cube_lie_where_its_cells_do() {
    let mut rng = Rng::with_seed(9);
    let (cube, grid) = (lumps(&mut rng), nebula_voxel::Grid::flat(0.5).unwrap());
    let mesh = |region| {
        VoxelColliderBuilder::from_cube_region(&cube, &region, 0.5).unwrap().unwrap().shape
    };
    let halves =
        [[0; 3], [40, 0, 0]].map(|min| mesh(RegionBounds::new(min, [min[0] * 3 + 40, 99, 99])));
    let whole = VoxelColliderBuilder::from_cube_scaled(&cube, 0.5).unwrap().unwrap().shape;
    let (terrain, mut hits) = (Terrain::new(grid, cube), 0);
    for _ in 0..500 {
        let target = (rng.vector() + 1.0) * DVec3::new(20.0, 7.0, 7.0);
        let direction = rng.vector().normalize();
        let ray = Ray::new(narrow(target - direction * 60.0), narrow(direction));
        let cast =
            |shape: &SharedShape| shape.cast_local_ray(&ray, 200.0, false).map_or(200.0, wide_real);
        let expected = terrain
            .cast_ray(wide(ray.origin), wide(ray.dir), 200.0)
            .map_or(200.0, |hit| hit.distance);
        assert!(
            (cast(&whole) - expected).abs() < 0.01
                && (cast(&halves[0]).min(cast(&halves[1])) - expected).abs() < 0.01
        );
        hits += usize::from(expected < 200.0);
    }
    assert!(hits > 150);
    assert!(VoxelColliderBuilder::from_cube_scaled(&Cube::new(4), 1.0).unwrap().is_none());
}
