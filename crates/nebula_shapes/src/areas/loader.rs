//! Reads bricks into an [`AreaMap`], and joins their pieces into areas.

use super::map::{Brick, Piece, brick_of, bricks_of};
use super::{Area, AreaId, AreaMap};
use crate::regions::RegionId;
use foldhash::HashMap;
use nebula_voxel::{IVec3, MaterialId, RegionBounds, Snapshot, Surface};
use std::sync::Arc;

/// An area grows to this many metres, or as many voxels. A wider one would turn so far about its own
/// origin, as a body sees it, that Rapier would never reuse its contacts.
const MAX_WIDTH: f64 = 64.0;

/// A piece joins an area only if the two then fill this share of their footprint. Every body over the
/// rest pays for a pair that it has no use for.
const LEAST_FILL: f64 = 0.75;

/// What a host must do to an area's collider.
#[derive(Debug)]
pub enum AreaChange {
    /// Add one.
    Added(Arc<Area>, Surface),
    /// Tell the broad phase of its new bounds.
    Grown(AreaId),
    /// Remove it.
    Emptied(AreaId),
}

/// Keeps an [`AreaMap`] for the bricks that it is told to load.
#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct AreaLoader {
    surfaces: Vec<Surface>,
    /// By material id: its index in `surfaces`. Ids past the end have the last one's.
    surface_of: Vec<u16>,
    areas: HashMap<AreaId, Members>,
    last_id: u64,
}

#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct Members {
    area: Arc<Area>,
    /// The bounds of each of its pieces.
    pieces: Vec<RegionBounds>,
}

impl Members {
    /// The box around its pieces and one more.
    fn bounds_with(&self, piece: &Piece) -> RegionBounds {
        self.pieces.iter().fold(piece.bounds, |all, bounds| all.union(bounds))
    }
}

impl AreaLoader {
    /// `None` if all the terrain's materials have one surface.
    pub fn new(terrain: &Snapshot) -> Option<Self> {
        let materials = terrain.materials();
        let surfaces = materials.surfaces();
        // One past the table stands for every id that was never set, unless that is water's.
        let ids = (0..=u16::MAX).take(materials.iter().count().max(MaterialId::WATER.0.into()) + 2);
        let index_of = |id| {
            let own = Surface::from(materials.get(MaterialId(id)));
            surfaces.iter().position(|&surface| surface == own).unwrap_or(0) as u16
        };
        let surface_of = ids.map(index_of).collect();
        let loader = Self { surfaces, surface_of, areas: HashMap::default(), last_id: 0 };
        (loader.surfaces.len() > 1).then_some(loader)
    }

    /// Reads a brick, or reads it again. Its pieces stay with the areas that they had.
    pub fn load(
        &mut self,
        map: &AreaMap,
        terrain: &Snapshot,
        brick: RegionId,
        changes: &mut Vec<AreaChange>,
    ) {
        let place = brick.to_region_bounds();
        let old = self.take_out(map, brick_of(place.min));
        let mut new = self.read(terrain, &place);
        if let Brick::Pieces(pieces) = &mut new {
            for piece in pieces.iter_mut().filter(|piece| piece.surface > 0) {
                let kept = old.iter().find(|old| old.surface == piece.surface).map(|old| old.owner);
                let owner = kept.or_else(|| self.area_beside(map, terrain, piece));
                piece.owner = self.join(terrain, owner, piece, changes);
                map.mark_used();
            }
        }
        map.write().bricks.insert(brick_of(place.min), new);
        self.drop_emptied(&old, changes);
    }

    /// Gives a brick back to the terrain's own collider.
    pub fn unload(&mut self, map: &AreaMap, brick: RegionId, changes: &mut Vec<AreaChange>) {
        let old = self.take_out(map, brick_of(brick.to_region_bounds().min));
        self.drop_emptied(&old, changes);
    }

    /// Unloads every brick. The host removes all the colliders.
    pub fn clear(&mut self, map: &AreaMap) {
        map.write().bricks.clear();
        self.areas.clear();
    }

    /// An area that has cells.
    pub fn area(&self, id: AreaId) -> Option<&Arc<Area>> {
        self.areas.get(&id).map(|members| &members.area)
    }

