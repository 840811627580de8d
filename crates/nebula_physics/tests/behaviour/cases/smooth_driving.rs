//! Cars on smooth ground.

use super::physics::rapier::control::{DynamicRayCastVehicleController, WheelTuning};
use super::prelude::*;
use crate::smooth_ground::rolling;

const DT: f64 = 1.0 / 60.0;
const WHEEL_RADIUS: f64 = 0.5;
const MOUNTS: [[f64; 2]; 4] = [[1.3, 0.9], [1.3, -0.9], [-1.3, 0.9], [-1.3, -0.9]];

/// In m/s.
const SPEED: f64 = 10.0;

/// A car of 800 kg that drives straight along its X, with a limit on its engine.
struct Car {
    chassis: RigidBodyHandle,
    /// `None` if its wheels are bodies on joints.
    rays: Option<DynamicRayCastVehicleController>,
}

impl Car {
    /// `ground` is the point under its middle.
    fn new(rig: &mut Rig, ground: WorldPoint, frame: DQuat, is_jointed: bool) -> Self {
        let start = ground + frame * DVec3::Y * if is_jointed { WHEEL_RADIUS } else { 0.8 };
        let body = cuboid([1.8, 0.15, 0.6]).mass(if is_jointed { 700.0 } else { 800.0 });
        let chassis = rig.add(moving(DVec3::ZERO), body, (start, frame));
        let mut rays = DynamicRayCastVehicleController::new(chassis);
        let tuning = WheelTuning {
            suspension_stiffness: 25.0,
            suspension_compression: 2.0,
            suspension_damping: 2.5,
            friction_slip: 2.0,
            ..WheelTuning::default()
        };
        for mount in MOUNTS.map(|[x, z]| DVec3::new(x, 0.0, z)) {
            rays.add_wheel(
                narrow(mount),
                Vector::NEG_Y,
                Vector::Z,
                0.4,
                narrow_real(WHEEL_RADIUS),
                &tuning,
            );
            if is_jointed {
                let tyre = ball(WHEEL_RADIUS).mass(25.0).friction(1.5);
                let hub = rig.add(moving(DVec3::ZERO), tyre, (start + frame * mount, frame));
                let axle = RevoluteJointBuilder::new(Vector::Z)
                    .local_anchor1(narrow(mount))
                    .contacts_enabled(false)
                    .motor_velocity(narrow_real(-SPEED / WHEEL_RADIUS), 1e3)
                    .motor_max_force(450.0);
                rig.world.insert_impulse_joint(chassis, hub, axle);
            }
        }
        Self { chassis, rays: (!is_jointed).then_some(rays) }
    }

    fn step(&mut self, rig: &mut Rig) {
        if let Some(rays) = &mut self.rays {
            let forward = wide_rotation(*rig.world.bodies[self.chassis].rotation()) * DVec3::X;
            let force =
                ((SPEED - rig.velocity(self.chassis).dot(forward)) * 2000.0).clamp(-900.0, 900.0);
            rays.wheels_mut().iter_mut().for_each(|wheel| wheel.engine_force = narrow_real(force));
            let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = &mut rig.world;
            let filter = QueryFilter::new().exclude_rigid_body(self.chassis);
            let queries = broad_phase.as_query_pipeline_mut(
                narrow_phase.query_dispatcher(),
                bodies,
                colliders,
                filter,
            );
            rays.update_vehicle(narrow_real(DT), queries);
        }
        rig.step(1);
    }
}

/// How far a car gets in 20 s, and its worst acceleration once it has settled on its wheels.
fn climb(mut rig: Rig, ground: WorldPoint, frame: DQuat, is_jointed: bool) -> (f64, f64) {
    rig.step(1);
    let mut car = Car::new(&mut rig, ground, frame, is_jointed);
    let mut jolt = 0f64;
    for step in 0..1200 {
        let velocity = rig.velocity(car.chassis);
        car.step(&mut rig);
        if step >= 30 {
            jolt = jolt.max(rig.velocity(car.chassis).distance(velocity) / DT);
        }
    }
    ((rig.position(car.chassis) - ground).length(), jolt)
}

#[test]
fn a_car_climbs_a_smooth_slope_as_it_does_a_stock_cuboid() {
    // Rapier's joints jolt a rigid car now and then on any ground, so their worst is taken over all the sites.
    let (mut worst, mut stock_worst) = (0f64, 0f64);
    let tilt = DQuat::from_rotation_y(0.5) * DQuat::from_rotation_z(10f64.to_radians());
    for (site, is_jointed) in
        Site::some(Site::all(1.0)).flat_map(|site| [(site.clone(), false), (site, true)])
    {
        // On the smallest planet a plane gets steeper as it leaves the site, so the car starts well before that.
        let frame = site.frame([0.0; 2]) * tilt;
        let start = site.point([0.0; 3]) - frame * DVec3::X * 100.0;
        let mut stock = Rig::new(&site, &Terrain::new(site.grid.clone(), ()));
        let slab = (site.point([0.0; 3]) - frame * DVec3::Y, frame);
        stock.add(RigidBodyBuilder::fixed(), cuboid([150.0, 1.0, 150.0]), slab);
        let (stock_distance, stock_jolt) = climb(stock, start, frame, is_jointed);
        let terrain = site.smooth(move |point| -point.dot(tilt * DVec3::Y));
        let (distance, jolt) = climb(Rig::new(&site, &terrain), start, frame, is_jointed);
        assert!(
            stock_distance > 100.0
                && distance > 0.95 * stock_distance
                && (is_jointed || jolt <= 1.5 * stock_jolt),
            "{site:?}, jointed {is_jointed}: {distance} m and {jolt} m/s², against {stock_distance} and {stock_jolt}"
        );
        if is_jointed {
            (worst, stock_worst) = (worst.max(jolt), stock_worst.max(stock_jolt));
        }
    }
    assert!(worst <= 1.5 * stock_worst, "{worst} m/s² against {stock_worst}");
}

#[test]
fn a_car_drives_two_kilometres_over_smooth_hills() {
    for (site, is_jointed) in Site::some(Site::all(1.0))
        .skip(3)
        .step_by(3)
        .flat_map(|site| [(site.clone(), false), (site, true)])
    {
        let terrain = site.smooth_hills(|point| rolling(point, 3.0));
        let mut rig = Rig::new(&site, &terrain);
        rig.step(1);
        let ground = terrain.spawn_point(site.point([0.0; 3]), 0.0).unwrap();
        let mut car = Car::new(
            &mut rig,
            ground + site.grid.up(ground) * 0.6,
            site.frame([0.0; 2]),
            is_jointed,
        );
        let mut distance = 0.0;
        while distance < 2000.0 {
            let start = rig.position(car.chassis);
            (0..300).for_each(|_| car.step(&mut rig));
            let stretch = (rig.position(car.chassis) - start).length();
            assert!(stretch > 10.0, "{site:?}, jointed {is_jointed}: stuck after {distance} m");
            distance += stretch;
        }
    }
}
