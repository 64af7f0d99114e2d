//! Finding out whether a GPU works before anything depends on it.
//!
//! CubeCL panics, on a thread of its own, when the driver, the compiler or the headers are missing.
//! So a tiny computation is tried first, and a panic during it becomes the error's cause.

use std::sync::{Mutex, Once, PoisonError, mpsc};

type Verdict = Result<(), String>;

/// Where panics go in place of the program's own hook, while a probe runs.
static LISTENER: Mutex<Option<mpsc::Sender<Verdict>>> = Mutex::new(None);

fn listen(listener: Option<mpsc::Sender<Verdict>>) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            match &*LISTENER.lock().unwrap_or_else(PoisonError::into_inner) {
                Some(listener) => drop(listener.send(Err(
                    panic.payload_as_str().unwrap_or("it did not start").into(),
                ))),
                None => usual(panic),
            }
        }));
    });
    *LISTENER.lock().unwrap_or_else(PoisonError::into_inner) = listener;
}

/// Tries a kernel that doubles its values. A failure is one short line.
pub(super) fn probe(doubled: fn(Vec<f32>) -> Vec<f32>) -> Verdict {
    let (sender, verdicts) = mpsc::channel();
    listen(Some(sender.clone()));
    let attempt = std::thread::spawn(move || {
        let is_right = doubled(vec![1.0, 2.0]) == [2.0, 4.0];
        sender.send(
            is_right
                .then_some(())
                .ok_or("a test kernel did not run".into()),
        )
    });
    let verdict = verdicts.recv().unwrap_or(Ok(()));
    // One panic sets off others, which must not be printed either.
    for _ in (0..200).take_while(|_| !attempt.is_finished()) {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    listen(None);
    verdict.map_err(|cause| {
        let line = cause
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace(" - ", ". ");
        line.split(". ")
            .next()
            .unwrap_or_default()
            .chars()
            .take(160)
            .collect()
    })
}
