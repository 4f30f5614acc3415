"""The identity of a spec's studies, for the DVC stage that tunes it."""

from esl_lab.corpus.catalogue import MissingCorpus
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.run import Identifier
from esl_lab.lab.results.pipeline_inputs import MISSING
from esl_lab.lab.runs.splits import SplitLoader
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.loading import locating
from esl_lab.lab.studies.space import space_of
from esl_lab.lab.studies.trials import TrialPlan


def tuning_inputs_of(spec: Spec) -> dict[str, str]:
    """Hashes of all that the spec's tuned settings depend on. The corpus is fetched if need be."""
    try:
        splits = SplitLoader().tuning_splits(spec)
    except MissingCorpus:
        return {"corpus": MISSING}
    identifier, studies = Identifier(), []
    for system in spec.declared:
        if n_trials := system.options.tune.trials:
            with locating(spec.layers, system.key):
                plan = TrialPlan(spec, system, space_of(system, spec.path.parent), splits, identifier)
            studies.append((system.key, plan.key, n_trials))
    return {
        "corpus": identifier.corpus_hash(spec.task, splits.train, splits.dev),
        "studies": digest_of(studies),
    }
