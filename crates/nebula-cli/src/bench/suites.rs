//! Who runs against whom.

use super::hills::Hills;
use super::peers::Peer;
use super::race::{Entrant, Role};
use super::scenes::{BLOCKS, COARSE, FINE, Layout};
use clap::ValueEnum;

use std::sync::Arc;

#[derive(Clone, Copy, ValueEnum)]
pub enum Suite {
    /// 100 boxes of 10 m on 8 m voxels.
    Coarse,
    /// 2,000 mixed bodies of about 1.2 m on 1 m voxels.
    Blocks,
    /// 300 of the same bodies on 0.1 m voxels.
    Fine,
    /// The same 200 bodies in worlds from 100² to 100,000² columns.
    WorldSize,
}

impl Suite {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub fn entrants(self, seed: u32) -> Vec<Entrant> {
        match self {
            Self::Coarse => against_peers(COARSE, seed),
            Self::Blocks => against_peers(BLOCKS, seed),
            Self::Fine => against_peers(FINE, seed),
            Self::WorldSize => world_sizes(seed),
        }
    }
}

fn against_peers(layout: Layout, seed: u32) -> Vec<Entrant> {
    let (scene, hills) = (layout.scene(seed), layout.hills(seed));
    let stock = |peer: Peer, role, scene| Entrant {
        name: peer.name().into(),
        role,
        scene,
        peer: Some((peer, hills)),
    };
    let mut entrants = vec![Entrant::ours("hybrid", Role::Ours, scene.clone())];
    entrants.extend(Peer::STOCK.map(|peer| stock(peer, Role::Rival, scene.clone())));
    entrants.push(stock(Peer::Plane, Role::Floor, layout.scene_on(Arc::new(()), seed, |_, _| 0)));
    entrants
}

/// Every world has the same hills in its middle, where the bodies are.
fn world_sizes(seed: u32) -> Vec<Entrant> {
    let layout = Layout { side: 64, bodies: 200, ..BLOCKS };
    let entrant = |side: i32| {
        let hills = Hills { side, seed, start: (side - layout.side) / 2 };
        let mut scene = layout
            .scene_on(Arc::new(hills), seed, |x, z| hills.height(x + hills.start, z + hills.start));
        scene.grid = layout.grid(side);

        Entrant::ours(
            &format!("{side}²"),
            if side == 100 { Role::Rival } else { Role::Ours },
            scene,
        )
    };
    [100, 1_000, 100_000].map(entrant).into()
}
