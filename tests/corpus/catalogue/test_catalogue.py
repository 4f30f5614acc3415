import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from esl_lab import EslError
from esl_lab.corpus.catalogue import (
    CORPORA,
    Archive,
    Files,
    MissingCorpus,
    Source,
    cross_validation,
    find_entry,
    load_corpus,
)
from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.formats import read_corpus
from esl_lab.corpus.schemes import read_spans

TEXT = b"He PRP B-NP\nran VBD B-VP\n\n"
SHA256 = hashlib.sha256(TEXT).hexdigest()


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("ESL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ESL_DATA_MIRROR", str(tmp_path / "mirror"))
    (tmp_path / "mirror" / "toy").mkdir(parents=True)
    return Files("toy")


@pytest.fixture
def site(tmp_path):
    """A folder, its address, and the paths that have been asked for."""
    folder, asked = tmp_path / "site", []
    folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield folder, f"http://127.0.0.1:{server.server_port}", asked
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(files, site):
    folder, address, asked = site
    (folder / "a.txt").write_bytes(TEXT)
    source = Source("a.txt", f"{address}/a.txt", SHA256)
    assert files.read(source) == files.read(source) == (files.cache / "a.txt").read_bytes() == TEXT
    assert asked == ["/a.txt"]


def test_the_mirror_comes_first_and_may_be_gzipped(files, site):
    _, address, asked = site
    (files.folders[0] / "a.txt.gz").write_bytes(gzip.compress(TEXT))
    assert files.read(Source("a.txt", f"{address}/a.txt", SHA256)) == TEXT
    assert not asked
    assert not files.cache.exists()


def test_a_damaged_mirror_file_is_named_passed_over_and_left_alone(files, site, capsys):
    folder, address, _ = site
    (folder / "a.txt").write_bytes(TEXT)
    damaged = files.folders[0] / "a.txt.gz"
    damaged.write_bytes(gzip.compress(TEXT, mtime=0)[:-9])
    assert files.read(Source("a.txt", f"{address}/a.txt", SHA256)) == TEXT
    assert str(damaged) in capsys.readouterr().err
    assert damaged.read_bytes() == gzip.compress(TEXT, mtime=0)[:-9]


@pytest.mark.parametrize(("served", "cause"), [(b"<html>Sign in</html>", "checksum"), (None, "HTTP 404")])
def test_a_bad_download_never_enters_the_cache(files, site, served, cause):
    folder, address, _ = site
    if served:
        (folder / "a.txt").write_bytes(served)
    with pytest.raises(MissingCorpus, match=cause):
        files.read(Source("a.txt", f"{address}/a.txt", SHA256))
    assert not files.cache.exists()


def test_offline_the_message_says_which_file_to_put_where(files, free_port):
    source = Source("a.txt", f"http://127.0.0.1:{free_port}/a.txt", SHA256)
    with pytest.raises(MissingCorpus) as error:
        files.read(source)
    assert str(error.value).endswith(f"Get {source.url} and save it as {files.cache / 'a.txt'}")
    files.cache.mkdir(parents=True)
    (files.cache / "a.txt").write_bytes(TEXT)
    assert files.read(source) == TEXT


