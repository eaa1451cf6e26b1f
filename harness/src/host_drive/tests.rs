//! Drive C: against real folders.

use tempfile::TempDir;

use super::*;

/// A drive in the folder `c` of a temporary one. Each file holds its own name.
fn drive_with(files: &[&str]) -> (TempDir, HostDrive) {
    let top = TempDir::new().unwrap();
    fs::create_dir(top.path().join("c")).unwrap();
    for name in files {
        let file = top.path().join("c").join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, name).unwrap();
    }
    let drive = HostDrive::open(&top.path().join("c")).unwrap();
    (top, drive)
}

fn path(text: &str) -> drive::Path {
    drive::Path::new(text).unwrap()
}

fn save(drive: &HostDrive, name: &str, text: &str) -> Result<()> {
    drive.apply(&Change::Write { path: path(name), contents: text.as_bytes().to_vec().into() })
}

fn text(drive: &HostDrive, name: &str) -> Option<String> {
    drive.read(&path(name)).map(|contents| String::from_utf8(contents.to_vec()).unwrap())
}

fn host_names(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn saving_keeps_the_hosts_spelling_and_makes_no_twin() {
    let (_top, drive) = drive_with(&["Saves/SaveGame.dat"]);
    assert_eq!(drive.list(&path("")), [(Name::new("SAVES").unwrap(), Entry::Directory)]);
    save(&drive, "SAVES/SAVEGAME.DAT", "new").unwrap();
    fs::write(drive.root.join("Saves/late.txt"), "made while the guest runs").unwrap();
    save(&drive, "SAVES/LATE.TXT", "").unwrap();
    save(&drive, "SAVES/OTHER", "").unwrap();
    assert_eq!(host_names(&drive.root.join("Saves")), ["OTHER", "SaveGame.dat", "late.txt"]);
    assert_eq!(text(&drive, "SAVES/SAVEGAME.DAT").unwrap(), "new");
}

#[test]
fn long_names_get_aliases_that_stay_put() {
    let (_top, drive) = drive_with(&["dir/long name 1.text", "dir/long name 2.text", ".hidden"]);
    assert_eq!(drive.list(&path("")).len(), 1);
    assert_eq!(drive.locate(&drive.root.join("dir/long name 2.text")), Some(path("DIR/LONGNA~2.TEX")));
    drive.apply(&Change::Delete { path: path("DIR/LONGNA~1.TEX") }).unwrap();
    drive.apply(&Change::Rename { from: path("DIR"), to: path("NEW") }).unwrap();
    assert_eq!(text(&drive, "NEW/LONGNA~1.TEX"), None);
    assert_eq!(text(&drive, "NEW/LONGNA~2.TEX").unwrap(), "dir/long name 2.text");
}

#[test]
fn a_rename_never_replaces_a_file() {
    let (_top, drive) = drive_with(&["a", "b"]);
    let error = drive.apply(&Change::Rename { from: path("A"), to: path("B") }).unwrap_err();
    assert!(format!("{error:#}").contains("is in the way"));
    assert_eq!(text(&drive, "B").unwrap(), "b");
}

#[test]
fn a_save_that_fails_names_the_file_and_leaves_nothing_behind() {
    let (_top, drive) = drive_with(&["save/inner"]);
    assert!(save(&drive, "SAVE", "new").unwrap_err().to_string().starts_with("cannot save C:\\SAVE in "));
    assert_eq!(host_names(&drive.root), ["save"]);
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn twins_on_the_host_are_two_files() {
        let (_top, drive) = drive_with(&["twin.txt", "TWIN.TXT"]);
        assert_eq!(text(&drive, "TWIN.TXT").unwrap(), "TWIN.TXT");
        assert_eq!(text(&drive, "TWIN~1.TXT").unwrap(), "twin.txt");
    }

    #[test]
    fn a_save_never_touches_the_old_files_bytes_and_keeps_its_mode() {
        let (_top, drive) = drive_with(&["save"]);
        let file = drive.root.join("save");
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        let old = File::open(&file).unwrap();
        save(&drive, "SAVE", "new").unwrap();
        assert_eq!(io::read_to_string(old).unwrap(), "save");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[test]
    fn links_that_leave_the_drive_or_loop_lead_nowhere() {
        let (top, drive) = drive_with(&["../outside"]);
        for (target, link) in
            [("../outside", "file"), ("..", "up"), ("../missing", "dangling"), (".", "loop")]
        {
            symlink(target, drive.root.join(link)).unwrap();
        }
        assert_eq!(
            drive.list(&path("")).into_iter().map(|(_, entry)| entry).collect::<Vec<_>>(),
            [Entry::Reserved; 4]
        );
        assert_eq!(drive.list(&path("UP")), []);
        for name in ["FILE", "DANGLING", "UP/OUTSIDE", "UP/NEW"] {
            assert_eq!(text(&drive, name), None, "{name}");
            assert!(save(&drive, name, "changed").is_err(), "{name}");
        }
        assert!(drive.apply(&Change::Delete { path: path("UP/OUTSIDE") }).is_err());
        assert!(drive.apply(&Change::MakeDirectory { path: path("UP/NEW") }).is_err());
        assert_eq!(host_names(top.path()), ["c", "outside"]);
        assert_eq!(fs::read_to_string(top.path().join("outside")).unwrap(), "../outside");
    }

    #[test]
    fn a_link_within_the_drive_works_and_stays_a_link() {
        let (_top, drive) = drive_with(&["real"]);
        symlink("real", drive.root.join("link")).unwrap();
        save(&drive, "LINK", "new").unwrap();
        assert_eq!(text(&drive, "REAL").unwrap(), "new");
        assert!(drive.root.join("link").is_symlink());
    }
}
