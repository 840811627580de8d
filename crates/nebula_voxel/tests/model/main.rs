//! The fast code against slow, obvious twins, on seeded random worlds.

mod boxes;
mod edits;
mod faces;
mod octree;
mod patches;
mod planets;
mod rays;
mod shapes;
mod sources;
mod worlds;
