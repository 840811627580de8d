//! Saved worlds.

mod crashes;
mod damage;
mod format;
mod samples;
mod saving;
