fn main() -> std::process::ExitCode {
    testsift::cli::main()
}
