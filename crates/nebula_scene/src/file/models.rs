//! The voxel models of bodies.

use super::Cause;
use super::values::Number;
use crate::BodyModel;
use nebula_io::Import;
use serde::Deserialize;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelTable {
    file: PathBuf,
    voxel_size: Option<Number>,
}

/// Reads each model once, however many bodies have it.
pub(super) struct Models<'a> {
    folder: &'a Path,
    usual_size: f64,
    known: HashMap<(PathBuf, u64), Arc<BodyModel>>,
}

impl<'a> Models<'a> {
    pub fn new(folder: &'a Path, usual_size: f64) -> Self {
        Self { folder, usual_size, known: HashMap::new() }
    }

    pub fn get(
        &mut self,
        ModelTable { file, voxel_size }: &ModelTable,
    ) -> Result<Arc<BodyModel>, Cause> {
        let size = voxel_size.map_or(self.usual_size, |size| size.0);
        let key = (file.clone(), size.to_bits());
        if !self.known.contains_key(&key) {
            let Import::Model(model) = nebula_io::load(self.folder.join(file))? else {
                return Err(format!("{} is a height map, not a voxel model", file.display()).into());
            };
            let model = BodyModel::new(&model.cube, size)
                .map_err(|cause| format!("{}: {cause}", file.display()))?;
            self.known.insert(key.clone(), Arc::new(model));
        }
        Ok(self.known[&key].clone())
    }
}
