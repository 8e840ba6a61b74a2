//! The methods of `char`, `str` and `String`.

use crate::shadow::Dual;
use autodiff_macros::rules;
use std::borrow::Borrow;
use std::str::{Bytes, CharIndices, Chars, FromStr, Lines, Split, SplitAsciiWhitespace, SplitWhitespace};

#[rules(Sized)]
impl CharRules for char {
    fn is_alphabetic(self) -> bool;
    fn is_alphanumeric(self) -> bool;
    fn is_lowercase(self) -> bool;
    fn is_uppercase(self) -> bool;
    fn is_numeric(self) -> bool;
    fn is_whitespace(self) -> bool;
    fn is_digit(self, radix: u32) -> bool;
    fn to_digit(self, radix: u32) -> Option<u32>;
    fn len_utf8(self) -> usize;
    fn from_u32(code: u32) -> Option<Self>;
    fn from_digit(digit: u32, radix: u32) -> Option<Self>;
}

macro_rules! ascii_rules {
    ($($Rules:ident $character:ty),*) => {$(
        #[rules(Sized)]
        impl $Rules for $character {
            fn is_ascii(&self) -> bool;
            fn is_ascii_alphabetic(&self) -> bool;
            fn is_ascii_alphanumeric(&self) -> bool;
            fn is_ascii_digit(&self) -> bool;
            fn is_ascii_lowercase(&self) -> bool;
            fn is_ascii_uppercase(&self) -> bool;
            fn is_ascii_punctuation(&self) -> bool;
            fn is_ascii_whitespace(&self) -> bool;
            fn eq_ignore_ascii_case(&self, other: &Self) -> bool;
            fn to_ascii_lowercase(&self) -> Self;
            fn to_ascii_uppercase(&self) -> Self;
        }
    )*};
}
ascii_rules!(AsciiCharRules char, AsciiByteRules u8);

/// Declares a stand-in for std's unstable `Pattern`, and the rules of the methods that take one.
macro_rules! pattern_rules {
    ($([$($generics:tt)*] $pattern:ty),*; $methods:tt) => {
        pattern_rules!(@declare $methods);
        $(pattern_rules!(@implement [$($generics)*] $pattern $methods);)*
    };
    (@declare { $($($name:ident)+ -> $result:ty;)* }) => {
        /// What a string can be searched for.
        pub trait Pattern {
            $($(fn $name(text: &str, pattern: Self) -> $result;)+)*
        }

        #[rules]
        impl SearchRules for str {
            $($(fn $name<P: Pattern>(this: Dual<&Self>, pattern: Dual<P>) -> Dual<$result> {
                Dual::constant(P::$name(this.value, pattern.value))
            })+)*
        }
    };
    (@implement [$($generics:tt)*] $pattern:ty { $($($name:ident)+ -> $result:ty;)* }) => {
        impl<$($generics)*> Pattern for $pattern {
            $($(fn $name(text: &str, pattern: Self) -> $result {
                text.$name(pattern)
            })+)*
        }
    };
}

pattern_rules! {
    [] char, [] &str, [] &&str, [] &String, [const N: usize] [char; N];
    {
        contains starts_with ends_with -> bool;
        find rfind -> Option<usize>;
        strip_prefix strip_suffix -> Option<&str>;
        trim_start_matches trim_end_matches -> &str;
        split_once rsplit_once -> Option<(&str, &str)>;
    }
}

/// What a string can be split at.
pub trait Separator {
    type Split<'a>;
    fn split(text: &str, separator: Self) -> Self::Split<'_>;
}

impl Separator for char {
    type Split<'a> = Split<'a, Self>;
    fn split(text: &str, separator: Self) -> Split<'_, Self> {
        text.split(separator)
    }
}

impl Separator for &str {
    type Split<'a> = Split<'a, Self>;
    fn split(text: &str, separator: Self) -> Split<'_, Self> {
        text.split(separator)
    }
}

#[rules]
impl StrRules for str {
    fn split<P: Separator>(this: Dual<&Self>, separator: Dual<P>) -> Dual<P::Split<'_>> {
        Dual::constant(P::split(this.value, separator.value))
    }

    fn split_whitespace(&self) -> SplitWhitespace<'_>;
    fn split_ascii_whitespace(&self) -> SplitAsciiWhitespace<'_>;
    fn lines(&self) -> Lines<'_>;
    fn bytes(&self) -> Bytes<'_>;
    fn chars(&self) -> Chars<'_>;
    fn char_indices(&self) -> CharIndices<'_>;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn is_ascii(&self) -> bool;
    fn as_bytes(&self) -> &[u8];
    fn trim(&self) -> &str;
    fn trim_start(&self) -> &str;
    fn trim_end(&self) -> &str;
    fn split_at(&self, middle: usize) -> (&str, &str);
    fn eq_ignore_ascii_case(&self, other: &str) -> bool;
    fn parse<F: FromStr>(&self) -> Result<F, F::Err>;
    fn repeat(&self, count: usize) -> String;
    fn to_owned(&self) -> String;
    fn to_lowercase(&self) -> String;
    fn to_uppercase(&self) -> String;
    fn to_ascii_lowercase(&self) -> String;
    fn to_ascii_uppercase(&self) -> String;
}

#[rules(Sized)]
impl StringRules for String {
    fn with_capacity(capacity: usize) -> Self;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn as_str(&self) -> &str;
    fn into_bytes(self) -> Vec<u8>;
    fn push(&mut self, character: char);
    fn push_str(&mut self, text: &str);
    fn pop(&mut self) -> Option<char>;
    fn insert(&mut self, index: usize, character: char);
    fn remove(&mut self, index: usize) -> char;
    fn truncate(&mut self, len: usize);
    fn clear(&mut self);
}

#[rules]
impl<S: Borrow<str>> JoinRules for [S] {
    fn concat(&self) -> String;
    fn join(&self, separator: &str) -> String;
}
