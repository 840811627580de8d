//! One frame, with no window.

use crate::arguments::Arguments;
use crate::game::Game;
use crate::render::{Gpu, Renderer};
use anyhow::{Context, Result, ensure};
use nebula_terrain::DVec3;
use nebula_terrain::mesh::Streamer;
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::time::Duration;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub fn take(mut game: Game, arguments: &Arguments, path: &Path) -> Result<()> {
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    ensure!(is_png, "{}: a screenshot is a PNG file, so its name must end in .png", path.display());
    let gpu = Gpu::new(&Gpu::instance(), None)?;
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "{}: there is no such folder", folder.display());
    (0..arguments.steps).for_each(|_| game.step(DVec3::ZERO));
    // The eye catches up with a rover.
    game.advance(DVec3::ZERO, 0.0);
    let pixels = draw(&gpu, &game, arguments.size, FORMAT)?;
    write(path, folder, arguments.size, &pixels).with_context(|| path.display().to_string())
}

/// The pixels of a frame in full detail.
fn draw(gpu: &Gpu, game: &Game, size: [u32; 2], format: wgpu::TextureFormat) -> Result<Vec<u8>> {
    let mut streamer = Streamer::new(game.terrain());
    let mut renderer = Renderer::new(gpu, game.terrain(), format);
    while !streamer.is_settled() {
        renderer.apply(streamer.update(&[game.camera.viewer(size)]));
        std::thread::sleep(Duration::from_millis(2));
    }
    game.terrain().check_reads(&mut 0)?;
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    let target = gpu.texture(size, format, 1, usage);
    renderer.draw(game, streamer.selection(), &target);
    read(gpu, target.texture())
}

/// An old file at `path` stays as it is until the new one is whole.
fn write(path: &Path, folder: &Path, [width, height]: [u32; 2], pixels: &[u8]) -> Result<()> {
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    let mut encoder = png::Encoder::new(BufWriter::new(draft.as_file()), width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    draft.persist(path)?;
    Ok(())
}

/// Red, green and blue, row by row.
fn read(Gpu { device, queue, .. }: &Gpu, texture: &wgpu::Texture) -> Result<Vec<u8>> {
    let row = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let size = u64::from(row) * u64::from(texture.height());
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let bytes = buffer.get_mapped_range(..)?;
    let pixels =
        bytes.chunks(row as usize).flat_map(|row| row.chunks(4).take(texture.width() as usize));
    Ok(pixels.flat_map(|pixel| &pixel[..3]).copied().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::saves::Saves;
    use nebula_scene::Scene;
    use nebula_terrain::{Grid, Seeded};
    use std::sync::Arc;

    #[test]
    #[ignore = "needs a graphics adapter; .ci/frames runs it"]
    fn a_frame_looks_the_same_on_an_srgb_target() {
        let gpu = Gpu::new(&Gpu::instance(), None).unwrap();
        let scene = Scene::new(Grid::flat(1.0).unwrap(), Arc::new(Seeded::new(1)));
        let game = Game::new(scene, Saves::default()).unwrap();
        let [plain, srgb] = [FORMAT, FORMAT.add_srgb_suffix()]
            .map(|format| draw(&gpu, &game, [160, 90], format).unwrap());
        // Edges differ a little, since an sRGB target averages its samples as linear light.
        let error: f64 = plain.iter().zip(&srgb).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
        assert!(error / (plain.len() as f64) < 2.0, "{}", error / plain.len() as f64);
    }
}
