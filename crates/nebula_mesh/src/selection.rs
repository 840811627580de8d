//! Keeps the quadtrees split as the viewers need them.
//!
//! A node is split for as long as anything holds it: a viewer that wants it so, or a split node one
//! level down that it must keep in balance. Counting those holds makes each update local.

use crate::review_queue::{Due, ReviewQueue};
use crate::{Chunk, Viewer};
use foldhash::HashMap;
use nebula_cubesphere::{ChunkAddress, Forest, QuadNode, Side};
use nebula_voxel::{Snapshot, Terrain, WorldPoint};

/// A split chunk merges only this many times farther off than it split.
const HYSTERESIS: f64 = 1.25;

/// How many cells off an edit can change a chunk's bounds, which go by the whole bricks beside it.
const EDIT_REACH: i32 = 17;

/// What one update changed. Only leaves that have some surface are listed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// New leaves, most needed first: those in view, and then by their error on screen.
    pub loads: Vec<Chunk>,
    /// Former leaves, finest first.
    pub unloads: Vec<ChunkAddress>,
}

#[derive(Debug)]
struct Node {
    chunk: Option<Chunk>,
    /// It is a branch while this is not 0.
    holds: u32,
    is_wanted: bool,
    /// Whether it has been reported as a load, and not yet as an unload.
    is_listed: bool,
    due: Due,
}

/// The chunks to draw. Neighbours differ by at most one level, across the edges of the cube too.
///
/// It starts no work and reads no clock: the same terrain and viewers give the same changes.
pub struct Selection {
    terrain: Terrain,
    snapshot: Snapshot,
    viewers: Vec<Viewer>,
    forest: Forest,
    nodes: HashMap<ChunkAddress, Node>,
    review_queue: ReviewQueue,
    /// On a planet, the radius under which all is solid.
    floor: Option<f64>,
    /// Nodes to look at now.
    unsure: Vec<ChunkAddress>,
    /// Nodes that are no longer wanted, but still hold themselves.
    unwanted: Vec<ChunkAddress>,
    /// Nodes that may have become or ceased to be leaves with a surface.
    touched: Vec<ChunkAddress>,
    changes: Changes,
}

impl Selection {
    /// One whole chunk for each face. The first update reports all that it ends up with.
    pub fn new(terrain: &Terrain) -> Self {
        let mut selection = Self {
            terrain: terrain.clone(),
            snapshot: terrain.snapshot(),
            viewers: Vec::new(),
            forest: Forest::default(),
            nodes: HashMap::default(),
            review_queue: ReviewQueue::default(),
            floor: None,
            unsure: Vec::new(),
            unwanted: Vec::new(),
            touched: Vec::new(),
            changes: Changes::default(),
        };
        terrain.grid().faces().iter().for_each(|&face| selection.create(ChunkAddress::root(face)));
        selection
    }

    /// The trees. A flat world uses only that of `PosY`.
    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    /// The leaves that have some surface and may be in a viewer's sight.
    pub fn visible(&self, viewer: &Viewer) -> impl Iterator<Item = &Chunk> {
        let floor = self.floor;
        let chunk = |address| self.nodes.get(&address).and_then(|node| node.chunk.as_ref());
        let may_show = move |address| chunk(address).is_some_and(|chunk| viewer.sees(chunk, floor));
        self.forest
            .trees
            .iter()
            .flat_map(move |tree| tree.root.leaves_where(may_show))
            .filter_map(chunk)
    }

    /// Whether any of a ball, such as that around a [mesh](crate::ChunkMesh), may be in a viewer's sight.
    pub fn may_show(&self, viewer: &Viewer, center: WorldPoint, radius: f64) -> bool {
        viewer.sees_ball(center, radius, self.floor)
    }

    /// Follows the viewers and the terrain's edits. While both are still, it allocates nothing.
    pub fn update(&mut self, viewers: &[Viewer]) -> &Changes {
        self.refine(viewers);
        let mut loads = std::mem::take(&mut self.changes.loads);
        if loads.len() > 1 {
            loads.sort_by_cached_key(|chunk| (self.need(chunk.address), chunk.address));
        }
        self.changes.loads = loads;
        self.changes.unloads.sort_unstable_by_key(|address| (address.lod, *address));
        &self.changes
    }

    /// Whether no viewer sees a node, and then a number that is less the larger its error on screen is.
    pub(crate) fn need(&self, address: ChunkAddress) -> (bool, u64) {
        let chunk = self.nodes.get(&address).and_then(|node| node.chunk);
        let need = |viewer: &Viewer| {
            chunk.map(|chunk| {
                (
                    !viewer.sees(&chunk, self.floor),
                    (chunk.distance(viewer.eye) / viewer.range(&chunk)).to_bits(),
                )
            })
        };
        self.viewers.iter().filter_map(need).min().unwrap_or_default()
    }

    /// As [`Self::update`], with the changes left unsorted. Returns whether the trees may have changed.
    pub(crate) fn refine(&mut self, viewers: &[Viewer]) -> bool {
        self.changes.loads.clear();
        self.changes.unloads.clear();
        self.follow_edits();
        self.follow_viewers(viewers);
        while let Some((due, address)) = self.review_queue.next_due() {
            self.unsure
                .extend(self.nodes.get(&address).filter(|node| node.due == due).map(|_| address));
        }
        while let Some(address) = self.unsure.pop() {
            self.consider(address);
        }
        // Merges come last, so that nothing is dropped and then made again.
        while let Some(address) = self.unwanted.pop() {
            self.release(address);
        }
        self.review_queue.tidy(self.nodes.len(), |due, address| {
            self.nodes.get(&address).is_some_and(|node| node.due == due)
        });
        let has_changed = !self.touched.is_empty();
        if has_changed {
            self.floor = self.find_floor();
        }
        self.report();
        has_changed
    }

