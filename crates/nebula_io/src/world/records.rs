//! The bytes of each kind of record.

use super::store::{Store, damaged};
use crate::Fault;
use nebula_voxel::saving::{BrickRecord, Link, NodeStore};
use serde::{Serialize, de::DeserializeOwned};
use std::sync::Arc;

pub(super) const HEADER_ID: u64 = 0;
pub(super) const FIRST_ID: u64 = 1;

pub(super) fn of_value(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a vector takes any length")
}

pub(super) fn read_value<T: DeserializeOwned>(store: &Store, id: u64) -> Result<T, Fault> {
    value_of(id, &store.read(id)?)
}

pub(super) fn value_of<T: DeserializeOwned>(id: u64, bytes: &[u8]) -> Result<T, Fault> {
    postcard::from_bytes(bytes).map_err(|cause| damaged(format!("record {id}: {cause}")))
}

/// The first byte of every number, then the second of every one, and so on, which packs better.
pub(super) fn of_numbers<T: Copy, const N: usize>(
    numbers: &[T],
    bytes: impl Fn(T) -> [u8; N],
) -> Vec<u8> {
    let mut planes = Vec::with_capacity(N * numbers.len());
    (0..N).for_each(|plane| planes.extend(numbers.iter().map(|&number| bytes(number)[plane])));
    planes
}

pub(super) fn read_numbers<const N: usize>(
    store: &Store,
    id: u64,
    count: usize,
) -> Result<impl Iterator<Item = [u8; N]> + use<N>, Fault> {
    let planes = store.read(id)?;
    if planes.len() != N * count {
        return Err(damaged(format!("record {id} has the wrong length")));
    }
    Ok((0..count).map(move |index| std::array::from_fn(|plane| planes[plane * count + index])))
}

/// The octree's nodes.
pub(super) struct Nodes(pub Arc<Store>);

impl Nodes {
    fn cause(&self, fault: Fault) -> String {
        crate::Error { path: self.0.path().to_owned(), fault }.to_string()
    }
}

impl NodeStore for Nodes {
    fn brick(&self, id: u64) -> Result<BrickRecord, String> {
        read_value(&self.0, id).map_err(|fault| self.cause(fault))
    }

    fn branch(&self, id: u64) -> Result<[Link; 8], String> {
        read_value(&self.0, id).map_err(|fault| self.cause(fault))
    }
}
