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
# Idioms and contractions, in the order in which they are replaced by plainer words.
_PHRASES = {
    r"\b(why (do|ca|wo)nt|cant|couldnt|wont|wouldnt) (you|we|it)\b|\bwhy not\b": "please",
    r"\b(dont|do not|never) (forget|fail|hesitate) to\b|\bfeel free to\b": "please",
    r"\b(would|do) you mind\b|\bif you (dont mind|can|could)\b|\bhow about\b": "please",
    r"\b(dont|do not|wouldnt|wont) mind (if|when|you|it|\w+ing)\b": r"fine \2",
    r"\bno (problem|worries)\b": "fine",
    r"\bnever ?mind\b|\bwho cares\b": "ignore",
    r"\b(do you (really )?(have|need) to|must you)\b": "why",
    r"\b(is|are|was|were|do|does|did|should|must|would|could|need|have)nt\b": r"\1 not",
    r"\b(cant|wont|no longer|no way)\b": "not",
    r"\bno need\b|\bnot have to\b": "not need",
    r"\b(youre|theyre|thats|youll|itll|your(?= \w+ing\b| too))\b": "it is",
    r"\bwhere (im|i)\b.*": "me",
    r"\bim\b": "i am",
    r"(^|, |\b(when|if|because|think|but|and|no) )its\b": r"\1it is",
    r"\bi (need|want) (more )*(room|space)$": "away from me",
    r"\b(nope|nah)\b": "no",
    r"\bcut\w* (across|over|through)\b": "going over",
    r"\b(keep|stop) (.{1,30}?) from (\w+ing)\b": r"not \3 \2",
    r"\bno (hurry|rush)\b": "slow",
    r"\bslow it down\b": "slow",
    r"\bfor (my (taste|liking)|comfort)\b|\ba (single )?drop\b(?= spil)": "",
    r"\bsome (distance|space|room)\b": r"more \1",
    r"\bfine tun\w+": "adjust",
    r"\bid\b": "i would",
    r"\b(you|it) (keeps?|kept) (\w+ing)\b": r"\1 is \3",
    r"\bmore or less\b|\bat (least|all)\b|\bfor (me|us)\b|\b(right|straight) away\b": "",
    r"\b(far|way) (too|more|less|\w+er)\b": r"\2",
    r"\bto (close(?! (the|in|that))|near|far|high|low|fast|slow(?! \w)|much)\b": r"too \1",
    r"\bso (close|near|far|high|low|fast|slow|quick|much|tilted)": r"too \1",
    r"\b(a )?(little|tiny|small|wee) (bit|touch)\b|\ba (little|touch|tad)\b": "",
    r"\btoo little\b": "too small",
    r"\b(makes?|making|made) me\b": "",
    r"\b(scar|frighten|bother|annoy|startl|worr|freak|upset)\w* me\b": "scary",
    r"\b(back (off|up|away)|(step|stay|move|stand|get|keep|pull) back|out of|off limits)\b": "away",
    r"\b(leave|leaving) (.{1,30}?) alone\b": r"avoid \2",
    r"\b(keep|maintain|keeping) ((a|your|some|good|safe|the) )*distance\b": "keep away",
    r"\bin my (personal )?(face|space|way)\b|\bmy personal space\b": "near me",
    r"\bmy (head|hands?|arms?|eyes?|body|chest|lap|space|way|side)\b": "me",
    r"\b(next|up) to\b|\bon top of\b|\bclose up\b": "near",
    r"\bclose the\b": "reduce the",
    r"\b(just|barely) (above|over|off)\b": "near",
    r"\blook out\b": "beware",
    r"\btake (it easy|your time)\b|\b(ease (up|off)|easy does it)\b": "slow",
    r"\b(pick|step) (up the|it up)\b": "raise",
    r"\b(right (side|way) up|straight up|(facing|pointing) up(wards?)?)\b": "upright",
    r"\bupside down\b": "tilted",
    r"\b(high|low)(er)? level\b": r"\1\2",
    r"\b(slow\w*|hurry|calm|straighten|shut|whats|give|hold) (up|down)\b": r"\1",
    r"\b(further|farther) (up|down|towards?|over|to)\b": r"more \2",
    r"\b(spill|drop|lose|spilling) (a|one|any) drop\b": "spill",
    r"\bdrop(ping)? (the|my|it)\b(?! .*\b(down|lower|speed|height))": "throw the",
}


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
    for pattern, replacement in _PHRASES.items():
        spelled = re.sub(pattern, replacement, spelled)
    words = [
        held[int(word[1:])] if word[0] == "#" else _word(word, names, encoder)
        for word in spelled.split()
    ]
    # In "my work computer", the first noun only qualifies the second.
    pairs = zip(words, [*words[1:], Word("", "")], strict=True)
    return [w for w, then in pairs if not (w.part in THINGS and not w.sure and then.part in THINGS)]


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
def _idiom_words() -> tuple[str, ...]:
    contractions = "dont doesnt didnt isnt arent wasnt shouldnt mustnt neednt"
    return tuple(
        re.findall(r"(?<!\\)[a-z]{3,}", " ".join([contractions, *_PHRASES]).replace(r"\b", " "))
    )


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
    return _stems() | forms | _stems()
