//! The window and the sound device, on an X server of the test's own and with real key presses.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use libtest_mimic::Trial;

use crate::support::{Ran, Sandbox, has_tool};
use crate::trials;

pub fn trials() -> Vec<Trial> {
    let is_linux = cfg!(target_os = "linux");
    let has_server = is_linux && has_tool("Xvfb");
    let mut trials = trials![if is_linux; a_display_that_cannot_be_had_is_named];
    trials.extend(trials![a_wrong_key_map_is_refused_with_its_line]);
    trials.extend(trials![if has_server && has_tool("xdotool") && has_tool("setxkbmap");
        keys_go_by_position_in_any_layout,
        no_key_is_released_early_or_stays_held,
        the_users_key_map_is_obeyed,
        a_paused_program_gets_only_the_keys_that_are_still_held,
    ]);
    trials.extend(trials![if has_server && cfg!(feature = "sound");
        the_speaker_reaches_the_device_no_faster_than_it_is_heard,
        the_sound_cards_reach_the_device,
        a_device_that_fails_is_reported_once,
    ]);
    trials
}

/// Keeps every scan code until Esc is released, and then writes them to KEYS.
#[rustfmt::skip]
const RECORDER: &[u8] = &[
    0xBF, 0x00, 0x02,       //          mov di, 200h
    0xBA, 0x29, 0x01,       //          mov dx, handler
    0xB8, 0x09, 0x25,       //          mov ax, 2509h
    0xCD, 0x21,             //          int 21h
    0xF4,                   // wait:    hlt
    0x80, 0x7D, 0xFF, 0x81, //          cmp byte [di-1], 81h
    0x75, 0xF9,             //          jne wait
    0xB4, 0x3C,             //          mov ah, 3Ch
    0x31, 0xC9,             //          xor cx, cx
    0xBA, 0x31, 0x01,       //          mov dx, name
    0xCD, 0x21,             //          int 21h
    0x93,                   //          xchg bx, ax
    0xB4, 0x40,             //          mov ah, 40h
    0xBA, 0x00, 0x02,       //          mov dx, 200h
    0x8D, 0x8D, 0x00, 0xFE, //          lea cx, [di-200h]
    0xCD, 0x21,             //          int 21h
    0xCD, 0x20,             //          int 20h
    0xE4, 0x60,             // handler: in al, 60h
    0xAA,                   //          stosb
    0xB0, 0x20,             //          mov al, 20h
    0xE6, 0x20,             //          out 20h, al
    0xCF,                   //          iret
    b'K', b'E', b'Y', b'S', 0,
];

/// Sounds the speaker for ever.
#[rustfmt::skip]
const BEEPER: &[u8] = &[
    0xB0, 0xB6, 0xE6, 0x43,             // timer 2 makes a square wave
    0xB0, 0x04, 0xE6, 0x42, 0xE6, 0x42, // with a divisor of 404h
    0xB0, 0x03, 0xE6, 0x61,             // and drives the speaker
    0xF4, 0xEB, 0xFD,                   // hlt, again and again
];

/// An X server with no window manager. It ends with the test, and so do its clients.
struct Desktop {
    server: Child,
    display: String,
}

