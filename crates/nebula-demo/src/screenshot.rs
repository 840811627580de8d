//! One frame, with no window.

use crate::arguments::Arguments;
use crate::game::Game;
use crate::render::{Gpu, Renderer};
use anyhow::{Context, Result, ensure};
use nebula_terrain::DVec3;
use nebula_terrain::mesh::Streamer;
use std::path::Path;
use std::time::Duration;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub fn take(mut game: Game, arguments: &Arguments, path: &Path) -> Result<()> {
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    ensure!(is_png, "{}: a screenshot is a PNG file, so its name must end in .png", path.display());
    let gpu = Gpu::new(&Gpu::instance(), None)?;
    let file = std::fs::File::create(path).with_context(|| path.display().to_string())?;
    (0..arguments.steps).for_each(|_| game.step(DVec3::ZERO));

    let (mut streamer, mut renderer) =
        (Streamer::new(game.terrain()), Renderer::new(&gpu, game.terrain(), FORMAT));
    while !streamer.is_settled() {
        renderer.apply(streamer.update(&[game.camera.viewer(arguments.size)]));
        std::thread::sleep(Duration::from_millis(2));
    }
    game.terrain().check_reads(&mut 0)?;
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    let target = gpu.texture(arguments.size, FORMAT, 1, usage);
    renderer.draw(&game, streamer.selection(), &target);

    let mut encoder =
        png::Encoder::new(std::io::BufWriter::new(file), arguments.size[0], arguments.size[1]);
    encoder.set_color(png::ColorType::Rgb);
    let pixels = read(&gpu, target.texture())?;
    let write = |mut writer: png::Writer<_>| {
        writer.write_image_data(&pixels).and_then(|()| writer.finish())
    };
    encoder.write_header().and_then(write).with_context(|| path.display().to_string())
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
