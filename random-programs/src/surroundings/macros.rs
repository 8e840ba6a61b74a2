//! A `macro_rules!` with one rule, and its one call.

use super::fragments::{PHRASES, Passing, is_only_for_rustc};
use super::hygiene::Site;
use crate::random::Random;
use crate::text::bare;

/// Stands for a program's number in its batch, since a marked module's macro needs a name that no other has.
pub const UNIQUE: &str = "UNIQUE";

/// What a macro makes, and where it is defined.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A whole function or other item, so rustc expands it before the attribute sees it.
    Item,
    /// A part of a body, from the marked module.
    Shared,
    /// A part of a body, from the start of that.
    Local,
    /// Statements that declare nothing, from just before them.
    Adjacent,
}

pub struct Macro {
    pub role: Role,
    /// The code that it has taken, with no disguise.
    pub given: String,
    id: usize,
    /// It is in what another macro makes, which would take any repetition for its own.
    is_nested: bool,
    matchers: Vec<String>,
    arguments: Vec<String>,
}

impl Macro {
    pub fn new(id: usize, role: Role, is_nested: bool) -> Self {
        Self { role, given: String::new(), id, is_nested, matchers: Vec::new(), arguments: Vec::new() }
    }

    pub fn can_match(&self, matcher: &str) -> bool {
        (self.role == Role::Item || !is_only_for_rustc(matcher))
            && !(self.is_nested && matcher.contains("$("))
    }

    /// Has the call pass this code, and gives what stands for it in the macro.
    pub fn take(&mut self, passing: Passing, code: &str, plain: &str) -> String {
        self.given = format!("{} {plain}", self.given);
        self.add(passing, bare(code))
    }

    /// The same for a name or a phrase.
    pub fn take_word(&mut self, kind: &str, word: &str) -> String {
        self.add([&format!("$NAME:{kind}"), "CODE", "$NAME"], word)
    }

    fn add(&mut self, passing: [&str; 3], code: &str) -> String {
        let name = format!("part_{}_{}", self.id, self.matchers.len());
        let [matcher, argument, usage] = passing.map(|it| it.replace("NAME", &name).replace("CODE", code));
        self.matchers.push(matcher);
        self.arguments.push(argument);
        usage
    }

    /// Its definition, and its call in this `form`.
    pub fn finish(mut self, code: &str, site: &Site, form: &str, random: &mut Random) -> (String, String) {
        let code = self.take_phrases(code.into(), random);
        let code = site.share(&mut self, &code, random);
        let name = format!("made_{}_{UNIQUE}", self.id);
        let (matchers, arguments) = (self.matchers.join(", "), self.arguments.join(", "));
        let definition = format!("macro_rules! {name} {{ ({matchers}) => {{ {code} }} }}\n");
        (definition, name + &form.replace("..", &arguments))
    }

    fn take_phrases(&mut self, mut code: String, random: &mut Random) -> String {
        for (kind, phrase) in PHRASES.iter().flat_map(|(kind, all)| all.split('|').map(move |it| (kind, it)))
        {
            let (written, word) =
                (phrase.replace('`', ""), phrase.split('`').nth(1).expect("it has backticks"));
            if random.one_in(4) && code.contains(&written) && self.can_match(&format!(":{kind}")) {
                code = code
                    .replace(&written, &phrase.replace(&format!("`{word}`"), &self.take_word(kind, word)));
            }
        }
        code
    }
}
