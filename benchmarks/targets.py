"""The speed targets.

A target is judged by CPU time. Wall time means something only on an idle machine.
"""

from collections.abc import Iterator

from benchmarks.defaults import trained
from benchmarks.inputs import SMALL, Bench, splits_of
from benchmarks.measuring import Process, esl, esl_once
from benchmarks.pages import Row, Table
from benchmarks.tagging import DEFAULTS, contests, results_of


def _met(measured: float, target: float) -> str:
    return "yes" if measured <= target else "**no**"


def _row(what: str, process: Process, target: float) -> Row:
    times = {"CPU, s": process.seconds, "wall, s": process.wall_seconds, "peak, MB": process.megabytes}
    return {"what": what, **times, "target, s": target, "met": _met(process.seconds, target)}


def _starting(bench: Bench) -> Iterator[Row]:
    yield _row("`esl --help`", esl("--help", passes=bench.passes), 0.3)
    for task, corpus in bench.corpora.items():
        sentence = bench.write(f"{task}.sentence", splits_of(corpus).dev.select([1]))
        process = esl("predict", trained(bench, task)[0], sentence, passes=bench.passes)
        yield _row(f"`esl predict`, one sentence, {task}", process, 1.2)


def _training(bench: Bench, task: str) -> list[object]:
    return ["train", task, bench.files(task, SMALL[task]).train, "-o", bench.folder / "target.esl"]


def _first_runs(bench: Bench) -> Iterator[Row]:
    for task in bench.corpora:
        home = bench.folder / f"first-{task}"
        empty_cache = {} if bench.quick else {"NUMBA_CACHE_DIR": home / "kernels"}
        process = esl_once(*_training(bench, task), ESL_HOME=home, **empty_cache)
        yield _row(task, process, 50 if task == "parse" else 30) | {
            "says that it compiles": "yes" if process.announced_compiling else "no"
        }


def _tracking(bench: Bench) -> Row:
    # The first run has made this store.
    arguments, home = _training(bench, "chunk"), bench.folder / "first-chunk"
    tracked, untracked = (
        esl(*arguments, option, passes=bench.passes, ESL_HOME=home) for option in ("--track", "--no-track")
    )
    share = tracked._replace(
        seconds=tracked.seconds - untracked.seconds,
        wall_seconds=tracked.wall_seconds - untracked.wall_seconds,
        megabytes=tracked.megabytes - untracked.megabytes,
    )
    return _row("tracking's share", share, 2)


def _loaded_taggers(bench: Bench) -> Iterator[Row]:
    for contest in contests(bench):
        results = results_of(bench, contest)
        peer, ours = next(iter(results.values())), results[DEFAULTS]
        yield {
            "task": contest.task,
            "`Model.tag`, µs": ours.one_sentence,
            "python-crfsuite, µs": peer.one_sentence,
            "the same on ready features, µs": peer.on_ready_features,
            "met": _met(ours.one_sentence, peer.one_sentence),
        }


def measure(bench: Bench) -> Iterator[Table]:
    yield Table(
        "Starting",
        list(_starting(bench)),
        "Whole processes, the best of three. The models are the default ones, trained on whole corpora.",
    )
    yield Table(
        "The first run",
        list(_first_runs(bench)),
        "`esl train` on the small input of `matrix`, with an empty kernel cache and a new MLflow store.",
    )
    yield Table(
        "Tracking",
        [_tracking(bench)],
        "`esl train chunk` with a store that exists, less the same with `--no-track`; the best of three.",
    )
    yield Table(
        "One sentence through a loaded tagger",
        list(_loaded_taggers(bench)),
        f"The mean over the {bench.held_out} sentences, from token strings. Our models are the default ones.",
    )
