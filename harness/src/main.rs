fn main() -> std::process::ExitCode {
    pkgdrill::cli::main()
}
