//! Meshes against the terrain that they stand for, and the streamer that keeps them.

mod chunks;
mod quads;
mod screen;
mod smooth;
mod streaming;
