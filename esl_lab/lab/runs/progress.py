"""Progress on standard error: bars on a terminal, and a line for each finished run anywhere."""

from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from esl_lab.learners.monitor import MAIN_STAGE, Epoch, Monitor

# Fewer are encoded in a few seconds.
_TOKENS_WORTH_A_LINE = 10_000


class Display(Monitor):
    """One bar for all the runs, and one for the epochs of a run in this process."""

    def __init__(self, quiet: bool = False) -> None:
        self.console = Console(
            stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False, soft_wrap=True
        )
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[detail]}", markup=False),
            TimeElapsedColumn(),
            console=self.console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=5,
            disable=quiet or not self.console.is_terminal,
        )
        self._all = self._bars.add_task("", visible=False, detail="")
        self._one = self._bars.add_task("", visible=False, detail="")
        self._done = self._total = self._epochs = 0
        self._title = ""

    def __enter__(self) -> Self:
        if not self._bars.disable:
            self._bars.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def say(self, message: str) -> None:
        self.console.print(message)

    def expect(self, description: str, total: int, done: int = 0) -> None:
        self._done, self._total = done, total
        self._bars.reset(
            self._all,
            total=total,
            completed=done,
            description=description,
            visible=total > 1,
            detail=f"{done}/{total}",
        )

    def run_started(self, title: str) -> None:
        self._title = title
        self._bars.reset(self._one, description=title, visible=True, detail="choosing templates")

    def run_ended(self, message: str) -> None:
        self._done += 1
        count = f"{self._done}/{self._total}"
        self._bars.update(self._all, completed=self._done, detail=count)
        self._bars.update(self._one, visible=False)
        self.say(f"[{count}] {message}" if self._total > 1 else message)

    def tokens_encoded(self, done: int, total: int) -> None:
        if done == 0 and total >= _TOKENS_WORTH_A_LINE and self._bars.disable:
            self.say(f"{self._title}: encoding {total:,} tokens, which are then cached")
        detail = f"encoding {done:,}/{total:,} tokens" if done < total else ""
        # A bar that filled up would stop its clock.
        self._bars.update(self._one, total=total + 1, completed=done, detail=detail)

    def stage_started(self, stage: str, epochs: int, n_examples: int) -> None:
        self._epochs = epochs
        title = (
            self._title if stage == MAIN_STAGE else f"{self._title}: {stage.removesuffix('/' + MAIN_STAGE)}"
        )
        self._bars.update(self._one, total=epochs * n_examples, completed=0, description=title, detail="")

    def examples_done(self, count: int) -> None:
        self._bars.advance(self._one, count)

    def epoch_finished(self, epoch: Epoch) -> None:
        score = "" if epoch.dev_score is None else f", dev {epoch.dev_score:.2f}"
        self._bars.update(self._one, detail=f"epoch {epoch.number}/{self._epochs}{score}")
