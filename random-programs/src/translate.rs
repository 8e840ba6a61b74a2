//! Rewrites a program, as text, so that it runs on dual numbers.

pub fn to_dual_numbers(program: &str) -> String {
    let program = program
        .replace("#[differentiable]", "")
        .replace("#[differentiable(twice)]", "")
        .replace("#[no_derivative]", "")
        .replace("#[derive(Differentiable)]", "")
        .replace(", Differentiable", "")
        .replace("_f64", " ");
    wrap_literals(&order_assignments(convert_casts(program))).replace("f64", "Dual")
}

/// `(i as f64)`, which is always in parentheses, becomes `from_integer(i)`.
fn convert_casts(mut text: String) -> String {
    while let Some(cast) = text.find(" as f64)") {
        text.replace_range(cast..cast + " as f64".len(), "");
        text.insert_str(start_of_clause(&text[..cast]) - 1, "from_integer");
    }
    text
}

/// `v[i] += v[j]` evaluates its right side first for floats, but not for other types, unless it is made to.
/// An operator that is overloaded in the program too is written with no space after it, and is left alone.
fn order_assignments(mut text: String) -> String {
    while let Some(at) = [" += ", " -= ", " *= ", " /= "].iter().find_map(|operator| text.find(operator)) {
        let (start, end) = (start_of_clause(&text[..at]), at + end_of_clause(&text[at..]));
        let (target, value) = (&text[start..at + 3], &text[at + 4..end]);
        text.replace_range(start..end, &format!(" {{ let right = {value}; {target}right; }}"));
    }
    text
}

/// Where the last statement, or the contents of the last open parenthesis, start.
fn start_of_clause(text: &str) -> usize {
    let mut depth = 0;
    let boundary = text.rfind(|character| {
        depth += i32::from(")]".contains(character)) - i32::from("([".contains(character));
        depth < 0 || (depth == 0 && ";{}".contains(character))
    });
    boundary.map_or(0, |boundary| boundary + 1)
}

fn end_of_clause(text: &str) -> usize {
    let mut depth = 0;
    let boundary = text.find(|character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        depth == 0 && character == ';'
    });
    boundary.expect("an assignment ends in a semicolon")
}

fn wrap_literals(text: &str) -> String {
    let is_word = |character: char| character.is_alphanumeric() || "_.".contains(character);
    let wrap = |piece: &str| {
        let word = piece.trim_end_matches(|character| !is_word(character));
        match word.contains('.') && word.parse::<f64>().is_ok() && !word.starts_with('.') {
            true => format!("constant({word}){}", &piece[word.len()..]),
            false => piece.to_string(),
        }
    };
    text.split_inclusive(|character| !is_word(character)).map(wrap).collect()
}
