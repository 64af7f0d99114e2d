//! Turning a GPU's failures into errors.
//!
//! CubeCL panics, on a thread of its own, when the driver, the compiler or the headers are missing,
//! or the memory runs out. While a [`Watch`] lives, it takes those panics in place of the program's
//! own hook.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError, Weak};
use std::time::Duration;

static WATCHES: Mutex<Vec<Weak<OnceLock<String>>>> = Mutex::new(Vec::new());

/// Holds the cause of the first failure, as one short line.
#[derive(Clone)]
pub(super) struct Watch(Arc<OnceLock<String>>);

/// The first sentence of a message's innermost cause.
fn first_sentence(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let cause = ["`Err` value: ", "Caused by: "]
        .iter()
        .fold(&line[..], |line, opening| {
            line.rsplit(opening).next().unwrap_or(line)
        });
    let sentence = [". ", " - ", " No backtrace", " #include"]
        .iter()
        .fold(cause, |line, end| line.split(end).next().unwrap_or(line));
    sentence.chars().take(160).collect()
}

impl Watch {
    pub(super) fn new() -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let usual = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                let file = panic.location().map_or("", |location| location.file());
                let watches: Vec<_> = WATCHES
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .iter()
                    .filter_map(Weak::upgrade)
                    .collect();
                if watches.is_empty()
                    || !["cubecl", "cudarc", "wgpu"]
                        .iter()
                        .any(|name| file.contains(name))
                {
                    return usual(panic);
                }
                for watch in watches {
                    watch.get_or_init(|| {
                        first_sentence(panic.payload_as_str().unwrap_or("it failed"))
                    });
                }
            }));
        });
        let (watch, mut watches) = (
            Self(Arc::default()),
            WATCHES.lock().unwrap_or_else(PoisonError::into_inner),
        );
        watches.retain(|other| other.strong_count() > 0);
        watches.push(Arc::downgrade(&watch.0));
        watch
    }

    /// The result of `work`, unless the GPU has failed, during it or before.
    pub(super) fn over<T>(&self, work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
        let result = catch_unwind(AssertUnwindSafe(work));
        match self.0.get() {
            Some(cause) => Err(cause.clone()),
            None => result
                .unwrap_or_else(|panic| resume_unwind(panic))
                .map_err(|cause| first_sentence(&cause)),
        }
    }

    /// The same for the first work on a device, which never returns if the device cannot start.
    pub(super) fn over_start(self, work: fn() -> Result<(), String>) -> Result<(), String> {
        let watch = self.clone();
        let attempt = std::thread::spawn(move || watch.over(work));
        while !attempt.is_finished() && self.0.get().is_none() {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.over(|| match self.0.get() {
            None => attempt.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Some(_) => Ok(()),
        })
    }
}
