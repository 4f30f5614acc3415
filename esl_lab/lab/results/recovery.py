"""Finding a spec's finished runs in MLflow, for a result file that is written without training."""

from dataclasses import replace

from esl_lab.lab.runs.jobs import Job
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.runs.predictions import prediction_records
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.version1 import released_key
from esl_lab.lab.specs import Spec
from esl_lab.lab.tracking.tracker import Tracker


def finished_runs(spec: Spec) -> list[RunRecord]:
    """The tracked runs with the spec's settings and data: this library's, or else the latest other's.

    Other tools' predictions are not tracked, and so are scored again.
    """
    tracker = Tracker(spec.name)
    runs = tracker.store.search([tracker.experiment_id], "attributes.status = 'FINISHED'")
    code_hashes = list(dict.fromkeys(run.data.tags.get("code_hash", "") for run in runs))

    def find(job: Job) -> RunRecord | None:
        if record := tracker.earlier_run(job):
            return record
        for code_hash in code_hashes:
            identity = job.labels.identity and replace(job.labels.identity, behaviour=code_hash)
            as_it_was = replace(job, labels=replace(job.labels, identity=identity))
            if record := tracker.find(as_it_was.key) or tracker.find(released_key(job, code_hash)):
                return job.labelled(record)
        return None

    return [record for job in plan_jobs(spec) if (record := find(job))] + prediction_records(spec)