impl Desktop {
    fn start() -> Desktop {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]);
        let mut server = xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut number = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        Desktop { server, display: format!(":{}", number.trim()) }
    }

    fn tool(&self, line: &str) -> Ran {
        let words = shlex::split(line).unwrap();
        Command::new(&words[0]).args(&words[1..]).env("DISPLAY", &self.display).output().unwrap().into()
    }

    /// Runs `program` in a window, with `device` as the definition of ALSA's default one.
    fn run(&self, sandbox: &Sandbox, program: &[u8], seconds: &str, device: &str) -> Child {
        sandbox.write("A.COM", program).write("alsa.conf", format!("pcm.default {{ {device} }}"));
        let mut command = sandbox.command(["run", "A.COM", "--seconds", seconds]);
        command.env("DISPLAY", &self.display).env("ALSA_CONFIG_PATH", sandbox.path("alsa.conf"));
        // A compositor that has gone must not keep the window from opening under X11.
        command.env("WAYLAND_DISPLAY", sandbox.path("gone"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// The scan codes that a program gets from these commands of xdotool, without repeats. A number names a
    /// key by its position, which for most is the scan code plus 8. WINDOW is the program's, and ROOT the desktop.
    fn scan_codes(&self, commands: &str) -> Vec<u8> {
        self.scan_codes_in(&Sandbox::new(), commands)
    }

    fn scan_codes_in(&self, sandbox: &Sandbox, commands: &str) -> Vec<u8> {
        let mut godmom = self.run(sandbox, RECORDER, "60", "type null");
        while !self.tool("xdotool getwindowfocus getwindowname").stdout.contains("A.COM") {
            assert!(godmom.try_wait().unwrap().is_none(), "the window never had the focus");
            std::thread::sleep(Duration::from_millis(20));
        }
        let [window, root] = ["getwindowfocus", "search --maxdepth 0 ''"]
            .map(|query| self.tool(&format!("xdotool {query}")).exits(0).stdout);
        let commands = commands.replace("WINDOW", &window).replace("ROOT", &root);
        self.tool(&format!("xdotool {commands} key 09")).exits(0);
        assert_eq!(Ran::from(godmom.wait_with_output().unwrap()).exits(0).stdout, "");
        let mut codes = sandbox.read("KEYS");
        codes.dedup();
        codes.strip_suffix(&[0x01, 0x81]).expect("Esc comes last").to_vec()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Asked to end, rather than killed, it removes its socket.
        Command::new("sh").args(["-c", &format!("kill {}", self.server.id())]).status().ok();
        self.server.wait().ok();
    }
}

fn keys_go_by_position_in_any_layout() {
    let desktop = Desktop::start();
    for layout in ["us", "fr", "ru"] {
        desktop.tool(&format!("setxkbmap {layout}")).exits(0);
        // 1, Q and [, which is a dead key in French. Shift is let go before the A that it shifted.
        let plain = desktop.scan_codes("key 10 24 34 keydown 50 keydown 38 keyup 50 keyup 38");
        assert_eq!(plain, [0x02, 0x82, 0x10, 0x90, 0x1A, 0x9A, 0x2A, 0x1E, 0xAA, 0x9E], "{layout}");
        // Z under Caps Lock, and the keypad's 4 and 5 under Num Lock.
        let locked = desktop.scan_codes("key 66 52 77 83 84");
        assert_eq!(locked, [0x3A, 0xBA, 0x2C, 0xAC, 0x45, 0xC5, 0x4B, 0xCB, 0x4C, 0xCC], "{layout}");
    }
}

fn no_key_is_released_early_or_stays_held() {
    let desktop = Desktop::start();
    // Both Ctrls, and then Left with the keypad's 4. A is typed while one of each pair is still down.
    let pairs = "keydown 37 105 keyup 37 key 38 keyup 105 keydown 113 83 keyup 113 key 38 keyup 83";
    let apart = [0x1D, 0xE0, 0x1D, 0x9D, 0x1E, 0x9E, 0xE0, 0x9D, 0xE0, 0x4B, 0xE0, 0xCB, 0x1E, 0x9E, 0xCB];
    // The keypad's 4 sends 4Bh straight after Left's, so it is dropped here as a repeat.
    assert_eq!(desktop.scan_codes(pairs), apart);
    let sandbox = Sandbox::new();
    sandbox.write(".config/godmom/run-keys.txt", "ControlRight = LCtrl\nArrowLeft = Left\n");
    assert_eq!(desktop.scan_codes_in(&sandbox, pairs), [0x1D, 0x1E, 0x9E, 0x9D, 0x4B, 0x1E, 0x9E, 0xCB]);
    let elsewhere = "keydown 50 windowfocus ROOT keyup 50 windowfocus WINDOW key 38";
    assert_eq!(desktop.scan_codes(elsewhere), [0x2A, 0xAA, 0x1E, 0x9E]);
}

fn the_users_key_map_is_obeyed() {
    let sandbox = Sandbox::new();
    std::fs::create_dir_all(sandbox.path(".config/godmom")).unwrap();
    sandbox.write(".config/godmom/run-keys.txt", "KeyW = Up\nKeyQ = Nothing\n");
    // W, Q and A.
    assert_eq!(Desktop::start().scan_codes_in(&sandbox, "key 25 24 38"), [0x48, 0xC8, 0x1E, 0x9E]);
}

fn a_paused_program_gets_only_the_keys_that_are_still_held() {
    // Shift stays down. Between two presses of F12, A is tapped and S is pressed.
    let codes = Desktop::start().scan_codes("keydown 50 key 96 38 keydown 39 key 96 keyup 39 50");
    assert_eq!(codes, [0x2A, 0x1F, 0x9F, 0xAA]);
}

fn a_wrong_key_map_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("A.COM", BEEPER).write("map.txt", "KeyW = Up\nKeyA = Jump\n");
    let run = |map| sandbox.godmom(&format!("run A.COM --headless --seconds 0.1 --key-map {map}"));
    run("map.txt").fails(125, &["map.txt", "line 2", "`Jump`"]);
    run("missing.txt").fails(125, &["missing.txt"]);
}

fn a_display_that_cannot_be_had_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("A.COM", BEEPER).godmom("run A.COM").fails(125, &["DISPLAY", "--headless"]);
    let mut command = sandbox.command(["run", "A.COM"]);
    let output = command.env("WAYLAND_DISPLAY", sandbox.path("gone")).output().unwrap();
    Ran::from(output).fails(125, &["cannot open a window", "--headless"]);
}

fn the_speaker_reaches_the_device_no_faster_than_it_is_heard() {
    /// Stereo, 32-bit floating point, 44,100 Hz: what cpal prefers.
    const BYTES_A_SECOND: u64 = 2 * 4 * 44_100;
    let (desktop, sandbox, start) = (Desktop::start(), Sandbox::new(), std::time::Instant::now());
    let godmom = desktop.run(&sandbox, BEEPER, "2", "type file file heard.raw slave.pcm { type null }");
    assert_eq!(Ran::from(godmom.wait_with_output().unwrap()).exits(0).stderr, "");
    let heard = sandbox.read("heard.raw");
    assert!(heard.len() as u64 <= (start.elapsed().as_secs() + 5) * BYTES_A_SECOND, "{} bytes", heard.len());
    assert!(heard.as_chunks().0.iter().any(|sample| f32::from_ne_bytes(*sample).abs() > 0.05));
}

fn the_sound_cards_reach_the_device() {
    let (desktop, sandbox) = (Desktop::start(), Sandbox::new());
    let device = "type file file heard.raw slave.pcm { type null }";
    let godmom = desktop.run(&sandbox, &crate::sound_cards::program(), "2", device);
    Ran::from(godmom.wait_with_output().unwrap()).exits(0);
    let heard = sandbox.read("heard.raw");
    assert!(heard.as_chunks().0.iter().any(|sample| f32::from_ne_bytes(*sample).abs() > 0.05));
}

fn a_device_that_fails_is_reported_once() {
    let (desktop, sandbox) = (Desktop::start(), Sandbox::new());
    let godmom = desktop.run(&sandbox, BEEPER, "2", "type file file /dev/full slave.pcm { type null }");
    Ran::from(godmom.wait_with_output().unwrap()).fails(0, &["the audio device failed"]);
}
