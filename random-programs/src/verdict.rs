//! What became of one program.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Agrees,
    /// It overflows or panics at every point that matters.
    Inconclusive,
    /// By a compile error, or by a panic that names the way out.
    Refused(String),
    Wrong(String),
    /// A signal, a hang, the runner's complaint, or a panic that names no way out.
    Crashed(String),
    /// Its twin over dual numbers does not compile or has another value, which is the generator's fault.
    Invalid(String),
}

impl Verdict {
    pub fn is_failure(&self, is_refusable: bool) -> bool {
        match self {
            Self::Agrees | Self::Inconclusive => false,
            Self::Refused(_) => !is_refusable,
            Self::Wrong(_) | Self::Crashed(_) | Self::Invalid(_) => true,
        }
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Agrees => "agree",
            Self::Inconclusive => "inconclusive",
            Self::Refused(_) => "refused",
            Self::Wrong(_) => "WRONG NUMBER",
            Self::Crashed(_) => "crash",
            Self::Invalid(_) => "invalid",
        }
    }

    /// Reads what `Display` wrote.
    pub fn parse(line: &str) -> Option<Self> {
        let (label, why) = line.split_once(": ").unwrap_or((line, ""));
        let reasoned =
            [Self::Refused, Self::Wrong, Self::Crashed, Self::Invalid].map(|make| make(why.into()));
        reasoned.into_iter().chain([Self::Agrees, Self::Inconclusive]).find(|it| it.label() == label)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Agrees | Self::Inconclusive => formatter.write_str(self.label()),
            Self::Refused(why) | Self::Wrong(why) | Self::Crashed(why) | Self::Invalid(why) => {
                write!(formatter, "{}: {}", self.label(), why.replace('\n', " "))
            }
        }
    }
}
