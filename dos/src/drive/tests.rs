//! The drive on its own. What the guest sees of it is tested with the kernel.

use std::sync::Mutex;

use proptest::test_runner::{Config, RngSeed};

use super::*;

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1987), failure_persistence: None, ..Config::default() }
}

pub(crate) fn path(text: &str) -> Path {
    Path::new(text).unwrap()
}

pub(crate) fn base(files: &[(&str, &[u8])]) -> MemoryBase {
    let mut base = MemoryBase::default();
    files.iter().for_each(|(name, bytes)| base.add_file(path(name), bytes.to_vec()));
    base
}

fn text(drive: &Drive, name: &str) -> Option<String> {
    drive.file(&path(name)).map(|contents| String::from_utf8_lossy(&contents).into_owned())
}

#[test]
fn names_are_exact_and_cannot_climb() {
    assert_eq!(Name::new("größe.txt").unwrap().to_string(), "GRÖßE.TXT");
    for text in ["", ".", "..", "a/b", "a\\b", "a.b.c", "toolongname", "a.long", "a*", ".git", "a.", "猫"] {
        assert_eq!(Name::new(text), None, "{text}");
    }
    assert_eq!(Name::alias("A long name.text", 12).to_string(), "ALONG~12.TEX");
    assert_eq!(Name::alias("..", 1).to_string(), "~1");
}

#[test]
fn every_name_survives_being_stored_as_text() {
    for byte in 0..=u8::MAX {
        if let Some(name) = NamePattern::parse(&[b'a', byte, b'b']).and_then(NamePattern::name) {
            assert_eq!(Name::new(&name.to_string()), Some(name));
        }
    }
}

#[test]
fn a_clone_is_a_snapshot() {
    let mut drive = Drive::new(Arc::new(base(&[("A", b"old"), ("B", b"kept")])));
    let id = drive.open(&path("A")).unwrap();
    let snapshot = drive.clone();
    drive.write(id, 1, b"ther", Timestamp::EPOCH);
    drive.delete(&path("B")).unwrap();
    assert_eq!((text(&drive, "A").unwrap(), text(&drive, "B")), ("other".into(), None));
    assert_eq!((text(&snapshot, "A").unwrap(), text(&snapshot, "B").unwrap()), ("old".into(), "kept".into()));
}

#[test]
fn a_snapshot_sees_what_the_first_run_saw_after_the_host_has_changed() {
    struct Changing(Mutex<MemoryBase>);
    impl Base for Changing {
        fn list(&self, directory: &Path) -> Vec<(Name, Entry)> {
            self.0.lock().unwrap().list(directory)
        }
        fn read(&self, file: &Path) -> Option<Contents> {
            self.0.lock().unwrap().read(file)
        }
    }
    let host = Arc::new(Changing(Mutex::new(base(&[("A", b"old")]))));
    let mut drive = Drive::new(host.clone());
    let snapshot = drive.clone();
    drive.open(&path("A")).unwrap();
    *host.0.lock().unwrap() = base(&[("A", b"newer"), ("B", b"")]);
    assert_eq!((text(&snapshot, "A").unwrap(), text(&snapshot, "B")), ("old".into(), None));
}

#[test]
fn the_reads_of_a_run_repeat_it_and_hold_nothing_else() {
    let run = |base: MemoryBase| {
        let mut drive = Drive::new(Arc::new(base));
        drive.open(&path("SUB/A.TXT")).unwrap();
        assert_eq!(drive.open(&path("NONE")), Err(DriveError::FileNotFound));
        assert_eq!(drive.list(&Path::default(), NamePattern::parse(b"*.dat").unwrap()).unwrap().len(), 1);
        drive
    };
    let first = run(base(&[("SUB/A.TXT", b"a"), ("B.DAT", b"b"), ("PRIVATE", b"c")]));
    assert_eq!(first.reads().len(), 4);
    assert_eq!(run(first.reads().iter().cloned().collect()), first);
}

#[test]
fn a_renamed_directory_keeps_its_files_and_a_new_one_starts_empty() {
    let mut drive = Drive::new(Arc::new(base(&[("OLD/SUB/A", b"a")])));
    drive.rename(&path("OLD"), &path("NEW")).unwrap();
    drive.make_directory(&path("OLD"), Timestamp::EPOCH).unwrap();
    assert_eq!(text(&drive, "NEW/SUB/A").unwrap(), "a");
    assert_eq!(drive.list(&path("OLD"), NamePattern::ANY), Ok(vec![]));
}

#[test]
fn the_disk_fills_at_its_limits_and_deleting_makes_room() {
    let mut drive = Drive::empty();
    let create =
        |drive: &mut Drive, number: usize| drive.create(&path(&number.to_string()), 0, Timestamp::EPOCH);
    for number in 0..MAX_WRITTEN_BYTES / MAX_FILE_SIZE {
        let id = create(&mut drive, number).unwrap();
        assert_eq!(drive.write(id, MAX_FILE_SIZE as u32 - 1, b"ab", Timestamp::EPOCH), 1);
    }
    let last = create(&mut drive, 9).unwrap();
    assert_eq!(drive.write(last, 0, b"a", Timestamp::EPOCH), 0);
    let (id, _) = drive.delete(&path("0")).unwrap();
    drive.release(id);
    assert_eq!(drive.write(last, 0, b"a", Timestamp::EPOCH), 1);
    assert_eq!((0..).position(|number| create(&mut drive, number).is_err()), Some(MAX_CREATED_ENTRIES));
}

#[test]
fn saving_a_large_file_over_and_over_ends_in_a_full_disk() {
    let mut drive = Drive::empty();
    let id = drive.create(&path("A"), 0, Timestamp::EPOCH).unwrap();
    let saves = (0..).position(|_| {
        drive.write(id, MAX_FILE_SIZE as u32 - 1, b"a", Timestamp::EPOCH);
        drive.save(id).is_none()
    });
    assert_eq!(saves, Some((MAX_TRAFFIC_BYTES / MAX_FILE_SIZE as u64 - 1) as usize));
}
