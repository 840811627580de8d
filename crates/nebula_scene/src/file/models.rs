//! The voxel models of bodies.

use super::Cause;
use super::loading::Files;
use super::values::Number;
use crate::BodyModel;
use nebula_io::{Import, LoadOptions};
use serde::Deserialize;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelTable {
    file: String,
    voxel_size: Option<Number>,
}

/// Reads each model once, however many bodies have it.
pub(super) struct Models<'a, 'b> {
    files: &'a mut Files<'b>,
    usual_size: f64,
    known: HashMap<(String, u64), Arc<BodyModel>>,
}

impl<'a, 'b> Models<'a, 'b> {
    pub fn new(files: &'a mut Files<'b>, usual_size: f64) -> Self {
        Self { files, usual_size, known: HashMap::new() }
    }

    pub fn get(
        &mut self,
        ModelTable { file, voxel_size }: &ModelTable,
    ) -> Result<Arc<BodyModel>, Cause> {
        let size = voxel_size.map_or(self.usual_size, |size| size.0);
        let key = (file.clone(), size.to_bits());
        if !self.known.contains_key(&key) {
            let Import::Model(model) = self.files.import(file, &LoadOptions::default())? else {
                return Err(format!("{file} is a height map, not a voxel model").into());
            };
            let model =
                BodyModel::new(&model.cube, size).map_err(|cause| format!("{file}: {cause}"))?;
            self.known.insert(key.clone(), Arc::new(model));
        }
        Ok(self.known[&key].clone())
    }
}
