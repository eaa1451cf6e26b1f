//! The window: frames out, keys and mouse in.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use minifb::{InputCallback, MouseButton, MouseMode, ScaleMode, WindowOptions};

use super::keyboard::{self, Keyboard};
use super::scale::{self, Area};
use crate::input::Input;
use crate::keys::KeyEvent;
use crate::picture::Picture;
use crate::subject::Hotkey;

const SINGLE_SIZE: (usize, usize) = (960, 720);
const PANEL_SIZE: (usize, usize) = (640, 480);
/// minifb does not say when the window has been uncovered, so a still frame is sent again this often.
const REFRESH: Duration = Duration::from_millis(500);
const BUTTONS: [MouseButton; 3] = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];

pub(crate) enum Event {
    Input(Input),
    /// A held key's automatic repeat.
    Repeat(KeyEvent),
    Hotkey(Hotkey),
}

pub(crate) struct Window {
    window: minifb::Window,
    keys: Receiver<(minifb::Key, bool)>,
    keyboard: Keyboard,
    pointer: Option<(u16, u16)>,
    buttons: [bool; 3],
    canvas: Vec<u32>,
    size: (usize, usize),
    areas: Vec<Area>,
    shown: Vec<Picture>,
    sent: Instant,
    focused: bool,
}

/// minifb keeps the order of key events only for a callback.
struct Forward(Sender<(minifb::Key, bool)>);

impl InputCallback for Forward {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: minifb::Key, pressed: bool) {
        self.0.send((key, pressed)).ok();
    }
}

impl Window {
    pub fn open(title: &str, panels: usize) -> Result<Window> {
        let (width, height) = if panels == 1 { SINGLE_SIZE } else { (PANEL_SIZE.0 * panels, PANEL_SIZE.1) };
        // The canvas has the window's size, so minifb need only copy it.
        let options =
            WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..WindowOptions::default() };
        let mut window = minifb::Window::new(title, width, height, options)
            .map_err(|error| anyhow!("cannot open a window ({error}); use --headless to run without one"))?;
        window.set_target_fps(0);
        let (sender, keys) = channel();
        window.set_input_callback(Box::new(Forward(sender)));
        Ok(Window {
            window,
            keys,
            keyboard: Keyboard::default(),
            pointer: None,
            buttons: [false; 3],
            canvas: Vec::new(),
            size: (0, 0),
            areas: Vec::new(),
            shown: Vec::new(),
            sent: Instant::now(),
            focused: false,
        })
    }

    pub fn is_open(&self) -> bool {
        self.window.is_open()
    }

    /// Shows frames side by side, each at 4:3, and takes in what the user did meanwhile.
    pub fn show(&mut self, panels: Vec<Picture>) -> Result<()> {
        let size = self.window.get_size();
        if size != self.size || panels.len() != self.areas.len() {
            (self.size, self.areas) = (size, scale::layout(panels.len(), size));
            self.canvas = vec![0; size.0 * size.1];
            self.shown.clear();
        }
        if self.canvas.is_empty() || panels == self.shown && self.sent.elapsed() < REFRESH {
            self.window.update();
            return Ok(());
        }
        for (index, (panel, area)) in panels.iter().zip(&self.areas).enumerate() {
            scale::draw(panel, self.shown.get(index), *area, &mut self.canvas, size.0);
        }
        (self.shown, self.sent) = (panels, Instant::now());
        self.window
            .update_with_buffer(&self.canvas, size.0, size.1)
            .map_err(|error| anyhow!("window: {error}"))
    }

    /// As [`Window::show`] with the same frames again, but cheaper.
    pub fn keep(&mut self) -> Result<()> {
        if self.window.get_size() != self.size || self.sent.elapsed() >= REFRESH {
            return self.show(self.shown.clone());
        }
        self.window.update();
        Ok(())
    }

    /// What the user did before the last [`Window::show`].
    pub fn events(&mut self) -> Vec<Event> {
        let now = Instant::now();
        let key_event = |event| Event::Input(Input::Key(event));
        let mut events = Vec::new();
        for (key, pressed) in self.keys.try_iter() {
            events.extend(match key {
                minifb::Key::F11 => (!pressed).then_some(Event::Hotkey(Hotkey::F11)),
                minifb::Key::F12 => (!pressed).then_some(Event::Hotkey(Hotkey::F12)),
                _ => keyboard::translate(key)
                    .and_then(|key| self.keyboard.change(KeyEvent { key, pressed }, now))
                    .map(key_event),
            });
        }
        // A release that happens in another window never arrives.
        let focused = self.window.is_active();
        if std::mem::replace(&mut self.focused, focused) && !focused {
            events.extend(self.keyboard.release_all().map(key_event));
        }
        events.extend(self.keyboard.repeat(now).map(Event::Repeat));
        events.extend(self.mouse().into_iter().map(Event::Input));
        events
    }

    fn mouse(&mut self) -> Vec<Input> {
        let mut inputs = Vec::new();
        if let Some((x, y)) = self.pointer_pixel().filter(|pixel| self.pointer != Some(*pixel)) {
            self.pointer = Some((x, y));
            inputs.push(Input::MouseMove { x, y });
        }
        for ((button, held), host) in (0..).zip(&mut self.buttons).zip(BUTTONS) {
            let pressed = self.window.get_mouse_down(host);
            if std::mem::replace(held, pressed) != pressed {
                inputs.push(Input::MouseButton { button, pressed });
            }
        }
        inputs
    }

    /// The pixel of the first panel that is nearest to the pointer.
    fn pointer_pixel(&self) -> Option<(u16, u16)> {
        let (x, y) = self.window.get_unscaled_mouse_pos(MouseMode::Discard)?;
        let (area, frame) = self.areas.first().zip(self.shown.first())?;
        let pixel = |at: f32, start: usize, length: usize, pixels: usize| {
            Some(((at as usize).saturating_sub(start) * pixels).checked_div(length)?.min(pixels - 1) as u16)
        };
        pixel(x, area.left, area.width, frame.width).zip(pixel(y, area.top, area.height, frame.height))
    }
}

/// Whether a window can be opened.
pub(crate) fn has_display() -> bool {
    minifb::Window::new("", 1, 1, WindowOptions { borderless: true, ..WindowOptions::default() }).is_ok()
}
