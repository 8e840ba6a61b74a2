//! The `gradbench` binary, driven over its pipes with inputs whose answers can be worked out on paper.

use serde_json::{Value, json};
use std::f64::consts::{LN_2, PI, TAU};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

struct Tool {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Tool {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gradbench"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(process.stdout.take().unwrap()), process }
    }

    /// Waits for the reply with the input still open, as the suite does.
    fn send_line(&mut self, line: &[u8]) -> Value {
        self.process.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }

    fn send(&mut self, request: Value) -> Value {
        self.send_line(request.to_string().as_bytes())
    }

    fn evaluate(&mut self, module: &str, function: &str, input: &Value) -> Value {
        self.send(
            json!({ "id": 7, "kind": "evaluate", "module": module, "function": function, "input": input }),
        )
    }

    fn finish(mut self) {
        assert!(self.process.wait().unwrap().success());
    }
}

fn is_close(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_close(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| is_close(a, b))
        }
        _ => actual.as_f64().zip(expected.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-12),
    }
}

#[track_caller]
fn assert_outputs<const N: usize>(module: &str, mut input: Value, outputs: [(&str, Value); N]) {
    if input.is_object() {
        input["min_seconds"] = json!(0);
    }
    let mut tool = Tool::start();
    assert_eq!(
        tool.send(json!({ "id": 1, "kind": "define", "module": module })),
        json!({ "id": 1, "success": true })
    );
    for (function, expected) in outputs {
        let reply = tool.evaluate(module, function, &input);
        assert!(is_close(&reply["output"], &expected), "{function} gave {reply}, expected {expected}");
    }
    tool.finish();
}

#[test]
fn hello() {
    assert_outputs("hello", json!(3.0), [("square", json!(9)), ("double", json!(6))]);
}

/// At t = -1, 0 and 1 the residuals of 1 + 3t are 1, -1 and -3.
#[test]
fn llsq() {
    assert_outputs(
        "llsq",
        json!({ "x": [1, 3], "n": 3 }),
        [("primal", json!(5.5)), ("gradient", json!([3, 4]))],
    );
}

#[test]
fn lse() {
    let outputs = [("primal", json!(4_f64.ln())), ("gradient", json!([0.25, 0.75]))];
    assert_outputs("lse", json!({ "x": [0, 3_f64.ln()] }), outputs);
}

/// The gradient of a determinant is the matrix of cofactors.
#[test]
fn det() {
    let outputs = [("primal", json!(-3)), ("gradient", json!([2, 2, -3, 4, -11, 6, -3, 6, -3]))];
    assert_outputs("det", json!({ "ell": 3, "A": [1, 2, 3, 4, 5, 6, 7, 8, 10] }), outputs);
}

/// Component i is tⁱ⁺¹ x₀ ⋯ xᵢ / (i + 1)!, and a fourth-order method integrates a cubic exactly.
#[test]
fn ode() {
    let outputs = [("primal", json!([2, 4, 8])), ("gradient", json!([8, 4, 8.0 / 3.0]))];
    assert_outputs("ode", json!({ "x": [1, 2, 3], "s": 2 }), outputs);
}

/// One component with Q = [1 0; 3 1] takes the point (1, 2) to (1, 5). The prior has Γ(3/2) Γ(1) = √π / 2.
#[test]
fn gmm() {
    let input = json!({
        "d": 2, "k": 1, "n": 1, "m": 0, "gamma": 1,
        "x": [[1, 2]], "alpha": [0.5], "mu": [[0, 0]], "q": [[0, 0]], "l": [[3]],
    });
    let objective = -13.0 - TAU.ln() - 5.5 - 3.0 * LN_2 - (PI / 2.0).ln();
    let gradient = json!({ "alpha": [0], "mu": [[16, 5]], "q": [[-1, -10]], "l": [[-8]] });
    assert_outputs("gmm", input, [("objective", json!(objective)), ("jacobian", gradient)]);
}

/// An unrotated camera at the origin, with unit focal length, sees (1, 2, 1) at (1, 2).
#[test]
fn ba() {
    let input = json!({
        "n": 2, "m": 3, "p": 15, "cam": [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0], "x": [1, 2, 1], "w": 2, "feat": [0, 1],
    });
    let errors = json!({
        "reproj_error": { "elements": [2, 2], "repeated": 15 },
        "w_err": { "element": -3, "repeated": 15 },
    });
    let columns: Vec<i32> = (0..11).chain([22, 23, 24, 31]).collect();
    let first = [-4, 4, -4, -2, 0, 2, 2, 2, 0, 10, 50, 2, 0, -2, 1];
    let second = [-10, 4, 2, 0, -2, 4, 4, 0, 2, 20, 100, 0, 2, -4, 1];
    let rows: Vec<i32> = (0..30).map(|row| 15 * row).chain([31 * 15]).collect();
    let (cols, vals) = ([&columns[..], &columns, &[45]].concat(), [&first[..], &second, &[-4]].concat());
    let jacobian = json!({ "rows": rows, "cols": cols, "vals": vals });
    assert_outputs("ba", input, [("objective", errors), ("jacobian", jacobian)]);
}

