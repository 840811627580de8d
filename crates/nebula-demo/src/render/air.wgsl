// The camera, the sun, and the light that the air takes and gives. Positions are from the eye.

struct View {
    // Unit vectors of the camera. The first two come with the slopes of the picture's edges, and the
    // third with the distance of the near plane.
    right: vec4f,
    above: vec4f,
    forward: vec4f,
    // Away from the ground, and the eye's height.
    up: vec4f,
    // Toward the sun, and the planet's radius.
    sun: vec4f,
    // What the air scatters on the way straight down, and the height over which it thins by e.
    air: vec4f,
    // The colour of what the eye is in, and whether that is a liquid.
    murk: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;

// Whether the target takes linear light and does its own sRGB encoding.
override is_linear_target: bool;

const SUNLIGHT = vec3f(2.3, 2.15, 1.9);

fn project(offset: vec3f) -> vec4f {
    let across = vec2f(dot(offset, view.right.xyz) / view.right.w, dot(offset, view.above.xyz) / view.above.w);
    return vec4f(across, view.forward.w, dot(offset, view.forward.xyz));
}

// From the planet's centre.
fn place_of(offset: vec3f) -> vec3f {
    return view.up.xyz * (view.sun.w + view.up.w) + offset;
}

// In units of the height over which the air thins by e.
fn height_of(place: vec3f) -> f32 {
    return max((length(place) - view.sun.w) / view.air.w, -0.5);
}

// The share of sunlight that reaches a height, where the sine of the sun's elevation is `sine`.
fn daylight(height: f32, sine: f32) -> vec3f {
    return exp(-view.air.xyz * exp(-height) / (max(sine, 0.0) + 0.12) * 0.5) * smoothstep(-0.12, 0.1, sine);
}

struct Haze {
    // The share of light that gets through, and the light that is scattered in.
    through: vec3f,
    glow: vec3f,
}

// Along a unit vector from the eye, for `distance` metres.
fn haze(way: vec3f, distance: f32) -> Haze {
    var result = Haze(vec3f(1.0), vec3f(0.0));
    let eye = place_of(vec3f(0.0));
    let nearest = -dot(eye, way);
    let top = view.sun.w + 9.0 * view.air.w;
    let miss = length(eye + way * nearest);
    let half = sqrt(max((top - miss) * (top + miss), 0.0));
    let start = max(nearest - half, 0.0);
    let stride = max(min(nearest + half, distance) - start, 0.0) / 6.0;
    var last = height_of(eye + way * start);
    for (var step = 1.0; step <= 6.0; step += 1.0) {
        let place = eye + way * (start + stride * step);
        let height = height_of(place);
        // The mean density, if the height changes evenly.
        let density = exp(-0.5 * (last + height)) * (1.0 + (last - height) * (last - height) / 24.0);
        let kept = exp(-view.air.xyz * density * stride / view.air.w);
        result.glow += result.through * (1.0 - kept) * daylight(0.5 * (last + height), dot(normalize(place), view.sun.xyz));
        result.through *= kept;
        last = height;
    }
    let toward = max(dot(way, view.sun.xyz), 0.0);
    result.glow *= 1.0 + 0.5 * pow(toward, 8.0);
    return result;
}

// An sRGB colour as the target takes it.
fn for_target(color: vec3f) -> vec3f {
    let linear = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
    return select(color, linear, is_linear_target);
}

// Light as a colour on the screen.
fn develop(light: vec3f) -> vec3f {
    let shown = pow(1.0 - exp(-1.1 * light), vec3f(1.0 / 2.2));
    return for_target(mix(shown, shown * shown * (3.0 - 2.0 * shown), 0.4));
}

// What reaches the eye of the light that leaves a point.
fn seen(light: vec3f, offset: vec3f) -> vec3f {
    let distance = length(offset);
    if view.murk.w > 0.0 {
        return develop(mix(view.murk.xyz * 0.7, light * vec3f(0.4, 0.7, 0.9), exp(-distance / 25.0)));
    }
    // Thinner than the sky, so that far ranges and continents keep their colours.
    let air = haze(offset / distance, distance);
    let thinned = mix(0.9, 0.35, saturate(view.up.w / view.air.w / 5.0));
    return develop(light * pow(air.through, vec3f(0.7 * thinned)) + air.glow * vec3f(0.8, 0.9, 1.15) * thinned);
}

fn hash(cell: vec3i) -> f32 {
    let spread = vec3u(cell) * vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    var bits = spread.x ^ spread.y ^ spread.z;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    return f32(bits >> 8u) / 16777216.0;
}

struct Screen {
    @builtin(position) position: vec4f,
    @location(0) across: vec2f,
}

@vertex
fn cover_screen(@builtin(vertex_index) index: u32) -> Screen {
    let across = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(across, 0.0, 1.0), across);
}

fn sky_light(way: vec3f) -> vec3f {
    // Under the horizon, where a bounded world has no ground, the sky goes on as it is there.
    let share = view.sun.w / (view.sun.w + max(view.up.w, 0.0));
    let rise = dot(way, view.up.xyz);
    let lifted = max(rise, -sqrt(max(1.0 - share * share, 0.0)));
    let level = normalize(way - view.up.xyz * rise + view.right.xyz * 1e-6);
    let air = haze(view.up.xyz * lifted + level * sqrt(max(1.0 - lifted * lifted, 0.0)), 1e30);
    return air.glow * vec3f(1.1, 1.35, 1.75) * (1.0 - 0.5 * saturate(2.0 * (lifted - rise)));
}

@fragment
fn sky(screen: Screen) -> @location(0) vec4f {
    if view.murk.w > 0.0 {
        return vec4f(develop(view.murk.xyz * 0.7), 1.0);
    }
    let way = normalize(view.forward.xyz + view.right.xyz * view.right.w * screen.across.x + view.above.xyz * view.above.w * screen.across.y);
    let light = sky_light(way);
    let off_sun = length(way - view.sun.xyz);
    let sun = SUNLIGHT * (8.0 * (1.0 - smoothstep(0.012, 0.016, off_sun)) + 0.5 * exp(-30.0 * off_sun));
    let cell = floor(way * 160.0);
    let spot = 1.0 - smoothstep(0.05, 0.36, length(way * 160.0 - cell - 0.5));
    let star = spot * pow(hash(vec3i(cell)), 160.0) * saturate(1.0 - 12.0 * light.b);
    return vec4f(develop(light + sun + star), 1.0);
}
