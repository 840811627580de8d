//! What a pair of a body and a terrain keeps between steps, in Rapier's workspace for the pair.

use super::TerrainShape;
use super::body::tight_bounds;
use super::contact_input::ContactInput;
use super::contacts::ContactState;
use super::convert::wide_real;
use super::manifolds::{Frames, ManifoldWriter};
use super::on_blocks;
#[cfg(feature = "rollback")]
use super::packed_cache::PackedCache;
use super::parry::math::{Pose, Real};
use super::parry::query::{
    ContactManifold, ContactManifoldsWorkspace, TypedWorkspaceData, Unsupported, WorkspaceData,
};
use super::parry::shape::Shape;
use super::placement::Placement;
use super::tolerance::SLOP;
use crate::areas::Area;
use nebula_voxel::convex::Block;
use nebula_voxel::{DVec3, WorldBox};

/// Rapier needs a pair with several manifolds to have a workspace, or its solver graph goes stale.
#[derive(Clone)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct PairCache<B> {
    /// Where the body was when the manifolds were written.
    placement: Placement,
    tight_bounds: Option<Box<WorldBox>>,
    state: ContactState<B>,
    #[cfg(feature = "rollback")]
    #[serde(skip)]
    packed: PackedCache,
}

impl<B: Block> PairCache<B> {
    /// The cache of a pair that has none yet: the one that a checkpoint left in `workspace`, or a new one.
    #[cfg_attr(not(feature = "rollback"), expect(unused_variables))]
    fn new(input: &ContactInput, workspace: &Option<ContactManifoldsWorkspace>) -> Self {
        #[cfg(feature = "rollback")]
        if let Some(restored) = workspace.as_ref().and_then(PackedCache::unpack) {
            return restored;
        }
        Self {
            placement: *input.placement,
            tight_bounds: tight_bounds(input.shape).map(Box::new),
            state: ContactState::new(input),
            #[cfg(feature = "rollback")]
            packed: PackedCache::default(),
        }
    }
}

impl<B: Block> WorkspaceData for PairCache<B> {
    #[cfg(feature = "rollback")]
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        self.packed.get(self)
    }

    #[cfg(not(feature = "rollback"))]
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(self.clone())
    }
}

/// A terrain and a body, as Parry gives them.
pub(super) struct ContactPair<'a> {
    pub terrain: &'a TerrainShape,
    /// The cells of it that the pair is for.
    pub area: &'a Area,
    pub shape: &'a dyn Shape,
    /// The pose of the second in the first.
    pub pos12: &'a Pose,
    pub body_first: bool,
}

/// Replaces a pair's manifolds.
#[inline]
pub(super) fn update_manifolds<M: Default, C: Default + Copy>(
    ContactPair { terrain, area, shape, pos12, body_first }: ContactPair,
    prediction: Real,
    manifolds: &mut Vec<ContactManifold<M, C>>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) -> Result<(), Unsupported> {
    let input = ContactInput {
        terrain,
        area,
        shape,
        tight_bounds: None,
        placement: &Placement::of_body(pos12, body_first, terrain.origin().0),
        prediction: wide_real(prediction),
        travel: DVec3::ZERO,
    };
    on_blocks!(terrain.terrain(), update < M, C > (input, body_first, manifolds, workspace))
}

#[inline]
fn update<B: Block, M: Default, C: Default + Copy>(
    input: ContactInput,
    body_first: bool,
    manifolds: &mut Vec<ContactManifold<M, C>>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) -> Result<(), Unsupported> {
    let ContactInput { terrain, placement, .. } = input;
    let Some(cache) = workspace.as_mut().and_then(|held| held.0.downcast_mut::<PairCache<B>>())
    else {
        *workspace = Some(PairCache::<B>::new(&input, workspace).into());
        return update::<B, M, C>(input, body_first, manifolds, workspace);
    };
    #[cfg(feature = "rollback")]
    cache.packed.clear();
    let last = std::mem::replace(&mut cache.placement, *placement);
    let travel = placement.translation - last.translation;
    let forecast = (manifolds.len() > 1).then(|| rocking_forecast(&last, placement)).flatten();
    let input = ContactInput {
        placement: forecast.as_ref().unwrap_or(placement),
        travel,
        tight_bounds: cache.tight_bounds.as_deref(),
        ..input
    };
    let frames = Frames {
        origin: terrain.origin().0,
        body: placement,
        forecast: forecast.as_ref(),
        body_first,
    };
    let mut writer = ManifoldWriter::new(manifolds, frames, travel);
    let result = cache.state.collide(&input, &mut writer);
    writer.finish();
    result
}

/// Where a body will be after the next step, if it is only rocking gently.
///
/// Rapier holds each normal for a whole step. So on a round body that lies across two edges, the normals lag
/// behind the motion, and that drives the rocking on for ever. Normals from a step ahead damp it.
#[inline]
fn rocking_forecast(last: &Placement, now: &Placement) -> Option<Placement> {
    const MAX_TURN: f64 = 0.02;
    let is_gentle = now.translation.distance_squared(last.translation) < SLOP * SLOP
        && now.rotation.abs_diff_eq(last.rotation, MAX_TURN);
    is_gentle.then(|| Placement {
        rotation: now.rotation * last.rotation.transpose() * now.rotation,
        translation: 2.0 * now.translation - last.translation,
    })
}
