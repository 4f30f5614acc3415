"""Every sh, python and yaml block of the README and the manual, taken from the page itself.

A page's blocks run in order, in a folder of small synthetic files, with no mirror and no downloads.
The tutorial and the guides that bring their own data run as they are written, in an empty folder.
"""

import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from docs.generate.picture import ROWS
from esl_lab import Model, plugins, read_corpus
from esl_lab.corpus.catalogue import MissingCorpus
from esl_lab.lab.identity.probe_corpus import probe_text
from esl_lab.lab.identity.probe_vectors import vector_file
from esl_lab.lab.reports.layout import LAYOUT_FILE, Layout, project_layout
from esl_lab.lab.runner import run_spec
from esl_lab.lab.runs.execution import execute
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.specs import load_spec, load_specs
from esl_lab.lab.specs.yaml_text import dump_yaml

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SELF_CONTAINED = ["tutorial", "guides/study", "guides/templates", "guides/own-structure"]
SLOW = [
    "studies",
    "filtering-ranking",
    "coreference",
    "parsing",
    "tagging",
    "guides/own-data",
    "guides/reproduce",
]
UV_RUN = re.compile(r"^uv run (--no-dev )?")

# What is not run here, by a pattern of its text. An `esl` command's options are still checked.
NOT_RUN = {
    r"^pytest": "it is this suite",
    r"^pip install|^uv sync": "it downloads packages; .ci/check-install installs the wheel",
    r"python -m benchmarks": "they take minutes; tests/test_benchmarks.py runs their quick mode",
    r"^dvc |^ESL_JOBS=\d+ dvc ": "tests/lab/results/test_pipeline.py runs the pipelines on tiny specs",
    r"^cd \w+ && dvc repro": "tests/lab/projects/test_projects.py runs a new project's pipeline",
    r"^esl ui": "a server, which tests/lab/tracking/test_faults.py starts",
    r"^esl notebooks": "a server; tests/docs/test_notebooks.py runs the notebooks",
    r"^dask |--scheduler": "a cluster, which tests/lab/runs/test_cluster.py starts",
    r"encoder=": "it downloads a large model; tests/pretrained/test_encoder.py runs a small one",
    r"^esl fingerprints": "it runs every probe, as tests/lab/identity/test_behaviour.py does",
    r"SLURMCluster": "it needs a SLURM queue",
    r"@plugins\.|ESL_PLUGINS|pairs\.txt|align\.esl": "tests/test_extending.py runs it",
}
# Which kind of file each task's examples get, under any of these names.
LAYOUT_OF = {
    "chunk": "chunks",
    "pos": "tags",
    "clause": "clauses",
    "parse": "treebank",
    "coref": "treebank",
    "quote": "stories",
    "lemma": "treebank",
}
FILE_NAMES = ("train", "dev", "test", "new", "gold", "a", "b")
TASK_OF_PAGE = {
    "coreference": "coref",
    "quotations": "quote",
    "filtering-ranking": "clause",
    "lemmas": "lemma",
    "parsing": "parse",
}
PLACEHOLDERS = {"MODEL": "given.esl", "FILE": "dev.txt", "SPEC": "conllx.yaml"}
# Added to `esl run` and `esl tune`, whose full length would show nothing more.
SHORTER = ["--set", "seeds=0", "--set", "learner.epochs=1", "--set", "train_sentences=60"]


