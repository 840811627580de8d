//! The terrain's contacts alone, on one thread and on two, shared out as Rapier's `parallel` feature does.

use super::race::{Row, microseconds};
use super::scenes::BLOCKS;
use anyhow::Result;
use nebula_physics::f32::rapier::parry::query::{
    ContactManifold, ContactManifoldsWorkspace, PersistentQueryDispatcher,
};
use nebula_physics::f32::rapier::prelude::{Pose, SharedShape};
use nebula_physics::f32::shapes::{TerrainDispatcher, TerrainShape};
use nebula_scene::Simulation;
use nebula_scene::f32::Run;
use rayon::prelude::*;

type Pair = (Vec<ContactManifold<(), ()>>, Option<ContactManifoldsWorkspace>);

/// The bodies follow a run of `blocks`. Steps are replayed in turns of this many, so that workers stay awake.
const TURN: usize = 20;

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let plan = BLOCKS.scene(seed);
    let mut run = Run::new(&plan)?;
    let (ground, reach) = (
        TerrainShape::new(run.terrain().clone(), Default::default()),
        run.world().integration_parameters.prediction_distance(),
    );
    let lane = |threads| {
        Ok((
            rayon::ThreadPoolBuilder::new().num_threads(threads).build()?,
            vec![Pair::default(); plan.bodies.len()],
            Vec::new(),
        ))
    };
    let mut lanes = [1, 2].into_iter().map(lane).collect::<Result<Vec<_>>>()?;
    for _ in 0..plan.steps / TURN {
        let mut steps = Vec::new();
        for _ in 0..TURN {
            run.step()?;
            let bodies =
                run.world().colliders.iter().filter(|(_, collider)| collider.parent().is_some());
            let place = |pose: &Pose| pose.append_translation(run.stepper().origin().0.as_vec3());
            steps.push(Vec::from_iter(bodies.map(|(_, collider)| {
                (place(collider.position()), collider.shared_shape().clone())
            })));
        }
        for (pool, pairs, times) in &mut lanes {
            let step = |bodies: &Vec<_>| {
                microseconds(|| {
                    pairs.par_iter_mut().zip(bodies).for_each(
                        |((manifolds, workspace), (pose, shape)): (_, &(_, SharedShape))| {
                            _ = TerrainDispatcher.contact_manifolds(
                                pose, &ground, &**shape, reach, manifolds, workspace,
                            );
                        },
                    );
                })
            };
            pool.install(|| times.extend(steps.iter().map(step)));
        }
    }
    let mut rows =
        Vec::from_iter(lanes.iter().map(|(pool, _, times)| {
            Row::timed(scene, &pool.current_num_threads().to_string(), times)
        }));
    Row::compare(&mut rows, |index| index == 0);
    Ok(rows)
}
