//! The connection to the desktop. winit allows a process one, so it is made at first use and then kept.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use winit::application::ApplicationHandler;
use winit::event_loop::EventLoop;
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};

pub(super) use platform::{allows_title_bar, take_unmanaged_focus};

thread_local! {
    /// It is never dropped: at exit, the libraries behind it may have shut down already.
    static DISPLAY: &'static Result<RefCell<EventLoop<()>>> =
        Box::leak(Box::new(platform::connect().map(RefCell::new)));
}

pub(super) fn connect() -> Result<&'static RefCell<EventLoop<()>>> {
    DISPLAY.with(|display| display.as_ref().map_err(|error| anyhow!("{error:#}")))
}

/// Gives `handler` the events that have arrived, without waiting for more.
pub(super) fn pump(handler: &mut impl ApplicationHandler) -> Result<()> {
    match connect()?.borrow_mut().pump_app_events(Some(Duration::ZERO), handler) {
        PumpStatus::Continue => Ok(()),
        PumpStatus::Exit(_) => bail!("the connection to the display is lost"),
    }
}

/// winit's message for an error, without the place in its source that some begin with.
pub(super) fn cause(error: impl ToString) -> anyhow::Error {
    let message = error.to_string();
    let cause = message.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    anyhow!("{}", cause.map_or(message.as_str(), |(_, cause)| cause))
}

#[cfg(all(unix, not(target_os = "macos")))]
mod platform {
    use anyhow::{Context, Result, ensure};
    use wayland_client::globals::{GlobalListContents, registry_queue_init};
    use wayland_client::protocol::wl_registry::{self, WlRegistry};
    use wayland_client::{Connection, Dispatch, QueueHandle};
    use winit::event_loop::{ActiveEventLoop, EventLoop};
    use winit::platform::wayland::ActiveEventLoopExtWayland;
    use winit::platform::x11::EventLoopBuilderExtX11;
    use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
    use winit::window::Window;
    use x11rb::protocol::xproto::{ConnectionExt, InputFocus};

    pub fn connect() -> Result<EventLoop<()>> {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let (has_x11, has_wayland) = (is_set("DISPLAY"), is_set("WAYLAND_DISPLAY"));
        // If WAYLAND_DISPLAY is set, winit tries only Wayland, even when no compositor is running. So that is
        // checked here, in order to fall back to X11.
        let uses_wayland =
            is_set("WAYLAND_SOCKET") || has_wayland && (!has_x11 || Connection::connect_to_env().is_ok());
        ensure!(uses_wayland || has_x11, "neither DISPLAY nor WAYLAND_DISPLAY is set");

        // winit panics without these two libraries. It reports the others itself.
        let missing = |library, package| format!("{library} is not installed (on Debian: {package})");
        xkbcommon_dl::xkbcommon_option().with_context(|| missing("libxkbcommon", "libxkbcommon0"))?;
        let mut builder = EventLoop::builder();
        if !uses_wayland {
            xkbcommon_dl::x11::xkbcommon_x11_option()
                .with_context(|| missing("libxkbcommon-x11", "libxkbcommon-x11-0"))?;
            builder.with_x11();
        }
        let connected = builder.with_any_thread(true).build().map_err(super::cause);
        connected.context(match uses_wayland {
            true => "Wayland needs a compositor at WAYLAND_DISPLAY, and libwayland-client",
            false => "X11 needs a server at DISPLAY, and libX11-xcb, libXcursor and libXi",
        })
    }

    /// Weston draws no title bars, and its software renderer crashes when winit enlarges the memory in which it
    /// draws one (seen in Weston 10). So a window has none there.
    pub fn allows_title_bar(event_loop: &ActiveEventLoop) -> bool {
        struct NoEvents;
        impl Dispatch<WlRegistry, GlobalListContents> for NoEvents {
            fn event(
                _: &mut Self,
                _: &WlRegistry,
                _: wl_registry::Event,
                _: &GlobalListContents,
                _: &Connection,
                _: &QueueHandle<Self>,
            ) {
            }
        }
        let is_weston = || {
            let (globals, _) = registry_queue_init::<NoEvents>(&Connection::connect_to_env().ok()?).ok()?;
            Some(globals.contents().with_list(|all| all.iter().any(|it| it.interface.starts_with("weston_"))))
        };
        !event_loop.is_wayland() || is_weston() != Some(true)
    }

    /// With no window manager, X11 gives no window the focus and sends keys to the one under the pointer.
    /// winit drops those keys, so there the window takes the focus itself.
    pub fn take_unmanaged_focus(window: &Window) -> Result<()> {
        let RawWindowHandle::Xlib(handle) = window.window_handle()?.as_raw() else { return Ok(()) };
        let (server, _) = x11rb::connect(None)?;
        if server.get_input_focus()?.reply()?.focus == u32::from(InputFocus::POINTER_ROOT) {
            let window = handle.window as u32;
            server.set_input_focus(InputFocus::POINTER_ROOT, window, x11rb::CURRENT_TIME)?.check()?;
        }
        Ok(())
    }
}

#[cfg(any(windows, target_os = "macos"))]
mod platform {
    use anyhow::Result;
    use winit::event_loop::{ActiveEventLoop, EventLoop};
    use winit::window::Window;

    pub fn connect() -> Result<EventLoop<()>> {
        let mut builder = EventLoop::builder();
        // The default menu's Quit ends the process at once, before recordings and saved games are written.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build().map_err(super::cause)
    }

    pub fn allows_title_bar(_: &ActiveEventLoop) -> bool {
        true
    }

    /// These systems always manage the focus.
    pub fn take_unmanaged_focus(_: &Window) -> Result<()> {
        Ok(())
    }
}
