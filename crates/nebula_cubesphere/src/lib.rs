//! A sphere as the six faces of a cube, each cut into a quadtree of chunks.
//!
//! ```
//! use nebula_cubesphere::{CubeFace, FaceQuadtree, Side};
//!
//! let mut tree = FaceQuadtree::new(CubeFace::PosX);
//! tree.root.subdivide();
//! let leaf = tree.find_leaf(0.9, 0.1);
//! assert_eq!((leaf.lod, leaf.x, leaf.y), (19, 1, 0));
//! assert_eq!(leaf.neighbor(Side::UMax).face, CubeFace::NegZ);
//! ```

mod address;
mod face;
mod forest;
mod projection;
mod quadtree;

pub use address::ChunkAddress;
pub use face::{Corner, CubeFace, Side, Square};
pub use forest::Forest;
pub use projection::{FacePoint, from_slope, to_slope};
pub use quadtree::{FaceQuadtree, Leaves, QuadNode};
