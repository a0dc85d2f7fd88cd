"""Gives a sentence its meaning in a task: wishes about features and candidates, or an order."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.errors import InputError
from rrc_ros.reward.candidates import named_candidates, tied
from rrc_ros.reward.features import Bell, Feature, OfMotion, Speed
from rrc_ros.reward.language.reader import Reader, Sense, Unsure
from rrc_ros.reward.language.words import plain
from rrc_ros.reward.meaning import Meaning, Preference, meaning_of
from rrc_ros.reward.task import Task

_REPEAT = 10.0  # The same wish again within this time asks for no further step [s].
_ABOUT = np.linspace(-0.05, 0.15, 9)  # The stretch around a push that words are about, in tasks.
_NAME, _THE = r"(?P<new>[\w ]{1,40})", r"(?:the |my |a )?"
_IT = r"(?:it|that|this|(?:the|that|this) (?:new |last )?(?:feature|one)|(?:the )?(?P<old>[\w ]+?))"
_ORDERS = (
    rf"(?:tie|attach) {_IT} to {_THE}{_NAME}",
    rf"(?:call|name|rename) {_IT} (?:to |as )?{_THE}{_NAME}",
    rf"(?:thats|that is|this is) (?:the|my) {_NAME}",
    rf"(?:reject|remove|delete|forget) {_IT}",
)


def understood(
    said: Feedback[Trajectory],
    task: Task,
    grows: bool,
    weights: Mapping[str, float] | None = None,
    earlier: Sequence[Feedback[Trajectory]] = (),
) -> Feedback[Trajectory]:
    """`said` with its `meaning`. Raises `InputError` if it has none, and `Unsure` if several.

    Args:
        grows: Whether it may speak of candidates, and so add them to the features.
        weights: What the arm plans with, which words such as "lower" compare with.
        earlier: The feedback before it.
    """
    if grows and (order := _order(said.text, task)):
        return replace(said, kind="feature", meaning=order.to_json())
    candidates = named_candidates(task) if grows else {}
    features = dict(zip(task.names, task.features, strict=True))
    features |= {name: entry.feature(name) for name, entry in candidates.items()}
    gains = _gains(task, features, said)
    reader = Reader(features, task.layout)
    senses = reader.read(said.text, gains)
    heeded = [s for s in senses if not (s.lenient and s.feature in candidates)]
    if not heeded:
        raise InputError(f"I pay no heed to the {senses[0].feature} as it is.")
    helped = [gains.get(s.feature, 0) * (1 if s.less else -1) > 0 for s in heeded]
    # Where a push has said how much, the words ask for no further step.
    steps = [s._replace(relative=False) if h else s for s, h in zip(heeded, helped, strict=True)]
    wishes = [_wish(s, features[s.feature], weights or {}, said, earlier) for s in steps]
    entries = task.scene.features | candidates
    for name in {s.feature for s in heeded if s.less} & candidates.keys():
        if isinstance(features[name], Bell):  # As if the scene had listed it.
            entries[name] = entries[name].model_copy(update={"prior": WeightPrior()})
    added = {s.feature: entries[s.feature] for s in heeded if entries[s.feature].learned}
    meaning = Meaning(
        wishes=tuple(wishes),
        of_push=any(helped),
        outright=any(helped) and _is_plain(reader, said.text, senses),
        features=dict(added),
    )
    return replace(said, meaning=meaning.to_json())


def _is_plain(reader: Reader, text: str, senses: Sequence[Sense]) -> bool:
    """Whether `text` has these `senses` with no push to settle a doubt."""
    try:
        return reader.read(text) == senses
    except InputError:
        return False


def _wish(
    sense: Sense,
    feature: Feature,
    weights: Mapping[str, float],
    said: Feedback[Trajectory],
    earlier: Sequence[Feedback[Trajectory]],
) -> Preference:
    if sense.lenient:
        return Preference(feature=sense.feature, wants="any")
    wish = Preference(feature=sense.feature, wants="less" if sense.less else "more")
    of_pace = isinstance(feature, Speed | OfMotion)
    if not (sense.relative or of_pace) or sense.feature not in weights:
        return wish
    for last in earlier[-1:]:
        for same in meaning_of(last).wishes if abs(said.time - last.time) < _REPEAT else ():
            if (same.feature, same.wants) == (wish.feature, wish.wants):
                return same
    # Below zero the arm is no faster, so a slower one must be above it.
    floor = 0.0 if of_pace else -np.inf
    return wish.model_copy(update={"than": round(max(weights[sense.feature], floor), 3)})


def _gains(
    task: Task, features: Mapping[str, Feature], said: Feedback[Trajectory]
) -> dict[str, float]:
    """How much the push that came with a sentence lessened each feature's cost."""
    plan, joints = said.plan, task.arm.dof
    if not (isinstance(plan, Trajectory) and len(said.vector) == plan.positions.shape[1] == joints):
        return {}
    way = plan.position(np.clip(said.at + _ABOUT * plan.end_time, 0, plan.end_time))
    poses = [task.arm.poses(q) for q in (way, way + said.vector)]
    return {
        name: float(np.subtract(*(feature.value(each, task.layout) for each in poses)).mean())
        for name, feature in features.items()
    }


def _order(text: str, task: Task) -> Meaning | None:
    """An order to name a learned feature, to tie it to an object, or to reject it."""
    learned = {plain(name): name for name, entry in task.scene.features.items() if entry.learned}
    words = plain(text[:200]).replace(", ", "").removeprefix("no ").removeprefix("please ")
    form, match = next(
        ((k, m) for k, o in enumerate(_ORDERS) if (m := re.fullmatch(o, words))), (0, None)
    )
    if not (match and learned):
        return None
    given = match.groupdict()
    if given.get("old") and given["old"] not in learned:
        return None
    old = learned[given.get("old") or list(learned)[-1]]
    if "new" not in given:
        return Meaning(features={old: None})
    things = {plain(name): name for name in task.layout.objects}
    new, entry = things.get(given["new"], given["new"]), task.scene.features[old]
    if given["new"] in things:
        entry = tied(entry, new, task.layout)
    elif form == 0:
        raise InputError(
            f"No object {new!r}; the scene has {', '.join(things.values()) or 'none'}."
        )
    elif form == 2:  # "That is the wrong way" names nothing.
        raise Unsure([f"call it {new}"])
    if new in task.names and new != old:
        if form != 0:
            raise InputError(f"A feature is called {new} already; choose another name.")
        new = old
    return Meaning(features={old: None, new: entry}, renamed={old: new})
