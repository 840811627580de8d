//! Where a picture is taken from.

use crate::Scene;
use nebula_voxel::{DVec3, Snapshot, WorldBox, WorldPoint};

/// A world that is wider than this, in cells, is too wide to be framed whole.
const WIDEST: i32 = 1 << 14;

pub(super) struct View {
    pub eye: WorldPoint,
    pub target: WorldPoint,
    /// How far the eye is from what it looks at.
    pub distance: f64,
    /// Whether a pixel spans so many cells there that every ray has to generate bricks of its own.
    pub is_distant: bool,
    /// Unit vectors at the subject: away from the ground, and to the right of the picture.
    pub up: DVec3,
    pub right: DVec3,
    /// The ray through the top left corner, and what one pixel across or down adds to it.
    corner: DVec3,
    across: DVec3,
    down: DVec3,
}

impl View {
    pub fn new(scene: &Scene, terrain: &Snapshot, bodies: &[WorldBox]) -> Self {
        let (camera, mut subject) = (&scene.camera, subject(scene, terrain, bodies));
        if let Some(radius) =
            scene.grid.radius().filter(|&radius| subject.size().max_element() > radius / 2.0)
        {
            subject = WorldBox::around([0.0; 3], DVec3::splat(1.05 * radius));
        }
        let target = camera.target.unwrap_or(subject.center().into());
        let (up, half_height) =
            (scene.grid.up(target), libm::tan(camera.field_of_view.to_radians() / 2.0));
        let eye = camera.eye.unwrap_or_else(|| {
            let radius = (subject.size().length() / 2.0).max(4.0 * scene.grid.voxel_size());
            // Steps show only from their low side.
            let ground =
                |side: &DVec3| terrain.surface_height(target + *side * radius).unwrap_or(f64::MIN);
            let sides = [(0.55, 0.83), (0.83, -0.55), (-0.55, -0.83), (-0.83, 0.55)]
                .map(|(x, z)| scene.grid.up_frame(target) * DVec3::new(x, 0.0, z));
            let side = sides
                .into_iter()
                .min_by(|a, b| ground(a).total_cmp(&ground(b)))
                .unwrap_or(sides[0]);
            let back = |rise: f64| (side + up * rise).normalize();
            // A wide, low subject is foreshortened, and can be seen from nearer.
            let tallness = if scene.grid.is_planet() { 0.0 } else { subject.size().y / radius };
            let (distance, clear) =
                ((0.66 + 0.4 * tallness).min(1.05) * radius / half_height, 0.6 * radius);
            // Climb until no hill is in the way.
            let is_open = |back: &DVec3| {
                terrain.cast_ray(target + *back * distance, -*back, distance - clear).is_none()
            };
            target
                + [0.55, 0.9, 1.6].map(back).into_iter().find(is_open).unwrap_or(back(3.0))
                    * distance
        });
        let forward = (target - eye).normalize_or(-up);
        // Looking straight down, north is at the top.
        let right = (forward.cross(up) + scene.grid.up_frame(target) * DVec3::X * 1e-6)
            .reject_from(forward)
            .normalize();
        let [width, height] = camera.size.map(f64::from);
        let pixel = 2.0 * half_height / height;
        let (across, down) = (right * pixel, forward.cross(right) * pixel);
        let corner = forward - across * width / 2.0 - down * height / 2.0;
        Self {
            eye,
            target,
            is_distant: (target - eye).length() * pixel > 16.0 * scene.grid.voxel_size(),
            distance: (target - eye).length().max(scene.grid.voxel_size()),
            up,
            right,
            corner,
            across,
            down,
        }
    }

    /// The unit direction through a place in the picture, in pixels.
    pub fn ray(&self, x: f64, y: f64) -> DVec3 {
        (self.corner + self.across * x + self.down * y).normalize()
    }
}

/// What should be in view: the bodies, or else the world if it is small, or else some of its ground.
fn subject(scene: &Scene, terrain: &Snapshot, bodies: &[WorldBox]) -> WorldBox {
    let grid = &scene.grid;

    // Bodies that fell off the world would drag the view down with them.
    let is_grounded = |bounds: &WorldBox| {
        terrain.cast_ray(bounds.center(), -grid.up(bounds.center()), f64::INFINITY).is_some()
    };
    let all = |boxes: &mut dyn Iterator<Item = WorldBox>| boxes.reduce(|a, b| a.union(&b));
    let of_world = || {
        (!grid.is_planet()).then_some(())?;
        let cells = Some(scene.source.region(grid)).filter(|cells| !cells.is_empty());
        let edits = scene.edits.iter().filter_map(|timed| timed.edit.bounds(grid).ok());
        let world =
            all(&mut cells.map(|cells| grid.bounding_box(&cells)).into_iter().chain(edits))?;
        (world.size().max_element() <= f64::from(WIDEST) * grid.voxel_size()).then_some(world)
    };
    let some_ground = || {
        if grid.is_planet() {
            return grid.bounds();
        }
        let middle =
            terrain.surface(WorldPoint::default()).map_or(WorldPoint::default(), |hit| hit.point);
        WorldBox::around(middle, DVec3::splat(64.0 * grid.voxel_size()))
    };
    all(&mut bodies
        .iter()
        .map(|body| WorldBox::around(body.center(), body.size()))
        .filter(is_grounded))
    .or_else(of_world)
    .unwrap_or_else(some_ground)
}
