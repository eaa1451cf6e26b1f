//! The bindings of the page "Inside". Nothing else uses them, and only they link the debugger.
//!
//! | Job | Modules |
//! |---|---|
//! | What the teardown shows of the game's file | `teardown`, `unpacking` |
//! | The debugger, driven by the page | `debug_run`, `console`, `keys` |
//! | What its panels show | `panels`, `writes` |

mod console;
mod debug_run;
mod keys;
mod panels;
mod teardown;
mod unpacking;
mod writes;