/// With zero weights and state the layer gives 0, so the loss is ln 3 and its slope in the prediction is
/// -2/3. Only the change gate's bias, through two gates at 1/2, and the output's offset move the prediction.
#[test]
fn lstm() {
    let input = json!({
        "main_params": [[0, 0, 0, 0], [0, 0, 0, 0]], "extra_params": [[1], [1], [0]],
        "state": [[0], [0]], "sequence": [[1], [1]],
    });
    let gradient = json!([0, 0, 0, 0, 0, 0, 0, -1.0 / 6.0, 0, 0, -2.0 / 3.0]);
    assert_outputs("lstm", input, [("objective", json!(3_f64.ln())), ("jacobian", gradient)]);
}

/// The point (2, 0) is as near to one centroid as to the other, and goes to the first.
#[test]
fn kmeans() {
    let input = json!({ "points": [[0, 0], [2, 0], [4, 1], [5, 3]], "centroids": [[0, 0], [4, 0]] });
    assert_outputs("kmeans", input, [("cost", json!(15)), ("dir", json!([[-1, 0], [-0.5, -2]]))]);
}

/// A mirrored hand, moved by (4, 5, 6). Its one vertex is at (1, 2, 3) on bone 2, and it has no triangle.
fn hand(us: Value) -> Value {
    let identities = [[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]; 22];
    let (mut theta, mut weights) = ([0; 26], [0; 22]);
    (theta[3], theta[4], theta[5], weights[2]) = (4, 5, 6, 1);
    let model = json!({
        "parents": Vec::from_iter(-1..21), "base_relatives": identities, "inverse_base_absolutes": identities,
        "base_positions": [[1, 2, 3, 1]], "weights": [weights], "triangles": [], "is_mirrored": true,
    });
    json!({ "theta": theta, "us": us, "data": { "model": model, "correspondences": [0], "points": [[0, 0, 0]] } })
}

/// Turns about the x and z axes move the vertex along (0, -3, 2) and (-2, 1, 0), before it is mirrored.
#[test]
fn ht() {
    let rows = [[-1, 0, 0, 0, -2], [0, -1, 0, 3, -1], [0, 0, -1, -2, 0]];
    let jacobian = rows.map(|row| [&[0; 3][..], &row, &[0; 18]].concat());
    assert_outputs(
        "ht",
        hand(json!([])),
        [("objective", json!([-3, -7, -9])), ("jacobian", json!(jacobian))],
    );
}

/// A search stays at its start if the slope there is below 1, since its first step is then within the tolerance.
#[test]
fn particle_and_saddle() {
    let in_each_mode = |output: Value| ["ff", "fr", "rf", "rr"].map(|function| (function, output.clone()));
    assert_outputs("particle", json!({ "w": 0.208 }), in_each_mode(json!(0.208)));
    assert_outputs("saddle", json!({ "start": [0.1, 0.2] }), in_each_mode(json!([0.1, 0.2, 0.1, 0.2])));
}

#[test]
fn other_requests_are_acknowledged() {
    let mut tool = Tool::start();
    assert_eq!(
        tool.send(json!({ "id": 0, "kind": "start", "eval": "lse" })),
        json!({ "id": 0, "tool": "autodiff" })
    );
    assert_eq!(tool.send(json!({ "id": 1, "kind": "analysis", "of": 0, "valid": true })), json!({ "id": 1 }));
    assert_eq!(tool.send(json!({ "id": 2, "kind": "novel" })), json!({ "id": 2 }));
    tool.finish();
}

#[test]
fn runs_continue_until_both_minimums_are_met() {
    let mut tool = Tool::start();
    let mut timings = |runs: usize, seconds: f64| -> Vec<u64> {
        let reply =
            tool.evaluate("lse", "primal", &json!({ "x": [1], "min_runs": runs, "min_seconds": seconds }));
        reply["timings"].as_array().unwrap().iter().map(|run| run["nanoseconds"].as_u64().unwrap()).collect()
    };
    assert_eq!(timings(5, 0.0).len(), 5);
    assert!(timings(1, 1e-4).iter().sum::<u64>() >= 100_000);
    tool.finish();
}

#[test]
fn a_bad_request_gets_an_error_and_the_tool_goes_on() {
    let mut tool = Tool::start();
    let replies = [
        (tool.send_line(b"{\"id\": 3, "), json!(null), "EOF"),
        (tool.send_line(b"\xff\xfe"), json!(null), "expected value"),
        (tool.send(json!([1])), json!(null), "integer `id`"),
        (tool.send(json!({ "id": 4, "kind": "define" })), json!(4), "missing field `module`"),
        (tool.send(json!({ "id": 5, "kind": "define", "module": "fft" })), json!(5), "no module `fft`"),
        (tool.evaluate("saddle", "f", &json!({})), json!(7), "has `ff`, `fr`, `rf`, `rr`"),
        (
            tool.evaluate("ht", "jacobian", &hand(json!([[0, 0]]))),
            json!(7),
            "`correspondences` is out of range",
        ),
        (tool.evaluate("lse", "hessian", &json!({})), json!(7), "no function `hessian`"),
        (tool.evaluate("lse", "primal", &json!({})), json!(7), "no `x`"),
        (
            tool.evaluate("det", "gradient", &json!({ "ell": 2, "A": [1] })),
            json!(7),
            "`A` must have length 4",
        ),
    ];
    for (reply, id, reason) in replies {
        assert_eq!((&reply["id"], &reply["success"]), (&id, &json!(false)));
        assert!(reply["error"].as_str().unwrap().contains(reason), "{reply}");
    }
    assert_eq!(tool.evaluate("hello", "square", &json!(2))["output"], 4.0);
    tool.finish();
}
