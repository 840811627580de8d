//! Saved worlds.

mod crashes;
mod damage;
mod format;
mod replacing;
mod samples;
mod saving;
