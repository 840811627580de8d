//! Minecraft Java regions and world folders, from 1.13 on. A section of a chunk is one brick.

mod blocks;
mod chunk;
mod colors;
mod nbt;
mod region;
mod shapes;

use crate::{Fault, Format, Import, Loaded, Model};
use blocks::Blocks;
use nebula_voxel::CubeBuilder;
use std::path::{Path, PathBuf};

/// Sections that are not all air: about 500 full regions, or 10 GB of memory.
const MAX_SECTIONS: u64 = 1 << 22;

/// The format's own limit is 1,024 chunks of 255 sectors.
pub(crate) const MAX_REGION_BYTES: u64 = 1 << 31;

/// Where a world keeps its overworld's regions. The first is for that folder itself.
const REGION_FOLDERS: [&str; 3] = ["", "region", "dimensions/minecraft/overworld/region"];

fn damaged(cause: impl ToString) -> Fault {
    Fault::damaged("Minecraft region", cause)
}

#[derive(Default)]
struct Importer {
    cube: CubeBuilder,
    blocks: Blocks,
    sections: u64,
    chunks: u64,
}

impl Importer {
    /// Returns the faults of the chunks that it skips. `path` finds the chunks that are too large for
    /// the region, and lie beside it.
    fn add_region(
        &mut self,
        bytes: &[u8],
        path: Option<&Path>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Vec<Fault>, Fault> {
        let entries = region::entries(bytes)?;
        let mut skipped = Vec::new();
        for (done, entry) in entries.iter().enumerate() {
            progress(done as f64 / entries.len() as f64);
            if let Err(fault) = self.add_chunk(entry, path) {
                let [x, z] = entry.place;
                skip(fault.within(format!("chunk {x}, {z} of the region")), &mut skipped)?;
            }
            Fault::check_limit(self.sections, MAX_SECTIONS, "sections of 16³ blocks")?;
        }
        Ok(skipped)
    }

    /// Adds all of a chunk or none of it.
    fn add_chunk(&mut self, entry: &region::Entry, path: Option<&Path>) -> Result<(), Fault> {
        for (min, cells) in chunk::read(&entry.unpack(path)?, &mut self.blocks)? {
            self.cube.set_brick(min, &cells);
            self.sections += 1;
        }
        self.chunks += 1;
        Ok(())
    }

    /// Damage is an error if it leaves nothing to import.
    fn finish(self, mut skipped: Vec<Fault>) -> Result<Loaded, Fault> {
        if self.chunks == 0 && !skipped.is_empty() {
            return Err(skipped.swap_remove(0));
        }
        let model = Model { cube: self.cube.build(), materials: self.blocks.materials };
        Ok(Loaded { import: Import::Model(model), skipped })
    }
}

/// Notes damage and goes on. Any other fault ends the import, since the user can put it right.
fn skip(fault: Fault, skipped: &mut Vec<Fault>) -> Result<(), Fault> {
    if !is_damage(&fault) {
        return Err(fault);
    }
    skipped.push(fault);
    Ok(())
}

fn is_damage(fault: &Fault) -> bool {
    match fault {
        Fault::Within { fault, .. } => is_damage(fault),
        Fault::Damaged { .. } => true,
        Fault::Io(error) => error.kind() == std::io::ErrorKind::NotFound,
        _ => false,
    }
}

pub(crate) fn read_region(
    bytes: &[u8],
    path: Option<&Path>,
    progress: &mut dyn FnMut(f64),
) -> Result<Loaded, Fault> {
    let mut importer = Importer::default();
    let skipped = importer.add_region(bytes, path, progress)?;
    importer.finish(skipped)
}

pub(crate) fn read_world(folder: &Path, progress: &mut dyn FnMut(f64)) -> Result<Loaded, Fault> {
    let paths = region_files(folder)?;
    let mut importer = Importer::default();
    let mut skipped = Vec::new();
    for (done, path) in paths.iter().enumerate() {
        let name = path.strip_prefix(folder).unwrap_or(path).display();
        let mut progress = |share| progress((done as f64 + share) / paths.len() as f64);
        let added = crate::read_file::read_file(path, MAX_REGION_BYTES)
            .and_then(|bytes| importer.add_region(&bytes, Some(path), &mut progress));
        match added {
            Ok(chunks) => skipped.extend(chunks.into_iter().map(|fault| fault.within(&name))),
            Err(fault) => skip(fault.within(&name), &mut skipped)?,
        }
    }
    importer.finish(skipped)
}

/// Sorted, so that materials get the same ids on every machine.
fn region_files(world: &Path) -> Result<Vec<PathBuf>, Fault> {
    for folder in
        REGION_FOLDERS.map(|name| world.join(name)).into_iter().filter(|folder| folder.is_dir())
    {
        let mut paths =
            folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Fault>>()?;
        // macOS leaves a hidden companion beside each file that it copies.
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        paths.retain(|path| Format::of(path) == Some(Format::Mca) && !is_hidden(path));
        paths.sort();
        // Copies, such as "r.0.0 (1).mca", are passed over, unless the region itself is missing.
        let copies =
            Vec::from_iter(paths.extract_if(.., |path| region::place_in_name(path).is_none()));
        let has_original = |copy: &PathBuf| {
            let stem = copy.file_stem().unwrap_or_default().to_string_lossy();
            let name = format!("{}.mca", stem.split([' ', '(', '_']).next().unwrap_or_default());
            paths
                .iter()
                .any(|path| path.file_name().is_some_and(|other| other.eq_ignore_ascii_case(&name)))
        };
        if let Some(stray) = copies.iter().find(|copy| !has_original(copy)) {
            return Err(Fault::StrayRegion(stray.strip_prefix(world).unwrap_or(stray).into()));
        }
        if !paths.is_empty() {
            return Ok(paths);
        }
    }
    Err(Fault::NoRegions)
}
