//! How long work is interrupted.

use crate::support::error::Result;

/// Long work calls this every millisecond or so, and gives up with the error that it returns.
pub type Poll<'a> = &'a dyn Fn() -> Result<()>;

pub const UNINTERRUPTED: Poll<'static> = &|| Ok(());
