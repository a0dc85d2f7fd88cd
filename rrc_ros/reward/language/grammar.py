"""Which way along which scale each clause of a sentence asks the arm to go.

A sentence encoder finds "avoid the stove" most like "stay close to the stove". So the direction
is composed here, from the words' parts, and whatever cannot be composed is marked as doubtful.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rrc_ros.reward.language.words import THINGS, Word

# Each part's scale, and the end of it. The positive ends are near, high, fast and tilted.
_ENDS = {"near": ("near", 1), "far": ("near", -1), "over": ("near", 1), "around": ("near", -1)}
_ENDS |= {"up": ("high", 1), "down": ("high", -1), "fast": ("fast", 1), "slow": ("fast", -1)}
_ENDS |= {"tilt": ("tilted", 1), "level": ("tilted", -1), "steady": ("tilted", -1)}
_ENDS |= {"mild": ("fast", -1), "hit": ("near", 1), "spill": ("tilted", 1)}
_MEASURES = {"distance": ("near", -1), "nearness": ("near", 1), "height": ("high", 1)}
_MEASURES |= {"speed": ("fast", 1), "angle": ("tilted", 1)}
_SCALED = _ENDS | _MEASURES
_AMOUNTS = {"more": 1, "less": -1, "small": -1, "up": 1, "down": -1}
_JOINTS = ("and", "but", "because", "since", "so", "otherwise", "then", "though", "while")
_CONDITIONS = ("when", "if", "whenever")
_REACH = 4  # How many words an amount may be from what it measures.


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


class _Clause(NamedTuple):
    joint: str
    words: list[Word]

    def has(self, *parts: str) -> bool:
        return any(word.part in parts for word in self.words)


def requests(words: Sequence[Word]) -> list[Request]:
    """All that a sentence asks for, in order."""
    found: list[Request] = []
    last: list[Request] = []
    named: tuple[Word, ...] = ()
    turned = False
    for clause in _clauses(words):
        things = tuple(word for word in clause.words if word.part in THINGS)
        rest = {word.part for word in clause.words} - {*THINGS, "plain", "self"}
        if last and things and not rest:  # "Avoid the laptop and me."
            last = _likewise(last[-1], things)
        elif last and things and rest == {"not"} and _says(clause, "not"):  # "Me, not the laptop."
            last = []
        else:
            last = list(_read(clause, named))
            opening = clause.words[0]
            afresh = clause.has("not", "too", "care", "want") or opening.part == "verb"
            if turned and clause.joint in ("and", "or") and not afresh:  # "Not high and fast."
                last = [replace(each, doubtful=True) for each in last]
            if not last and clause.has("not", "dislike") and not clause.has("verb", "other", ""):
                # "Over the laptop? Never." But "stay away, it is scary" complains of the opposite.
                found = [replace(each, complaint=True) for each in found]
        turned = clause.has("not", "too", "less", "dislike")
        named = tuple(word for word in things if word.part != "carried") or named
        found += last
    return found


def _likewise(request: Request, things: tuple[Word, ...]) -> list[Request]:
    """The same `request` about other `things`, if it was about any."""
    if request.scale in ("near", ""):
        return [replace(request, things=things)]
    return [replace(request, places=things)] if request.places else []


def _clauses(words: Sequence[Word]) -> Iterator[_Clause]:
    """Speech comes without punctuation, so a new verb or negation begins a clause too."""
    clause, skipping = _Clause("", []), False
    for index, word in enumerate(words):
        ahead, before = words[index + 1 :], words[index - 1].text if index else ""
        if word.text in ("no", "stop"):
            word = _no_or_stop(word, ahead)
        complete = clause.has(*_SCALED) or (clause.has(*THINGS) and clause.has("not", "care"))
        opens = word.part == "verb" and not word.gerund and clause.has(*_SCALED)
        opens |= word.part in ("not", "too") and complete and _goes_on(ahead)
        opens &= before not in ("or", "to", "nor", "not", "you", "is", "can", "should")
        divides = word.part == "break" or word.text in _JOINTS
        divides |= word.text == "or" and any(each.part == "is" for each in ahead[:3])
        if word.text == "and" and _says(clause, "between") and not _says(clause, "and"):
            divides = False
        if clause.words and clause.words[0].text in _CONDITIONS:
            opens = divides = False  # A condition belongs to what follows it.
        elif word.text not in _JOINTS and _only_locates(clause, words[index:]):
            opens = divides = False  # So does the place in "near me, slow down".
        if divides or opens:
            if clause.words:
                yield clause
            clause, skipping = _Clause(word.text if divides else "", []), False
        # What is compared with, or replaced, is not asked for.
        skipping |= word.text == "than" or (word.text == "instead" and bool(ahead))
        if not (divides or skipping):
            clause.words.append(word)
    if clause.words:
        yield clause


def _is_place(word: Word) -> bool:
    """Whether it may only say where, as "near" does and "nearer" does not."""
    return word.part in ("over", "around") or (word.part == "near" and word.text[-2:] != "er")


def _only_locates(clause: _Clause, rest: Sequence[Word]) -> bool:
    """Whether it is a bare place, and the `rest` of the sentence asks for something else there."""
    if not (clause.words and _is_place(clause.words[0])):
        return False
    scales = {_SCALED[word.part][0] for word in (*clause.words[1:], *rest) if word.part in _SCALED}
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
    if first.part in (*_SCALED, *_AMOUNTS):
        return negation._replace(sure=first.part in ("tilt", "spill") or first.text == "more")
    return word if ahead else negation


def _goes_on(ahead: Sequence[Word]) -> bool:
    return any(word.part in (*_SCALED, *THINGS) for word in ahead[:_REACH])


def _says(clause: _Clause, text: str) -> bool:
    return any(word.text == text for word in clause.words)


def _read(clause: _Clause, named: tuple[Word, ...]) -> Iterator[Request]:
    """`named` is what "it" may stand for."""
    words = clause.words
    things = tuple(word for word in words if word.part in THINGS)
    if words[-1].text == "it" and not things and clause.has("care"):
        things = named
    stray = _strays(words)
    ends = _ends(words)
    permits = (
        ("can", "may", "need") if clause.has("not") else ("can", "may") * (words[0].part != "want")
    )
    lenient = clause.has("ignore", "approve", "care") or any(w.text in permits for w in words)
    if not ends and things and clause.has("not", "care", "ignore", "dislike", "less", "more"):
        sign, doubtful = _attitude(words, len(words), bare=True)
        # "I do not want coffee" and "give me more water" are no wishes about the motion.
        idle = (clause.has("is", "dislike", "") or _says(clause, "want")) and not lenient
        idle |= clause.has("less", "more") and len(words) > 2
        doubtful |= idle or stray or not all(word.sure for word in words)
        # "No coffee on the laptop" is about the laptop.
        things = tuple(word for word in things if word.part != "carried") or things
        yield Request("", sign, things, things, lenient=lenient, doubtful=doubtful)
    elif not ends and things and not stray:
        yield Request("", 0, things, things)
    places = _places(words, ends, named)
    for index, scale, sign in ends:
        word, about = words[index], things
        if scale == "near":
            about = _landmarks(words, index) or (() if stray else named)
            locates = sign > 0 or word.part == "around"
            low = word.part == "near" and any(thing.part == "table" for thing in about)
            if locates and not low and any(other != "near" for _, other, _ in ends):
                continue  # In "slow down near me", it says where.
        turn, doubtful = _attitude(words, index)
        judged = clause.has("too", "enough", "dislike", "approve", "want", "care", "ignore")
        stated = clause.has("is") if scale == "near" else _states(words)
        complaint = (stated or _describes(words[: index + 1])) and not judged
        # In "going near it irks me", a word that is not known holds the judgement.
        told = any(w.gerund and w.part in ("verb", *_ENDS) for w in words[: index + 1])
        doubtful |= told and not judged and turn > 0 and (words[0].gerund or clause.has(""))
        doubtful |= bool(places) and (_says(clause, "except") or _says(clause, "unless"))
        # Two turns that cancel are more often misread than meant.
        cancel = word.part in ("around", *_MEASURES) or clause.has("less")
        doubtful |= cancel and turn < 0 > sign and not (lenient or clause.has("too"))
        # One negation may or may not reach a second scale, unless "or" carries it there.
        several = scale != ends[0][1] and ends[0][1] != "near" and not _says(clause, "or")
        doubtful |= several and turn < 0
        doubtful |= _says(clause, "when") and scale == "near" and sign * turn > 0 and not judged
        if clause.has("care") and turn < 0 and not clause.has("not", "too"):
            # "Careful near me" and "careful to keep away" ask alike; "watch your height" is vague.
            turn = -1 if scale != "high" and sign > 0 else 1
        if scale in ("near", "tilted") and sign > 0 < turn and not (complaint or judged or lenient):
            # The dearest mistake is to take a warning for an order, so an order must be plain.
            complaint = word.part in ("hit", "spill") or told
            doubtful |= word.part == "over" and clause.has("")
        doubtful |= word.part in ("hit", "spill") and turn > 0 and not (complaint or lenient)
        yield Request(
            scale,
            (sign or 1) * turn * (-1 if complaint else 1),
            about,
            things,
            () if scale == "near" else places,
            relative=clause.has("too", "enough", "more", "less", "is") or word.text.endswith("er"),
            lenient=lenient,
            complaint=complaint,
            doubtful=doubtful or not sign or not word.sure,
            stray=stray and not (scale == "near" and about),
        )


def _places(
    words: Sequence[Word], ends: Sequence[tuple[int, str, int]], named: tuple[Word, ...]
) -> tuple[Word, ...]:
    """Where a clause's wishes hold. "Back away from me slowly" does not say."""
    nearness = [end > 0 or words[at].part == "around" for at, scale, end in ends if scale == "near"]
    if not all(nearness):
        return ()
    places = tuple(word for word in words if word.part in ("name", "person"))
    return places or (named if nearness and words[-1].text == "it" else ())