    fn surface_of(&self, id: MaterialId) -> usize {
        self.surface_of[usize::from(id.0).min(self.surface_of.len() - 1)].into()
    }

    fn read(&self, terrain: &Snapshot, place: &RegionBounds) -> Brick {
        let is_solid = |id| terrain.materials().get(id).solid;
        if !nebula_voxel::query::brick_may_hold(terrain, place.min, |id| {
            is_solid(id) && self.surface_of(id) > 0
        }) {
            let is_open = !nebula_voxel::query::brick_may_hold(terrain, place.min, is_solid);
            return if is_open { Brick::Pieces(Vec::new()) } else { Brick::Root };
        }
        let mut pieces = Vec::<Piece>::new();
        nebula_voxel::query::visit_exposed_cells(terrain, place, |cell, material| {
            let surface = self.surface_of(material);
            let index = pieces.iter().position(|piece| piece.surface == surface);
            let index = index.unwrap_or_else(|| {
                pieces.push(Piece::new(surface));
                pieces.len() - 1
            });
            pieces[index].insert(cell);
        });
        Brick::Pieces(pieces)
    }

    /// Removes a brick from the map, and its pieces from their areas.
    fn take_out(&mut self, map: &AreaMap, brick: IVec3) -> Vec<Piece> {
        let Some(Brick::Pieces(pieces)) = map.write().bricks.remove(&brick) else {
            return Vec::new();
        };
        for piece in &pieces {
            if let Some(members) = self.areas.get_mut(&piece.owner) {
                members.pieces.retain(|&bounds| bounds != piece.bounds);
            }
        }
        pieces
    }

    fn drop_emptied(&mut self, pieces: &[Piece], changes: &mut Vec<AreaChange>) {
        for piece in pieces {
            if self.areas.get(&piece.owner).is_some_and(|members| members.pieces.is_empty()) {
                self.areas.remove(&piece.owner);
                changes.push(AreaChange::Emptied(piece.owner));
            }
        }
    }

    /// An area of the same surface that touches a piece, and stays compact with it.
    fn area_beside(&self, map: &AreaMap, terrain: &Snapshot, piece: &Piece) -> Option<AreaId> {
        let ownership = map.read();
        let around = piece.bounds.grown(1);
        let max_cells = MAX_WIDTH / terrain.grid().voxel_size().min(1.0);
        let suits = |other: &&Piece| {
            if other.surface != piece.surface || other.bounds.intersection(&around).is_none() {
                return false;
            }
            let members = &self.areas[&other.owner];
            let joined = members.bounds_with(piece);
            let filled: f64 = members.pieces.iter().chain([&piece.bounds]).map(footprint).sum();
            f64::from(joined.size().max_element()) <= max_cells
                && filled >= LEAST_FILL * footprint(&joined)
        };
        let neighbours = bricks_of(&around).filter_map(|brick| ownership.bricks.get(&brick));
        neighbours.flat_map(Brick::pieces).find(suits).map(|other| other.owner)
    }

    /// Adds a piece to an area, or else to a new one.
    fn join(
        &mut self,
        terrain: &Snapshot,
        owner: Option<AreaId>,
        piece: &Piece,
        changes: &mut Vec<AreaChange>,
    ) -> AreaId {
        let id = owner.unwrap_or_else(|| {
            self.last_id += 1;
            AreaId(self.last_id)
        });
        let members = self
            .areas
            .entry(id)
            .or_insert_with(|| Members { area: Arc::new(Area::new(id)), pieces: Vec::new() });
        let reach = super::reach_of_cells(terrain.grid(), terrain.materials());
        members.area.grow_to(terrain.grid().bounding_box(&members.bounds_with(piece)).grown(reach));
        members.pieces.push(piece.bounds);
        changes.push(match owner {
            Some(_) => AreaChange::Grown(id),
            None => AreaChange::Added(members.area.clone(), self.surfaces[piece.surface]),
        });
        id
    }
}

fn footprint(cells: &RegionBounds) -> f64 {
    f64::from(cells.size().x) * f64::from(cells.size().z)
}
