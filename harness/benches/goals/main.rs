//! Runs each kind of work beside its baseline, and prints the table of `docs/speed.md`. Arguments pick groups by name.

mod bench;
mod inputs;

use bench::{Bench, Cost};

type Group = (&'static str, fn(&Bench));

const GROUPS: [Group; 5] = [("small", small), ("scale", scale), ("catalog", catalog), ("repo", repo), ("suite", suite)];

fn main() {
    let picked: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("| work | pkgdrill | baseline | baseline ÷ pkgdrill |\n| --- | --- | --- | --- |");
    for (_, group) in GROUPS.iter().filter(|(name, _)| picked.is_empty() || picked.iter().any(|pick| pick == name)) {
        group(&Bench::new());
    }
}

fn row(work: &str, ours: Cost, baseline: &str, theirs: Cost) {
    println!("| {work} | {ours} | {baseline}: {theirs} | {:.1} |", theirs.seconds / ours.seconds);
}

fn small(bench: &Bench) {
    bench.file("flap.yaml", include_str!("../../../scenarios/flapping/latest-versus-pin.yaml"));
    for command in ["run flap.yaml#", "run flap.yaml# --format html", "explore flap.yaml# --faults", "shrink flap.yaml"]
    {
        println!("| `{command}`, the whole process | {} | | |", bench.simulated(command, 51));
    }
}

fn scale(bench: &Bench) {
    let pair = |what: &str, make: &dyn Fn(usize) -> String, small: usize| {
        let [ours, tenfold] = [small, small * 10].map(|size| bench.simulated(&make(size), 3));
        row(&format!("{small} {what}"), ours, "ten times as many", tenfold);
    };
    let check = |manifest: String| {
        bench.file("site.pp", &manifest);
        "check site.pp".to_owned()
    };
    pair("resources", &|size| check(inputs::manifest(size)), 10_000);
    pair("packages joined by a collector to as many services", &|size| check(inputs::collector(size)), 100);
    let run = |size: usize| {
        inputs::suite(&bench.path(&size.to_string()), size as u64);
        format!("run {size} --jobs 1")
    };
    pair("scenarios", &run, 1000);
    row(
        "1000 scenarios, two jobs",
        bench.simulated("run 1000 --jobs 2", 5),
        "one job",
        bench.simulated("run 1000 --jobs 1", 5),
    );
}

fn catalog(bench: &Bench) {
    bench.file("site.pp", &inputs::manifest(1500));
    let [puppet] = bench.plain("site.pp", ["puppet apply --noop /tmp/site.pp || exit 2"]);
    row("`check` on 1500 resources", bench.simulated("check site.pp", 5), "`puppet apply --noop`", puppet);
}

fn repo(bench: &Bench) {
    inputs::repo(&bench.path("big"), 70_000, 3000);
    bench.file("install.yaml", "repos: { big: big }\nsteps: [run: dnf -y install p0]\n");
    let install =
        "dnf --repofrompath big,/tmp/big --nogpgcheck --assumeno install p0 2>&1 | grep -q 'Install  *3000' || exit 2";
    let [first, again] = bench.plain("big", [install, install]);
    let ours = bench.simulated("run install.yaml", 3);
    row("installing 3000 of 70,000 packages", ours, "`dnf --assumeno install`", first);
    row("the same", ours, "dnf again, with its cache", again);
}

fn suite(bench: &Bench) {
    for count in [1, 4, 20, 100] {
        inputs::suite(&bench.path(&count.to_string()), count);
    }
    bench.contained("images build dnf4");
    let (name, fresh) = ("`--fresh`", bench.contained("run 4 --on real --fresh --jobs 1").each_of(4));
    row("each of 100 scenarios on `sim`", bench.simulated("run 100 --jobs 1", 5).each_of(100), name, fresh);
    row(
        "each of 20 on `real`, warm-up included",
        bench.contained("run 20 --on real --jobs 1").each_of(20),
        name,
        fresh,
    );
    row("one on `real`, cold", bench.contained("run 1 --on real"), name, bench.contained("run 1 --on real --fresh"));
}
