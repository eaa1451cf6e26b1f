//! Tests of the core that need a built-in program.

mod traces;

use godmom_core::profile::Profile;

use crate::load::CATALOG;

#[test]
fn built_in_profiles_can_be_extended() {
    for built_in in CATALOG {
        let text = format!("format = 1\nextends = \"{}\"\n[symbols]\nmine = \"1:2\"", built_in.id());
        let base = Profile::built_in(built_in.sha256(), CATALOG, &|it| it.profile()).unwrap().unwrap();
        let extended = Profile::parse("", &text, CATALOG).unwrap();
        assert_eq!(extended.symbols.len(), base.symbols.len() + 1);
        assert!(extended.has_steps() && extended.sha256 == base.sha256);
    }
}
