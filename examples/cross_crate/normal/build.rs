fn main() {
    println!("cargo::rerun-if-changed=src/normal.c");
    cc::Build::new().file("src/normal.c").compile("normal");
}
