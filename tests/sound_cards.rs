//! The AdLib and the Sound Blaster in WAV files, traces, states and comparisons.

use iced_x86::code_asm::*;
use libtest_mimic::Trial;
use serde_json::json;

use crate::support::{Sandbox, has_tool};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        the_cards_are_heard_in_a_run_its_trace_and_its_replay,
        a_note_goes_on_after_a_state_is_loaded,
        a_trace_says_whether_there_were_cards,
        map_names_the_routines_that_use_the_cards,
    ];
    trials.extend(crate::trials![if has_tool("python3"); a_rewrites_writes_and_samples_are_compared]);
    trials
}

const RATE: usize = 44_100;
const PROFILE: &str = "format = 1\nname = 'Tune'\n[step]\nbegin = '0000:0200'\nend = '0000:0300'\n\
    [state]\nstep = { at = '0000:0400', type = 'u8' }";

/// A step lasts for a timer tick. The first plays 0.4 seconds of a square wave of 500 Hz by DMA, and the tenth starts a
/// note of 440 Hz.
pub fn program() -> Vec<u8> {
    fn out(a: &mut CodeAssembler, port: u32, bytes: &[u8]) -> Result<(), IcedError> {
        a.mov(dx, port)?;
        bytes.iter().try_for_each(|byte| a.mov(al, u32::from(*byte)).and_then(|()| a.out(dx, al)))
    }
    let mut image = vec![0x90; 0x500];
    let mut put = |offset: usize, write: &dyn Fn(&mut CodeAssembler) -> Result<(), IcedError>| {
        let mut a = CodeAssembler::new(16).unwrap();
        write(&mut a).unwrap();
        let code = a.assemble(0x100 + offset as u64).unwrap();
        image[offset..][..code.len()].copy_from_slice(&code);
    };
    put(0, &|a| {
        out(a, 0x226, &[1, 0])?;
        out(a, 0x22C, &[0xD1, 0x40, 156])?;
        // The samples are at 0191:0600, and there are 4,000.
        out(a, 0x0B, &[0x49])?;
        out(a, 0x02, &[0x10, 0x1F])?;
        out(a, 0x03, &[0x9F, 0x0F])?;
        out(a, 0x0A, &[1])
    });
    put(0x200, &|a| {
        let [mut later, mut wait] = [(); 2].map(|()| a.create_label());
        a.inc(byte_ptr(0x500))?;
        a.cmp(byte_ptr(0x500), 1)?;
        a.jne(later)?;
        out(a, 0x22C, &[0x14, 0x9F, 0x0F])?;
        a.set_label(&mut later)?;
        a.cmp(byte_ptr(0x500), 10)?;
        a.jne(wait)?;
        for [register, value] in [[0x23, 0x21], [0x63, 0xF0], [0xA0, 0x44], [0xB0, 0x32]] {
            out(a, 0x388, &[register])?;
            out(a, 0x389, &[value])?;
        }
        a.set_label(&mut wait)?;
        a.hlt()
    });
    put(0x300, &|a| a.jmp(0x300));
    image[0x400] = 0;
    [image, [[0xC0; 10], [0x40; 10]].concat().repeat(200)].concat()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("TUNE.COM", program()).write("tune.toml", PROFILE);
    sandbox
}

/// The pitch of each of these fifths of a second in a WAV file, to the nearest 10 Hz.
fn pitches<const COUNT: usize>(sandbox: &Sandbox, name: &str, fifths: [usize; COUNT]) -> [usize; COUNT] {
    let reader = hound::WavReader::open(sandbox.path(name)).unwrap();
    let samples: Vec<i16> = reader.into_samples().map(Result::unwrap).collect();
    fifths.map(|fifth| {
        let pairs = samples[fifth * RATE / 5..][..RATE / 5].windows(2);
        (pairs.filter(|pair| pair[0] < 2000 && pair[1] >= 2000).count() * 5 + 5) / 10 * 10
    })
}