    fn follow_viewers(&mut self, viewers: &[Viewer]) {
        let viewers = viewers.iter().filter(|viewer| viewer.is_valid());
        let pairs = self.viewers.iter().zip(viewers.clone());
        if self.viewers.len() == viewers.clone().count()
            && pairs.clone().all(|(old, new)| old.detail == new.detail)
        {
            self.review_queue
                .travel(pairs.map(|(old, new)| (new.eye - old.eye).length()).fold(0.0, f64::max));
        } else {
            self.unsure.extend(self.nodes.keys());
            self.unsure.sort_unstable();
        }
        self.viewers.clear();
        self.viewers.extend(viewers);
    }

    fn follow_edits(&mut self) {
        if self.terrain.revision() == self.snapshot.revision() {
            return;
        }
        let (grid, edited) = (self.terrain.grid(), self.terrain.catch_up(&mut self.snapshot));
        let changes = Vec::from_iter(edited.iter().flat_map(|cells| grid.grown(cells, EDIT_REACH)));
        let mut pending = Vec::from_iter(grid.faces().iter().map(|&face| ChunkAddress::root(face)));
        while let Some(address) = pending.pop() {
            let is_changed = grid.chunk_cells(address).is_some_and(|cells| {
                changes.iter().any(|change| change.intersection(&cells).is_some())
            });
            if let Some(node) = self.nodes.get_mut(&address).filter(|_| is_changed) {
                node.chunk = Chunk::new(&self.snapshot, address);
                self.unsure.push(address);
                self.touched.push(address);
                pending.extend(address.children().into_iter().flatten());
            }
        }
    }

    fn create(&mut self, address: ChunkAddress) {
        let chunk = Chunk::new(&self.snapshot, address);
        self.nodes.insert(
            address,
            Node { chunk, holds: 0, is_wanted: false, is_listed: false, due: Due::default() },
        );
        self.unsure.push(address);
        self.touched.push(address);
    }

    /// Decides whether the viewers want a node split, and when to ask again.
    fn consider(&mut self, address: ChunkAddress) {
        let Some(node) =
            self.nodes.get_mut(&address).filter(|_| address.lod > self.terrain.grid().finest_lod())
        else {
            return;
        };
        let margin = |stretch: f64| {
            let margins = node.chunk.iter().flat_map(|chunk| {
                self.viewers
                    .iter()
                    .map(move |viewer| chunk.distance(viewer.eye) - stretch * viewer.range(chunk))
            });
            margins.fold(f64::INFINITY, f64::min)
        };
        let is_wanted = margin(if node.is_wanted { HYSTERESIS } else { 1.0 }) < 0.0;
        node.due = self
            .review_queue
            .add(address, if is_wanted { -margin(HYSTERESIS) } else { margin(1.0) });
        match (std::mem::replace(&mut node.is_wanted, is_wanted), is_wanted) {
            (false, true) => self.hold(address),
            (true, false) => self.unwanted.push(address),
            _ => {}
        }
    }

    /// The nodes that must be split for this one to be: its parent, and those of its neighbours.
    fn supports(&self, address: ChunkAddress) -> impl Iterator<Item = ChunkAddress> + use<> {
        let is_planet = self.terrain.grid().is_planet();
        // The other two neighbours are its siblings.
        let outward = [Side::ALL[address.x as usize % 2], Side::ALL[2 + address.y as usize % 2]];
        let beside = outward
            .map(|side| address.neighbor(side))
            .into_iter()
            .filter(move |next| is_planet || next.face == address.face);
        [address].into_iter().chain(beside).filter_map(|address| address.parent())
    }

    fn hold(&mut self, address: ChunkAddress) {
        if self.nodes.get(&address).is_none_or(|node| node.holds == 0) {
            // The first of these is its parent, which makes the node if it is not there yet.
            self.supports(address).for_each(|support| self.hold(support));
            self.forest.get_mut(address).into_iter().for_each(QuadNode::subdivide);
            address.children().into_iter().flatten().for_each(|child| self.create(child));
            self.touched.push(address);
        }
        self.nodes.entry(address).and_modify(|node| node.holds += 1);
    }

    fn release(&mut self, address: ChunkAddress) {
        let node = self.nodes.get_mut(&address).expect("a node that is held exists");
        node.holds -= 1;
        if node.holds > 0 {
            return;
        }
        for child in address.children().into_iter().flatten() {
            self.changes
                .unloads
                .extend(self.nodes.remove(&child).filter(|node| node.is_listed).map(|_| child));
        }
        self.forest.get_mut(address).into_iter().for_each(QuadNode::merge);
        self.touched.push(address);
        self.supports(address).for_each(|support| self.release(support));
    }

    fn find_floor(&self) -> Option<f64> {
        let grid = self.terrain.grid();
        let roots =
            grid.faces().iter().filter_map(|&face| self.nodes[&ChunkAddress::root(face)].chunk);
        Some(
            grid.radius()?
                + f64::from(roots.map(|root| root.cells.min.0.y).min()?) * grid.voxel_size(),
        )
    }

    fn report(&mut self) {
        while let Some(address) = self.touched.pop() {
            let Some(node) = self.nodes.get_mut(&address) else { continue };
            let shown = node.chunk.filter(|_| node.holds == 0);
            match (std::mem::replace(&mut node.is_listed, shown.is_some()), shown) {
                (false, Some(chunk)) => self.changes.loads.push(chunk),
                (true, None) => self.changes.unloads.push(address),
                _ => {}
            }
        }
    }
}
