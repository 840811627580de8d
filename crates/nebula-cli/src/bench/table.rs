//! The results, for people.

use super::race::Row;

const LEGEND: &str = "\
Steps are timed whole, on one thread, from step 180 to 600, with the set-ups taking turns.
Ratio: the fastest stock set-up's median step over this one's, or else the first row's.
A scene that is `mixed` has twelve frictions. In `memory`, the ratio is to the leanest stock set-up.
In `flight`, every step counts, start-up runs until the body sleeps, and memory is the cache's.
In `dig`, a step includes its dig. In `descent`, a step is one frame's selection, and the ratio is of the totals.
In `rays`, `casts` and `moves`, a step is 1,000 queries.
In `saves`, a step is a whole save or opening, and memory is the size of the file.
In `scattered`, a step is one dig or visit, and memory is the most that the process has grown by.
In `late-join`, memory is the size of the patch. In `rollback`, it is the size of the bytes.
Resolve: one `resolve_collision` for every body, timed apart from the step.";

/// The heading, field, unit and decimals of each column of a strategy's metrics.
const METRICS: [(&str, &str, f64, usize); 8] = [
    ("init ms", "init_time_ms", 1.0, 2),
    ("update µs", "update_time_us", 1.0, 1),
    ("held MB", "memory_bytes", 1e6, 1),
    ("colliders", "active_colliders", 1.0, 0),
    ("faces", "total_faces", 1.0, 0),
    ("faces made", "faces_generated", 1.0, 0),
    ("loaded", "chunks_loaded", 1.0, 0),
    ("unloaded", "chunks_unloaded", 1.0, 0),
];

fn line<const N: usize>(name: &str, cells: [String; N]) -> String {
    format!("{name:<20}{}\n", cells.map(|cell| format!("{cell:>12}")).concat())
}

pub fn format(rows: &[Row]) -> String {
    let mut text = String::new();
    for scene in rows.chunk_by(|a, b| a.scene == b.scene) {
        text += &line(
            &scene[0].scene,
            [
                "start-up ms",
                "median µs",
                "99th pct µs",
                "worst µs",
                "memory MB",
                "ratio",
                "resolve µs",
            ]
            .map(String::from),
        );
        for row in scene {
            let figures = [
                (row.startup_ms, 2),
                (row.median_step_us, 0),
                (row.p99_step_us, 0),
                (row.worst_step_us, 0),
                (row.memory_mb, 1),
                (row.ratio, 2),
                (row.resolve_us, 0),
            ];
            let cell = |(figure, decimals): (Option<f64>, usize)| {
                figure.map_or("-".into(), |figure| format!("{figure:.decimals$}"))
            };
            text += &match &row.panic {
                Some(message) => format!("  {:<18}failed: {message}\n", row.setup),
                None => line(&format!("  {}", row.setup), figures.map(cell)),
            };
        }
        let strategies = Vec::from_iter(
            scene.iter().filter_map(|row| Some((&row.setup, row.metrics.as_ref()?))),
        );
        if strategies.iter().any(|(_, metrics)| metrics["total_faces"] != 0) {
            text += &line("  metrics", METRICS.map(|(heading, ..)| heading.into()));
            for (setup, metrics) in strategies {
                let cell = |(_, field, unit, decimals): (_, &str, f64, usize)| {
                    format!("{:.decimals$}", metrics[field].as_f64().unwrap_or_default() / unit)
                };
                text += &line(&format!("  {setup}"), METRICS.map(cell));
            }
        }
        text += "\n";
    }
    text + LEGEND
}
