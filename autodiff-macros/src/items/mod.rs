//! What each macro expands to: the passes are run here, and their code is put in its item.

mod as_written;
pub mod custom;
mod derivative;
pub mod derive;
mod dump;
pub mod function;
mod grid;
pub mod methods;
pub mod module;
mod newtype;
mod overriding;
pub mod rules;
mod signature;
mod std_traits;
mod survey;
pub mod traits;
mod validity;
mod witness;
