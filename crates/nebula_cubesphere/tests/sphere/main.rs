//! Every operation, against positions in space and against plain sets of leaves.

mod addresses;
mod projection;
mod trees;
