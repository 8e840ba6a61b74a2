//! Expands the grammar's templates, keeping track of what may be read and written at each point.

use crate::grammar::{self, Dialect, Rule, THEMES};
use crate::program::{Float, Program};
use crate::random::Random;
use crate::rename::new_names;
use crate::surroundings::Surroundings;
use crate::text::words;
use crate::tree::{Edits, Node, Piece};
use std::collections::{BTreeMap, BTreeSet};

/// The usual limit on a program's words. The time to compile it is proportional to them.
pub const USUAL_SIZE: usize = 40;

/// The program of a seed, with up to `size` words, or for some seeds three times as many.
pub fn program(seed: u64, size: usize) -> Program {
    let mut random = Random(seed);
    let theme = &THEMES[seed as usize % THEMES.len()];
    let guest = random.one_in(2).then(|| &THEMES[random.below(THEMES.len())]);
    let dialect = Dialect { theme, guest, has_types: random.one_in(4) };
    let float = if random.one_in(5) { Float::Single } else { Float::Double };
    let (is_plain, is_twice) = (random.one_in(2), random.one_in(16));
    let is_renamed = theme.name == "names" || random.one_in(3);
    let size = if random.one_in(16) { 3 * size } else { size };

    // The first rule is chosen once, or the limit would favour the short ones.
    let mains = dialect.mains(is_plain);
    let main = mains[draw(&mains, &mut random)].1;
    let mut generator = Generator {
        random,
        dialect,
        main,
        budget: size / 4,
        scope: Scope::default(),
        picked: BTreeSet::new(),
        nodes: 0,
        names: 0,
    };
    let mut limit = size;
    let body = loop {
        generator.scope = Scope { is_plain, ..Scope::default() };
        (generator.picked, generator.nodes, generator.names) = (BTreeSet::new(), 0, 0);
        let fits = |body: &Node| {
            let (text, items) = body.text(&Edits::new());
            // Other ranges are empty at some points, but these never run.
            let is_dull = ["0..0 ", "k..k ", "k..0 ", "k..=0 "].iter().any(|range| text.contains(range));
            // Some first rules never grow long, so the least length gives way too in the end.
            let least = (size / 2).saturating_sub((limit - size).saturating_sub(100));
            !is_dull && (least..=limit).contains(&words(&(text + &items)).count())
        };
        if let Some(body) = generator.expand("program", grammar::PROGRAM, &mut Names::new()).filter(fits) {
            break body;
        }
        limit += usize::from(generator.random.one_in(2));
    };
    let names = if is_renamed { new_names(&body, &mut generator.random) } else { BTreeMap::new() };
    let is_generic = !generator.random.one_in(8);
    let is_associated = generator.random.one_in(8);
    let surroundings = Surroundings::new(&mut generator.random);
    let is_surrounded = generator.random.one_in(2);
    // A crate has one edition, so neighbours share theirs, and a short run needs few crates.
    let edition = if (seed / 100).is_multiple_of(2) { 2024 } else { 2021 };
    Program {
        theme: theme.name,
        body,
        names,
        surroundings,
        float,
        edition,
        is_twice,
        is_generic,
        is_associated,
        is_surrounded,
    }
}

/// The position of one rule, by weight.
fn draw(rules: &[&Rule], random: &mut Random) -> usize {
    let (ticket, mut sold) = (random.below(rules.iter().map(|rule| rule.0).sum()), 0);
    let holds_ticket = |rule: &&Rule| {
        sold += rule.0;
        ticket < sold
    };
    rules.iter().position(holds_ticket).expect("the ticket is below the sum")
}

/// Something that a template can pick: a place, an index, or a way out of a loop.
#[derive(Clone)]
struct Entry {
    kind: &'static str,
    text: String,
    /// The variable that it is a part of.
    root: String,
    is_mutable: bool,
}

#[derive(Clone, Default)]
struct Scope {
    entries: Vec<Entry>,
    is_plain: bool,
    /// How many expressions, and how many blocks, are around this point.
    depth: usize,
    nesting: usize,
}

/// What each `$x` of one template stands for: its text and its root.
type Names = BTreeMap<char, (String, String)>;

struct Generator {
    random: Random,
    scope: Scope,
    dialect: Dialect,
    main: &'static str,
    /// After this many nodes, a program is finished with the simplest rules.
    budget: usize,
    /// The variables that have been picked to be written.
    picked: BTreeSet<String>,
    nodes: usize,
    names: usize,
}

impl Generator {
    /// Tries rules until one finds what it needs in scope.
    fn node(&mut self, sort: &'static str) -> Option<Node> {
        let is_spent = self.nodes > self.budget;
        let is_allowed = |(_, template): &&Rule| match sort {
            "real" => !(is_spent || self.scope.depth >= 2) || !template.contains("`real`"),
            "vector" => !(is_spent || self.scope.depth >= 3) || !template.contains("`vector`"),
            "block" => !is_spent || template.matches('`').count() == 2,
            "statement" => {
                !(is_spent || self.scope.nesting >= 3)
                    || !(template.contains("`block`") || template.contains("`loop`"))
            }
            _ => true,
        };
        let mut rules: Vec<_> = self.dialect.rules(sort, self.scope.is_plain).filter(is_allowed).collect();
        while !rules.is_empty() {
            let (_, template) = rules.swap_remove(draw(&rules, &mut self.random));
            let (before, nodes) = (self.scope.clone(), self.nodes);
            self.scope.depth += usize::from(sort == "real" || sort == "vector");
            self.scope.nesting += usize::from(sort == "block");
            if let Some(node) = self.expand(sort, template, &mut Names::new()) {
                (self.scope.depth, self.scope.nesting) = (before.depth, before.nesting);
                if ["real", "vector", "shape", "test"].contains(&sort) {
                    self.scope = before;
                }
                return Some(node);
            }
            (self.scope, self.nodes) = (before, nodes);
        }
        None
    }

