"""From text to words, each with the part that it plays."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rrc_ros.reward.language.encoder import Encoder
from rrc_ros.settings import read_yaml

THINGS = ("name", "person", "table", "carried")
"""The parts of words that stand for something in the scene."""

_OPPOSITES = {"up": "down", "fast": "slow", "tilt": "level", "more": "less"}
_OPPOSITES |= {b: a for a, b in _OPPOSITES.items()}

# Cosines between single words, under the default model.
_SAME, _SYNONYM, _RELATED, _MARGIN = 0.68, 0.56, 0.45, 0.1
# The model finds these too unlike to be sure of.
_SAME_THING = (
    "laptop computer pc notebook keyboard screen electronics",
    "stove hob cooker cooktop burner hotplate",
    "sink basin",
    "bin trash",
    "fridge refrigerator",
)


class Word(NamedTuple):
    """A word, or the several words of a name.

    Attributes:
        part: A key of `lexicon.yaml`; "name"; "break" for punctuation; or "" if unknown.
        names: What it may stand for, if it is a name.
        sure: False if it is only related to what it is taken for.
    """

    text: str
    part: str
    names: tuple[str, ...] = ()
    sure: bool = True

    @property
    def gerund(self) -> bool:
        """Whether it is a verb's form in -ing."""
        return bool(re.search("[aeiouy].*ing$", self.text))


def plain(text: str) -> str:
    """In lower case, with single spaces, and with a comma for any punctuation that divides."""
    text = unicodedata.normalize("NFKC", re.sub("[’`´]", "'", text)).casefold()
    text = re.sub(r"(?<!\bit)(?<!that)(?<!what)(?<!let)'s\b|'", "", text)
    text = re.sub(r"[,.;:!?—–\n]+| - ", " , ", text.replace("&", " and "))
    return " ".join(re.findall(r"[^\W_]+|,", text)).strip(", ")


def tagged(text: str, names: Mapping[str, Word], encoder: Encoder | None) -> list[Word]:
    """The words of `text`. `names` are the scene's own, by their `plain` phrases."""
    spelled = " ".join(_respelled(word, names, encoder) for word in plain(text).split())
    held: list[Word] = []

    def hold(match: re.Match[str]) -> str:  # No idiom may touch a name, such as "low shelf".
        held.append(names[match[1]])
        return f"#{len(held) - 1}"

    if names:
        longest_first = "|".join(sorted(names, key=len, reverse=True))
        spelled = re.sub(rf"\b({longest_first})s?\b", hold, spelled)
    for pattern, replacement in _idioms().items():
        spelled = " ".join(re.sub(pattern, replacement, spelled).split())
    words = [
        held[int(word[1:])] if word[0] == "#" else _word(word, names, encoder)
        for word in spelled.split()
    ]
    # In "my work computer", the first noun only qualifies the second.
    pairs = zip(words, [*words[1:], Word("", "")], strict=True)
    return [w for w, then in pairs if not (w.part in THINGS and not w.sure and then.part in THINGS)]


def other_names(name: str) -> Iterator[str]:
    """What else people call a thing of that `name`, or the part of it that they mind."""
    return (word for group in map(str.split, _SAME_THING) if name in group for word in group)


def part_of(word: str) -> str:
    """As the lexicon has it, or ""."""
    return "break" if word == "," else "plain" if word.isdigit() else _lexicon().get(word, "")


def _word(text: str, names: Mapping[str, Word], encoder: Encoder | None) -> Word:
    part = part_of(text)
    if part or encoder is None:
        return Word(text, part)
    anchors = list(names.values())
    anchors += [Word(stem, part) for stem, part in _stems().items() if part not in ("plain", "is")]
    likeness = encoder([each.text for each in anchors]) @ encoder([text])[0]
    best = anchors[int(np.argmax(likeness))]
    alike = float(likeness.max())
    least = _RELATED if best.part in THINGS else _SAME if best.part == "not" else _SYNONYM
    if alike < least or best.part in ("approve", "want"):  # No guess may license anything.
        return Word(text, "")
    if best.part in (*THINGS, "other", "self", "verb"):
        return best._replace(text=text, sure=alike >= _SYNONYM)
    # Opposites are alike to such a model, as "open" is to "close". So a guess at which way the
    # person means is only asked about, unless it is all but the same word.
    rivals = likeness[[each.part == _OPPOSITES.get(best.part) for each in anchors]]
    sure = len(rivals) and alike >= max(_SAME, rivals.max() + _MARGIN)
    return best._replace(text=text, sure=bool(sure))


def _respelled(word: str, names: Mapping[str, object], encoder: Encoder | None) -> str:
    """A known word that is one slip away from `word`, if that is no word itself."""
    own = [part for name in names for part in name.split()]
    idioms = _idiom_words()
    if len(word) < 3 or word in own or word in idioms or part_of(word):
        return word
    if encoder is None or encoder.knows(word):  # Without a vocabulary, "lover" may be "lower".
        return word
    slips = set(_slips(word))
    near = [each for each in (*own, "dont", *_lexicon(), *idioms) if each in slips]
    # A slip of a word that matters is the worse one to miss, and seldom in the first letter.
    near.sort(key=lambda each: (sorted(each) != sorted(word), each[0] != word[0]))
    return near[0] if near else word


def _slips(word: str) -> Iterator[str]:
    for index in range(len(word) + 1):
        head, tail = word[:index], word[index:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in "abcdefghijklmnopqrstuvwxyz":
            yield from (head + letter + tail, head + letter + tail[1:])


@cache
def _idioms() -> dict[str, str]:
    return dict(read_yaml(Path(__file__).with_name("idioms.yaml")))


@cache
def _idiom_words() -> tuple[str, ...]:
    contractions = "dont doesnt didnt isnt arent wasnt shouldnt mustnt neednt"
    patterns = " ".join([contractions, *_idioms()]).replace(r"\b", " ")
    return tuple(re.findall(r"(?<![\\a-z])[a-z]{3,}(?![\\a-z(])", patterns))  # No mere stems.


@cache
def _stems() -> dict[str, str]:
    parts = read_yaml(Path(__file__).with_name("lexicon.yaml"))
    return {stem: part for part, stems in reversed(parts.items()) for stem in stems.split()}


@cache
def _lexicon() -> dict[str, str]:
    """The part of each stem, and of its regular forms."""
    forms: dict[str, str] = {}
    for stem, part in _stems().items():
        if part not in ("plain", "is", "person") and len(stem) > 2:
            roots = stem, stem.removesuffix("e"), stem + stem[-1], re.sub("y$", "i", stem)
            endings = ("s", "es", "ed", "ing", "er", "est", "ly", "en", "ion", "ment")
            forms |= {root + ending: part for root in roots for ending in endings}
    forms |= {"going": "verb", "goes": "verb", "closed": "other", "lately": "plain"}
    forms |= dict.fromkeys(("clearly", "highly", "largely", "shortly", "likely"), "plain")
    forms |= dict.fromkeys(("awfully", "terribly"), "plain")
    return _stems() | forms | _stems()
