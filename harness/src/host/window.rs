//! The desktop window, through winit: it shows frames, and reports the user's keys, mouse and gamepad.

use std::num::NonZeroU32;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use godmom_core::controls::{ControlEvent, Controls, Hotkey, KeyMap};
use godmom_core::input::Input;
use godmom_core::keys::KeyEvent;
use godmom_core::media::Picture;
use softbuffer::SoftBufferError;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::{MouseButton, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::WindowId;

use super::display;
#[cfg(feature = "gamepad")]
use super::gamepad::Gamepads;
use super::keyboard::AutoRepeat;
use super::overlay::Overlay;
use super::scale::Scaler;

const SINGLE_SIZE: (usize, usize) = (960, 720);
const PANEL_SIZE: (usize, usize) = (640, 480);
const BUTTONS: [MouseButton; 3] = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];

type WindowSurface = softbuffer::Surface<Rc<winit::window::Window>, Rc<winit::window::Window>>;

pub(crate) enum UserEvent {
    Input(Input),
    /// A held key's automatic repeat.
    Repeat(KeyEvent),
    Hotkey {
        hotkey: Hotkey,
        pressed: bool,
    },
    FocusLost,
}

#[derive(Default)]
pub(crate) struct Window {
    /// `None` once the window is closed.
    surface: Option<WindowSurface>,
    size: PhysicalSize<u32>,
    panels: Vec<Picture>,
    scaler: Scaler,
    overlay: Overlay,
    /// Whether the overlay covered part of the last frame that was shown.
    has_overlay: bool,
    pub controls: Controls,
    repeat: AutoRepeat,
    #[cfg(feature = "gamepad")]
    gamepads: Gamepads,
    /// `None` until the display has said.
    has_focus: Option<bool>,
    pointer: Option<(u16, u16)>,
    buttons: [bool; 3],
    events: Vec<UserEvent>,
    /// An error in drawing, which an event handler has no way to return.
    failure: Option<anyhow::Error>,
}

impl Window {
    pub fn open(title: &str, panels: usize, key_map: KeyMap) -> Result<Window> {
        let size = if panels == 1 { SINGLE_SIZE } else { (PANEL_SIZE.0 * panels, PANEL_SIZE.1) };
        let mut opener = Opener { title, size: LogicalSize::new(size.0 as f64, size.1 as f64), opened: None };
        let surface = display::pump(&mut opener)
            .and_then(|()| opener.opened.context("the display does not answer")?)
            .map_err(|error| anyhow!("cannot open a window: {error:#}; use --headless to run without one"))?;
        // If this fails, the focus stays where the display put it.
        display::take_unmanaged_focus(surface.window()).ok();
        let mut window = Window::default();
        (window.size, window.surface) = (surface.window().inner_size(), Some(surface));
        window.controls.map = key_map;
        #[cfg(feature = "gamepad")]
        {
            window.gamepads = Gamepads::open();
        }
        Ok(window)
    }

    pub fn is_open(&self) -> bool {
        self.surface.is_some()
    }

    /// Shows frames side by side, each at 4:3, and takes in what the user did meanwhile.
    pub fn show(&mut self, panels: Vec<Picture>) -> Result<()> {
        if panels != self.panels {
            self.panels = panels;
            self.request_redraw();
        }
        self.keep()
    }

