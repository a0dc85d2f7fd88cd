"""The scales along which words ask the arm to go, and where words speak of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rrc_ros.reward.language.words import THINGS, Word

TWO_SIDED = ("high", "fast")
"""On the other scales, near and tilted, it is the positive end that does harm."""

# Each part's scale, and the end of it. The positive ends are near, high, fast and tilted.
ENDS = {"near": ("near", 1), "far": ("near", -1), "over": ("near", 1), "around": ("near", -1)}
ENDS |= {"up": ("high", 1), "down": ("high", -1), "fast": ("fast", 1), "slow": ("fast", -1)}
ENDS |= {"tilt": ("tilted", 1), "level": ("tilted", -1), "steady": ("tilted", -1)}
ENDS |= {"mild": ("fast", -1), "hit": ("near", 1), "spill": ("tilted", 1)}
MEASURES = {"distance": ("near", -1), "nearness": ("near", 1), "height": ("high", 1)}
MEASURES |= {"speed": ("fast", 1), "angle": ("tilted", 1)}
SCALED = ENDS | MEASURES
AMOUNTS = {"more": 1, "less": -1, "small": -1, "up": 1, "down": -1}
REACH = 4  # How many words an amount may be from what it measures.


class End(NamedTuple):
    """Where a clause speaks of a `scale`, and which end of it after any amount: 0 if neither."""

    at: int
    scale: str
    sign: int


def ends_in(words: Sequence[Word]) -> list[End]:
    """Those that one clause's `words` speak of."""
    parts = [word.part for word in words]
    holds = any(
        word.part in ("carried", "name") or word.text in ("hold", "it", "its") for word in words
    )
    spoken = {}
    for index, word in enumerate(words):
        after = [each.text for each in words[index + 1 : index + 2]]
        pronoun = after == ["it"] or (not after and word.text.endswith("round"))
        placed = word.part in ("over", "around") and not (pronoun or landmarks(words[index:], 0))
        measures = word.part in ("up", "down") and any(
            part in MEASURES and part != "height" for part in parts[max(index - 3, 0) : index + 4]
        )
        placed |= word.part == "over" and "distance" in parts[:index]
        # In "a faster laptop" it says nothing of the arm.
        placed |= (
            word.part in ENDS
            and parts[index + 1 : index + 2] == ["name"]
            and index > 0
            and words[index - 1].text in ("a", "an", "the", "my")
        )
        if word.part in SCALED and not (
            placed or measures or (word.part == "steady" and not holds)
        ):
            scale, end = SCALED[word.part]
            spoken[index] = scale, -end if word.text == "sideways" else end
    amounts: dict[int, int] = {}
    for index, word in enumerate(words):
        if word.part in AMOUNTS and word.sure and index not in spoken:
            near = sorted(spoken, key=lambda at: (at < index, abs(at - index)))
            unknown = parts[index + 1 : index + 2] == [""]  # As in "a more sedate pace".
            if unknown and word.text in ("more", "less"):
                continue
            for at in [at for at in near if abs(at - index) <= REACH][:1]:
                if parts[at] in MEASURES or word.part == "less":
                    # In "a more moderate speed", the lessening word decides.
                    amounts[at] = min(amounts.get(at, 1), AMOUNTS[word.part])
    ends = [
        End(at, scale, end * amounts.get(at, int(parts[at] in ENDS or parts[at] == "angle")))
        for at, (scale, end) in spoken.items()
    ]
    # A word that the model only guesses at, or a bare measure, yields to one that is clear.
    clear = [end for end in ends if end.sign and words[end.at].sure and parts[end.at] != "mild"]
    if clear and all(is_place(words[at]) for at, *_ in clear):  # "Be gentle near me."
        clear += [end for end in ends if words[end.at].sure and parts[end.at] == "mild"]
    return clear or [end for end in ends if words[end.at].sure] or ends


def landmarks(words: Sequence[Word], index: int) -> tuple[Word, ...]:
    """What the nearness at `index` is to: the things after it, or failing that those before."""
    after: list[Word] = []
    for word in words[index + 1 :]:
        if word.part in THINGS and word.part != "carried":
            after.append(word)
        elif after and word.text not in ("or", "nor", "and", "the", "my"):
            break
    if after or any(word.part in ("other", "") for word in words[index + 1 : index + REACH]):
        return tuple(after)
    return tuple(w for w in words[:index] if w.part in THINGS and w.part != "carried")[-1:]


def is_place(word: Word) -> bool:
    """Whether it may only say where, as "near" does and "nearer" does not."""
    return word.part in ("over", "around") or (word.part == "near" and word.text[-2:] != "er")
