//! Works out which file starts a game, from the paths of the files that it came with.

/// The beginnings of the names of programs that come with a game and are not the game.
#[rustfmt::skip]
const HELPERS: [&str; 22] = [
    "INSTAL", "UNINST", "DEINST", "SETUP", "SETSOUND", "CONFIG", "README", "READ_ME", "READ-ME", "HELP.", "HELPME",
    "MANUAL", "ORDER.", "REGISTER", "CATALOG", "DEALERS", "VENDOR", "PKUNZIP", "LHA.", "DEICE", "LIST.", "COMMAND.",
];

/// Whether a DOS name, or a path that ends in one, is that of a program or a batch file.
pub fn is_runnable(path: &str) -> bool {
    [".COM", ".EXE", ".BAT"].iter().any(|extension| path.ends_with(extension))
}

fn file_name(path: &str) -> &str {
    path.rsplit('\\').next().unwrap_or(path)
}

/// Whether a program's name is that of one which comes with a game, such as SETUP.EXE.
pub fn is_helper(path: &str) -> bool {
    HELPERS.iter().any(|name| file_name(path).starts_with(name))
}

/// The index of the one to start among `paths`, such as `DIR\NAME.EXE`, if that is clear. `title` is the name of their
/// folder or archive.
///
/// Helpers such as SETUP.EXE are passed over, and so is whatever lies deeper than another candidate. Of several that
/// are left, one that is named like the title is taken, unless there is also a batch file that might prepare for it.
/// The title may have a version number after that name.
pub fn obvious(paths: &[String], title: &str) -> Option<usize> {
    let depth = |index: &usize| paths[*index].matches('\\').count();
    let mut left: Vec<usize> =
        (0..paths.len()).filter(|index| paths.len() == 1 || !is_helper(&paths[*index])).collect();
    let top = left.iter().map(depth).min()?;
    left.retain(|index| depth(index) == top);
    if left.len() > 1 {
        let stem = |name: &str| name.split('.').next().unwrap_or_default().to_ascii_uppercase();
        let is_batch = |index: &usize| paths[*index].ends_with(".BAT");
        let has_batch = left.iter().any(is_batch);
        let (title, name_of) = (stem(title), |index: &usize| stem(file_name(&paths[*index])));
        let is_exact = left.iter().any(|index| name_of(index) == title);
        let name = if is_exact { &title[..] } else { title.trim_end_matches(|it: char| it.is_ascii_digit()) };
        left.retain(|index| name_of(index) == name && is_batch(index) == has_batch);
    }
    if let [only] = left[..] { Some(only) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_made_only_where_it_is_clear() {
        for (files, expected) in [
            ("INSTALL.EXE", Some("INSTALL.EXE")),
            ("INSTALL.BAT SETUP.EXE", None),
            ("CATALOG.EXE README.COM X.EXE", Some("X.EXE")),
            (r"GO.BAT BIN\X.EXE", Some("GO.BAT")),
            (r"README.COM BIN\X.EXE", Some(r"BIN\X.EXE")),
            (r"A\X.EXE B\Y.EXE", None),
            ("CAVES.EXE EDITOR.EXE", Some("CAVES.EXE")),
            ("CAVES.EXE PLAY.BAT", None),
            ("CAVES.BAT CAVES.EXE", Some("CAVES.BAT")),
            ("CAVES.COM CAVES.EXE", None),
        ] {
            let paths: Vec<String> = files.split(' ').map(str::to_owned).collect();
            assert_eq!(obvious(&paths, "Caves.zip").map(|index| &paths[index][..]), expected, "{files}");
        }
        assert_eq!(obvious(&["CAVES.EXE".into(), "MAPS.EXE".into()], "caves30.zip"), Some(0));
        assert_eq!(obvious(&["CAVES.EXE".into(), "CAVES2.EXE".into()], "caves2.zip"), Some(1));
    }
}
