//! The workers' threads, and the queue of their jobs.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crossbeam_channel::Receiver;
use ruleyard_lua::Diagnostic;

use super::worker::Worker;
use crate::jobs::script_thread;

struct Job {
    work: Box<dyn FnOnce(&mut Worker) + Send>,
    /// Another takes it only if it has nothing of its own to do, and the job is not pinned.
    worker: usize,
    is_pinned: bool,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    is_closed: bool,
    failure: Option<Diagnostic>,
}

pub(super) struct Pool {
    pub size: usize,
    queue: Mutex<Queue>,
    changed: Condvar,
}

/// The result of a job that is yet to come.
pub(super) struct Pending<T>(Receiver<T>);

/// Closes the pool when its thread ends, also by a panic, so that nobody waits for ever.
struct Closer<'a>(&'a Pool);

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        let mut queue = self.0.queue();
        queue.is_closed = true;
        queue.jobs.clear();
        self.0.changed.notify_all();
    }
}

impl Pool {
    /// Runs `work` with `size` workers at its service, each made on its own thread.
    pub fn with<T>(
        size: usize,
        make: impl Fn(usize) -> Result<Worker, Diagnostic> + Sync,
        work: impl FnOnce(&Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let pool = Self { size, queue: Mutex::default(), changed: Condvar::new() };
        let serve = |index| {
            let _closer = Closer(&pool);
            match make(index) {
                Ok(worker) => pool.serve(worker),
                Err(error) => pool.queue().failure = Some(error),
            }
        };
        thread::scope(|scope| {
            let _closer = Closer(&pool);
            for index in 0..size {
                script_thread().spawn_scoped(scope, move || serve(index)).map_err(|error| {
                    Diagnostic::usage(format!("cannot start {size} jobs: {error}")).help("ask for fewer with --jobs")
                })?;
            }
            work(&pool)
        })
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, mut worker: Worker) {
        let mut queue = self.queue();
        while !queue.is_closed {
            let own = queue.jobs.iter().position(|job| job.worker == worker.index);
            let index = own.or_else(|| queue.jobs.iter().position(|job| !job.is_pinned));
            if let Some(job) = index.and_then(|index| queue.jobs.remove(index)) {
                drop(queue);
                (job.work)(&mut worker);
                queue = self.queue();
            } else {
                queue = self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }

    fn push<T: Send + 'static>(
        &self,
        worker: usize,
        is_pinned: bool,
        work: impl FnOnce(&mut Worker) -> T + Send + 'static,
    ) -> Pending<T> {
        let (sender, receiver) = crossbeam_channel::bounded(1);
        let mut queue = self.queue();
        if !queue.is_closed {
            queue.jobs.push_back(Job {
                work: Box::new(move |worker| drop(sender.send(work(worker)))),
                worker,
                is_pinned,
            });
            if is_pinned { self.changed.notify_all() } else { self.changed.notify_one() }
        }
        Pending(receiver)
    }

    /// Queues a job that any worker can do, and `worker` soonest.
    pub fn submit<T: Send + 'static>(
        &self,
        worker: usize,
        work: impl FnOnce(&mut Worker) -> T + Send + 'static,
    ) -> Pending<T> {
        self.push(worker, false, work)
    }

    pub fn wait<T>(&self, pending: &Pending<T>) -> Result<T, Diagnostic> {
        pending
            .0
            .recv()
            .map_err(|_| self.queue().failure.clone().unwrap_or_else(|| Diagnostic::new("a job has failed")))
    }

    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Worker) -> T + Send + 'static,
    ) -> Result<T, Diagnostic> {
        self.wait(&self.submit(0, work))
    }

    pub fn on_each<T: Send + 'static>(&self, work: fn(&mut Worker) -> T) -> Result<Vec<T>, Diagnostic> {
        let pending: Vec<_> = (0..self.size).map(|worker| self.push(worker, true, work)).collect();
        pending.iter().map(|pending| self.wait(pending)).collect()
    }

    /// Drops the jobs that no worker has begun.
    pub fn cancel(&self) {
        self.queue().jobs.clear();
    }
}