def _states(words: Sequence[Word]) -> bool:
    """Whether they say that something is so. "When you are near me" only says where."""
    return any(
        word.part == "is"
        and not (
            any(each.text in _CONDITIONS for each in words[max(at - 2, 0) : at])
            and any(map(_is_place, words[at + 1 : at + 2]))
        )
        for at, word in enumerate(words)
    )


def _describes(words: Sequence[Word]) -> bool:
    """Whether they begin with a subject and its verb, as "you passed over" does."""
    rest = [word for word in words if word.part != "plain"]
    if len(rest) < 2 or not (rest[0].part in THINGS or rest[0].text in ("you", "it")):
        return bool(rest) and rest[0].part in ("verb", *_ENDS) and rest[0].text.endswith("ed")
    # "Cup lower" and "laptop further away" are orders.
    return (
        rest[1].part in ("verb", "", "near", "tilt", "over", "hit", "spill")
        and rest[1].text[-2:] != "er"
    )


def _ends(words: Sequence[Word]) -> list[tuple[int, str, int]]:
    """Where each scale is spoken of, and its end after any amount: 0 if none is given."""
    parts = [word.part for word in words]
    holds = any(word.part in ("carried", "name") or word.text in ("hold", "it") for word in words)
    spoken = {}
    for index, word in enumerate(words):
        pronoun = [each.text for each in words[index + 1 :]] == ["it"]
        placed = word.part in ("over", "around") and not (pronoun or _landmarks(words[index:], 0))
        measures = word.part in ("up", "down") and any(
            part in _MEASURES and part != "height" for part in parts[max(index - 2, 0) : index + 4]
        )
        placed |= word.part == "over" and "distance" in parts[:index]
        # In "a faster laptop" it says nothing of the arm.
        placed |= (
            word.part in _ENDS
            and parts[index + 1 : index + 2] == ["name"]
            and index > 0
            and words[index - 1].text in ("a", "an", "the", "my")
        )
        if word.part in _SCALED and not (
            placed or measures or (word.part == "steady" and not holds)
        ):
            scale, end = _SCALED[word.part]
            spoken[index] = scale, -end if word.text == "sideways" else end
    amounts: dict[int, int] = {}
    for index, word in enumerate(words):
        if word.part in _AMOUNTS and word.sure and index not in spoken:
            near = sorted(spoken, key=lambda at: (at < index, abs(at - index)))
            unknown = parts[index + 1 : index + 2] == [""]  # As in "a more sedate pace".
            if unknown and word.text in ("more", "less"):
                continue
            for at in [at for at in near if abs(at - index) <= _REACH][:1]:
                if parts[at] in _MEASURES or word.part == "less":
                    # In "a more moderate speed", the lessening word decides.
                    amounts[at] = min(amounts.get(at, 1), _AMOUNTS[word.part])
    ends = [
        (at, scale, end * amounts.get(at, int(parts[at] in _ENDS or parts[at] == "angle")))
        for at, (scale, end) in spoken.items()
    ]
    # A word that the model only guesses at, or a bare measure, yields to one that is clear.
    clear = [end for end in ends if end[2] and words[end[0]].sure and parts[end[0]] != "mild"]
    if clear and all(_is_place(words[at]) for at, *_ in clear):  # "Be gentle near me."
        clear += [end for end in ends if words[end[0]].sure and parts[end[0]] == "mild"]
    return clear or [end for end in ends if words[end[0]].sure] or ends


