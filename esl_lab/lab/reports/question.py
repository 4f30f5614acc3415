"""The report's answer to the thesis's question, in sentences, tables and a forest plot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator, StrMethodFormatter, SymmetricalLogLocator

from esl_lab.lab.figures.canvas import BLUE, GREY, RED, Picture, styled
from esl_lab.lab.reports.duels import (
    AHEAD,
    BASELINES,
    BEHIND,
    LEVEL,
    MORE_RESAMPLES,
    SMALL_P,
    VERDICTS,
    Duel,
    duels,
)
from esl_lab.lab.reports.markup import Table
from esl_lab.lab.results.contrasts import INTERVAL_NOTE
from esl_lab.lab.results.systems import Result
from esl_lab.metrics.significance import CONFIDENCE

TITLE = "Does EFG beat manual templates and kernels?"
AS_PUBLISHED = "efg_published"
_MARK = "†"
_COLOURS = {AHEAD: BLUE, LEVEL: GREY, BEHIND: RED}


@dataclass(frozen=True)
class Answer:
    sentences: list[str]
    svg: str
    table: Table
    as_published: Table | None
    """The same for EFG without our changes, where it was run."""

    @property
    def tables(self) -> list[Table]:
        return [table for table in (self.table, self.as_published) if table]


def answer(results: Sequence[Result]) -> Answer | None:
    ours, original = duels(results), duels(results, AS_PUBLISHED)
    if not ours:
        return None
    sentences = list(_summary(ours))
    if fair := [duel for duel in original if duel.is_tuned_equally]:
        sentences.append(
            f"EFG as published, without our changes and with equal tuning, is {_tally(fair)}. "
            "The baselines keep whatever of our changes helps them, such as dropout."
        )
    return Answer(
        sentences,
        plot_duels(ours).to_svg(),
        _table("efg_minus_baselines", "EFG minus each baseline", ours),
        _table("efg_as_published", "EFG as published minus each baseline", original) if original else None,
    )


def _tally(group: Sequence[Duel]) -> str:
    ahead, level, behind = (sum(duel.verdict == verdict for duel in group) for verdict in VERDICTS)
    comparisons = f"{len(group)} comparison" + "s" * (len(group) > 1)
    return f"ahead in {ahead} of {comparisons}, level in {level} and behind in {behind}"


def _span(values: Sequence[float], form: str) -> str:
    return " to ".join(dict.fromkeys(format(value, form) for value in (min(values), max(values))))


def _wins_and_losses(group: Sequence[Duel], with_baseline: bool = False) -> Iterator[str]:
    def gap(duel: Duel) -> str:
        return f"{duel.difference.points:+.2f}" + f" against {BASELINES[duel.baseline.kind]}" * with_baseline

    for verdict in (AHEAD, BEHIND):
        if named := [f"{duel.label} ({gap(duel)})" for duel in group if duel.verdict == verdict]:
            yield f"It is {verdict} on {'; '.join(named)}."


def _outcomes(group: Sequence[Duel]) -> Iterator[str]:
    yield from _wins_and_losses(group)
    if points := [duel.difference.points for duel in group if duel.verdict == LEVEL]:
        yield f"Where it is level, the difference is {_span(points, '+.2f')}."


def _costs(group: Sequence[Duel]) -> Iterator[str]:
    for cost, found in (
        ("training time", [duel.time_ratio for duel in group]),
        ("number of active features", [duel.feature_ratio for duel in group]),
    ):
        if ratios := [ratio for ratio in found if ratio]:
            spread = f" at the median, in a range of {_span(ratios, '.2f')}" * (len(ratios) > 1)
            yield f"Its {cost} is {median(ratios):.2f} times the baseline's{spread}."


def _summary(found: Sequence[Duel]) -> Iterator[str]:
    for kind, name in BASELINES.items():
        if fair := [duel for duel in found if duel.is_tuned_equally and duel.baseline.kind == kind]:
            opening = f"Against {name}, with equal tuning, EFG is {_tally(fair)}."
            yield " ".join([opening, *_outcomes(fair), *_costs(fair)])
    if rest := [duel for duel in found if not duel.is_tuned_equally]:
        opening = f"Untuned or tuned unequally ({_MARK}), which is weaker evidence, EFG is {_tally(rest)}."
        yield " ".join([opening, *_wins_and_losses(rest, with_baseline=True)])


def _p_text(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def _cells(duel: Duel) -> dict[tuple[str, str], str]:
    sides, mark = (duel.efg, duel.baseline), f" {_MARK}" * (not duel.is_tuned_equally)
    both, ratio = "EFG / baseline", "EFG ÷ baseline"
    return {
        ("", "Comparison"): duel.label,
        ("", "Baseline"): duel.baseline.kind,
        ("", "Metric"): duel.efg.metric,
        ("", "Difference"): duel.difference.interval_text,
        ("", "p"): _p_text(duel.difference.p_value),
        ("", "Holm's p"): _p_text(duel.adjusted_p),
        ("", "EFG is"): duel.verdict + mark,
        (both, "trials"): " / ".join(str(side.trials) for side in sides),
        (both, "runs"): " / ".join(str(len(side.runs)) for side in sides),
        (both, "templates"): " / ".join(f"{side.n_templates:,}" for side in sides),
        (ratio, "time"): f"{duel.time_ratio:.2f}" if duel.time_ratio else "",
        (ratio, "features"): f"{duel.feature_ratio:.2f}" if duel.feature_ratio else "",
        ("", "Data"): duel.efg.runs[0].data_status,
        ("", "Gold inputs"): ", ".join(duel.efg.runs[0].gold_inputs),
    }


def _table(name: str, title: str, found: Sequence[Duel]) -> Table:
    rows = [_cells(duel) for duel in found]
    notes = [
        f"{INTERVAL_NOTE} They cover the choice of test data, not of seeds. A p under {SMALL_P} is drawn "
        f"again from {MORE_RESAMPLES:,} samples.",
        f"EFG is ahead or behind where Holm's p, which allows for every row of this table, is under "
        f"{1 - CONFIDENCE:.2f}. Level means that no difference was shown; the interval, which is not "
        "adjusted, says how large one could be.",
        "Time is training time, with the choice of templates. Features are those with a weight at the "
        "best epoch.",
    ]
    if not all(duel.is_tuned_equally for duel in found):
        notes.append(f"{_MARK} Untuned, or with unequal numbers of trials.")
    return Table.of_cells(name, title, rows, notes)


@styled
def plot_duels(found: Sequence[Duel]) -> Picture:
    """A panel for each baseline, with a row for each task, corpus and variant."""
    labels = {(duel.result.name, duel.efg.key): duel.label for duel in found}
    places = {key: place for place, key in enumerate(labels)}
    kinds = [kind for kind in BASELINES if any(duel.baseline.kind == kind for duel in found)]
    picture = Picture((3 + 3.8 * len(kinds), 1.3 + 0.22 * len(labels)), layout="constrained")
    panels = picture.subplots(1, len(kinds), sharex=True, sharey=True, squeeze=False)[0]
    for duel in found:
        axes, place = panels[kinds.index(duel.baseline.kind)], places[duel.result.name, duel.efg.key]
        colour = _COLOURS[duel.verdict]
        axes.plot([duel.difference.low, duel.difference.high], [place, place], color=colour)
        face = colour if duel.is_tuned_equally else "white"
        axes.plot(duel.difference.points, place, "o", color=colour, markerfacecolor=face, markersize=5)
    for axes, kind in zip(panels, kinds, strict=True):
        _rule(axes, f"EFG minus {BASELINES[kind]}")
    panels[0].set_yticks(range(len(labels)), list(labels.values()))
    panels[0].set_ylim(len(labels) - 0.4, -0.6)
    keys = [Line2D([], [], marker="o", color=colour, label=verdict) for verdict, colour in _COLOURS.items()]
    keys.append(Line2D([], [], marker="o", color=GREY, markerfacecolor="white", label="without equal tuning"))
    picture.legend(handles=keys, loc="outside lower center", ncols=len(keys), title="after Holm's adjustment")
    return picture


def _rule(axes: Axes, title: str) -> None:
    # Taggers differ by hundredths of a point, and coreference systems by whole ones.
    axes.set_xscale("symlog", linthresh=0.1, linscale=0.4)
    axes.xaxis.set_major_locator(SymmetricalLogLocator(base=10, linthresh=0.1))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.axvline(0, color="#374151", linewidth=0.8, zorder=1)
    axes.set(title=title, xlabel=f"points, with a {CONFIDENCE:.0%} interval (log scale beyond ±0.1)")
    axes.tick_params(axis="y", length=0)
    axes.grid()
