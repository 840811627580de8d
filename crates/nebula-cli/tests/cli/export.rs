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
    assert_eq!(export("steps = 0", "0,0,0").meshes().count(), 0);
    for eye in ["1,2", "1,2,nan", "a,b,c"] {
        assert!(
            Program::with_scene("")
                .call(&["export", "scene.toml", "--eye", eye, "--output", "out.glb"])
                .unwrap_err()
                .contains("--eye")
        );
    }
}

#[test]
fn the_sea_of_a_large_planet_is_level_in_a_reader_that_uses_f32() {
    let file = export(
        "[world]\npreset = 'earth'\n[world.source]\nsea_level = 5",
        "3678300,3678300,3678310",
    );
    let eye = DVec3::new(3_678_300.0, 3_678_300.0, 3_678_310.0);
    let mut near = 0;
    for node in file.nodes().filter(|node| node.name().unwrap().starts_with("water")) {
        let anchor = DVec3::from(node.transform().decomposed().0.map(f64::from));
        let primitive = node.mesh().unwrap().primitives().next().unwrap();
        let points = primitive.reader(|_| file.blob.as_deref()).read_positions().unwrap();
        for point in points
            .map(|point| anchor + DVec3::from(point.map(f64::from)))
            .filter(|point| point.distance(eye) < 200.0)
        {
            // Skirts hang whole cells down.
            assert!((point.length() - point.length().round()).abs() < 1e-3, "{}", point.length());
            near += 1;
        }
    }
    assert!(near > 20, "{near}");
}