    /// As [`Window::show`] with the same frames again, but cheaper.
    pub fn keep(&mut self) -> Result<()> {
        if self.overlay.update(Instant::now()) {
            self.request_redraw();
        }
        display::pump(self)?;
        #[cfg(feature = "gamepad")]
        self.poll_gamepads();
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Sets the words that stay at the top of the window, such as "Paused".
    pub fn set_banner(&mut self, banner: Option<String>) {
        if self.overlay.set_banner(banner) {
            self.request_redraw();
        }
    }

    /// What the user did before the last [`Window::show`].
    pub fn events(&mut self) -> Vec<UserEvent> {
        self.events.extend(self.repeat.take_due(Instant::now()).map(UserEvent::Repeat));
        let count = if self.is_open() { until_quick_release(&self.events) } else { self.events.len() };
        self.events.drain(..count).collect()
    }

    fn request_redraw(&self) {
        self.surface.iter().for_each(|surface| surface.window().request_redraw());
    }

    fn redraw(&mut self) -> Result<(), SoftBufferError> {
        let (width, height) = (NonZeroU32::new(self.size.width), NonZeroU32::new(self.size.height));
        // A minimised window may have no size.
        let (Some(surface), Some(width), Some(height)) = (&mut self.surface, width, height) else {
            return Ok(());
        };
        surface.resize(width, height)?;
        // This lets Wayland hold back redraws while the window is hidden.
        surface.window().pre_present_notify();
        let mut buffer = surface.buffer_mut()?;
        let size = (width.get() as usize, height.get() as usize);
        let had_overlay = std::mem::replace(&mut self.has_overlay, !self.overlay.is_empty());
        let has_last_draw = buffer.age() == 1 && !had_overlay;
        self.scaler.draw(&self.panels, size, &mut buffer, has_last_draw);
        self.overlay.draw(&mut buffer, size);
        buffer.present()
    }

    fn key(&mut self, position: KeyCode, pressed: bool) {
        let positions = match position {
            // With both Shift keys down, Windows reports only the release of the last.
            KeyCode::ShiftLeft | KeyCode::ShiftRight if cfg!(windows) && !pressed => {
                &[KeyCode::ShiftLeft, KeyCode::ShiftRight]
            }
            _ => std::slice::from_ref(&position),
        };
        for position in positions {
            // winit names its keys as W3C does.
            let event = self.controls.change(&format!("{position:?}"), pressed);
            self.report(event);
        }
    }

    /// Gamepads report to every program at once, so they count here only while the window has the focus.
    #[cfg(feature = "gamepad")]
    fn poll_gamepads(&mut self) {
        while let Some((buttons, axes)) = self.gamepads.next_state() {
            if self.has_focus != Some(false) {
                let events = self.controls.gamepad(&buttons, &axes);
                self.report(events);
            }
        }
    }

    fn report(&mut self, events: impl IntoIterator<Item = ControlEvent>) {
        for event in events {
            self.events.push(match event {
                ControlEvent::Key(event) => {
                    self.repeat.note(event, Instant::now());
                    UserEvent::Input(Input::Key(event))
                }
                ControlEvent::Hotkey { hotkey, pressed } => UserEvent::Hotkey { hotkey, pressed },
            });
        }
    }

    fn button(&mut self, which: MouseButton, pressed: bool) {
        if let Some(index) = BUTTONS.iter().position(|known| *known == which)
            && std::mem::replace(&mut self.buttons[index], pressed) != pressed
        {
            self.events.push(UserEvent::Input(Input::MouseButton { button: index as u8, pressed }));
        }
    }

    fn point_at(&mut self, x: f64, y: f64) {
        let Some((x, y)) = self.scaler.pixel_at(x, y).filter(|pixel| self.pointer != Some(*pixel)) else {
            return;
        };
        self.pointer = Some((x, y));
        // A mouse may report a thousand moves a second, and a trace would keep them all.
        self.events.pop_if(|last| matches!(last, UserEvent::Input(Input::MouseMove { .. })));
        self.events.push(UserEvent::Input(Input::MouseMove { x, y }));
    }

    /// Releases all keys and buttons. This is needed when the focus is lost, because a release that happens in
    /// another window is never reported to this one.
    fn release_all(&mut self) {
        let releases = self.controls.release_all();
        self.report(releases);
        BUTTONS.into_iter().for_each(|button| self.button(button, false));
    }
}

impl ApplicationHandler for Window {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        if self.surface.as_ref().is_none_or(|surface| surface.window().id() != id) {
            return;
        }
        match event {
            WindowEvent::RedrawRequested => {
                self.failure = self.redraw().err().map(|error| anyhow!("cannot draw the window: {error}"));
            }
            WindowEvent::Resized(size) => {
                self.size = size;
                self.request_redraw();
            }
            // Synthetic presses are of keys that were meant for another window, as in Alt-Tab.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                if let PhysicalKey::Code(position) = event.physical_key {
                    self.key(position, event.state.is_pressed());
                }
            }
            WindowEvent::CursorMoved { position, .. } => self.point_at(position.x, position.y),
            WindowEvent::MouseInput { button, state, .. } => self.button(button, state.is_pressed()),
            WindowEvent::Focused(true) => self.has_focus = Some(true),
            WindowEvent::Focused(false) => {
                self.release_all();
                // A new window may report that it lacks the focus before it is first given it.
                if self.has_focus.replace(false) == Some(true) {
                    self.events.push(UserEvent::FocusLost);
                }
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                self.release_all();
                self.surface = None;
            }
            _ => {}
        }
    }
}

