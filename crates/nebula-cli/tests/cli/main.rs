//! The program, run as users run it.

mod above_ground;
mod bad_input;
mod export;
mod imports;
mod outputs;
mod planets;
mod program;
mod resting;
mod run;
mod saves;
mod smooth;
mod vehicles;
