//! `pkgdrill compare` and `pkgdrill fuzz` between the simulator and the real tools.

use crate::site::{Site, printed};

tests![compare_shows_the_first_step_that_differs, random_scenarios_agree];

/// The simulator takes an undeclared command to do nothing, and in an image it really runs.
fn compare_shows_the_first_step_that_differs() {
    let site = Site::new(
        "steps: [run: touch /srv/a, run: truncate --size 0 /srv/b]\nvariants: { known: { steps: [run: touch /srv/b] } }",
    );
    let said = printed(&site.pkgdrill("compare case.yaml --on sim --on dnf4 --jobs 1").code(1));
    for expected in
        ["part at step 2 (run truncate --size 0 /srv/b), in its events", "+write /srv/b", "1 same, 1 different"]
    {
        assert!(said.contains(expected), "no `{expected}` in\n{said}");
    }
}

fn random_scenarios_agree() {
    let said = printed(&Site::new("{}").pkgdrill("fuzz --on sim --on real --count 12 --no-shrink --jobs 1").success());
    assert!(said.contains("0 of 12 scenarios differ"), "{said}");
}