fn the_cards_are_heard_in_a_run_its_trace_and_its_replay() {
    for machine in ["8086", "5150"] {
        let sandbox = sandbox();
        let options = "--headless --seconds 1.5 --wav run.wav --record a.trace";
        sandbox.godmom(&format!("run TUNE.COM --machine {machine} {options}")).exits(0);
        assert_eq!(pitches(&sandbox, "run.wav", [1, 3, 6]), [500, 440, 440]);
        sandbox.godmom("replay a.trace TUNE.COM --headless --wav replay.wav").exits(0);
        sandbox.godmom("trace export a.trace --wav export.wav --jsonl a.jsonl").exits(0);
        assert!(
            ["replay.wav", "export.wav"].iter().all(|name| sandbox.read(name) == sandbox.read("run.wav"))
        );
        let lines = String::from_utf8(sandbox.read("a.jsonl")).unwrap();
        assert!(lines.contains(r#"{"fm":[176,50]}"#) && lines.contains(r#"{"block":4000}"#), "{lines}");
        sandbox.godmom("trace export a.trace --from 1 --wav late.wav").exits(0);
        assert_eq!(pitches(&sandbox, "late.wav", [1]), [440]);

        // Another sample changes nothing but the sound and the memory.
        let mut other = program();
        other[0x600] = 0;
        sandbox.write("other/TUNE.COM", other);
        let options = "--headless --seconds 1.5 --record b.trace";
        sandbox.godmom(&format!("run other/TUNE.COM --machine {machine} {options}")).exits(0);
        let [mut a, b] = ["a.trace", "b.trace"].map(|name| crate::forge::Trace::parse(&sandbox.read(name)));
        a.records = b.records;
        let result =
            sandbox.write("c.trace", a.file()).godmom("replay c.trace TUNE.COM --json").exits(1).json();
        assert_eq!(result["diverged"]["kind"], "sound");
    }
}

fn a_note_goes_on_after_a_state_is_loaded() {
    let sandbox = sandbox();
    for (seconds, pitch) in [(0.1, 500), (1.0, 440)] {
        sandbox.godmom(&format!("run TUNE.COM --headless --seconds {seconds} --save-state a.state")).exits(0);
        sandbox.write("a.keys", "wait 0.3");
        sandbox.godmom("run TUNE.COM --headless --script a.keys --load-state a.state --wav a.wav").exits(0);
        let [heard] = pitches(&sandbox, "a.wav", [0]);
        // The first 10 ms of samples after a load are silent.
        assert!((pitch - 30..=pitch).contains(&heard), "{heard}");
    }
}

fn a_trace_says_whether_there_were_cards() {
    let sandbox = sandbox();
    sandbox.godmom("run TUNE.COM --headless --seconds 1 --no-sound-cards --record a.trace").exits(0);
    sandbox.godmom("replay a.trace TUNE.COM --headless --wav a.wav").exits(0);
    assert_eq!(pitches(&sandbox, "a.wav", [1, 3]), [0, 0]);
}

#[rustfmt::skip]
const DRIVER: &[u8] = &[
    0xE8, 0x0B, 0x00, 0xE8, 0x11, 0x00,       // call fm_write; call dsp_reset
    0xE8, 0x18, 0x00, 0xE8, 0x1A, 0x00,       // call dsp_write; call dsp_read
    0xCD, 0x20,                               // int 20h
    0xBA, 0x88, 0x03, 0xEE,                   // fm_write: mov dx, 388h; out dx, al
    0xBA, 0x89, 0x03, 0xEE, 0xC3,             //           mov dx, 389h; out dx, al; ret
    0xBA, 0x26, 0x02, 0xB0, 0x01, 0xEE,       // dsp_reset: mov dx, 226h; mov al, 1; out dx, al
    0xB0, 0x00, 0xEE, 0xC3,                   //            mov al, 0; out dx, al; ret
    0xBA, 0x2C, 0x02, 0xEE, 0xC3,             // dsp_write: mov dx, 22Ch; out dx, al; ret
    0xBA, 0x2E, 0x02, 0xEC,                   // dsp_read: mov dx, 22Eh; in al, dx
    0xBA, 0x2A, 0x02, 0xEC, 0xC3,             //           mov dx, 22Ah; in al, dx; ret
];

fn map_names_the_routines_that_use_the_cards() {
    let sandbox = Sandbox::new();
    sandbox.write("A.COM", DRIVER).godmom("map A.COM --headless --seconds 1 --out map").exits(0);
    let map: serde_json::Value = serde_json::from_slice(&sandbox.read("map/map.json")).unwrap();
    let names = Vec::from_iter(map["routines"].as_array().unwrap().iter().map(|routine| &routine["name"]));
    assert_eq!(names, ["start", "fm_write", "dsp_reset", "dsp_write", "dsp_read"]);
}

const PEER: &str = "
import base64, itertools, json
input()
print(json.dumps({'reports': ['state', 'sound', 'cards']}))
samples = bytearray((b'\\xC0' * 10 + b'\\x40' * 10) * 200)
fm = [[0x23, 0x21], [0x63, 0xF0], [0xA0, 0x44], [0xB0, 0x32]]
FAULT
for step in itertools.count(1):
    input()
    begun = base64.b64encode(samples if step == 1 else b'').decode()
    print(json.dumps({'point': 'end', 'state': {'step': step}, 'samples': begun, 'fm': fm if step == 10 else []}))
    input()
    print(json.dumps({'point': 'begin'}))
";

fn a_rewrites_writes_and_samples_are_compared() {
    let sandbox = sandbox();
    sandbox.write("a.keys", "steps 12");
    let against = "--json --against 'python3 -u peer.py'";
    let live = format!("diff TUNE.COM --profile tune.toml --headless --script a.keys {against}");
    sandbox.write("peer.py", PEER.replace("FAULT", "")).godmom(&format!("{live} --record a.trace")).exits(0);
    for command in [live, format!("diff --trace a.trace {against}")] {
        let run = |peer: String, status| sandbox.write("peer.py", peer).godmom(&command).exits(status).json();
        assert_eq!(run(PEER.replace("FAULT", ""), 0)["not_compared"], json!(["pixels"]));
        let silent = run(PEER.replace("FAULT", "").replace(", 'cards'", ""), 0);
        assert_eq!(silent["left_out"]["sound cards"], "the rewrite does not report them");
        for (fault, step, field) in [
            ("fm[2][1] = 0x45", 10, "fm[2]"),
            ("fm.pop()", 10, "fm[3]"),
            ("samples.pop()", 1, "samples begun"),
            ("samples[2000] = 0", 4, "sample 2000 of the block"),
        ] {
            let found = &run(PEER.replace("FAULT", fault), 1)["diverged"];
            assert_eq!(
                json!([found["step"], found["kind"], found["fields"][0]["field"]]),
                json!([step, "sound", field])
            );
        }
    }
}