    fn expand(&mut self, sort: &'static str, template: &'static str, names: &mut Names) -> Option<Node> {
        let (template, item) = template.split_once("`item`").unwrap_or((template, ""));
        let (mut pieces, mut outer) = (Vec::new(), Vec::new());
        for (position, part) in template.split('`').enumerate() {
            match part {
                "(" if position % 2 == 1 => outer.push(self.scope.clone()),
                ")" if position % 2 == 1 => self.scope = outer.pop()?,
                _ if position % 2 == 1 => pieces.extend(self.command(part, names)?),
                _ => {
                    for character in part.chars() {
                        match character {
                            '{' => outer.push(self.scope.clone()),
                            '}' => self.scope = outer.pop()?,
                            _ => {}
                        }
                    }
                    pieces.push(Piece::Text(self.substitute(part, names)));
                }
            }
        }
        if !item.is_empty() {
            let inner = Scope { nesting: 1, is_plain: self.random.one_in(2), ..Scope::default() };
            let caller = std::mem::replace(&mut self.scope, inner);
            pieces.push(Piece::Node(self.expand("item", item, names)?));
            self.scope = caller;
        }
        self.nodes += usize::from(["real", "statement", "item", "loop", "update"].contains(&sort)) * 2;
        self.names += 1;
        Some(Node { id: self.names, sort, pieces })
    }

    /// Carries out one of the commands that [`grammar`] lists.
    fn command(&mut self, command: &'static str, names: &mut Names) -> Option<Vec<Piece>> {
        let (verb, rest) = command.split_once(' ').unwrap_or((command, ""));
        let subject = self.substitute(rest, names);
        let root = rest.split_once('$').and_then(|(_, name)| names.get(&name.chars().next()?));
        let root = root.map_or(subject.split('.').next()?, |name| &name.1).to_string();
        let is_meant = |entry: &Entry| rest.is_empty() || entry.root == root;
        let entries = &mut self.scope.entries;
        match verb {
            "hide" => entries.retain(|entry| !is_meant(entry)),
            "freeze" => entries.iter_mut().for_each(|entry| entry.is_mutable &= !is_meant(entry)),
            "sealed" => entries.retain(|entry| entry.kind != "exit" && entry.kind != "return"),
            "plain" => self.scope.is_plain = true,
            "refusable" => return Some(vec![Piece::Node(self.expand("refusable", "", names)?)]),
            "main" => return Some(vec![Piece::Node(self.expand("main", self.main, &mut Names::new())?)]),
            "summands" => return self.summands(),
            _ if verb.starts_with(':') => {
                entries.retain(|entry| entry.kind != &verb[1..]);
                entries.push(Entry {
                    kind: &verb[1..],
                    text: subject,
                    root: String::new(),
                    is_mutable: false,
                });
            }
            _ if verb.starts_with('+') && !rest.is_empty() => {
                let (kind, is_mutable) = (verb.trim_matches(['+', '!']), verb.ends_with('!'));
                entries.push(Entry { kind, text: subject, root, is_mutable });
            }
            _ if verb.contains('?') => {
                let (name, kind) = verb.split_once('?')?;
                let Entry { text, root, .. } = self.pick(kind)?;
                self.picked.extend(kind.ends_with('!').then(|| root.clone()));
                let Some(name) = name.chars().next() else { return Some(vec![Piece::Text(text)]) };
                names.insert(name, (text, root));
            }
            _ if verb.contains('|') => {
                let choices: Vec<_> = verb.split('|').collect();
                return Some(vec![Piece::Text(choices[self.random.below(choices.len())].to_string())]);
            }
            sort => return Some(vec![Piece::Node(self.node(sort)?)]),
        }
        Some(Vec::new())
    }

    /// An entry of a kind, more often a recent one.
    fn pick(&mut self, kind: &str) -> Option<Entry> {
        let fits = |entry: &&Entry| {
            grammar::is_a(entry.kind, kind.trim_end_matches('!'))
                && (entry.is_mutable || !kind.ends_with('!'))
        };
        let fitting: Vec<_> = self.scope.entries.iter().filter(fits).collect();
        let mut draw = || self.random.below(fitting.len().max(1));
        fitting.get(draw().max(draw())).copied().cloned()
    }

    /// Adds the local variables to the result, so that an error in it shows.
    fn summands(&mut self) -> Option<Vec<Piece>> {
        let mut pieces = Vec::new();
        for Entry { kind, text, root, .. } in self.scope.entries.clone() {
            let is_local = root != "out" && (root.len() > 1 || self.picked.contains(&root));
            if let Some(template) = grammar::summand(kind).filter(|_| is_local && !self.random.one_in(12)) {
                pieces.push(Piece::Node(self.expand(
                    "summand",
                    template,
                    &mut [('v', (text, root))].into(),
                )?));
            }
        }
        Some(pieces)
    }

    /// Replaces each `$x`, with a new name if it has none yet.
    fn substitute(&mut self, text: &str, names: &mut Names) -> String {
        let mut parts = text.split('$');
        let mut result = parts.next().unwrap_or_default().to_string();
        for part in parts {
            let letter = part.chars().next().expect("a letter follows `$`");
            let (name, _) = names.entry(letter).or_insert_with(|| {
                // `f64` and the like are taken.
                self.names += 1 + usize::from([7, 15, 31, 63, 127].contains(&self.names));
                (format!("{letter}{}", self.names), format!("{letter}{}", self.names))
            });
            result = result + name + &part[1..];
        }
        result
    }
}
