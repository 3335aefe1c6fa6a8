fn main() -> std::process::ExitCode {
    pkgdrill::main()
}
