use super::prelude::*;
use nebula_voxel::glam::DMat3;
use nebula_voxel::{GridPoint, IVec3, RegionBounds};

/// How boxes of 1 m are stacked, in metres.
#[derive(Clone, Copy)]
struct Stack {
    gap: f64,
    /// How far each is set in from the sides of the one below.
    taper: f64,
}

const EQUAL: Stack = Stack { gap: 0.01, taper: 0.0 };

pub const SEAMS: [[f64; 2]; 3] = [[0.0, 0.0], [1.0, 0.3], [16.2, -15.9]];

/// Stacks ten boxes for 60 steps. Returns how far the top one drifts sideways, if they all sleep.
fn stack_drift(
    rig: &mut Rig,
    site: &Site,
    at: [f64; 2],
    Stack { gap, taper }: Stack,
    step: fn(&mut Rig),
) -> Option<f64> {
    let place = |level: u8| {
        let half = 0.5 - taper * f64::from(level);
        rig.place(site, cuboid([half, 0.5, half]), at, 0.5 + gap + (1.0 + gap) * f64::from(level))
    };
    let stack = Vec::from_iter((0..10).map(place));
    (0..60).for_each(|_| step(rig));
    assert!((site.height(rig.position(stack[0])) - 0.5).abs() < 0.002, "{site:?} at {at:?}");
    let drift =
        (rig.position(stack[9]) - site.over(at, 0.0)).reject_from(site.frame(at) * DVec3::Y);
    stack.iter().all(|&body| rig.sleeps(body)).then_some(drift.length())
}

fn drift_on_terrain(site: &Site, at: [f64; 2], stack: Stack) -> Option<f64> {
    let terrain = site.floor(2);
    site.fill(&terrain, [0, -1, -40], [16, 0, 40], MaterialId(2));
    let mut rig = Rig::new(site, &terrain);
    stack_drift(&mut rig, site, at, stack, |rig| rig.step(1))
}

/// The same in Rapier alone: its own gravity, and one cuboid for ground.
fn drift_on_stock(site: &Site, at: [f64; 2], stack: Stack) -> Option<f64> {
    let mut rig = Rig::new(site, &site.floor(1));
    rig.world = PhysicsWorld::new();
    rig.world.gravity = narrow(site.frame(at) * DVec3::Y * -9.81);
    rig.add(
        RigidBodyBuilder::fixed(),
        cuboid([5.0, 1.0, 5.0]),
        (site.over(at, -1.0), site.frame(at)),
    );
    stack_drift(&mut rig, site, at, stack, |rig| rig.world.step())
}

fn stands(drift: Option<f64>) -> bool {
    drift.is_some_and(|drift| drift < 0.015)
}

#[test]
fn a_stack_across_a_seam_sleeps_where_it_stands() {
    for site in [1.0, 0.25, 0.1].into_iter().flat_map(Site::all) {
        let taper = if site.grid.is_planet() { 0.001 } else { 0.0 };
        for at in SEAMS {
            let drift = drift_on_terrain(&site, at, Stack { taper, ..EQUAL });
            assert!(stands(drift), "{site:?} at {at:?}: {drift:?}");
        }
    }
}

/// Where two equal faces line up exactly but lie askew to the axes, rounding makes Parry drop one
/// of their four corners. So about one such stack in five leans, on any ground.
#[test]
fn a_stack_of_equal_boxes_on_a_planet_stands_about_as_often_as_on_a_stock_cuboid() {
    let places = Vec::from_iter(
        Site::planets(1.0).into_iter().flat_map(|site| SEAMS.map(|at| (site.clone(), at))),
    );
    let ours =
        places.iter().filter(|(site, at)| stands(drift_on_terrain(site, *at, EQUAL))).count();
    let stock = places.iter().filter(|(site, at)| stands(drift_on_stock(site, *at, EQUAL))).count();
    assert!(ours * 10 >= stock * 9, "{ours} against {stock} of {}", places.len());
}

/// Boxes that start in exact touch make Rapier's own box contacts lean, by 30 mm in f64, on any
/// ground.
#[test]
fn a_stack_that_starts_in_touch_drifts_no_more_than_on_a_stock_cuboid() {
    let site = &Site::flat(1.0)[0];
    let ours = drift_on_terrain(site, [0.0; 2], Stack { gap: 0.0, ..EQUAL }).unwrap();
    let stock = drift_on_stock(site, [0.0; 2], Stack { gap: 0.0, ..EQUAL }).unwrap();
    assert!(ours < stock + 5e-4, "{ours} against {stock}");
}

#[test]
fn a_box_drops_down_a_shaft_that_it_barely_fits() {
    for (voxel_size, cells) in [(1.0, 1), (0.25, 4)] {
        for site in Site::flat(voxel_size) {
            let terrain = site.floor(12 * cells);
            site.fill(&terrain, [0, -10 * cells, 0], [cells, 0, cells], AIR);
            let mut rig = Rig::new(&site, &terrain);
            let body = rig.place(&site, cuboid([0.48; 3]), [f64::from(cells) / 2.0; 2], 1.5);
            rig.step(180);
            assert!((site.height(rig.position(body)) + 9.52).abs() < 0.002, "{site:?}");
        }
    }
}

