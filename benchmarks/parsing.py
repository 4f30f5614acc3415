"""The parser's speed and memory: `python benchmarks/parsing.py [CORPUS]`.

Each order trains a labelled parser for 10 epochs with its pruner and EFG, in a process of its own, and parses
sentences that it has not seen. Times are CPU seconds on one core, with the kernels already compiled.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from esl_lab import Corpus, Model
from esl_lab.corpus.catalogue import load_corpus


def measure(name: str, order: int) -> str:
    splits = load_corpus(name)
    train = Corpus.concat([splits.train, splits.dev]) if name == "conllx_portuguese" else splits.train
    Model("parse", order=order).fit(train.select(range(20))).predict(train.select(range(20)))
    began = time.process_time()
    model = Model("parse", order=order, learner={"epochs": 10}).fit(train)
    training = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    unseen = splits.test if name == "conllx_portuguese" else splits.dev
    parsing = float("inf")
    for _ in range(3):
        began = time.process_time()
        model.predict(unseen)
        parsing = min(parsing, time.process_time() - began)
    return (
        f"| {order} | {train.n_tokens:,} | {training:.0f} | {peak:,.0f} | {unseen.n_tokens / parsing:,.0f} |"
    )


if __name__ == "__main__":
    corpus = sys.argv[1] if len(sys.argv) > 1 else "conllx_portuguese"
    print("| order | training tokens | training, s | peak, MB | parsing, tokens/s |\n" + "| --- " * 5 + "|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for line in pool.map(measure, [corpus] * 2, [1, 2]):
            print(line, flush=True)
