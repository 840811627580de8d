//! Mistakes in the shaders that some drivers forgive and others do not.

const SHADERS: [&str; 2] =
    [include_str!("../src/render/air.wgsl"), include_str!("../src/render/surfaces.wgsl")];

/// Metal and Vulkan leave the result undefined otherwise.
#[test]
fn smoothstep_has_its_lower_edge_first() {
    let calls = Vec::from_iter(SHADERS.iter().flat_map(|text| text.split("smoothstep(").skip(1)));
    assert!(!calls.is_empty());
    for call in calls {
        let edges = call.split(',').take(2).map(|edge| edge.trim().parse::<f32>());
        let edges = Result::<Vec<_>, _>::from_iter(edges).expect("edges are plain numbers");
        assert!(edges[0] < edges[1], "smoothstep({}, {}, ..)", edges[0], edges[1]);
    }
}
