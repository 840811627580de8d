//! The materials that meet at a vertex of smooth ground.

use bytemuck::{Pod, Zeroable};
use nebula_voxel::MaterialId;

/// Up to four materials and their shares, laid out to go to a GPU as it is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Blend {
    /// The numbers of [`MaterialId`]s, from the greatest share down. The first is the vertex's own.
    pub materials: [u16; 4],
    /// They sum to 255. A place that is not used has 0.
    pub weights: [u8; 4],
}

impl Blend {
    /// All one material.
    pub(crate) fn of(material: MaterialId) -> Self {
        Self { materials: [material.0, 0, 0, 0], weights: [u8::MAX, 0, 0, 0] }
    }

    /// Of up to eight positive amounts. `None` if there are none.
    pub(crate) fn mixed(amounts: impl Iterator<Item = (MaterialId, f64)>) -> Option<Self> {
        let mut sums = [(MaterialId::AIR, 0.0); 8];
        for (material, amount) in amounts {
            let slot = sums.iter_mut().find(|(own, sum)| *own == material || *sum == 0.0)?;
            *slot = (material, slot.1 + amount);
        }
        if sums[1].1 == 0.0 {
            return (sums[0].1 > 0.0).then(|| Self::of(sums[0].0));
        }
        sums.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f64 = sums[..4].iter().map(|(_, sum)| sum).sum();
        let mut weights: [u8; 4] = std::array::from_fn(|slot| (sums[slot].1 / total * 255.0) as u8);
        weights[0] += u8::MAX - weights.iter().sum::<u8>();
        Some(Self { materials: std::array::from_fn(|slot| sums[slot].0.0), weights })
    }

    /// Its colour, given that of each material as [`Materials::palette`](nebula_voxel::Materials::palette) does.
    pub fn color(&self, palette: &[[f32; 3]]) -> [f32; 3] {
        let part = |channel: usize| {
            let shares = self.materials.iter().zip(self.weights);
            shares
                .map(|(&id, weight)| {
                    palette[usize::from(id)][channel] * (f32::from(weight) / 255.0)
                })
                .sum()
        };
        [0, 1, 2].map(part)
    }
}
