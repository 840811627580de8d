//! Cars whose wheels are bodies on joints.

use super::prelude::*;

const WHEEL_RADIUS: f64 = 0.5;
const SPEED: f64 = 10.0;

/// Drives with no steering for 15 s. Returns how far it went, and how far to the side of its first heading.
fn drive(rig: &mut Rig, site: &Site, wheel: &ColliderBuilder) -> [f64; 2] {
    let (start, frame) = (site.over([0.3, 0.4], WHEEL_RADIUS), site.frame([0.3, 0.4]));
    let chassis = rig.add(moving(DVec3::ZERO), cuboid([1.8, 0.2, 0.6]).mass(700.0), (start, frame));
    for [x, z] in [[1.3, 0.9], [1.3, -0.9], [-1.3, 0.9], [-1.3, -0.9]] {
        let mount = DVec3::new(x, 0.0, z);
        let tyre = wheel.clone().mass(25.0).friction(1.0);
        let hub = rig.add(moving(DVec3::ZERO), tyre, (start + frame * mount, frame));
        let axle = RevoluteJointBuilder::new(Vector::Z)
            .local_anchor1(narrow(mount))
            .contacts_enabled(false)
            .motor_velocity(narrow_real(-SPEED / WHEEL_RADIUS), 1e3)
            .motor_max_force(300.0);
        rig.world.insert_impulse_joint(chassis, hub, axle);
    }
    rig.step(900);
    let travel = frame.inverse() * (rig.position(chassis) - start);
    [travel.x, travel.z]
}

fn drive_on_stock(wheel: &ColliderBuilder) -> [f64; 2] {
    let site = &Site::flat(1.0)[0];
    let mut rig = Rig::new(site, &Terrain::new(site.grid.clone(), ()));
    let pose = (site.over([0.0; 2], -1.0), DQuat::IDENTITY);
    rig.add(RigidBodyBuilder::fixed(), cuboid([200.0, 1.0, 200.0]), pose);
    drive(&mut rig, site, wheel)
}

#[test]
fn a_car_on_balls_drives_as_it_does_on_a_stock_cuboid() {
    let [_, stock_veer] = drive_on_stock(&ball(WHEEL_RADIUS));
    for site in Site::some(Site::all(1.0)) {
        let [distance, veer] =
            drive(&mut Rig::new(&site, &site.floor(2)), &site, &ball(WHEEL_RADIUS));
        assert!(
            distance > 124.0 && (veer - stock_veer).abs() < 0.2,
            "{site:?}: {distance}, {veer}"
        );
    }
}

/// A cylinder stands on both its rims, and Rapier's default of four substeps does not settle the load between them.
#[test]
fn a_car_on_cylinders_veers_on_a_stock_cuboid_too_and_more_substeps_cure_it() {
    let on_its_side = Vector::X * narrow_real(std::f64::consts::FRAC_PI_2);
    let wheel = ColliderBuilder::cylinder(0.15, narrow_real(WHEEL_RADIUS)).rotation(on_its_side);
    let [_, stock_veer] = drive_on_stock(&wheel);
    assert!(stock_veer.abs() > 1.0, "{stock_veer}");
    for site in Site::some(Site::all(1.0)) {
        let mut rig = Rig::new(&site, &site.floor(2));
        rig.world.integration_parameters.num_solver_iterations = 16;
        let [distance, veer] = drive(&mut rig, &site, &wheel);
        assert!(distance > 124.0 && veer.abs() < 0.7, "{site:?}: {distance}, {veer}");
    }
}
