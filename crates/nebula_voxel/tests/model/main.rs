//! The fast code against slow, obvious twins, on seeded random worlds.

mod boxes;
mod edits;
mod faces;
mod octree;
mod patches;
mod planets;
mod rays;
mod sculpting;
mod shapes;
mod smooth;
mod sources;
mod worlds;
