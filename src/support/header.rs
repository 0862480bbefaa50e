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

    /// What follows this header in `file`, which must be `length` bytes.
    pub fn body<'a>(&self, file: &'a [u8], length: usize) -> Result<&'a [u8]> {
        let Self { magic, version, contents } = *self;
        let refuse = |cause: String| Err(Error::Parse(cause));
        let Some((&found, body)) = file.strip_prefix(magic).and_then(<[u8]>::split_first_chunk)
        else {
            return refuse(format!("not a file of {contents}"));
        };
        let found = u32::from_le_bytes(found);
        if found != version {
            return refuse(format!(
                "{contents} of format {found}, but this release reads {version}"
            ));
        }
        if body.len() != length {
            return refuse(format!("expected {length} bytes of {contents}, not {}", body.len()));
        }
        Ok(body)
    }
}
