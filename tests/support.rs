//! Runs the binary in a folder of its own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Lists test functions as trials. With `if CONDITION`, they are ignored unless it holds.
#[macro_export]
macro_rules! trials {
    (if $runnable:expr; $($test:ident),+ $(,)?) => {{
        let (module, ignored) = (module_path!().split_once("::").map_or("", |(_, module)| module), !$runnable);
        vec![$(libtest_mimic::Trial::test(format!("{module}::{}", stringify!($test)), || {
            $test();
            Ok(())
        })
        .with_ignored_flag(ignored)),+]
    }};
    ($($test:ident),+ $(,)?) => { $crate::trials!(if true; $($test),+) };
}

/// The user's copy of the original.
pub fn game() -> Option<PathBuf> {
    godmom::find_game().ok()?.canonicalize().ok()
}

pub fn has_tool(name: &str) -> bool {
    Command::new(name).arg("--version").output().is_ok()
}

/// A file of this repository.
pub fn project_file(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path).display().to_string()
}

/// A working folder that is also the home folder, with no display and no game unless asked for.
pub struct Sandbox {
    folder: TempDir,
    has_game: bool,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox { folder: TempDir::new().unwrap(), has_game: false }
    }

    /// With a copy of the game, so that the user's saves are out of reach.
    pub fn with_game() -> Sandbox {
        let sandbox = Sandbox { has_game: true, ..Sandbox::new() };
        fs::copy(game().expect("the game is not imported"), sandbox.path("FGODMOM.EXE")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Width and height.
    pub fn png_size(&self, name: &str) -> (u32, u32) {
        png::Decoder::new(std::io::Cursor::new(self.read(name))).read_info().unwrap().info().size()
    }

    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        self.program(env!("CARGO_BIN_EXE_godmom"), args)
    }

    /// Any program, in the same surroundings as `godmom`.
    pub fn program(&self, name: &str, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new(name);
        command.args(args).current_dir(self.folder.path());
        command.envs(["HOME", "XDG_DATA_HOME", "TMPDIR"].map(|name| (name, self.folder.path())));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("GODMOM_EXE");
        command.env_remove("XDG_STATE_HOME").env_remove("XDG_CONFIG_HOME");
        command.envs(self.has_game.then(|| ("GODMOM_EXE", self.path("FGODMOM.EXE"))));
        command
    }

    /// Runs `godmom` with arguments that are split as a shell would.
    pub fn godmom(&self, args: &str) -> Ran {
        self.command(shlex::split(args).unwrap()).output().unwrap().into()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ran { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Checks for one message that holds all of `parts`.
    #[track_caller]
    pub fn fails(self, status: i32, parts: &[&str]) {
        let message = self.exits(status).stderr;
        assert!(message.lines().count() == 1 && parts.iter().all(|part| message.contains(part)), "{message}");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}
