//! A rewrite in another process, spoken to in lines of JSON. The protocol is in `docs/guide/porting.md`.
//!
//! It starts the user's command, without a shell, and kills that process when it is dropped.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use godmom_core::keys::KeyEvent;
use godmom_core::limits::Json;
use godmom_core::media::Screen;
use godmom_core::rewrite::{END, Rewrite, Start, Turn};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::host::shell;

const PROTOCOL: u32 = 1;
const MAX_LINE_BYTES: u64 = 16 << 20;
/// How long to wait for a process that has closed its output to exit, so that its status can be reported.
const EXIT_GRACE: Duration = Duration::from_millis(200);

#[derive(Deserialize)]
struct Greeting {
    reports: Vec<Capability>,
}

/// What a rewrite can promise to report.
#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Capability {
    State,
    Pixels,
    Sound,
    Readings,
    Files,
}

#[derive(Default, Deserialize)]
struct PeerAnswer {
    point: String,
    state: Option<Map<String, Value>>,
    frame: Option<PeerFrame<String>>,
    #[serde(default)]
    tones: Vec<Option<u16>>,
    #[serde(default)]
    readings: Vec<String>,
    #[serde(default)]
    files: BTreeMap<String, Option<String>>,
}

#[derive(Deserialize)]
struct PeerFrame<Pixels> {
    width: usize,
    height: usize,
    palette: Vec<[u8; 3]>,
    pixels: Pixels,
}

pub(crate) struct Peer {
    process: Process,
    reports: Vec<Capability>,
    answer: PeerAnswer,
    frame: Option<PeerFrame<Vec<u8>>>,
    files: BTreeMap<String, Option<Vec<u8>>>,
}

impl Peer {
    pub fn start(command: &str, timeout: Duration, start: &Start) -> Result<Peer> {
        let encode = |bytes: &[u8]| BASE64_STANDARD.encode(bytes);
        let mut process = Process::spawn(command, timeout)?;
        let Greeting { reports } = process.ask(&json!({
            "protocol": PROTOCOL,
            "level": start.level,
            "seed": start.seed,
            "levels": start.levels.as_deref().map(encode),
            "video": format!("{:?}", start.video).to_lowercase(),
            "font": encode(&*start.font),
            "args": String::from_utf8_lossy(&start.args),
            "files": start.files.iter().map(|(name, bytes)| (name, encode(bytes))).collect::<Value>(),
            "readings": start.readings,
            "ticks": start.ticks,
        }))?;
        Ok(Peer { process, reports, answer: PeerAnswer::default(), frame: None, files: BTreeMap::new() })
    }
}

impl Rewrite for Peer {
    fn advance(&mut self, turn: &Turn) -> Result<&str> {
        let key =
            |it: &KeyEvent| json!({"key": it.key, "scan_code": it.key.scan_code(), "pressed": it.pressed});
        let keys: Value = turn.keys.iter().map(key).collect();
        let request = json!({"keys": keys, "readings": turn.readings, "ticks": turn.ticks});
        self.answer = self.process.ask(&request)?;
        let command = &self.process.command;
        let decode = |what: &str, text: String| {
            BASE64_STANDARD
                .decode(text)
                .with_context(|| format!("`{command}` sent {what} that are not Base64"))
        };
        if let Some(PeerFrame { width, height, palette, pixels }) = self.answer.frame.take() {
            self.frame = Some(PeerFrame { width, height, palette, pixels: decode("pixels", pixels)? });
        }
        for (path, bytes) in std::mem::take(&mut self.answer.files) {
            self.files.insert(path, bytes.map(|bytes| decode("file contents", bytes)).transpose()?);
        }
        if self.answer.point == END {
            ensure!(self.answer.state.is_some(), "`{command}` ended a step without a `state`");
            let owes_frame = self.frame.is_none() && self.reports.contains(&Capability::Pixels);
            ensure!(!owes_frame, "`{command}` reports pixels, but has sent no `frame`");
        }
        Ok(&self.answer.point)
    }

