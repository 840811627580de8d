//! Real Bevy apps with no window, on each engine.

#[cfg(feature = "avian")]
mod avian;
mod meshes;
#[cfg(feature = "rapier")]
mod rapier;
mod rig;
