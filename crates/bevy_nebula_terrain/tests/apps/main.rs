//! Real Bevy apps with no window, on each engine.

#[cfg(feature = "avian")]
mod avian;
#[cfg(feature = "avian")]
mod avian_origin;
mod meshes;
#[cfg(feature = "rapier")]
mod rapier;
#[cfg(feature = "rapier")]
mod rapier_events;
#[cfg(feature = "rapier")]
mod rapier_origin;
mod rig;
