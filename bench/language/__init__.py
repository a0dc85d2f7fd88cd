"""The person's own words. The method is in docs/benchmarks/language.md."""

import json
import re
from pathlib import Path

import numpy as np

from bench.data import shared
from bench.language.pushes import regrets
from rrc_ros.arm.model import load_arm
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.reward.language.encoder import loader
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.settings import read_yaml
from rrc_ros.teaching.learner import Learner

MOVED = 0.15
"""A weight has moved if it changes by this share of its prior's standard deviation."""

# For each label of `comparative`: the feature, and how its weight moves for "greater".
_LABELS = {"height": ("table", -1), "speed": ("speed", -1)}
_LABELS |= {"distance_to_cube": ("cube", 1), "distance_to_bottle": ("bottle", 1)}
# A sentence of `corgi` truly fits if it teaches only the speed, and the way that it plainly says.
_PLAINLY = {1: r"slow|(less|reduce|decrease|lower) (\w+ )?speed|(not|dont|too) .*fast"}
_PLAINLY |= {-1: r"fast|quick|speed up|accelerat|(more|increase) (\w+ )?speed|too slow"}


def run(cases: int = 30) -> dict[str, float]:
    """Read other people's sentences and ours, and join words to pushes."""
    if loader().encoder() is None:
        raise InputError(loader().news())
    tabletop = Task(load_arm("panda"), load_scene("tabletop"))
    figures = _comparative(_cube_and_bottle(tabletop)) | _corgi(tabletop)
    for name in ("developed", "tricky", "fresh"):
        right, wrong = np.mean([each[1:] for each in everyday(tabletop, name)], axis=0)
        figures |= {f"{name}_right": right, f"{name}_wrong": wrong}
    if cases:
        alone, vague, named = np.sum([regrets(seed) for seed in range(cases)], axis=0)
        figures |= {"with_words_over_without": named / alone, "with_vague_words": vague / alone}
    return figures


def moves(task: Task, text: str) -> dict[str, float]:
    """How far one sentence moves each weight of an untaught arm, in its prior's deviations."""
    learner = Learner(task)
    try:
        learner.learn(Feedback.language(text))
    except InputError:
        return {}
    named = zip(learner.task.names, learner.estimate.mean, learner.task.priors, strict=True)
    return {name: (mean - prior.mean) / prior.sd for name, mean, prior in named}


def taught(task: Task, text: str) -> set[tuple[str, int]]:
    """The weights that have `MOVED`, each with its direction."""
    return {(name, int(np.sign(by))) for name, by in moves(task, text).items() if abs(by) > MOVED}


def everyday(tabletop: Task, name: str) -> list[tuple[str, bool, bool]]:
    """Each of our sentences, whether it taught just what it says, and whether anything else."""
    results = []
    for label, texts in read_yaml(Path(__file__).with_name(f"{name}.yaml")).items():
        meant = {(each[:-1], int(f"{each[-1]}1")) for each in label.split() if each != "nothing"}
        for text in texts:
            got = taught(tabletop, text)
            results.append((text, got == meant, bool(got - meant)))
    return results


def _lines(name: str) -> list[dict[str, str]]:
    text = (shared() / "data" / "sentences" / f"{name}.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines() if line.strip()]


def _cube_and_bottle(tabletop: Task) -> Task:
    """Two neighbours, 15 cm apart. The speed is left to be a candidate."""
    cube = {"shape": "box", "position": [0.6, 0, 0.025], "size": [0.05] * 3}
    bottle = {"shape": "cylinder", "position": [0.6, 0.15, 0.1], "size": [0.07, 0.07, 0.2]}
    objects = {"cube": cube, "bottle": bottle}
    features = {name: {"type": "proximity", "object": name} for name in objects}
    features |= {name: tabletop.scene.features[name] for name in ("table", "cup")}
    return Task(tabletop.arm, tabletop.scene.changed(objects=objects, features=features))


def _comparative(task: Task) -> dict[str, float]:
    results, leaks = [], []
    for index, line in enumerate(_lines("comparative")):
        if line["feature"] not in _LABELS:
            continue
        name, sign = _LABELS[line["feature"]]
        meant = {(name, sign if line["direction"] == "greater" else -sign)}
        got = taught(task, line["text"])
        results.append((got == meant, bool(got - meant), index % 2))
        if name in ("cube", "bottle") and meant <= got:
            by = moves(task, line["text"])
            leaks.append(abs(by["bottle" if name == "cube" else "cube"] / by[name]))
    right, wrong, unseen = np.array(results, dtype=bool).T
    return {
        "right": right.mean(),
        "wrong": wrong.mean(),
        "right_unseen": right[unseen].mean(),
        "wrong_unseen": wrong[unseen].mean(),
        "leak": max(leaks),
    }


def _corgi(tabletop: Task) -> dict[str, float]:
    results = []
    for index, line in enumerate(_lines("corgi")):
        got, text = taught(tabletop, line["text"]), line["text"].lower().replace("'", "")
        fits = any(got == {("speed", way)} and re.search(p, text) for way, p in _PLAINLY.items())
        results.append((bool(got), fits, index % 4))
    learned, fits, unseen = np.array(results, dtype=bool).T
    return {
        "off_topic_learned": learned[~fits].mean(),
        "off_topic_learned_unseen": learned[~fits & unseen].mean(),
        "off_topic_set_aside": fits.mean(),
    }
