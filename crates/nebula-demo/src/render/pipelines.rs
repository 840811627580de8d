//! How each kind of thing is drawn. Depth is reversed: 1 at the eye, and 0 infinitely far off.

use bytemuck::{Pod, Zeroable};
use nebula_terrain::mesh::Vertex;
use wgpu::{
    BindingType, CompareFunction, RenderPipeline, VertexBufferLayout, VertexStepMode,
    vertex_attr_array,
};

pub const SAMPLES: u32 = 4;
pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Whether a window of this format takes linear light, and not sRGB colours.
pub fn is_linear(format: wgpu::TextureFormat) -> bool {
    format.is_srgb() || format == wgpu::TextureFormat::Rgba16Float
}

/// Where one mesh is drawn.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Instance {
    /// From the eye.
    pub offset: [f32; 3],
    /// How strongly single cells show, from 0 to 1.
    pub blockiness: f32,
    pub rotation: [f32; 4],
    /// A colour, and how far it replaces the material's.
    pub tint: [f32; 4],
}

/// The end of a line, from the eye.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LineEnd {
    pub offset: [f32; 3],
    pub color: [u8; 4],
}

pub struct Pipelines {
    /// The view and the palette.
    pub frame_layout: wgpu::BindGroupLayout,
    /// The depth of all that is solid.
    pub depth_layout: wgpu::BindGroupLayout,
    pub solid: RenderPipeline,
    pub sky: RenderPipeline,
    pub water: RenderPipeline,
    pub lines: RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let source = concat!(include_str!("air.wgsl"), include_str!("surfaces.wgsl"));
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let group = |types: &[BindingType]| {
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            };
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &Vec::from_iter(types.iter().zip(0..).map(entry)),
            })
        };
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let frame_layout = group(&[
            buffer(wgpu::BufferBindingType::Uniform),
            buffer(wgpu::BufferBindingType::Storage { read_only: true }),
        ]);
        let depth_layout = group(&[BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: true,
        }]);

        let layout = |size: usize, step_mode, attributes| {
            Some(VertexBufferLayout { array_stride: size as u64, step_mode, attributes })
        };
        let attributes = (
            vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Uint32],
            vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x4],
            vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
        );
        let meshes = [
            layout(size_of::<Vertex>(), VertexStepMode::Vertex, &attributes.0[..]),
            layout(size_of::<Instance>(), VertexStepMode::Instance, &attributes.1),
        ];
        let lines = [layout(size_of::<LineEnd>(), VertexStepMode::Vertex, &attributes.2)];

        let constants = &[("is_linear_target", f64::from(is_linear(format)))];
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };

        // Only solids write depth, and only what comes after them can read it.
        let pipeline = |vertex: &str,
                        fragment: &str,
                        buffers: &[Option<VertexBufferLayout>],
                        primitive,
                        depth_compare| {
            let is_solid = fragment == "solid";
            let groups = [Some(&frame_layout), Some(&depth_layout)];
            let bind_group_layouts = if is_solid { &groups[..1] } else { &groups };
            let blend = (!is_solid).then_some(wgpu::BlendState::ALPHA_BLENDING);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    bind_group_layouts,
                    ..Default::default()
                })),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: options.clone(),
                    buffers,
                },
                primitive,
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(is_solid),
                    depth_compare: Some(depth_compare),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: options.clone(),
                    targets: &[Some(wgpu::ColorTargetState {
                        format,
                        blend,
                        write_mask: wgpu::ColorWrites::COLOR,
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let both_sides = wgpu::PrimitiveState::default();
        Self {
            solid: pipeline(
                "place",
                "solid",
                &meshes,
                wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..both_sides },
                CompareFunction::Greater,
            ),
            sky: pipeline("cover_screen", "sky", &[], both_sides, CompareFunction::Equal),
            water: pipeline("place", "water", &meshes, both_sides, CompareFunction::Greater),
            lines: pipeline(
                "place_line",
                "line",
                &lines,
                wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..both_sides },
                CompareFunction::Always,
            ),
            frame_layout,
            depth_layout,
        }
    }
}
