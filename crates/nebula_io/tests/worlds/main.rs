//! Saved worlds.

mod crashes;
mod damage;
mod format;
mod memory;
mod records;
mod replacing;
mod samples;
mod saving;
mod upgrade;
