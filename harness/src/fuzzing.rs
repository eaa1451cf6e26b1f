//! The parsers, for the targets in `fuzz/`. This is no part of the stable interface.

use anyhow::Result;

pub fn parse_script(name: &str, text: &str) -> Result<()> {
    crate::script::Script::parse(name, text).map(drop)
}

pub fn parse_profile(name: &str, text: &str) -> Result<()> {
    crate::profile::Profile::parse(name, text).map(drop)
}
