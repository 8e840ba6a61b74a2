//! What compiled loops stand on.
