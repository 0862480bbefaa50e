fn main() {
    // Tells the bindings whether they are built for a free-threaded Python.
    #[cfg(feature = "python")]
    pyo3_build_config::use_pyo3_cfgs();
}
