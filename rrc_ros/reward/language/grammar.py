"""Which way along which scale each clause of a sentence asks the arm to go.

A sentence encoder finds "avoid the stove" most like "stay close to the stove". So the direction
is composed here, from the words' parts, and whatever cannot be composed is marked as doubtful.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rrc_ros.reward.language.clauses import Clause, clauses
from rrc_ros.reward.language.scales import (
    ENDS,
    MEASURES,
    TWO_SIDED,
    End,
    ends_in,
    landmarks,
)
from rrc_ros.reward.language.stance import (
    attitude,
    describes,
    is_chat,
    is_hearsay,
    permits,
    reproaches,
    states,
    threatens,
)
from rrc_ros.reward.language.words import THINGS, Word


@dataclass(frozen=True)
class Request:
    """What one clause asks for.

    Attributes:
        scale: "near", "high", "fast" or "tilted"; or "" for a thing that is only named.
        sign: 1 for more of that, -1 for less, and 0 if it does not say.
        things: What nearness is to, or else what the clause names.
        named: All that the clause names.
        places: Where it is to hold, as in "slow down near me". With none, everywhere.
        relative: It compares with what the arm does now, as "lower" and "too high" do.
        lenient: It permits, and does not demand.
        complaint: The clause only describes, and is taken to ask for the opposite.
        doubtful: The sign may be wrong.
        stray: The clause is about something that is not in the scene.
    """

    scale: str
    sign: int
    things: tuple[Word, ...] = ()
    named: tuple[Word, ...] = ()
    places: tuple[Word, ...] = ()
    relative: bool = False
    lenient: bool = False
    complaint: bool = False
    doubtful: bool = False
    stray: bool = False


def requests(words: Sequence[Word]) -> list[Request]:
    """All that a sentence asks for, in order."""
    found: list[Request] = []
    last: list[Request] = []
    named: tuple[Word, ...] = ()
    turned = unspent = False
    retracted = 0
    for clause in clauses(words):
        things = tuple(word for word in clause.words if word.part in THINGS)
        retracted = len(found) if clause.joint == "oops" else retracted
        rest = {word.part for word in clause.words} - {*THINGS, "plain", "self"}
        if last and things and not rest:  # "Avoid the laptop and me."
            last = _likewise(last[-1], things)
        elif last and things and rest == {"not"} and clause.says("not"):  # "Me, not the laptop."
            last = []
        else:
            last = list(_read(clause, named))
            opening = clause.words[0]
            afresh = clause.has("not", "too", "care", "want", "is") or opening.part in (
                "verb",
                "more",
            )
            if turned and clause.joint in ("and", "or") and not afresh:  # "Not high and fast."
                last = [replace(each, doubtful=True) for each in last]
            if unspent:  # "Do not, whatever happens, go over it."
                last = [replace(each, complaint=True) for each in last]
            objects = clause.has("not", "dislike") and not clause.has("verb", "other", "")
            if (objects and not (last or turned)) or threatens(clause):
                # "Over the laptop? Never." But "stay away, it is scary" complains of the opposite.
                found = [replace(each, complaint=True) for each in found]
        unspent = not last and (unspent or clause.words[-1].part == "not")
        turned = clause.has("not", "too", "less", "dislike")
        named = tuple(word for word in things if word.part != "carried") or named
        found += last
    revised = {each.scale for each in found[retracted:]}
    return [each for each in found[:retracted] if each.scale not in revised] + found[retracted:]


def _likewise(request: Request, things: tuple[Word, ...]) -> list[Request]:
    """The same `request` about other `things`, if it was about any."""
    if request.scale in ("near", ""):
        return [replace(request, things=things)]
    return [replace(request, places=things)] if request.places else []


def _read(clause: Clause, named: tuple[Word, ...]) -> Iterator[Request]:
    """`named` is what "it" may stand for."""
    words = clause.words
    things = tuple(word for word in words if word.part in THINGS)
    if words[-1].text == "it" and not things and (clause.has("care") or _avoids_it(words)):
        things = named
    stray, ends = _strays(words), ends_in(words)
    if not ends and things and clause.has("not", "care", "ignore", "dislike", "less", "more"):
        yield _about(clause, things, stray)
    elif not ends and things and not stray:
        yield Request("", 0, things, things)
    places, carried = _places(words, ends, named), clause.has("carried")
    for end in ends:
        word, about = words[end.at], things
        if end.scale == "near":
            about = landmarks(words, end.at) or (() if stray else named)
            locates = end.sign > 0 or word.part == "around"
            low = word.part == "near" and any(thing.part == "table" for thing in about)
            if locates and not low and any(other.scale != "near" for other in ends):
                continue  # In "slow down near me", it says where.
        request = _along(clause, end, ends[0].scale)
        doubtful = bool(places) and clause.says("except", "unless")
        # "Above the table" may ask for either.
        doubtful |= word.part == "over" and any(thing.part == "table" for thing in about)
        yield replace(
            request,
            things=about,
            named=things,
            places=() if end.scale == "near" else places,
            doubtful=doubtful or request.doubtful,
            stray=stray
            and not (about if end.scale == "near" else end.scale == "tilted" and carried),
        )


def _about(clause: Clause, things: tuple[Word, ...], stray: bool) -> Request:
    """What is asked of `things` with no scale, as in "mind the laptop"."""
    words, lenient = clause.words, permits(clause)
    sign, doubtful = attitude(words, len(words), bare=True)
    # "I do not want coffee" and "give me more water" are no wishes about the motion.
    idle = clause.has("is", "dislike", "") or clause.says("want") or words[0].text == "i"
    idle = (idle and not lenient) or (clause.has("less", "more") and len(words) > 2)
    if sign > 0 and reproaches(clause):
        sign, lenient, idle = -1, False, False
    doubtful |= idle or is_hearsay(words) or stray or not all(word.sure for word in words)
    # "No coffee on the laptop" is about the laptop.
    things = tuple(word for word in things if word.part != "carried") or things
    return Request("", sign, things, things, lenient=lenient, doubtful=doubtful)


def _along(clause: Clause, end: End, first: str) -> Request:
    """Which way is asked for along that `end`'s scale, in a clause whose `first` may be another."""
    words, lenient, (index, scale, sign) = clause.words, permits(clause), end
    word, (turn, doubtful) = words[index], attitude(words, index)
    judged = clause.has("too", "enough", "dislike", "approve", "want", "care", "ignore")
    stated = clause.has("is") if scale == "near" else states(words)
    why = words[0].text == "why" and not clause.has("too", "enough")
    described = (stated or describes(words[: index + 1])) and not judged
    complaint = why or described or (turn < 0 and reproaches(clause))
    # In "going near it irks me", a word that is not known holds the judgement.
    told = any(w.gerund and w.part in ("verb", *ENDS) for w in words[: index + 1])
    doubtful |= told and not judged and turn > 0 and (words[0].gerund or clause.has(""))
    # Two turns that cancel are more often misread than meant.
    cancel = word.part in ("around", *MEASURES) or clause.has("less")
    doubtful |= cancel and turn < 0 > sign and not (lenient or clause.has("too"))
    # One negation may or may not reach a second scale, unless "or" carries it there.
    doubtful |= turn < 0 and first not in (scale, "near") and not clause.says("or")
    doubtful |= clause.says("when") and scale == "near" and sign * turn > 0 and not judged
    if clause.has("care") and turn < 0 and not clause.has("not", "too"):
        # "Careful near me" and "careful to keep away" ask alike; "watch your height" is vague.
        turn = -1 if scale != "high" and sign > 0 else 1
    if scale not in TWO_SIDED and sign > 0 < turn and not (complaint or judged or lenient):
        # The dearest mistake is to take a warning for an order, so an order must be plain.
        complaint = word.part in ("hit", "spill") or told
        bare = word.part == "over" or word.text in ("near", "close")
        doubtful |= bare and not (complaint or clause.has("verb", "more"))
        doubtful |= word.part == "over" and clause.has("")
    if (scale in TWO_SIDED or sign * turn > 0) and not (complaint or clause.has("too")):
        doubtful |= is_hearsay(words[:index])
    doubtful |= word.part in ("hit", "spill") and turn > 0 and not (complaint or lenient)
    return Request(
        scale,
        (sign or 1) * turn * (-1 if complaint else 1),
        relative=clause.has("too", "enough", "more", "less", "is") or word.text.endswith("er"),
        lenient=lenient,
        complaint=complaint and not (why and scale in TWO_SIDED),
        doubtful=doubtful or not (sign and word.sure) or is_chat(clause, index),
    )


def _avoids_it(words: Sequence[Word]) -> bool:
    return len(words) > 1 and words[-2].part == "not" and words[-2].text != "not"


def _places(
    words: Sequence[Word], ends: Sequence[End], named: tuple[Word, ...]
) -> tuple[Word, ...]:
    """Where a clause's wishes hold. "Back away from me slowly" does not say."""
    nearness = [end > 0 or words[at].part == "around" for at, scale, end in ends if scale == "near"]
    if not all(nearness):
        return ()
    places = tuple(word for word in words if word.part in ("name", "person"))
    return places or (named if nearness and words[-1].text == "it" else ())


def _strays(words: Sequence[Word]) -> bool:
    """Whether something is named that is neither the arm nor in the scene."""
    heads = [
        word
        for before, word, after in zip(words, words[1:], [*words[2:], None], strict=False)
        if before.text in ("the", "my", "your") and (after is None or after.part in ENDS)
    ]
    return any(word.part == "other" for word in words) or any(not word.part for word in heads)
