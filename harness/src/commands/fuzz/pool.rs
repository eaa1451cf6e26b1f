//! Runs a campaign's tasks on threads, and gets round a rewrite that never returns: see [`Heartbeat`].

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Once, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use godmom_core::fuzz::{Heartbeat, Worker};

const THREAD_NAME: &str = "fuzz";
/// How often the heartbeats are looked at. Time is counted in these looks, so that a suspended process does not
/// seem to have hung.
const INTERVAL: Duration = Duration::from_millis(100);

thread_local! {
    /// Where and why this thread last panicked.
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

pub(super) struct Pool {
    threads: usize,
    /// How long one call into a rewrite may take.
    timeout: Duration,
    idle: Vec<Worker>,
}

/// A task that is running.
struct Running {
    heartbeat: Arc<Heartbeat>,
    /// The call that it was in at the last look, and how long it has been there.
    call: Option<u64>,
    waited: Duration,
}

impl Pool {
    pub fn new(threads: Option<NonZeroUsize>, timeout: Duration) -> Pool {
        keep_panics_quiet();
        let threads = threads.or(thread::available_parallelism().ok()).map_or(1, usize::from);
        Pool { threads, timeout, idle: Vec::new() }
    }

    /// The results of `work` on `tasks`, in order, up to the first that is an error or `is_last`. A worker takes tasks
    /// in their order too. `work` is also given a function that says whether its result is still wanted.
    pub fn map<Task: Send + Sync + 'static, Output: Send + 'static>(
        &mut self,
        tasks: Vec<Task>,
        is_last: impl Fn(&Output) -> bool,
        work: impl Fn(&mut Worker, &Task, &dyn Fn() -> bool) -> Result<Output> + Send + Sync + 'static,
    ) -> Result<Vec<Output>> {
        // The number of tasks whose results are wanted.
        let wanted = Arc::new(AtomicUsize::new(tasks.len()));
        let (shared, (sender, receiver)) = (Arc::new((tasks, work)), mpsc::channel());
        let start = |index: usize, mut worker: Worker, heartbeat: Heartbeat| -> Result<Running> {
            let (shared, sender, wanted, heartbeat) =
                (shared.clone(), sender.clone(), wanted.clone(), Arc::new(heartbeat));
            worker.heartbeat = heartbeat.clone();
            let running = Running { heartbeat: heartbeat.clone(), call: None, waited: Duration::ZERO };
            let body = move || {
                let run = || shared.1(&mut worker, &shared.0[index], &|| index < wanted.load(Relaxed));
                let result = panic::catch_unwind(AssertUnwindSafe(run));
                let result = result.unwrap_or_else(|_| Err(anyhow!("a job {}", LAST_PANIC.take())));
                sender.send((index, heartbeat, worker, result)).ok();
            };
            thread::Builder::new()
                .name(THREAD_NAME.to_owned())
                .spawn(body)
                .context("cannot start a thread")?;
            Ok(running)
        };

        let (mut running, mut results, mut next) = (BTreeMap::new(), BTreeMap::new(), 0);
        while next < wanted.load(Relaxed) || !running.is_empty() {
            if next < wanted.load(Relaxed) && running.len() < self.threads {
                running.insert(next, start(next, self.idle.pop().unwrap_or_default(), Heartbeat::default())?);
                next += 1;
            } else if let Ok((index, heartbeat, worker, result)) = receiver.recv_timeout(INTERVAL) {
                // A thread that was abandoned may return after all.
                if running.get(&index).is_some_and(|task| Arc::ptr_eq(&task.heartbeat, &heartbeat)) {
                    running.remove(&index);
                    self.idle.push(worker);
                    if result.as_ref().map_or(true, &is_last) {
                        wanted.fetch_min(index + 1, Relaxed);
                    }
                    results.insert(index, result);
                }
            } else {
                for (index, call) in self.abandon_stuck(&mut running) {
                    if index < wanted.load(Relaxed) {
                        running.insert(index, start(index, Worker::default(), Heartbeat::skipping(call))?);
                    }
                }
            }
        }
        results.into_values().take(wanted.load(Relaxed)).collect()
    }

    /// Removes the tasks that have been in one call for too long, and returns the number of each and of its call.
    fn abandon_stuck(&self, running: &mut BTreeMap<usize, Running>) -> Vec<(usize, u64)> {
        let mut stuck = Vec::new();
        running.retain(|index, task| {
            let call = task.heartbeat.call();
            let is_same = std::mem::replace(&mut task.call, call) == call;
            task.waited = if is_same { task.waited + INTERVAL } else { Duration::ZERO };
            let endless = call.filter(|_| task.waited > self.timeout);
            stuck.extend(endless.map(|call| (*index, call)));
            endless.is_none()
        });
        stuck
    }
}

/// A rewrite's panic is a difference, and shrinking repeats it thousands of times, so the pool's threads print none.
fn keep_panics_quiet() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match thread::current().name() {
            Some(THREAD_NAME) => LAST_PANIC.set(panic.to_string()),
            _ => usual(panic),
        }));
    });
}