def test_an_archive_may_be_repacked_and_writes_nothing_that_it_holds(files, site, tmp_path):
    folder, address, _ = site
    with tarfile.open(folder / "a.tgz", "w:gz") as tar:
        for name in ("top/data/a.txt", "../../escaped", str(tmp_path / "absolute")):
            member = tarfile.TarInfo(name)
            member.size = len(TEXT)
            tar.addfile(member, io.BytesIO(TEXT))
        link = tarfile.TarInfo("top/data/b.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        tar.addfile(link)
    listing = hashlib.sha256(f"{SHA256}  data/a.txt\n".encode()).hexdigest()
    archive = Archive("a.tgz", f"{address}/a.tgz", listing, members=r"data/\w+\.txt")
    assert files.read(archive) == {"data/a.txt": TEXT}
    assert {path for path in tmp_path.rglob("*") if not path.is_dir()} == {
        folder / "a.tgz",
        files.cache / "a.tgz",
    }

    with zipfile.ZipFile(files.cache / "a.tgz", "w") as zipped:
        zipped.writestr("other-top/data/a.txt", TEXT)
    (folder / "a.tgz").unlink()
    assert files.read(archive) == {"data/a.txt": TEXT}


def test_a_licensed_corpus_says_how_to_supply_it(files, tmp_path, esl):
    with pytest.raises(MissingCorpus, match=r"corpus-globocom.*path='FOLDER'"):
        load_corpus("globoquotes")
    places = {row["name"]: row["where"] for row in esl("data", "list", "--json").json}
    assert (places["globoquotes"], places["conllx_portuguese"]) == ("supply it", "download")


def test_a_shared_file_is_downloaded_once_for_all_its_corpora(files, site):
    folder, address, asked = site
    (folder / "a.txt").write_bytes(TEXT)
    source = Source("a.txt", f"{address}/a.txt", SHA256, folder="toy")
    assert Files("derived").read(source) == files.read(source) == (files.cache / "a.txt").read_bytes()
    assert asked == ["/a.txt"]


def test_the_shared_tasks_own_files_take_the_place_of_the_stand_in(files, tmp_path):
    with pytest.raises(MissingCorpus, match=r"does not hold .* portuguese_bosque_train\.conll"):
        load_corpus("conllx_portuguese", tmp_path)
    sentence = "1\tSim\tsim\tadv\tadv\t_\t0\tUTT\t_\t_\n\n"
    for part, size in {"train": 20, "test": 3}.items():
        (tmp_path / f"portuguese_bosque_{part}.conll").write_text(sentence * size)
    splits = load_corpus("conllx_portuguese", tmp_path)
    assert [len(part) for part in splits.parts().values()] == [18, 2, 3]
    assert splits.status == "stand-in"


@pytest.mark.parametrize(
    ("name", "status", "train", "test", "n_tags"),
    [
        ("conll2000", "exact", (8936, 211727), (2012, 47377), 44),
        ("bosque_chunks", "stand-in", (7493, 171941), (1872, 41631), 46),
        ("conll2001", "exact", (8936 + 2012, 211727 + 47377), (1671, 40039), 46),
        ("mac_morpho", "exact", (44233, 1007672), (9141, 213794), 44),
        ("mac_morpho_v3", "not in the papers", (37948 + 1997, 728497 + 38881), (9987, 178373), 26),
        ("brown", "other split", (47005, 945171), (10335, 216021), 182),
        ("ud_portuguese_bosque", "stand-in", (7018 + 1172, 171776 + 28447), (1167, 27604), 17),
        ("ud_english_ewt", "not in the papers", (12544 + 2001, 204577 + 25147), (2077, 25094), 17),
    ],
)
def test_real_corpora_have_their_documented_sizes(mirror, name, status, train, test, n_tags):
    mirror(name)
    splits = load_corpus(name)
    assert splits.status == status
    assert (len(splits.train) + len(splits.dev), splits.train.n_tokens + splits.dev.n_tokens) == train
    assert (len(splits.test), splits.test.n_tokens) == test
    assert len({tag for part in splits.parts().values() for tag in part["pos"].values}) == n_tags


@pytest.mark.parametrize(
    ("name", "train", "dev"),
    [
        ("wnut17", (3394, 62730, 1975), (1009, 15733, 836)),
        ("uner_portuguese", (7018, 171776, 8101), (1172, 28447, 1401)),
    ],
)
@pytest.mark.filterwarnings("error")
def test_entity_corpora_have_their_documented_sizes_and_only_words_to_read(mirror, name, train, dev):
    mirror(name)
    splits = load_corpus(name)
    for part, sizes in ((splits.train, train), (splits.dev, dev)):
        assert list(part.columns) == ["word", "entity"]
        assert (len(part), part.n_tokens, len(read_spans(part["entity"], part.offsets))) == sizes


def test_every_entry_is_described():
    for name in CORPORA:
        entry = find_entry(name)
        assert entry.name == name
        assert all([entry.title, entry.licence, entry.citation, entry.split, entry.tasks])
        assert all(len(source.sha256) == 64 for source in entry.sources)
    with pytest.raises(EslError, match="Did you mean 'conll2000'"):
        find_entry("conll_2000")


def test_cross_validation_tests_each_sentence_once_and_never_trains_on_it():
    corpus = synthetic_chunks(53)
    tested = []
    for fold in range(5):
        parts = [part.sentences("word") for part in cross_validation(corpus, 5, fold).parts().values()]
        assert sorted(sentence for part in parts for sentence in part) == sorted(corpus.sentences("word"))
        tested += parts[2]
    assert tested == corpus.sentences("word")


def test_an_exported_corpus_reads_back_the_same_and_replaces_nothing(esl, tmp_path):
    assert esl("data", "export", "sample", tmp_path).status == 0
    for part, corpus in load_corpus("sample").parts().items():
        assert read_corpus(tmp_path / f"{part}.txt").fingerprint == corpus.fingerprint
    (tmp_path / "dev.txt").write_text("mine")
    assert "dev.txt exists" in esl("data", "export", "sample", tmp_path).err
    assert (tmp_path / "dev.txt").read_text() == "mine"


def test_data_commands_describe_the_sample(esl):
    assert "Synthetic" in esl("data").out
    assert "licence: MIT" in esl("data", "show", "sample").out
    assert "train 1,500 sentences" in esl("data", "fetch", "sample").out
