//! Guesses from the names of std's methods.
//!
//! A name proves nothing, so a hint may choose a faster way or a clearer message, but never the answer. Each says
//! what catches it when it is wrong. `AUTODIFF_HINTS=no` answers every one with no, and `yes` with yes.

use super::known::{self, lists};

/// Methods of a float that take floats and return one. A kernel checks the receiver's type.
pub fn is_real_method(name: &str) -> bool {
    guess(name == "powi" || known::real_method_arity(name).is_some())
}

/// Methods whose result is discrete, if the receiver is a float or a sequence. rustc checks the result's type.
pub fn is_query(name: &str) -> bool {
    guess(known::is_float_query(name)) || among("len is_empty contains partial_cmp to_string", name)
}

/// Methods that a range has only if it is over integers. rustc checks that it is.
pub fn steps_through_range(name: &str) -> bool {
    selects_items(name)
        || takes_predicate(name)
        || item_parameter(name).is_some()
        || among("len zip chain enumerate collect sum product max_by_key min_by_key", name)
}

/// Methods that make a discrete value of another. rustc checks the result's type.
pub fn keeps_items(name: &str) -> bool {
    among("rev step_by skip take to_vec clone", name)
}

/// Methods that take `&self`, and so lend nothing mutably. Their result is in doubt, and is checked by its type.
pub fn only_reads(name: &str) -> bool {
    is_query(name)
        || guess(known::gives_bits(name))
        || among("iter clone to_vec to_smallvec windows chunks chunks_exact as_slice as_ref", name)
}

/// Methods that neither write nor move their receiver. It is borrowed across the call, so rustc checks that.
pub fn leaves_receiver(name: &str) -> bool {
    only_reads(name) || is_real_method(name) || among("get first last", name)
}

/// Methods that seldom store an argument in their receiver. If one does, the store panics.
pub fn seldom_stores(name: &str) -> bool {
    only_reads(name) || is_real_method(name) || among("get zip map fold chain into_iter", name)
}

/// Methods that are most likely std's, which have rules for constants too. One without a rule is refused.
pub fn is_of_std(name: &str) -> bool {
    seldom_stores(name)
        || lends_mutably(name)
        || guess(name.starts_with("into") || name.starts_with("unwrap"))
        || among("expect collect sum product parse try_into enumerate rev skip take first last pop", name)
        // It takes `self`, of a distribution or of a reference to one, which a gate cannot tell apart.
        || among("sample_iter", name)
}

/// Further methods of std's collections, options, iterators and operators, and the runtime's own. One that is missed
/// takes longer to compile, and cannot be called on a collection whose elements are yet to be inferred.
pub fn is_of_containers(name: &str) -> bool {
    selects_items(name)
        || guess(["split_", "pop_", "push", "as_"].iter().any(|start| name.starts_with(start)))
        || among(
            "add sub mul div rem neg add_assign sub_assign mul_assign div_assign rem_assign to_owned clone_from \
             and append back clear cloned concat copied copy_from_slice drain err extend extend_from_slice fill \
             first_key_value flatten front fuse get_key_value insert key keys last_key_value make_contiguous \
             move_by next_back next_if_eq nth nth_back ok ok_or or or_default or_insert peek range rchunks \
             rchunks_exact remainder remove remove_entry resize reverse swap swap_remove transpose truncate unzip \
             values xor",
            name,
        )
}

/// The methods of both lists.
pub fn is_of_library(name: &str) -> bool {
    is_of_std(name) || is_of_containers(name)
}

/// Methods whose result may hold the items of their operands. A closure that is missed there panics when it is called.
pub fn passes_items(name: &str) -> bool {
    is_of_library(name) && item_parameter(name).is_none() && !takes_predicate(name)
}

/// Further methods of slices, as for [`is_of_containers`].
pub fn is_of_slices(name: &str) -> bool {
    guess(["first", "last", "sort", "rotate_", "chunks"].iter().any(|start| name.starts_with(start)))
        || among("repeat copy_within", name)
}

/// Names of std's that users' types often have too, with no derivative. The types decide whether one is needed.
pub fn is_common_to_all_types(name: &str) -> bool {
    among("len is_empty contains next", name)
}