impl Drop for Window {
    /// Pumps events once more, so that the display removes the window now. The process may run on without it, as
    /// the debugger does.
    fn drop(&mut self) {
        self.surface = None;
        display::pump(self).ok();
    }
}

/// The number of events before the first release of a key or button that is also pressed in `events`. The rest wait
/// for the next frame: no emulated time passes within one batch, so a program that polls would miss a quick tap.
fn until_quick_release(events: &[UserEvent]) -> usize {
    let is_quick = |(index, event): (usize, &UserEvent)| {
        let press = match *event {
            UserEvent::Input(Input::Key(KeyEvent { key, pressed: false })) => Input::Key(key.down()),
            UserEvent::Input(Input::MouseButton { button, pressed: false }) => {
                Input::MouseButton { button, pressed: true }
            }
            _ => return false,
        };
        events[..index].iter().any(|earlier| matches!(earlier, UserEvent::Input(input) if *input == press))
    };
    events.iter().enumerate().position(is_quick).unwrap_or(events.len())
}

/// Makes the window, which winit allows only from within an event handler.
struct Opener<'a> {
    title: &'a str,
    size: LogicalSize<f64>,
    opened: Option<Result<WindowSurface>>,
}

impl Opener<'_> {
    fn open(&self, event_loop: &ActiveEventLoop) -> Result<WindowSurface> {
        let LogicalSize { width, height } = self.size;
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let room = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let fit = room.map(|room| (room.width / width).min(room.height / height));
        let shrink = fit.filter(|fit| (0.25..1.0).contains(fit)).unwrap_or(1.0);
        let attributes = winit::window::Window::default_attributes()
            .with_title(self.title)
            .with_decorations(display::allows_title_bar(event_loop))
            .with_inner_size(LogicalSize::new(width * shrink, height * shrink));
        let window = Rc::new(event_loop.create_window(attributes).map_err(display::cause)?);
        let context = softbuffer::Context::new(window.clone()).map_err(display::cause)?;
        WindowSurface::new(&context, window).map_err(display::cause)
    }
}

impl ApplicationHandler for Opener<'_> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.opened.is_none() {
            self.opened = Some(self.open(event_loop));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

/// Whether a window can be opened.
pub(crate) fn has_display() -> bool {
    display::connect().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use godmom_core::keys::Key;

    #[test]
    fn a_tap_lasts_until_the_next_frame() {
        let [a, b] = ["a", "b"].map(|name| name.parse::<Key>().unwrap());
        let keys = [b.up(), a.down(), b.down(), a.up(), b.up()].map(|key| UserEvent::Input(Input::Key(key)));
        assert_eq!(until_quick_release(&keys), 3);
        assert_eq!(until_quick_release(&keys[3..]), 2);
        let click = [true, false].map(|pressed| UserEvent::Input(Input::MouseButton { button: 0, pressed }));
        assert_eq!(until_quick_release(&click), 1);
    }
}
