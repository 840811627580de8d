//! The graphics device, and meshes on it.

use anyhow::{Context, Result};
use nebula_terrain::mesh::{Indices, Mesh};
use wgpu::util::DeviceExt;

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub const NO_ADAPTER: &str = "there is no graphics adapter; install your GPU's Vulkan driver, or Mesa's software one \
        (on Debian and Ubuntu: apt install mesa-vulkan-drivers libvulkan1)";

    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    pub fn new(
        instance: &wgpu::Instance,
        compatible_surface: Option<&wgpu::Surface>,
    ) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .ok()
            .context(Self::NO_ADAPTER)?;
        // The default limits allow no window over 8,192 pixels.
        let descriptor =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self { adapter, device, queue })
    }

    pub fn buffer(
        &self,
        usage: wgpu::BufferUsages,
        contents: &[impl bytemuck::Pod],
    ) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(contents),
            usage,
        })
    }

    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let dimension = wgpu::TextureDimension::D2;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count,
            dimension,
            format,
            usage,
            view_formats: &[],
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// `None` for an empty mesh.
    pub fn upload(&self, mesh: &Mesh) -> Option<GpuMesh> {
        (!mesh.is_empty()).then(|| GpuMesh {
            vertices: self.buffer(wgpu::BufferUsages::VERTEX, &mesh.vertices),
            indices: self.buffer(wgpu::BufferUsages::INDEX, mesh.indices.as_bytes()),
            format: if let Indices::U16(_) = mesh.indices {
                wgpu::IndexFormat::Uint16
            } else {
                wgpu::IndexFormat::Uint32
            },
            count: 3 * mesh.triangle_count() as u32,
        })
    }
}

pub struct GpuMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    format: wgpu::IndexFormat,
    pub count: u32,
}

impl GpuMesh {
    pub fn draw(&self, pass: &mut wgpu::RenderPass, instance: u32) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), self.format);
        pass.draw_indexed(0..self.count, 0, instance..instance + 1);
    }
}
