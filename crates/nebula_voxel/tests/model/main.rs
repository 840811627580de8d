//! The fast code against slow, obvious twins, on seeded random worlds.

mod boxes;
mod edits;
mod faces;
mod octree;
mod planets;
mod rays;
mod sources;
mod worlds;
