//! The way that a ray takes through a planet, between plane walls and spheres.

use super::PARALLEL;
use super::path::{Crossing, Opening, RayPath, lanes};
use super::planet::PlanetGrid;
use crate::{Cell, Face, GridPoint, RegionBounds};
use arrayvec::ArrayVec;
use glam::{DVec3, IVec3};
use nebula_cubesphere::CubeFace;

pub(super) struct PlanetPath<'a> {
    grid: &'a PlanetGrid,
    origin: DVec3,
    direction: DVec3,
    /// How far along it passes nearest to the centre, and how near that is.
    lowest: (f64, f64),
    /// Its moment about the centre, as a share of the origin's distance: the way that it turns.
    turn: DVec3,
}

impl<'a> PlanetPath<'a> {
    pub fn new(grid: &'a PlanetGrid, origin: DVec3, direction: DVec3) -> Self {
        let moment = origin.cross(direction);
        let turn = moment / origin.length().max(grid.radius);
        Self { grid, origin, direction, lowest: (-origin.dot(direction), moment.length()), turn }
    }

    fn point(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The way that it goes through the cells of a face. Along X and Z that never changes.
    #[inline]
    fn heading(&self, face: CubeFace, distance: f64) -> DVec3 {
        let turn = self.grid.axes(face).mul_transpose_vec3(self.turn);
        let heading =
            DVec3::new(-turn.z, if distance < self.lowest.0 { -1.0 } else { 1.0 }, turn.x);
        DVec3::select(heading.abs().cmpgt(DVec3::splat(PARALLEL)), heading, DVec3::ZERO)
    }

    /// Where it goes into the sphere under a layer, and out again.
    #[inline]
    fn sphere(&self, layer: i32) -> Option<[f64; 2]> {
        let (radius, (middle, nearest)) = (self.grid.radius_at(f64::from(layer)), self.lowest);
        let half = (nearest < radius).then(|| ((radius - nearest) * (radius + nearest)).sqrt())?;
        Some([middle - half, middle + half])
    }

    /// The cells that it is in at a distance. If it comes into the grid there, `entry` is the face
    /// and the layer.
    fn enter(&self, distance: f64, entry: Option<(Face, i32)>) -> impl Iterator<Item = Crossing> {
        let (grid, point) = (self.grid, self.point(distance));
        let face = CubeFace::of(point);
        let (cells, heading) = (grid.face_cells(face), self.heading(face, distance));
        lanes(grid.to_grid_on(face, point), heading, distance).filter_map(move |mut lane| {
            if let Some((side, layer)) = entry {
                lane.face = Some(side);
                lane.cell.0.y = layer;
            }
            // A lane may lie just over an edge of the cube. There is none beyond two at once.
            let inside = cells.clamp(lane.cell);
            match Face::ALL.into_iter().find(|side| inside + side.step() == lane.cell) {
                _ if inside == lane.cell => Some(lane),
                Some(side) if side.axis() != 1 => {
                    let (cell, back) = grid.neighbor(inside, side);
                    Some(Crossing {
                        cell,
                        face: lane.face.map(|face| if face.axis() == 1 { face } else { back }),
                        ..lane
                    })
                }
                _ if lane.cell.0.y == inside.0.y && heading.with_y(0.0) != DVec3::ZERO => {
                    Some(Crossing { cell: inside, ..lane })
                }
                _ => None,
            }
        })
    }

    /// From under the grid, the way is up into its lowest layer.
    fn rise_from_core(&self) -> impl Iterator<Item = Crossing> {
        let bottom = self.grid.face_cells(CubeFace::PosY).min.0.y;
        self.sphere(bottom)
            .into_iter()
            .flat_map(move |[_, out]| self.enter(out, Some((Face::NegY, bottom))))
    }
}

impl RayPath for PlanetPath<'_> {
    type Cursor = Crossing;

    fn cursor(&self, at: Crossing) -> Crossing {
        at
    }

    fn crossing(&self, at: &Crossing) -> Crossing {
        *at
    }

    fn starts(&self) -> ArrayVec<Crossing, 4> {
        let (starts, top) = (
            ArrayVec::from_iter(self.enter(0.0, None)),
            self.grid.face_cells(CubeFace::PosY).max.0.y,
        );
        if !starts.is_empty() {
            starts
        } else if self.grid.is_core(self.origin) {
            self.rise_from_core().collect()
        } else {
            let entry = self.sphere(top).filter(|_| self.lowest.0 > 0.0);
            entry
                .into_iter()
                .flat_map(|[into, _]| self.enter(into.max(0.0), Some((Face::PosY, top - 1))))
                .collect()
        }
    }

    fn leave(&self, Opening { level, floor }: Opening, from: &Crossing) -> Option<Crossing> {
        let (grid, face) = (self.grid, PlanetGrid::face_at(from.cell.0.x));
        let (cells, heading) = (grid.face_cells(face), self.heading(face, from.distance));
        let mut region = RegionBounds::octant(from.cell, level).intersection(&cells)?;
        region.min.0.y = region.min.0.y.max(floor);
        let (mut distance, mut exit) = match self.sphere(region.min.0.y).filter(|_| heading.y < 0.0)
        {
            Some([into, _]) => (into, Face::NegY),
            None => (self.sphere(region.max.0.y).map_or(from.distance, |[_, out]| out), Face::PosY),
        };
        for axis in [0, 2].into_iter().filter(|&axis| heading[axis] != 0.0) {
            let side = Face::new(axis, heading[axis] > 0.0);
            let plane = if side.is_positive() { region.max } else { region.min }.0[axis];
            let outward = grid.wall(face, axis, grid.slope(face, axis, f64::from(plane)))
                * heading[axis].signum();
            let (room, rate) = (-self.origin.dot(outward), self.direction.dot(outward));
            if rate > 0.0 && room < distance * rate {
                distance = room / rate;
                exit = side;
            }
        }
        let distance = distance.max(from.distance);

        // Rounding must not take the ray back through a wall, or off the plane that it runs in.
        let (own, mut ahead) = (RegionBounds::from_cell(from.cell), region.side(exit));
        for axis in [0, 2].into_iter().filter(|&axis| axis != exit.axis()) {
            ahead.min.0[axis] = if heading[axis] < 0.0 { region } else { own }.min.0[axis];
            ahead.max.0[axis] = if heading[axis] > 0.0 { region } else { own }.max.0[axis];
        }
        let last: Cell = match ahead.size() {
            IVec3::ONE => ahead.min,
            _ => ahead.clamp(GridPoint(grid.to_grid_on(face, self.point(distance))).cell()),
        };
        let (cell, back) = grid.neighbor(last, exit);
        match cell.0.y {
            layer if layer < cells.min.0.y => self.rise_from_core().next(),
            layer => {
                (layer < cells.max.0.y).then_some(Crossing { distance, cell, face: Some(back) })
            }
        }
    }
}
