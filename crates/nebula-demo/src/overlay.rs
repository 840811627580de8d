//! Contacts and active regions, as lines.

use crate::game::Game;
use nebula_terrain::{DVec3, WorldPoint};

const CONTACT: [u8; 4] = [255, 60, 60, 255];
const REGION: [u8; 4] = [255, 230, 60, 110];

/// The ends and the colour of each line.
pub fn lines(game: &Game) -> Vec<([WorldPoint; 2], [u8; 4])> {
    let (world, stepper, grid, mut lines) =
        (game.world(), game.stepper(), game.terrain().grid(), Vec::new());
    for (collider, _) in world.colliders.iter().filter(|(_, collider)| collider.parent().is_some())
    {
        for contact in stepper.ground().contacts(&world.narrow_phase, &world.colliders, collider) {
            let (point, (u, v)) =
                (stepper.to_world(contact.point), contact.normal.any_orthonormal_pair());
            let cross = [u, v].map(|arm: DVec3| [point - arm * 0.12, point + arm * 0.12]);
            lines.extend(
                cross
                    .into_iter()
                    .chain([[point, point + contact.normal * 0.7]])
                    .map(|ends| (ends, CONTACT)),
            );
        }
    }
    for region in stepper.ground().active_regions() {
        let Some(cells) =
            grid.regions().find_map(|face| face.intersection(&region.to_region_bounds()))
        else {
            continue;
        };
        let edges = (0..8)
            .flat_map(|corner| [1, 2, 4].map(|step| [corner, corner | step]))
            .filter(|[from, to]| from != to);
        lines.extend(
            edges.map(|ends| (ends.map(|corner| grid.to_world(cells.corner(corner))), REGION)),
        );
    }
    lines
}
