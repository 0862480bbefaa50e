//! Everything that can go wrong, by the exception that it becomes in Python.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    IllegalMove(String),
    /// Text that should name playable moves and does not: both bad text and a bad move.
    #[error("{0}")]
    MoveText(String),
    #[error("{0}")]
    Parse(String),
    /// Any other bad value, or one past a limit.
    #[error("{0}")]
    Value(String),
    /// An agent gives up its game, for this reason.
    #[error("{0}")]
    Forfeit(String),
    /// Work was called off because other work beside it failed or was interrupted.
    #[error("cancelled")]
    Cancelled,
    /// Raised by the caller's own code, and handed back unchanged.
    #[error(transparent)]
    Callback(Box<dyn std::error::Error + Send + Sync>),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns an [`Error::Value`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::support::error::Error::Value(format!($($message)+)).into());
        }
    };
}

/// Looks `name` up among the `choices` for the option `what`.
pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(known, _)| known).collect();
        let name = quoted(name);
        Error::Value(format!("unknown {what} {name}: choose from {}", names.join(", ")))
    })
}

/// A user's text, shortened and escaped for an error message.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 24;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
