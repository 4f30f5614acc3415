"""Where jobs are done: in this process, or on a Dask cluster."""

import gc
import logging
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from traceback import format_exception
from typing import Any

from esl_lab.errors import EslError
from esl_lab.lab.identity.pretrained import Pretrained, pretrained_in, short_name
from esl_lab.lab.identity.run import Identifier
from esl_lab.lab.runs.copies import is_here, send_copy
from esl_lab.lab.runs.execution import Outcome, execute
from esl_lab.lab.runs.jobs import Job
from esl_lab.learners.monitor import Monitor

_CONNECT_SECONDS = 8
_POLL_SECONDS = 0.5
# Dask would hand freed memory back at once, and sample the stack. Both slow training, and so skew its time.
_LOCAL_CONFIG = {
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.worker.profile.enabled": False,
}

Start = Callable[[Job], Monitor]
"""Called as a job begins."""


def attempt(job: Job, monitor: Monitor | None = None) -> Outcome | Exception:
    """A job's failure is a result too, since the other jobs go on."""
    try:
        return execute(job, monitor)
    except Exception as error:
        if not isinstance(error, EslError | OSError | MemoryError):
            # Not the user's doing, so whoever mends it will want to know where.
            return EslError("".join(format_exception(error)).strip())
        # The traceback would keep the failed model in memory.
        return error.with_traceback(None)
    finally:
        # The collector counts objects, not bytes, so it would leave a few huge arrays for later.
        gc.collect(1)


@dataclass(frozen=True)
class Lacking:
    """A worker's answer when it must be sent some files before it can do a job."""

    worker: str
    wanted: list[Pretrained]


def attempt_on_worker(job: Job) -> Outcome | Exception | Lacking:
    """What it raises is the cluster's fault, and not the job's."""
    wanted, found = job.labels.identity, job.identified(Identifier()).labels.identity
    if wanted and found and (changes := found.changes_since(wanted)):
        raise EslError(f"a worker differs from the driver in {' and in '.join(changes)}")
    if absent := [needed for needed in pretrained_in(job.labels.settings) if not is_here(needed)]:
        from distributed import get_worker

        return Lacking(get_worker().address, absent)
    return attempt(job)


class Workers:
    """This process alone."""

    def results(self, jobs: Sequence[Job], start: Start) -> Iterator[tuple[Job, Outcome | Exception]]:
        """In the order in which they finish."""
        for job in jobs:
            yield job, attempt(job, start(job))


class Cluster(Workers):
    """Each job travels with its data, so a lost worker takes nothing with it that cannot be sent again."""

    def __init__(self, connect: Callable[[], Any], say: Callable[[str], None]) -> None:
        self._connect, self._say = connect, say
        self._client: Any = None
        self._was_empty = False

    def results(self, jobs: Sequence[Job], start: Start) -> Iterator[tuple[Job, Outcome | Exception]]:
        from distributed import KilledWorker

        # The longest go first, so that the other workers do not wait for one of those at the end.
        waiting = deque(sorted(jobs, key=lambda job: -job.estimated_work))
        running: dict[Any, Job] = {}
        done: SimpleQueue[Any] = SimpleQueue()

        def submit(job: Job, **placement: Any) -> None:
            # Dask warns of any large task, and a corpus is one.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                future = self._client.submit(attempt_on_worker, _Parcel(job), pure=False, **placement)
            running[future] = job
            future.add_done_callback(done.put)

        while waiting or running:
            # No more than can run at once, so that a run is marked as running only while it is.
            capacity = self._capacity()
            while waiting and len(running) < capacity:
                job = waiting.popleft()
                start(job)
                submit(job)
            try:
                future = done.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            try:
                result = future.result()
            except KilledWorker:
                result = EslError("it killed each worker that tried it, perhaps for want of memory")
            except Exception as error:
                self._capacity()
                raise EslError(f"the cluster cannot run jobs: {error}") from error
            job = running.pop(future)
            if not isinstance(result, Lacking):
                yield job, result
            elif fault := self._supply(result):
                yield job, fault
            else:
                submit(job, workers=[result.worker], allow_other_workers=True)

    def _supply(self, lacking: Lacking) -> EslError | None:
        """Send a worker what it lacks. Returns what went wrong, unless the worker has merely left."""
        try:
            for wanted in lacking.wanted:
                send_copy(self._client, lacking.worker, wanted)
        except EslError as error:
            return error
        except (OSError, KeyError) as error:
            self._capacity()
            if lacking.worker in self._client.nthreads():
                return EslError(f"a worker could not be sent {short_name(wanted)}: {error}")
        return None

    def _capacity(self) -> int:
        """How many jobs the cluster can run at once, just now."""
        self._client = self._client or self._connect()
        n_threads = None
        with suppress(OSError):
            n_threads = sum(self._client.nthreads().values()) if self._client.status == "running" else None
        if n_threads is None:
            raise EslError("the Dask scheduler was lost. Run the command again to do the remaining runs.")
        if n_threads == 0 and not self._was_empty:
            self._say("Waiting for the cluster's workers.")
        self._was_empty = n_threads == 0
        return n_threads


class _Parcel:
    """Arrives as the job, without Dask searching the job's vocabularies for tasks."""

    def __init__(self, job: Job) -> None:
        self.job = job

    def __reduce__(self) -> Any:
        return pickle.loads, (pickle.dumps(self.job),)


@contextmanager
def open_workers(
    n_jobs: int = 1, scheduler: str | None = None, say: Callable[[str], None] = print
) -> Iterator[Workers]:
    """A cluster is started or joined only once there is a job for it."""
    if n_jobs < 1:
        raise EslError(f"--jobs must be at least 1, not {n_jobs}")
    with ExitStack() as stack:

        def connect() -> Any:
            import dask
            from distributed import Client, LocalCluster

            stack.enter_context(dask.config.set(_LOCAL_CONFIG))
            logging.getLogger("distributed").setLevel(logging.CRITICAL)
            address: Any = scheduler or stack.enter_context(
                LocalCluster(
                    n_workers=n_jobs,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address="127.0.0.1:0",
                    scheduler_kwargs={"dashboard": False},
                    memory_limit=0,
                    silence_logs=logging.CRITICAL,
                    # Whoever can reach a scheduler can run code on it, other users of this machine included.
                    security=True,
                    protocol="tls",
                )
            )
            try:
                return stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
            except (OSError, ValueError) as error:
                raise EslError(f"no Dask scheduler answers at {scheduler}: {error}") from error

        yield Cluster(connect, say) if scheduler or n_jobs > 1 else Workers()
