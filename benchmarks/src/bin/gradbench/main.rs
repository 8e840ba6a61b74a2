//! A tool for the GradBench suite: it answers each line of JSON on standard input with one on standard output.

mod modules;
mod timing;

use serde::Deserialize;
use serde_json::{Value, json};
use std::error::Error;
use std::io::{self, BufRead, Write};
use std::panic;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Request {
    Start {},
    Define {
        module: String,
    },
    Evaluate {
        module: String,
        function: String,
        input: Value,
    },
    #[serde(other)]
    Other,
}

fn main() -> io::Result<()> {
    let mut output = io::stdout().lock();
    // Bytes and not text, so that a line of invalid UTF-8 is only one more malformed line.
    for line in io::stdin().lock().split(b'\n') {
        let reply = reply_to(&line?).to_string();
        writeln!(output, "{reply}")?;
        output.flush()?;
    }
    Ok(())
}

fn reply_to(line: &[u8]) -> Value {
    let (id, outcome) = match serde_json::from_slice::<Value>(line) {
        Ok(message) => (message["id"].clone(), serve(message)),
        Err(error) => (Value::Null, Err(error.into())),
    };
    let mut reply = outcome.unwrap_or_else(|error| json!({ "success": false, "error": error.to_string() }));
    reply["id"] = id;
    reply
}

fn serve(message: Value) -> Outcome<Value> {
    if !message["id"].is_i64() {
        return Err("a request is an object with an integer `id`".into());
    }
    Ok(match serde_json::from_value(message)? {
        Request::Start {} => json!({ "tool": "autodiff" }),
        Request::Define { module } => modules::find(&module).map(|_| json!({ "success": true }))?,
        Request::Evaluate { module, function, input } => {
            let module = modules::find(&module)?;
            let evaluation = panic::catch_unwind(|| module.evaluate(&function, &input))
                .map_err(|_| "the function panicked; the message is on standard error")??;
            let timing = |nanoseconds| json!({ "name": "evaluate", "nanoseconds": nanoseconds });
            let timings = evaluation.nanoseconds.into_iter().map(timing).collect();
            let mut reply = json!({ "success": true });
            (reply["output"], reply["timings"]) = (evaluation.output, timings);
            reply
        }
        Request::Other => json!({}),
    })
}
