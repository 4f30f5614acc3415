"""Small made-up stories, written in each format that the document tasks read."""

import random
from dataclasses import dataclass, field

import pytest

from esl_lab.corpus.formats import parse_corpus

# A man's names, a woman's, their pronouns, a verb, a speech verb, a thing, and some words to say.
WORDS = {
    "en": ("Tom Ben Sam", "Eva Ida Zoe", "he she", "saw", "said", "boat lamp door", "come here now please"),
    "zh": ("张伟 王强 李军", "李娜 王芳 刘敏", "他 她", "看见", "说", "船 灯 门", "请 快 过 来"),
    "ar": (
        "خالد عمر سامي",
        "ليلى مريم هند",
        "هُوَ#huwa هِيَ#hiya",
        "رأى",
        "قال",
        "قارب مصباح باب",
        "تعال هنا الآن",
    ),
}
UNIVERSAL = {"NNP": "PROPN", "PRP": "PRON", "VBD": "VERB", "NN": "NOUN", ".": "PUNCT", "UH": "INTJ"}
CHINESE = {"NNP": "NR", "PRP": "PN", "VBD": "VV"}


@dataclass
class Stories:
    """Each document is a list of sentences of (word, tag, entity or None, quote cell)."""

    language: str = "en"
    n_documents: int = 12
    seed: int = 0
    documents: list = field(default_factory=list)

    def __post_init__(self):
        draw = random.Random(self.seed)
        men, women, pronouns, (saw,), (said,), things, talk = (
            words.split() for words in WORDS[self.language]
        )
        for _ in range(self.n_documents):
            names, sentences = (draw.choice(men), draw.choice(women)), []
            for number, thing in enumerate(draw.sample(things, 3)):
                who = number % 2 if number else draw.randrange(2)
                ending = [(saw, "VBD", None, "-"), (thing, "NN", None, "-"), (".", ".", None, "-")]
                sentences.append([(names[who], "NNP", who, "-"), *ending])
                speech = [(word, "UH", None, "-") for word in draw.sample(talk, draw.randint(1, 3))]
                quote = [
                    ("“", ".", None, f"(quote:q{number}"),
                    *speech,
                    ("”", ".", None, f"quote:q{number})"),
                ]
                tag = [(pronouns[who], "PRP", who, f"(author:q{number})"), (said, "VBD", None, "-")]
                sentences.append([*draw.choice([quote + tag, tag + quote]), (".", ".", None, "-")])
            self.documents.append(sentences)

    def _text(self, opening, line, closing=""):
        return "".join(
            opening.format(number)
            + "".join(
                "".join(line(place, sentence, *token) + "\n" for place, token in enumerate(sentence)) + "\n"
                for sentence in sentences
            )
            + closing
            for number, sentences in enumerate(self.documents)
        )

    def conll2012(self):
        def line(place, sentence, word, tag, entity, quote):
            tree = "(NP*)" if tag in ("NNP", "PRP", "NN") else "*"
            tree = "(TOP(S" * (place == 0) + tree + "))" * (place == len(sentence) - 1)
            ner, arguments = "(PERSON)" if tag == "NNP" else "*", ["*"] * (len(sentence) % 3)
            tag = CHINESE.get(tag, tag) if self.language == "zh" else tag
            cells = ["story", "0", str(place), word, tag, tree, "-", "-", "-", "-", ner, *arguments]
            return "   ".join([*cells, "-" if entity is None else f"({entity})"])

        return self._text("#begin document (story{}); part 000\n", line, "#end document\n")

    def conllu(self):
        def line(place, sentence, word, tag, entity, quote):
            verb = [token[1] for token in sentence].index("VBD")
            relation = {"VBD": "root", "NN": "obj", ".": "punct", "UH": "ccomp"}.get(tag, "nsubj")
            misc = "Note=x" if entity is None else f"Entity=({entity}-person)|Note=x"
            head = 0 if place == verb else verb + 1
            return f"{place + 1}\t{word}\t{word}\t{UNIVERSAL[tag]}\t{tag}\t_\t{head}\t{relation}\t_\t{misc}"

        return self._text("# newdoc id = story{}\n", line)

    def named(self):
        def line(place, sentence, word, tag, entity, quote):
            return f"{word}\t{'-' if entity is None else f'({entity})'}\t{quote}"

        return "#columns word coref quote\n" + self._text("-DOCSTART-\n\n", line)

    def corpus(self, kind):
        return parse_corpus(getattr(self, kind)(), "stories")


@pytest.fixture(scope="session")
def stories():
    return Stories
