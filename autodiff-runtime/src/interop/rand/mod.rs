pub mod methods {}
