//! One construct of the language each, in its several forms.

mod borrowed_temporaries;
mod conversion_bounds;
mod namesakes;
mod or_patterns;
mod static_functions;
mod tail_temporaries;
mod unmarked_methods;
