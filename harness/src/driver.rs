//! Drives a [`Subject`] from a script and the keyboard, headless or in a window paced to real time.

use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::host::output::{self, Kind, Output};
use crate::host::signals;
use crate::host::terminal::say;
use crate::host::window::{Event, Window};
use crate::input::Input;
use crate::options::Presentation;
use crate::script::{Player, Script, Status};
use crate::sound::{Speaker, Wav};
use crate::subject::{Progress, Subject};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// A host that falls further behind than this slows the program down, and does not rush to catch up.
const MAX_LAG: Duration = Duration::from_millis(100);
const HEADLESS_SLICE: Duration = Duration::from_secs(1);
/// A trace is written once per emulated second, so after this long it is sure to have something in it.
const TRACE_HAS_MARKS: Duration = Duration::from_secs(2);

/// How a window treats its subject.
pub(crate) struct Look<'a> {
    pub title: &'a str,
    /// Whether a held key repeats.
    pub auto_repeat: bool,
}

/// Runs `subject` until it ends, a limit is reached, a headless run's script is over or the window is closed.
///
/// `trace` is the file that the subject records into. It is put in place as soon as it has something in it, so that
/// it survives whatever becomes of the process.
///
/// Returns whether the script, if there is one, was played for as long as the subject would take it.
pub(crate) fn drive(
    subject: &mut dyn Subject,
    script: Option<&Script>,
    how: &Presentation,
    look: &Look,
    trace: Option<&mut Output>,
) -> Result<bool> {
    signals::catch();
    let start = subject.now();
    how.screenshot.iter().try_for_each(|path| output::check(path, Kind::Picture))?;
    let wav = how.wav.as_deref().map(|path| {
        let output = Output::create(path, Kind::Sound)?;
        anyhow::Ok((Wav::new(output.writer()?, start).with_context(|| output.cannot_write())?, output))
    });
    let wav = wav.transpose()?;
    let window = (!how.headless).then(|| Window::open(look.title, subject.panels().len())).transpose()?;
    let speaker = window.as_ref().and_then(|_| Speaker::open(start));
    if wav.is_some() || speaker.is_some() {
        subject.listen();
    }
    let mut driver = Driver {
        player: script.map(|script| (script, Player::new(start))),
        time: start,
        end: how.seconds.map_or(Duration::MAX, |seconds| start + seconds),
        subject,
        wav,
        speaker,
        trace: trace.map(|trace| (trace, start + TRACE_HAS_MARKS)),
    };
    let outcome = match window {
        Some(window) => driver.run_in(window, look),
        None => driver.run_headless(),
    };
    if outcome.is_err() && driver.subject.now() == start {
        return outcome.map(|()| false);
    }
    // What was seen and heard up to a failure is kept too.
    let sound = driver.wav.map_or(Ok(()), |(wav, output)| {
        wav.finish().with_context(|| output.cannot_write())?;
        output.finish()
    });
    let picture = how.screenshot.as_deref().map_or(Ok(()), |path| driver.subject.picture().save(path));
    outcome.and(sound).and(picture).map(|()| driver.player.is_none())
}

struct Driver<'a> {
    subject: &'a mut dyn Subject,
    player: Option<(&'a Script, Player)>,
    /// The emulated time that has been asked for.
    time: Duration,
    end: Duration,
    wav: Option<(Wav<File>, Output)>,
    speaker: Option<Speaker>,
    /// The trace, until the time comes to put it in place.
    trace: Option<(&'a mut Output, Duration)>,
}

impl Driver<'_> {
    fn run_headless(&mut self) -> Result<()> {
        while self.pass(HEADLESS_SLICE)? == Status::Playing {}
        Ok(())
    }

    fn run_in(&mut self, mut window: Window, look: &Look) -> Result<()> {
        let mut paced = Instant::now();
        while window.is_open() {
            std::thread::sleep(FRAME.saturating_sub(paced.elapsed()));
            let elapsed = paced.elapsed();
            paced += elapsed;
            match self.pass(elapsed.min(MAX_LAG))? {
                Status::Playing => {}
                Status::Finished => self.subject.hand_over(),
                Status::Ended => break,
            }
            match self.subject.new_panels() {
                Some(panels) => window.show(panels)?,
                None => window.keep()?,
            }
            for event in window.events() {
                self.handle(event, look)?;
            }
        }
        Ok(())
    }

    fn handle(&mut self, event: Event, look: &Look) -> Result<()> {
        match event {
            _ if self.player.is_some() => {}
            Event::Input(input) => self.subject.input(&input)?,
            Event::Repeat(key) if look.auto_repeat => self.subject.input(&Input::Key(key))?,
            Event::Repeat(_) => {}
            Event::Hotkey(key) => {
                let before = self.subject.now();
                if let Err(error) = self.subject.hotkey(key) {
                    say!("{error:#}");
                }
                if self.subject.now() != before {
                    self.jumped();
                }
            }
        }
        Ok(())
    }

    /// Carries on from the time to which the subject has jumped.
    fn jumped(&mut self) {
        let now = self.subject.now();
        (self.time, self.end) = (now, now.saturating_add(self.end - self.time));
        if let Some(speaker) = &mut self.speaker {
            speaker.restart(now);
        }
        if let Some((wav, _)) = &mut self.wav {
            wav.restart(now);
        }
    }

    /// Lets emulated time pass.
    fn pass(&mut self, time: Duration) -> Result<Status> {
        self.time = self.end.min(self.time + time);
        let status = match &mut self.player {
            Some((script, player)) => player.play(script, self.subject, self.time)?,
            None if self.subject.pass_time(self.time)? == Progress::Ended => Status::Ended,
            None => Status::Playing,
        };
        self.player.take_if(|_| status != Status::Playing);
        let (waves, now) = (self.subject.take_sound(), self.subject.now());
        if let Some((wav, output)) = &mut self.wav {
            wav.write(&waves, now).with_context(|| output.cannot_write())?;
        }
        if let Some((trace, _)) = self.trace.take_if(|(_, due)| now >= *due) {
            trace.publish()?;
        }
        if let Some(speaker) = &mut self.speaker {
            speaker.play(&waves, now);
        }
        let limited = status == Status::Playing && self.time == self.end;
        Ok(if limited || signals::received() { Status::Ended } else { status })
    }
}
