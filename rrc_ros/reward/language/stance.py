"""What a speaker does with a clause: order, forbid, allow, complain, or merely talk."""

from __future__ import annotations

from collections.abc import Sequence

from rrc_ros.reward.language.clauses import CONDITIONS, FORETELLING, Clause
from rrc_ros.reward.language.scales import (
    AMOUNTS,
    ENDS,
    MEASURES,
    SCALED,
    TWO_SIDED,
    is_place,
)
from rrc_ros.reward.language.words import THINGS, Word

_EVERYDAY = ("up", "down", "high", "low", "fast", "slow", "quick")  # They have many other uses.
_YOU = ("you", "youre")
_SUBJECTS = (*_YOU, "it", "its")


def attitude(words: Sequence[Word], index: int, bare: bool = False) -> tuple[int, bool]:
    """Whether the speaker wants what stands at `index` (1) or not (-1), and if that is in doubt."""
    parts = [word.part for word in words]
    judging = [
        at for at, part in enumerate(parts) if part in ("dislike", "approve", "care", "want")
    ]
    nots = [at for at, part in enumerate(parts) if part == "not"]
    # A later "not" counts only if it negates a judgement, as in "over the laptop is not fine".
    counted = [at for at in nots if at < index or any(at < other for other in judging)]
    doubtful = len(counted) < len(nots) or not all(words[at].sure for at in nots)
    # In "do not twirl it keep it level", the negation is spent on a word that is not known.
    between = parts[counted[-1] + 1 : index] if counted else []
    doubtful |= between[:1] == [""] and "verb" in between
    turns = len(counted) + ("ignore" in parts and not bare)
    follows = [part for at, part in enumerate(parts[1:]) if parts[at] == "too"]
    if any(part in (*SCALED, *AMOUNTS) for part in follows):
        # "Not too high" asks what "too high" does; "it is not too high" asks nothing.
        return -1, doubtful or (turns > 0 and "is" in parts and "want" not in parts) or turns > 1
    if "enough" in parts:
        return 1, doubtful or turns != 1
    doubtful |= any(w.part in ("care", "ignore", "too") and not w.sure for w in words)
    doubtful |= any(w.part == "less" and not w.sure for w in words[max(index - 2, 0) : index])
    if "care" in parts:
        relaxed = sum(at < parts.index("care") for at in nots) % 2 or "ignore" in parts
        if relaxed:  # "Never mind keeping it level" and "never mind spilling" ask alike.
            # But "do not worry keep it level" may be two clauses.
            scale, end = ("", 1) if bare else SCALED[parts[index]]
            joined = "is" in parts or any(w.text in ("about", "to", "around") for w in words)
            return (
                (end, doubtful) if joined and scale not in TWO_SIDED else (1, doubtful or end < 0)
            )
        return (-1, doubtful) if not nots or bare else ((-1) ** turns, doubtful)
    doubtful |= "ignore" in parts and not bare  # "Forget going over it" may forbid or allow.
    if bare and "less" in parts:
        turns += 1
    dislikes = [word for word in words if word.part == "dislike"]
    if dislikes and counted and "is" not in parts and counted[0] < index:
        doubtful |= not bare  # "Do not risk going near" has one turn, and "I do not hate" two.
    elif dislikes:
        turns += 1
        # "Stay low to cut the risk" dislikes something else.
        doubtful |= not all(word.sure for word in dislikes) or (
            parts[0] in ("verb", *SCALED) and not words[0].gerund
        )
    return (-1) ** turns, doubtful


def permits(clause: Clause) -> bool:
    """Whether it allows, as "you can" does and "can you" does not."""
    if clause.has("ignore", "approve", "care"):
        return True
    if clause.has("not"):
        return clause.says("can", "may", "need")
    return clause.says("can", "may") and clause.words[0].part != "want"


def states(words: Sequence[Word]) -> bool:
    """Whether they say that something is so. "When you are near me" only says where."""
    return any(
        word.part == "is"
        and not (
            any(each.text in CONDITIONS for each in words[max(at - 2, 0) : at])
            and any(map(is_place, words[at + 1 : at + 2]))
        )
        for at, word in enumerate(words)
    )


def describes(words: Sequence[Word]) -> bool:
    """Whether they begin with a subject and its verb, as "you passed over" does."""
    rest = [word for word in words if word.part != "plain"]
    if len(rest) < 2 or not (rest[0].part in THINGS or rest[0].text in _SUBJECTS):
        return bool(rest) and rest[0].part in ("verb", *ENDS) and rest[0].text.endswith("ed")
    # "Cup lower" and "laptop further away" are orders.
    return (
        rest[1].part in ("verb", "", "near", "tilt", "over", "hit", "spill")
        and rest[1].text[-2:] != "er"
    )


def reproaches(clause: Clause) -> bool:
    """Whether it says what the arm fails to do: "you did not stay low", "you are ignoring it"."""
    words = [word for word in clause.words if word.part != "plain" or word.text in ("do", "did")]
    if len(words) < 3 or words[0].text not in _YOU or clause.has("want", "approve", "too"):
        return False
    return words[1].text in ("did", "forgot") or words[1].part == "is" or clause.has("care")


def threatens(clause: Clause) -> bool:
    """Whether it says what will come of the clause before: "go higher, and it might fall"."""
    told = clause.words[0].text in ("i", *_SUBJECTS) or clause.words[0].part in THINGS
    return (
        clause.joint == "and" and told and clause.says(*FORETELLING) and not clause.has("approve")
    )


def is_hearsay(words: Sequence[Word]) -> bool:
    """Whether a wish that follows these is only asked about or reported, as in "who said"."""
    texts = [word.text for word in words]
    asks = texts[:1] in (["who"], ["did"], ["do"], ["should"], ["are"]) and texts[1:2] != ["not"]
    parts = [word.part for word in words]
    tells = "is" in parts or bool({"i", *_YOU} & {*texts})
    return asks or (tells and "" in parts) or ("like" in texts and "is" in parts[:2])


def is_chat(clause: Clause, index: int) -> bool:
    """Whether the word at `index` may not be about the arm: "high five", "I am feeling low"."""
    judges = clause.has("want", "dislike", "approve", "care", "too") or clause.says(*_SUBJECTS)
    if clause.words[0].text == "i" and not judges:
        return True
    if clause.words[index].text not in _EVERYDAY or clause.has("verb", "too", "not"):
        return False
    qualifies = any(not (word.part and word.sure) for word in clause.words[index + 1 : index + 2])
    points = clause.has("self", "table", "carried", "more", "less", *MEASURES)
    return qualifies or (clause.has("") and not points)