def text_for(task, name):
    """Training and development files have stories of their own. The others hold the test's."""
    first = {"train": 0, "dev": 3}.get(name, 6)
    return probe_text(LAYOUT_OF[task], range(first, first + 3))


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```(sh|python|yaml)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def name_of(page):
    return page.relative_to(ROOT).with_suffix("").as_posix().removeprefix("docs/")


def is_excused(text):
    return any(re.search(pattern, text) for pattern in NOT_RUN)


class Reader:
    """Someone who follows one page, and has the files that it takes for granted."""

    def __init__(self, page, esl):
        self.esl, self.task = esl, TASK_OF_PAGE.get(page.stem, "chunk")
        Path("pyproject.toml").touch()
        shutil.copytree(ROOT / "experiments", "experiments")
        self.give_files(self.task)
        for lexicon in ("clusters.txt", "cities.txt"):
            Path(lexicon).write_text("Alder\n")
        Path("story.txt").write_text("Tom saw the dog. It barked.\n")
        words = read_corpus("train.txt")
        with vector_file(words) as vectors:
            shutil.copy(vectors, "vectors.txt")
        Path("conllx.yaml").write_text("task: parse\ncorpus: conllx_portuguese\n")
        dev = read_corpus("dev.txt")
        self.names = {"dev": dev, "model": Model(self.task, learner={"epochs": 2}).fit(dev)}
        self.names["model"].save("given.esl")

    def give_files(self, task):
        for name in FILE_NAMES:
            for suffix in ("txt", "conllu"):
                Path(f"{name}.{suffix}").write_text(text_for(task, name))

    def filled_in(self, text):
        if "RUN_ID" in text:
            (run,) = run_spec(load_spec("sample", SHORTER[1::2]).only(["manual"]), quiet=True).records
            text = text.replace("RUN_ID", run.run_id)
        return re.sub(rf"\b({'|'.join(PLACEHOLDERS)})\b", lambda found: PLACEHOLDERS[found[0]], text)

    def sh(self, block):
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.split(UV_RUN.sub("", line), comments=True)
            if words and not is_excused(" ".join(words)):
                self.command(line)
            elif words[:1] == ["esl"]:
                assert self.esl(*words[1:], "--help").status == 0, line

    def command(self, line):
        program, *words = shlex.split(self.filled_in(UV_RUN.sub("", line)), comments=True)
        assert program == "esl", f"teach this test to run {line!r}, or give it a reason in NOT_RUN"
        words, target = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
        if words[0] == "train" and words[1] != self.task:
            self.give_files(words[1])
        done = self.esl(*words, *SHORTER * (words[0] in ("run", "tune")))
        if done.status:
            assert self.needs_a_corpus(words, done.err), f"{line}\n{done.err}"
        elif target:
            Path(target).write_text(done.out, encoding="utf-8")

    def needs_a_corpus(self, words, message):
        """Whether the command's only fault is a real corpus that is not here, and it says so."""
        if words[0] not in ("run", "tune", "reproduce"):
            return False
        overrides = [value for option, value in pairwise(words) if option == "--set"]
        with pytest.raises(MissingCorpus) as missing:
            plan_jobs(load_spec(words[1], overrides))
        return str(missing.value) in message

    def python(self, block):
        if is_excused(block):
            compile(block, "example", "exec")
        else:
            exec(self.filled_in(block), self.names)

    def yaml(self, block):
        """A spec or a part of one. Each of its systems is trained, on a small file in its corpus's place."""
        if block.startswith(f"# {LAYOUT_FILE}"):
            Path(LAYOUT_FILE).write_text(block)
            assert project_layout(Path()) != Layout()
            return
        values = {"task": self.task} | YAML(typ="safe").load(block)
        Path("block.yaml").write_text(dump_yaml({"corpus": {"train": "train.txt"}} | values))
        spec = load_specs("block.yaml")[0]
        if spec.entry or "corpus" not in values:
            self.give_files(spec.task)
            values["corpus"] = {"train": "train.txt"}
        else:
            for name in (*spec.corpus.train, *spec.corpus.dev, *spec.corpus.test):
                Path(name).parent.mkdir(exist_ok=True)
                Path(name).write_text(text_for(spec.task, Path(name).stem))
        if numeric := values.get("numeric"):
            values["columns"] = ["word", *numeric, "chunk"]
            Path("train.txt").write_text(f"Alder{' 1.5' * len(numeric)} B-NP\n\n" * 10)
        Path("block.yaml").write_text(dump_yaml(values))
        for job in plan_jobs(load_spec("block.yaml", ["seeds=0", "learner.epochs=1"])):
            assert execute(job).record.dev is not None
        self.give_files(self.task)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=name_of(page), marks=[pytest.mark.slow] if name_of(page) in SLOW else [])
        for page in PAGES
        if blocks_of(page) and name_of(page) not in SELF_CONTAINED
    ],
)
def test_a_pages_examples_work(page, esl, tmp_path, shared_home, monkeypatch):
    if page.stem == "raw-text":
        pytest.importorskip("spacy")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ESL_DATA_MIRROR", raising=False)
    # The manual's MLflow example names the store by its default place, and sets this variable.
    Path(".esl").symlink_to(shared_home)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "")
    monkeypatch.setattr("mlflow.tracking._tracking_service.utils._tracking_uri", None)
    reader = Reader(page, esl)
    for language, block in blocks_of(page):
        getattr(reader, language)(block)


@pytest.mark.slow
@pytest.mark.parametrize("name", SELF_CONTAINED)
def test_a_lesson_works_as_written_in_an_empty_folder(name, esl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ESL_DATA_MIRROR", raising=False)
    monkeypatch.setattr(plugins, "TASKS", {})
    page, names, printed = ROOT / f"docs/{name}.md", {}, ""
    for language, block in blocks_of(page):
        if language == "python":
            exec(block, names)
        elif language == "yaml":
            Path(block.splitlines()[0].removeprefix("# ")).write_text(block)
        else:
            for program, *words in map(shlex.split, block.splitlines()):
                if program == "cd":
                    monkeypatch.chdir(*words)
                    # The tutorial has entered its project. Further seeds would only take time.
                    spec = Path("experiments/train.yaml")
                    spec.write_text(spec.read_text().replace("seeds: [0, 1, 2]", "seeds: [0]"))
                else:
                    done = esl(*words)
                    assert (program, done.status) == ("esl", 0), done.err
                    printed += done.out
    if name == "tutorial":
        # Its figures may differ between processors, but its story must hold.
        assert len(re.findall(r"^(?:manual|kernel) .* behind ", printed, re.MULTILINE)) == 4
        assert re.search(r"^word.lower\[-2\] word.lower\[-1\] +# gain", printed, re.MULTILINE)
        assert all(Path("reports", file).is_file() for file in ("report.html", "specs/train.tex"))


def test_the_picture_of_efg_shows_the_rows_of_the_worked_example():
    text = (ROOT / "docs/methods.md").read_text(encoding="utf-8")
    assert all(f'"{" ".join(column)}".split()' in text for column in zip(*ROWS, strict=True))


def test_the_readme_lists_every_page():
    listed = re.findall(
        r"\]\((docs/[^)#]*)\)", (ROOT / "README.md").read_text("utf-8").partition("## Manual")[2]
    )
    assert sorted(ROOT / path for path in listed) == PAGES[1:]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_pages_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
