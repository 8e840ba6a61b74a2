mod oracle;
mod subject;

fn main() {
    library::FLOAT::main(|program| library::FLOAT::judge(&subject::These, &oracle::These, program));
}
