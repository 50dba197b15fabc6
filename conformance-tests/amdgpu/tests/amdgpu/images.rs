use offload_amdgpu_tests::{Run, case, code_object, kernels};

fn on(isa: &str, name: &str, target: &str) -> Run {
    case("api/kernels.c", name).arg(code_object("kernels.c", 22, target)).with("ISA", isa)
}

#[test]
fn a_mismatch_names_both_sides() {
    for (target, isa) in [
        ("gfx1100", "gfx90a:sramecc+:xnack-"),
        ("gfx90a", "gfx942:sramecc+:xnack-"),
        ("gfx90a:sramecc+:xnack+", "gfx90a:sramecc+:xnack-"),
        ("gfx90a:sramecc+:xnack+", "gfx90a:sramecc-:xnack+"),
    ] {
        let outcome = on(isa, "invalid", target).succeed();
        outcome.says(&[&format!("is for {target},"), &format!("is {isa}"), "--offload-arch="]);
        assert!(outcome.log.calls_of("hsa_executable_create_alt").is_empty());
    }
}

#[test]
fn an_image_that_leaves_a_feature_open_runs_either_way() {
    for (target, isa) in [
        ("gfx90a", "gfx90a:sramecc+:xnack-"),
        ("gfx90a", "gfx90a:sramecc-:xnack+"),
        ("gfx90a:sramecc+:xnack+", "gfx90a:sramecc+:xnack+"),
        ("gfx1100", "gfx1100"),
    ] {
        assert_eq!(on(isa, "tiled", target).succeed().log.launches.len(), 1);
    }
}

#[test]
fn only_a_value_that_the_image_has_no_bytes_for_is_copied() {
    let log = case("api/kernels.c", "initial_values").arg(kernels()).with("SNAPSHOT", 4).succeed().log;
    assert_eq!((log.launches[0].global("seven")[0], log.launches[0].global("unset")[0]), (8, 9));
    assert_eq!(log.copies.len(), 1);
}

#[test]
fn init_and_fini_kernels_run_on_one_thread_around_the_programs_own() {
    for clang in [19, 22] {
        let outcome = case("api/scenarios.c", "constructors")
            .arg(code_object("constructors.c", clang, "gfx90a"))
            .succeed();
        let [init, work, fini] = &outcome.log.launches[..] else { panic!("{:?}", outcome.log.launches) };
        assert_eq!(
            [&init.kernel, &work.kernel, &fini.kernel],
            ["amdgcn.device.init", "work", "amdgcn.device.fini"]
        );
        assert_eq!([init.grid, init.block, fini.grid, fini.block], [[1; 3]; 4]);
    }
}
