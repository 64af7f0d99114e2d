//! Memory that tasks hand on to one another.

use std::sync::{Mutex, PoisonError};

/// Values that are costly to make, such as a [`Workspace`](crate::Workspace). There are never more
/// than were in use at once.
#[derive(Debug, Default)]
pub struct Spares<T>(Mutex<Vec<T>>);

impl<T: Default> Spares<T> {
    /// The value given back last, or a new one.
    pub fn take(&self) -> T {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .pop()
            .unwrap_or_default()
    }

    /// Keeps a value for the next task.
    pub fn give_back(&self, value: T) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(value);
    }

    /// Lends `work` a value.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut value = self.take();
        let result = work(&mut value);
        self.give_back(value);
        result
    }
}