/// Methods that hand their closure each item itself. Any other predicate has its parameters checked by type.
pub fn hands_over_items(name: &str) -> bool {
    among("any all position rposition is_some_and is_none_or is_ok_and", name)
}

/// Methods whose result can be written through to the receiver. A write through one that is missed panics.
pub fn lends_mutably(name: &str) -> bool {
    guess(name.contains("mut"))
        || among("entry by_ref get_or_insert get_or_insert_with get_or_insert_default", name)
}

/// Adaptors that yield some of their receiver's items, unchanged. The derivative checks that at run time.
pub fn selects_items(name: &str) -> bool {
    among("rev step_by skip take filter take_while skip_while cycle peekable into_iter", name)
}

/// Methods whose result is an iterator of std's. The derivative checks its type.
pub fn makes_iterator(name: &str) -> bool {
    selects_items(name)
        || guess(name.starts_with("chunks") || name.starts_with("rchunks"))
        || among(
            "iter iter_mut into_iter windows zip chain enumerate copied cloned map map_while scan filter_map flat_map \
             flatten values",
            name,
        )
}

/// The position of the closure parameter that gets the receiver's items, after any accumulator.
/// The derivative checks at run time that it is constant where the receiver is.
pub fn item_parameter(name: &str) -> Option<usize> {
    const MAPS: &str = "map filter_map flat_map find_map map_while for_each try_for_each and_then";
    [MAPS, "fold rfold try_fold scan"].iter().position(|names| among(names, name))
}

/// Methods that want only a discrete answer from their closure. rustc checks that it gives one.
pub fn takes_predicate(name: &str) -> bool {
    among(
        "filter find rfind position rposition any all take_while skip_while partition retain partition_point \
         is_some_and is_none_or is_ok_and next_if sort_by sort_unstable_by max_by min_by binary_search_by \
         select_nth_unstable_by",
        name,
    )
}

/// Those among them that lend it each item, as the `retain` of a small vector does mutably. rustc checks that it is a reference.
pub fn lends_items(name: &str) -> bool {
    among("retain", name)
}

/// How many arguments a method gives to the function that is its last argument. rustc checks the number.
pub fn callback_arity(name: &str) -> Option<usize> {
    const UNARY: &str =
        "map map_or map_or_else and_then flat_map filter_map find_map map_while for_each mapv";
    const NULLARY: &str = "or_insert_with get_or_insert_with resize_with fill_with ok_or_else";
    [NULLARY, UNARY, "fold reduce rfold"].iter().position(|names| among(names, name))
}

/// Types by which a `static` can change. rustc refuses one that is missed.
pub fn has_state(name: &str) -> bool {
    guess(["Once", "Lazy", "Atomic"].iter().any(|start| name.starts_with(start)))
        || among("Mutex RwLock", name)
}

/// Functions that may run their closures on other threads. One that is missed runs them on this one.
pub fn runs_in_parallel(name: &str) -> bool {
    among("join", name)
}

/// Functions that make a value of their own type. This and the next only word the error for a missing feature.
pub fn is_constructor(name: &str) -> bool {
    guess(name.starts_with("from_")) || among("new with_capacity zeros ones identity repeat splat", name)
}

/// Methods that read or store the elements of another crate's collection.
pub fn reaches_elements(name: &str) -> bool {
    among("iter iter_mut into_iter as_slice sum map mapv fold push try_push insert extend", name)
}

/// Methods that start one of rayon's iterators. One that is missed is slower, or has a vaguer error.
pub fn is_parallel(name: &str) -> bool {
    among("par_iter par_iter_mut into_par_iter par_chunks par_chunks_mut par_chunks_exact par_windows", name)
}

fn among(names: &str, name: &str) -> bool {
    guess(lists(names, name))
}

fn guess(answer: bool) -> bool {
    static FORCED: std::sync::LazyLock<Option<bool>> =
        std::sync::LazyLock::new(|| std::env::var("AUTODIFF_HINTS").ok().map(|word| word == "yes"));
    FORCED.unwrap_or(answer)
}
