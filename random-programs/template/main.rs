mod oracle;
mod subject;

fn main() {
    library::FLOAT::main(|program| library::FLOAT::judge(&subject::These::<0>, &oracle::These::<0>, program));
}
