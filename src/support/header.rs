//! The start of each engine's file of weights: a magic word, and a format version.

use crate::support::error::{Error, Result};

pub struct Header {
    pub magic: &'static [u8; 8],
    pub version: u32,
    /// What such a file holds, for errors.
    pub contents: &'static str,
}

impl Header {
    pub const BYTES: usize = 8 + size_of::<u32>();

    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.magic[..], &self.version.to_le_bytes()].concat()
    }

    /// The format version of `file`, which must be this one or an earlier one.
    pub fn version_of(&self, file: &[u8]) -> Result<u32> {
        let Self { magic, version, contents } = *self;
        let refuse = |cause: String| Err(Error::Parse(cause));
        let Some(&found) = file.strip_prefix(magic).and_then(<[u8]>::first_chunk) else {
            return refuse(format!("not a file of {contents}"));
        };
        let found = u32::from_le_bytes(found);
        if !(1..=version).contains(&found) {
            let known = if version > 1 { format!("1 to {version}") } else { version.to_string() };
            return refuse(format!("{contents} of format {found}, but this release reads {known}"));
        }
        Ok(found)
    }

    /// What follows the header in `file`, which must be `length` bytes.
    pub fn body<'a>(&self, file: &'a [u8], length: usize) -> Result<&'a [u8]> {
        self.version_of(file)?;
        let (body, contents) = (&file[Self::BYTES..], self.contents);
        if body.len() != length {
            let found = body.len();
            return Err(Error::Parse(format!(
                "expected {length} bytes of {contents}, not {found}"
            )));
        }
        Ok(body)
    }
}
