//! The memory that each set-up takes, with a process for each so that all are counted alike.

use super::peers::Peer;
use super::race::Row;
use super::suites::Suite;
use super::{Arguments, Frictions, in_own_process};
use anyhow::{Context, Result};

pub fn rows(seed: u32) -> Result<Vec<Row>> {
    let mut all = Vec::new();
    for suite in [Suite::Coarse, Suite::Blocks, Suite::Fine] {
        let growth = |setup: &str| {
            let only = vec![setup.to_owned()];
            let arguments =
                Arguments { only, seed, frictions: Some(Frictions::One), ..Default::default() };
            let rows = in_own_process(suite, &arguments)?;
            rows.first()
                .and_then(|row| row.memory_mb)
                .context("this system does not tell a process's memory")
        };
        let plane = growth(Peer::Plane.name())?;
        let mut rows = Vec::new();
        for setup in ["hybrid"].into_iter().chain(Peer::USUAL.map(Peer::name)) {
            let scene = format!("memory, {}", suite.name());
            let memory_mb = Some(growth(setup)? - plane);
            rows.push(Row { scene, setup: setup.into(), memory_mb, ..Row::default() });
        }
        let leanest = rows[1..].iter().filter_map(|row| row.memory_mb).reduce(f64::min);
        for row in &mut rows {
            row.ratio = leanest.zip(row.memory_mb).map(|(best, own)| best / own);
        }
        all.extend(rows);
    }
    Ok(all)
}