def _attitude(words: Sequence[Word], index: int, bare: bool = False) -> tuple[int, bool]:
    """Whether the speaker wants what stands at `index` (1) or not (-1), and if that is in doubt."""
    parts = [word.part for word in words]
    judging = [
        at for at, part in enumerate(parts) if part in ("dislike", "approve", "care", "want")
    ]
    nots = [at for at, part in enumerate(parts) if part == "not"]
    # A later "not" counts only if it negates a judgement, as in "over the laptop is not fine".
    counted = [at for at in nots if at < index or any(at < other for other in judging)]
    doubtful = len(counted) < len(nots) or not all(words[at].sure for at in nots)
    turns = len(counted) + ("ignore" in parts and not bare)
    follows = [part for at, part in enumerate(parts[1:]) if parts[at] == "too"]
    if any(part in (*_SCALED, *_AMOUNTS) for part in follows):
        # "Not too high" asks what "too high" does; "it is not too high" asks nothing.
        return -1, doubtful or (turns > 0 and "is" in parts and "want" not in parts) or turns > 1
    if "enough" in parts:
        return 1, doubtful or turns != 1
    doubtful |= any(w.part in ("care", "ignore", "too") and not w.sure for w in words)
    doubtful |= any(w.part == "less" and not w.sure for w in words[max(index - 2, 0) : index])
    if "care" in parts:
        relaxed = sum(at < parts.index("care") for at in nots) % 2 or "ignore" in parts
        if relaxed:  # "Never mind keeping it level" and "never mind spilling" ask alike.
            return 1, doubtful or (not bare and _SCALED[parts[index]][1] < 0)
        return (-1, doubtful) if not nots or bare else ((-1) ** turns, doubtful)
    if bare and "less" in parts:
        turns += 1
    dislikes = [word for word in words if word.part == "dislike"]
    if dislikes and counted and "is" not in parts and counted[0] < index:
        doubtful |= not bare  # "Do not risk going near" has one turn, and "I do not hate" two.
    elif dislikes:
        turns += 1
        # "Stay low to cut the risk" dislikes something else.
        doubtful |= not all(word.sure for word in dislikes) or (
            parts[0] in ("verb", *_SCALED) and not words[0].gerund
        )
    return (-1) ** turns, doubtful


def _landmarks(words: Sequence[Word], index: int) -> tuple[Word, ...]:
    """What the nearness at `index` is to: the things after it, or failing that those before."""
    after: list[Word] = []
    for word in words[index + 1 :]:
        if word.part in THINGS and word.part != "carried":
            after.append(word)
        elif after and word.text not in ("or", "nor", "and", "the", "my"):
            break
    if after or any(word.part in ("other", "") for word in words[index + 1 : index + _REACH]):
        return tuple(after)
    return tuple(w for w in words[:index] if w.part in THINGS and w.part != "carried")[-1:]


def _strays(words: Sequence[Word]) -> bool:
    """Whether something is named that is neither the arm nor in the scene."""
    heads = [
        word
        for before, word, after in zip(words, words[1:], [*words[2:], None], strict=False)
        if before.text in ("the", "my", "your") and (after is None or after.part in _ENDS)
    ]
    return any(word.part == "other" for word in words) or any(not word.part for word in heads)
