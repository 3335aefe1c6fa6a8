//! Every scenario and variant under `scenarios/`, in the simulator and on the stock image that fits it.

fn main() -> std::process::ExitCode {
    pkgdrill::Suite::new("scenarios").on(["sim", "real"]).main()
}