    fn state(&self) -> Value {
        self.answer.state.clone().into()
    }

    fn frame(&self) -> Option<Screen<'_>> {
        let PeerFrame { width, height, palette, pixels } = self.frame.as_ref()?;
        Some(Screen { width: *width, height: *height, pixels, palette })
    }

    fn take_tones(&mut self) -> Option<Vec<Option<u16>>> {
        self.reports.contains(&Capability::Sound).then(|| std::mem::take(&mut self.answer.tones))
    }

    fn readings_used(&self) -> Option<Vec<&str>> {
        self.reports
            .contains(&Capability::Readings)
            .then(|| self.answer.readings.iter().map(String::as_str).collect())
    }

    fn take_files(&mut self) -> Option<BTreeMap<String, Option<Vec<u8>>>> {
        let files = std::mem::take(&mut self.files);
        self.reports.contains(&Capability::Files).then_some(files)
    }
}

/// The rewrite's process. A thread does the writing and reading, so that the timeout applies even if a pipe is full
/// or no answer comes.
struct Process {
    command: String,
    child: Child,
    timeout: Duration,
    requests: Sender<String>,
    answers: Receiver<Vec<u8>>,
}

impl Process {
    fn spawn(command: &str, timeout: Duration) -> Result<Process> {
        ensure!(!command.trim().is_empty(), "--against needs a command");
        let spawned = shell::command(command)?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.with_context(|| format!("cannot start `{command}`"))?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("the pipes are missing")?;
        let ((requests, inbox), (outbox, answers)) = (channel(), channel());
        std::thread::spawn(move || exchange_lines(stdin, stdout, inbox, outbox));
        Ok(Process { command: command.to_owned(), child, timeout, requests, answers })
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Value) -> Result<T> {
        // A failure to send means that the thread has ended, which the receive below reports.
        self.requests.send(format!("{request}\n")).ok();
        let command = &self.command;
        let line = match self.answers.recv_timeout(self.timeout) {
            Ok(line) => line,
            Err(RecvTimeoutError::Timeout) => {
                let seconds = self.timeout.as_secs_f64();
                bail!("`{command}` gave no answer in {seconds} seconds; does it flush its output?")
            }
            Err(RecvTimeoutError::Disconnected) => {
                std::thread::sleep(EXIT_GRACE);
                let status = self.child.try_wait()?;
                let how = status.map_or("closed its output".to_owned(), |status| format!("ended ({status})"));
                bail!("`{command}` {how} without answering")
            }
        };
        ensure!(
            line.len() as u64 <= MAX_LINE_BYTES,
            "`{command}` sent a line of more than {MAX_LINE_BYTES} bytes"
        );
        let protocol_error = |cause: serde_json::Error| {
            let start = String::from_utf8_lossy(&line[..line.len().min(80)]);
            let text = start.trim_end().replace(char::is_control, "?");
            anyhow!("`{command}` answered `{text}`, which is not what the protocol asks for: {cause}")
        };
        let Json(answer) = serde_json::from_slice(&line).map_err(protocol_error)?;
        ensure!(answer["error"].is_null(), "`{command}` says: {}", answer["error"]);
        serde_json::from_value(answer).map_err(protocol_error)
    }
}

fn exchange_lines(
    mut stdin: ChildStdin,
    stdout: ChildStdout,
    requests: Receiver<String>,
    answers: Sender<Vec<u8>>,
) {
    let mut stdout = BufReader::new(stdout);
    for request in requests {
        // A failed write is ignored: a process that has stopped reading may still have printed an error.
        stdin.write_all(request.as_bytes()).ok();
        let mut line = Vec::new();
        let read = stdout.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line);
        if !matches!(read, Ok(1..)) || answers.send(line).is_err() {
            return;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