/// The body is the shaft's lowest cell, made 4% narrower, since cells there are not cuboids.
#[test]
fn a_block_drops_down_a_shaft_on_a_planet() {
    for site in Site::planets(1.0) {
        let (terrain, grid) = (site.floor(12), &site.grid);
        let top = grid
            .to_grid(site.over([0.0; 2], -0.5) + site.frame([0.0; 2]) * DVec3::new(0.1, 0.0, 0.03))
            .cell()
            .0;
        let shaft = RegionBounds::new(top - IVec3::Y * 9, top + 1);
        terrain.apply(&Edit::cells(shaft, AIR)).unwrap();
        let lowest = shaft.min.center().0;
        let rest = grid.to_world(GridPoint(lowest - DVec3::Y * 0.02));
        let corners = RegionBounds::new([0; 3], [2; 3]).cells().map(|corner| {
            let offset = (corner.0.as_dvec3() - 0.5) * 0.96 - DVec3::Y * 0.02;
            narrow(grid.to_world(GridPoint(lowest + offset)) - rest)
        });
        let block = ColliderBuilder::convex_hull(&Vec::from_iter(corners)).unwrap();
        let mut rig = Rig::new(&site, &terrain);
        let body = rig.add(
            RigidBodyBuilder::dynamic(),
            block,
            (rest + grid.up(rest) * 11.0, DQuat::IDENTITY),
        );
        rig.step(180);
        let error = site.height(rig.position(body)) + 9.52;
        assert!(error.abs() < 0.002, "{site:?}: {error}");
    }
}

/// Builds a pillar, three cells high, in the cell `offset` metres from the site along its X.
/// Returns the middle of its top.
pub fn pillar(site: &Site, terrain: &Terrain, offset: f64) -> WorldPoint {
    let beside = site.frame([0.0; 2]) * DVec3::new(offset, 0.0, 0.01)
        + site.grid.up(site.point([0.0; 3])) * 0.05;
    let foot = site.grid.to_grid(site.point([0.0; 3]) + beside).cell();
    let cells = RegionBounds::new(foot.0, foot.0 + IVec3::new(1, 3, 1));
    terrain.apply(&Edit::cells(cells, ROCK)).unwrap();
    site.grid.to_world(GridPoint(foot.center().0 + DVec3::Y * 2.5))
}

/// Drops a box from just over a perch, with its X along `along`, and expects it to stay there.
fn check_perch(
    site: &Site,
    terrain: &Terrain,
    half_extents: [f64; 3],
    perch: WorldPoint,
    along: DVec3,
) {
    let (mut rig, up) = (Rig::new(site, terrain), site.grid.up(perch));
    let (along, rest) = (along.reject_from(up).normalize(), perch + up * half_extents[1]);
    let rotation = DQuat::from_mat3(&DMat3::from_cols(along, up, along.cross(up)));
    let body =
        rig.add(RigidBodyBuilder::dynamic(), cuboid(half_extents), (rest + up * 0.05, rotation));
    rig.step(180);
    // On a small planet a plank lies on the inner edges of its pillars, a little above their middles.
    let (strayed, bulge) =
        (rig.position(body) - rest, site.grid.radius().map_or(0.0, |radius| 2.0 / radius));
    assert!(rig.sleeps(body) && strayed.length() < 0.003 + bulge, "{site:?}: {strayed}");
}

#[test]
fn a_plank_lies_across_two_pillars() {
    for site in [1.0, 0.25].into_iter().flat_map(Site::all) {
        let (terrain, width) = (site.floor(1), site.grid.voxel_size());
        let [a, b] = [-2.5, 2.5].map(|cells| pillar(&site, &terrain, cells * width));
        check_perch(&site, &terrain, [4.0 * width, 0.05, 0.3 * width], a + (b - a) / 2.0, b - a);
    }
}

#[test]
fn a_large_box_rests_on_a_single_spike() {
    for site in [1.0, 0.25].into_iter().flat_map(Site::all) {
        let terrain = site.floor(1);
        check_perch(
            &site,
            &terrain,
            [3.0, 0.5, 3.0],
            pillar(&site, &terrain, 0.01),
            DVec3::new(1.0, 0.3, 0.1),
        );
    }
}

#[test]
fn a_body_hundreds_of_voxels_wide_rests_on_rough_ground() {
    for (kind, site) in Site::some(Site::all(0.1)).enumerate() {
        let (terrain, mut rng) = (site.floor(30), Rng::with_seed(5));
        for _ in 0..400 {
            let (x, z) = (rng.i32(-150..150), rng.i32(4..150) * [1, -1][rng.usize(..2)]);
            site.fill(&terrain, [x, -2, z], [x + 2, 0, z + 2], AIR);
        }
        let mut rig = Rig::new(&site, &terrain);
        let body = rig.place(&site, usual_shape(kind % 2, 15.0), [0.0, 0.0], 16.0);
        // On a small planet it is a rocker, which nothing else would slow down.
        rig.world.bodies[body].set_angular_damping(10.0);
        rig.step(240);
        let rocking = site.grid.radius().map_or(0.0, |radius| 4.0 / radius);
        assert!(
            (-0.003..0.003 + rocking).contains(&(site.height(rig.position(body)) - 15.0)),
            "{site:?}: {}",
            site.height(rig.position(body))
        );
    }
}
