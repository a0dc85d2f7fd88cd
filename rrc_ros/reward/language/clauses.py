"""Where a sentence divides into clauses, each of which may ask for something."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rrc_ros.reward.language.scales import (
    AMOUNTS,
    ENDS,
    REACH,
    SCALED,
    is_place,
)
from rrc_ros.reward.language.words import THINGS, Word

_JOINTS = ("and", "but", "because", "since", "so", "otherwise", "then", "though", "while")
CONDITIONS = ("when", "if", "whenever")
FORETELLING = ("will", "might", "could", "would")
_LEADING_ON = (*CONDITIONS, "that", "like", "think", "how", "where", "as", "until", "sure")


class Clause(NamedTuple):
    """Some `words`, and the `joint` that divides them from those before, if any."""

    joint: str
    words: list[Word]

    def has(self, *parts: str) -> bool:
        """Whether some word plays one of these `parts`."""
        return any(word.part in parts for word in self.words)

    def says(self, *texts: str) -> bool:
        """Whether it has one of these very words."""
        return any(word.text in texts for word in self.words)


def clauses(words: Sequence[Word]) -> Iterator[Clause]:
    """Speech comes without punctuation, so a new verb or negation begins a clause too."""
    clause, skipping = Clause("", []), False
    for index, word in enumerate(words):
        ahead, before = words[index + 1 :], words[index - 1].text if index else ""
        if word.text in ("no", "stop"):
            word = _no_or_stop(word, ahead)
        opens = _opens(clause, before, word, ahead)
        divides = word.part in ("break", "oops") or word.text in _JOINTS
        divides |= word.text == "or" and any(each.part == "is" for each in ahead[:3])
        if word.text == "and" and clause.says("between") and not clause.says("and"):
            divides = False
        if _is_condition(clause) and word.text != "so":
            opens = divides = False  # It belongs to what follows it.
        elif word.text not in _JOINTS and _only_locates(clause, words[index:]):
            opens = divides = False  # So does the place in "near me, slow down".
        if divides or opens:
            if clause.words:
                yield clause
            retracts = clause.joint == "oops" and not clause.words
            clause = Clause("oops" if retracts else word.text if divides else "", [])
            skipping = False
        # What is compared with, or replaced, is not asked for.
        skipping |= word.text == "than" or (word.text == "instead" and bool(ahead))
        if not (divides or skipping):
            clause.words.append(word)
    if clause.words:
        yield clause


def _opens(clause: Clause, before: str, word: Word, ahead: Sequence[Word]) -> bool:
    """Whether `word` begins another clause, though nothing divides it from this one."""
    if before in ("or", "to", "nor", "not", "you", "is", "can", "should"):
        return False
    asked = clause.has(*SCALED)
    about = THINGS if word.part != "too" else ("name", "person", "table")
    complete = asked or (clause.has(*about) and clause.has("not", "care"))
    if word.part in ("not", "too"):
        return complete and _goes_on(ahead)
    if word.text in ("its", "youre"):
        return complete and before not in _LEADING_ON
    if word.part in ENDS and clause.has("too"):  # "Too low raise it."
        scale, end = ENDS[word.part]
        return any(ENDS.get(each.part) == (scale, -end) for each in clause.words[-1:])
    polite = word.text in ("can", "could", "would") and [w.text for w in ahead[:1]] == ["you"]
    return asked and (polite or (word.part == "verb" and not word.gerund))


def _is_condition(clause: Clause) -> bool:
    """Whether it is one that has not yet said what would follow."""
    begun = bool(clause.words) and clause.words[0].text in CONDITIONS
    return begun and not clause.says(*FORETELLING)


def _only_locates(clause: Clause, rest: Sequence[Word]) -> bool:
    """Whether it is a bare place, and the `rest` of the sentence asks for something else there."""
    if not (clause.words and is_place(clause.words[0])):
        return False
    scales = {SCALED[word.part][0] for word in (*clause.words[1:], *rest) if word.part in SCALED}
    bare = all(word.part in (*THINGS, "plain", "break") for word in clause.words[1:])
    return bare and bool(scales) and "near" not in scales


def _no_or_stop(word: Word, ahead: Sequence[Word]) -> Word:
    """ "No tilting" negates, "no keep it level" does not, and "no lower" may do either."""
    first = ahead[0] if ahead else Word("", "break")
    negation = word._replace(part="not")
    if first.gerund or first.text == "from":
        return negation
    if word.text == "stop":
        later = first.part in (*THINGS, "plain", "self") and any(w.text == "from" for w in ahead)
        return negation if later else word
    if first.part in (*SCALED, *AMOUNTS):
        return negation._replace(sure=first.part in ("tilt", "spill") or first.text == "more")
    return word if ahead else negation


def _goes_on(ahead: Sequence[Word]) -> bool:
    return any(word.part in (*SCALED, *THINGS) for word in ahead[:REACH])
