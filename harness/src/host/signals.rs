//! Lets Ctrl-C, `kill` and a closed terminal end a run cleanly, so that its files are finished.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::signal;
use signal_hook::{flag, low_level};

const SIGNALS: &[c_int] = &[
    signal::SIGINT,
    signal::SIGTERM,
    #[cfg(unix)]
    signal::SIGHUP,
];

/// The number of the signal that has come, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Installs the handlers. From now on a signal only sets [`received`], which the caller must poll. A second Ctrl-C
/// ends the process at once. A second SIGTERM or SIGHUP does not, because those often come in pairs, from a shell
/// and from the terminal.
pub(crate) fn catch() {
    static CATCHING: Once = Once::new();
    CATCHING.call_once(|| {
        // Registering fails only for signals that cannot be caught, and these can.
        for &signal in SIGNALS.iter().filter(|signal| !is_ignored(**signal)) {
            if signal == signal::SIGINT {
                let pressed = Arc::new(AtomicBool::new(false));
                flag::register_conditional_default(signal, pressed.clone()).ok();
                flag::register(signal, pressed).ok();
            }
            flag::register_usize(signal, RECEIVED.clone(), signal as usize).ok();
        }
    });
}

pub(crate) fn received() -> bool {
    RECEIVED.load(Ordering::Relaxed) != 0
}

/// If a signal has come, ends the process as that signal would have. A shell that started godmom from a loop or a
/// script then sees the signal, and stops too.
pub(crate) fn pass_on() {
    if received() {
        low_level::emulate_default_handler(RECEIVED.load(Ordering::Relaxed) as c_int).ok();
    }
}

/// Whether the process was started with `signal` turned off, as `nohup` does. Such a signal must stay ignored, so it
/// gets no handler.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the present one.
    // No safe wrapper reads a signal's action without also setting it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_signal: c_int) -> bool {
    false
}
