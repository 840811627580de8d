
// Ground, bodies, water and lines. This follows air.wgsl.

@group(0) @binding(1) var<storage, read> palette: array<vec4f>;
@group(1) @binding(0) var solid_depth: texture_depth_multisampled_2d;

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(perspective, centroid) offset: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    // The colour, and the share of the sky that it sees.
    @location(2) @interpolate(perspective, centroid) color: vec4f,
    @location(3) @interpolate(perspective, centroid) uv: vec2f,
    // How strongly single cells show, and how far the colour is a tint.
    @location(4) @interpolate(flat) style: vec2f,
}

fn turned(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

@vertex
fn place(
    @location(0) position: vec3f,
    @location(1) normal_and_light: vec4f,
    @location(2) uv_and_material: u32,
    @location(3) offset_and_blockiness: vec4f,
    @location(4) rotation: vec4f,
    @location(5) tint: vec4f,
) -> Surface {
    let offset = offset_and_blockiness.xyz + turned(rotation, position);
    let color = mix(palette[uv_and_material >> 16u].rgb, tint.rgb, tint.a);
    let uv = vec2f(f32(uv_and_material & 255u), f32((uv_and_material >> 8u) & 255u));
    // Smooth ground has no texture coordinates, and no grain.
    let style = vec2f(offset_and_blockiness.w * f32(any(uv != vec2f(0.0))), tint.a);
    return Surface(project(offset), offset, turned(rotation, normal_and_light.xyz), vec4f(color, normal_and_light.w), uv, style);
}

// A factor on the colour of blocks, for each cell and for each eighth of it. Either fades out before it
// is as small as a pixel.
fn grain(uv: vec2f) -> f32 {
    let pixel = max(length(dpdx(uv)), length(dpdy(uv)));
    let cell = (hash(vec3i(vec2i(floor(uv)), 1)) - 0.5) * (1.0 - smoothstep(0.2, 0.7, pixel));
    let speck = (hash(vec3i(vec2i(floor(uv * 8.0)), 2)) - 0.5) * (1.0 - smoothstep(0.03, 0.09, pixel));
    return 0.16 * cell + 0.14 * speck;
}

@fragment
fn solid(surface: Surface) -> @location(0) vec4f {
    let place = place_of(surface.offset);
    let up = normalize(place);
    // Seen from high up, real slopes are too gentle to shade, so they are shaded as steeper ones.
    let steepening = 1.0 + (1.0 - surface.style.x) * (1.0 - surface.style.y) * min(length(surface.offset) / 2e5, 5.0);
    let slope = normalize(surface.normal);
    let normal = normalize(up + (slope - up) * steepening);
    let day = daylight(height_of(place), dot(up, view.sun.xyz));
    let sky = (normalize(view.air.xyz) * 0.36 + 0.42) * (0.8 + 0.2 * dot(normal, up)) * (day.g + 0.02);
    let sun = SUNLIGHT * day * max(dot(normal, view.sun.xyz), 0.0);
    let open = surface.color.a;
    let color = surface.color.rgb * (1.0 + surface.style.x * grain(surface.uv));
    return vec4f(seen(color * (sky * open + sun * mix(open, 1.0, 0.25)) * open, surface.offset), 1.0);
}

@fragment
fn water(surface: Surface) -> @location(0) vec4f {
    let distance = length(surface.offset);
    let way = surface.offset / distance;
    let normal = normalize(surface.normal);
    let up = normalize(place_of(surface.offset));
    let facing = abs(dot(way, normal));
    // How far the ray goes through water before it meets something solid.
    let behind = textureLoad(solid_depth, vec2i(surface.position.xy), 0);
    let path = distance * max(surface.position.z / max(behind, 1e-20) - 1.0, 0.0);
    let deep = 1.0 - exp(-path * facing / (0.04 * view.air.w));
    let color = surface.color.rgb * mix(mix(vec3f(1.6, 2.3, 1.3), vec3f(0.35, 0.42, 0.55), deep), vec3f(1.0), surface.style.y);
    let day = daylight(0.0, dot(up, view.sun.xyz));
    let mirror = 0.02 + 0.7 * pow(1.0 - facing, 5.0);
    let glint = pow(max(dot(reflect(way, up), view.sun.xyz), 0.0), 150.0);
    let light = color * (0.35 + 1.5 * max(dot(up, view.sun.xyz), 0.0)) + vec3f(0.5, 0.7, 1.0) * mirror + 0.25 * glint;
    let opacity = select(1.0 - 0.7 * exp(-path / 5.0) * (1.0 - mirror), 0.6, view.murk.w > 0.0);
    return vec4f(seen(light * day, surface.offset), opacity);
}

struct Line {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn place_line(@location(0) offset: vec3f, @location(1) color: vec4f) -> Line {
    return Line(project(offset), color);
}

@fragment
fn line(end: Line) -> @location(0) vec4f {
    return vec4f(for_target(end.color.rgb), end.color.a);
}
