//! The program, run as users run it.

mod bad_input;
mod export;
mod planets;
mod program;
mod real_files;
mod run;
mod saves;
