//! Finds the rules that no row names.

use std::collections::BTreeSet;
use std::path::Path;

/// Panics unless each rule declared in `sources`, which are files or folders of `src`, is named in one of `tables`.
///
/// It goes by names, so it misses a new rule that has the name of an old one on another type.
pub fn expect_rows(sources: &[&str], tables: &[&str]) {
    let named = named(tables);
    let mut missing = Vec::new();
    for source in sources {
        let text = read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(source));
        let rules = rules(&text);
        assert!(!rules.is_empty(), "found no rule in {source}");
        missing.extend(rules.difference(&named).map(|rule| format!("{source}: {rule}")));
    }
    assert!(missing.is_empty(), "these rules have no row: {missing:#?}");
}

/// The same for the methods that a section of `docs/ecosystem.md` lists, which has those that macros declare too.
pub fn expect_listed(heading: &str, tables: &[&str]) {
    let page = include_str!("../../../../docs/ecosystem.md");
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let rows = section.lines().filter(|line| line.starts_with('|'));
    let is_method = |text: &str| text.starts_with(char::is_lowercase) && !text.ends_with('_');
    let quoted = rows.flat_map(|row| row.split('`').skip(1).step_by(2));
    let listed: BTreeSet<_> = quoted.filter(|text| words(text).count() == 1 && is_method(text)).collect();
    assert!(!listed.is_empty(), "found no method under {heading}");
    let missing: Vec<_> = listed.difference(&named(tables)).copied().collect();
    assert!(missing.is_empty(), "these methods have no row: {missing:?}");
}

fn named<'a>(tables: &[&'a str]) -> BTreeSet<&'a str> {
    let code =
        tables.iter().flat_map(|table| table.lines()).filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(words).collect()
}

fn read(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| read(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$')
}

/// The functions in the blocks that declare rules. A block ends at the first brace that is indented as its start is.
fn rules(source: &str) -> BTreeSet<&str> {
    const STARTS: [&str; 5] = ["#[rules", "modelled! {", "matrix!(", "lanewise_rules!(", "real {"];
    let (mut rules, mut block) = (BTreeSet::new(), None);
    for line in source.lines() {
        let code = line.trim_start();
        let indent = line.len() - code.len();
        match block {
            None => {
                block = STARTS
                    .into_iter()
                    .find(|start| code.starts_with(start) && !code.ends_with('}'))
                    .map(|start| (start, indent))
            }
            Some((_, outer)) if indent == outer && code.trim_start_matches(")*").starts_with('}') => {
                block = None
            }
            Some(("real {", _)) => {
                rules.extend(code.split(' ').filter_map(|call| Some(call.split_once('(')?.0)))
            }
            Some(("lanewise_rules!(", outer)) if indent == outer + 4 => rules.extend(words(code).next()),
            Some(_) => rules.extend(code.split_once("fn ").and_then(|(_, rest)| words(rest).next())),
        }
    }
    rules.retain(|name| name.starts_with(char::is_alphabetic) && !name.contains('$'));
    rules
}
