use crate::program::*;
use nebula_voxel::DVec3;

fn export(scene: &str, eye: &str) -> gltf::Gltf {
    let program = Program::with_scene(scene);
    program
        .call(&["export", "scene.toml", "--eye", eye, "--output", "out.glb", "--detail", "12"])
        .unwrap();
    gltf::Gltf::from_slice(&program.read("out.glb")).unwrap()
}

#[test]
fn an_export_is_valid_gltf_in_world_coordinates_with_colours_and_named_water() {
    let file = export(
        "[world]\nkind = 'planet'\nradius = 300\n[world.source]\nseed = 2\n[[material]]\nid = 256\ncolor = '#0000ff'",
        "-310,0,0",
    );
    let mut counts = [0; 2];
    for node in file.default_scene().unwrap().nodes() {
        let (mesh, anchor) =
            (node.mesh().unwrap(), DVec3::from(node.transform().decomposed().0.map(f64::from)));
        let (primitive, is_water) =
            (mesh.primitives().next().unwrap(), mesh.name().unwrap().starts_with("water"));
        let reader = primitive.reader(|_| file.blob.as_deref());
        let radii = Vec::from_iter(
            reader
                .read_positions()
                .unwrap()
                .map(|point| (anchor + DVec3::from(point.map(f64::from))).length()),
        );
        assert!(
            reader.read_indices().unwrap().into_u32().all(|index| (index as usize) < radii.len())
        );
        assert!(radii.iter().all(|radius| if is_water {
            (radius - 300.0).abs() < 1e-3
        } else {
            (20.0..380.0).contains(radius)
        }));
        assert!(
            reader
                .read_colors(0)
                .unwrap()
                .into_rgb_f32()
                .all(|color| (color == [0.0, 0.0, 1.0]) == is_water)
        );
        counts[usize::from(is_water)] += 1;
    }
    assert!(counts[0] > 30 && counts[1] > 5, "{counts:?}");
}

#[test]
fn an_export_has_the_scenes_edits_and_an_empty_world_is_an_empty_file() {
    assert_eq!(
        export(
            "[[edit]]\nstep = 9\nbox = { min = [1, 1, 1], max = [3, 3, 3] }\nmaterial = 1",
            "0,0,0"
        )
        .meshes()
        .count(),
        1
    );
    assert_eq!(export("", "0,0,0").meshes().count(), 0);
    for eye in ["1,2", "1,2,nan", "a,b,c"] {
        assert!(
            Program::with_scene("")
                .call(&["export", "scene.toml", "--eye", eye, "--output", "out.glb"])
                .unwrap_err()
                .contains("--eye")
        );
    }
}
