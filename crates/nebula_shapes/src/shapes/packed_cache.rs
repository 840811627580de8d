//! Gets a pair's cache through Rapier's serde.
//!
//! Rapier gives no access to a pair's workspace, and cannot deserialise a custom one. So when it is serialised,
//! the cache poses as the workspace of a triangle mesh whose list of triangles is the cache's own bytes. The
//! pair's next contacts unpack that.

use super::parry::bounding_volume::Aabb;
use super::parry::query::{ContactManifoldsWorkspace, TypedWorkspaceData};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// Has the serde layout of the first of Parry's workspaces.
#[derive(Serialize, Deserialize)]
enum StockWorkspace {
    TriMesh { triangles: Vec<u32>, bounds: Aabb, old_triangles: Vec<u32> },
}

/// A cache's stand-in, which is made when it is first serialised.
#[derive(Clone, Default)]
pub(super) struct PackedCache(OnceLock<Option<ContactManifoldsWorkspace>>);

impl PackedCache {
    pub fn get(&self, cache: &impl Serialize) -> TypedWorkspaceData<'_> {
        let packed = self.0.get_or_init(|| pack(cache)).as_ref();
        packed.map_or(TypedWorkspaceData::Custom, |packed| packed.0.as_typed_workspace_data())
    }

    /// Call it whenever the cache changes.
    #[inline]
    pub fn clear(&mut self) {
        self.0.take();
    }

    /// The cache that a deserialised workspace holds, if it holds one.
    pub fn unpack<T: DeserializeOwned>(workspace: &ContactManifoldsWorkspace) -> Option<T> {
        let StockWorkspace::TriMesh { triangles, .. } = transcode(workspace)?;
        let bytes = Vec::from_iter(triangles.into_iter().flat_map(u32::to_le_bytes));
        postcard::from_bytes(&bytes).ok()
    }
}

fn pack(cache: &impl Serialize) -> Option<ContactManifoldsWorkspace> {
    let mut bytes = postcard::to_stdvec(cache).ok()?;
    bytes.resize(bytes.len().next_multiple_of(size_of::<u32>()), 0);
    let triangles = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let bounds = Aabb::new_invalid();
    transcode(&StockWorkspace::TriMesh { triangles, bounds, old_triangles: Vec::new() })
}

fn transcode<T: DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    postcard::from_bytes(&postcard::to_stdvec(value).ok()?).ok()
}
