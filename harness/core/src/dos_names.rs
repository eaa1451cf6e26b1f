//! Gives 8.3 names to the files of a folder or an archive that serves as drive C:.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use dos::drive::Name;

/// The host's name for each DOS name in one directory.
pub type HostNames = BTreeMap<Name, OsString>;

/// Adds `unnamed` to `host_names`. A name that DOS cannot spell, or that is taken, gets an alias such as
/// `LONGNA~1.TXT`. Names that start with a dot get none.
///
/// The names are sorted so that, of two that differ only in case, the one in capitals gets the plain DOS name and the
/// other an alias.
pub fn assign(host_names: &mut HostNames, unnamed: BTreeSet<OsString>) {
    let mut needs_alias = Vec::new();
    for host_name in unnamed.into_iter().filter(|host_name| !host_name.as_encoded_bytes().starts_with(b".")) {
        match host_name.to_str().and_then(Name::new).filter(|name| !host_names.contains_key(name)) {
            Some(name) => drop(host_names.insert(name, host_name)),
            None => needs_alias.push(host_name),
        }
    }
    let mut numbers = BTreeMap::new();
    for host_name in needs_alias {
        let text = host_name.to_string_lossy().into_owned();
        let unused = numbers.entry(Name::alias(&text, 1)).or_insert(1..=u16::MAX);
        let alias =
            unused.map(|number| Name::alias(&text, number)).find(|name| !host_names.contains_key(name));
        host_names.extend(alias.map(|name| (name, host_name)));
    }
}
