"""From a sentence to wishes about features, or else to a question or a short answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout
from rrc_ros.reward import features as shipped
from rrc_ros.reward.features import Feature
from rrc_ros.reward.language.encoder import Encoder, loader
from rrc_ros.reward.language.grammar import Request, requests
from rrc_ros.reward.language.scales import TWO_SIDED
from rrc_ros.reward.language.words import Word, other_names, part_of, plain, tagged
from rrc_ros.reward.meaning import MAX_WISHES

MAX_WORDS = 50

_CHOICES = 4
_ALIKE = 0.5  # The cosine from which one of the scene's sentences is worth asking about.
_CLEAR = 1.5  # A push settles a doubt if it does this many times as much for one meaning.
_SCALES = {shipped.Height: "high", shipped.Tilt: "tilted", shipped.Speed: "fast"}
_NAMED_AFTER: dict[object, str] = {shipped.Height: "table", shipped.Tilt: "carried"}


class Unsure(InputError):
    """A sentence that may mean any of the `choices`, which are sentences too."""

    def __init__(self, choices: Sequence[str]) -> None:
        self.choices = tuple(choices)
        super().__init__(f"Do you mean {' or '.join(f'“{each}”' for each in choices)}?")


class Sense(NamedTuple):
    """One thing that a sentence may ask: `less` of a feature's cost, or more.

    Attributes:
        relative: Than the arm has now.
        lenient: More is only permitted, as in "never mind the laptop".
    """

    feature: str
    less: bool
    relative: bool = False
    lenient: bool = False


@dataclass(frozen=True)
class _Topic:
    """How people speak of a feature: as more (`sign` 1) or less of a `scale`, of some `things`."""

    name: str
    scale: str
    sign: int
    things: frozenset[str]
    sentences: tuple[str, str]
    usual: bool  # It is what the scale means when nothing is named.
    places: frozenset[str] = frozenset()  # The objects near which alone it counts.


class _Options(NamedTuple):
    """What one request may mean, the likeliest first."""

    senses: list[Sense]
    sure: bool


class Reader:
    """Reads sentences about `features`, by name, among the objects of a `layout`."""

    def __init__(self, features: Mapping[str, Feature], layout: Layout) -> None:
        self._names: dict[str, Word] = {}
        for name in (*layout.objects, *features):
            kind = None if name in layout.objects else type(features[name])
            if kind is not shipped.Speed:
                self._add_name(name, _NAMED_AFTER.get(kind, "name"), kind is None)
        for name, word in list(self._names.items()):  # The scene's own names go first.
            self._names = dict.fromkeys(other_names(name), word) | self._names
        self._people = {name for name, each in layout.objects.items() if each.role == "person"}
        self._topics = [self._topic(name, feature) for name, feature in features.items()]
        self._example = f"Try “{self._topics[0].sentences[0]}”." if self._topics else ""

    def read(self, text: str, gains: Mapping[str, float] | None = None) -> list[Sense]:
        """What `text` asks for. Raises `InputError` if nothing, and `Unsure` if that is in doubt.

        Args:
            gains: How much a push that came with it lessened each feature's cost.
        """
        if len(text) > 20 * MAX_WORDS or len(plain(text).split()) > MAX_WORDS:
            raise InputError(f"That is too long for me; say it in under {MAX_WORDS} words.")
        if not plain(text):
            raise InputError(f"I heard no words. {self._example}")
        if own := self._own_sentences(text):
            return self._settled(own)
        words, encoder = self._words(text)
        asked = requests(words)
        options = [each for request in asked for each in self._options(request, gains or {})]
        if not options and not any(request.stray for request in asked):
            options = self._guesses(text, asked, encoder)
        if not options:
            raise InputError(f"“{text[:60]}” is about nothing that I can change. {self._example}")
        return self._settled(options)

    def _add_name(self, name: str, part: str, is_object: bool) -> None:
        """ "shelf_low" is also "low shelf", and may be what "shelf" means."""
        words = plain(name).replace(",", "").split()
        for phrase in dict.fromkeys([" ".join(words), " ".join(reversed(words)), *words]):
            whole = len(phrase.split()) == len(words)
            free = part_of(phrase) in ("", "other", *["carried", "table"] * is_object)
            if phrase and (free or (whole and is_object and part_of(phrase) != "person")):
                known = self._names.get(phrase, Word(phrase, part))
                self._names[phrase] = known._replace(names=(*known.names, name))

    def _topic(self, name: str, feature: Feature) -> _Topic:
        sentences = feature.sentences(name)
        if isinstance(feature, shipped.Bell):
            things = frozenset({name, getattr(feature, "object", None) or name})
            return _Topic(name, "near", 1, things, sentences, True)
        if scale := _SCALES.get(type(feature)):
            return _Topic(name, scale, 1, frozenset({name}), sentences, True)
        if isinstance(feature, shipped.OfMotion):
            sign = -1 if isinstance(feature, shipped.Delay) else 1
            places = frozenset([feature.object] if feature.object else [])
            return _Topic(name, "fast", sign, frozenset(), sentences, False, places)
        # Any other feature is spoken of as its own sentence speaks of it.
        said = [r for r in requests(tagged(sentences[0], self._names, None)) if r.scale and r.sign]
        if not said:
            return _Topic(name, "", 1, frozenset({name}), sentences, False)
        wish = said[0]
        things = frozenset(self._meant(wish.things) if wish.scale == "near" else ())
        places = frozenset(self._meant(wish.places))
        return _Topic(name, wish.scale, -wish.sign, things, sentences, False, places)

    def _own_sentences(self, text: str) -> list[_Options]:
        """The scene's own sentences are never in doubt, alone or joined by "and"."""
        known = {
            plain(sentence): _Options([Sense(topic.name, less)], True)
            for topic in reversed(self._topics)
            for sentence, less in zip(topic.sentences, (True, False), strict=True)
        }
        for parts in ([plain(text)], plain(text).split(" and ")):
            if all(part in known for part in parts):
                return [known[part] for part in parts]
        return []

    def _words(self, text: str) -> tuple[list[Word], Encoder | None]:
        """The model is loaded only for a word that neither the lexicon nor the scene has."""
        words = tagged(text, self._names, None)
        if not (unknown := [word.text for word in words if not word.part]):
            return words, None
        if (encoder := loader().encoder()) is None:
            advice = loader().news() or self._example
            raise InputError(f"I do not know the word “{unknown[0][:30]}”. {advice}")
        words = tagged(text, self._names, encoder)
        foreign = [w for w in words if not (w.part and w.sure) and not encoder.knows(w.text)]
        if 3 * len(foreign) >= len(words) and len(foreign) >= min(len(words), 2):
            raise InputError(f"I do not understand “{text[:60]}”; I know only English.")
        return words, encoder

    def _meant(self, things: Sequence[Word]) -> set[str]:
        """The objects and features that `things` may stand for."""
        return {n for w in things for n in (self._people if w.part == "person" else w.names)}

    def _options(self, request: Request, gains: Mapping[str, float]) -> Iterator[_Options]:
        for topics, sure in self._subjects(request) if request.sign else ():
            # Near the table is low.
            signs = [-1 if t.scale == "high" != request.scale else 1 for t in topics]
            senses = [
                Sense(topic.name, request.sign * sign * topic.sign < 0, request.relative)
                for topic, sign in zip(topics, signs, strict=True)
            ]
            senses = [
                s._replace(lenient=request.lenient and not s.less and t.scale not in TWO_SIDED)
                for s, t in zip(senses, topics, strict=True)
            ]
            # That the arm is near or tilted is a complaint; that it is high may be praise.
            evident = request.scale not in TWO_SIDED and request.sign < 0
            if request.doubtful or (request.complaint and not evident):
                senses += [sense._replace(less=not sense.less) for sense in senses]
            helped = {s: gains.get(s.feature, 0.0) * (1 if s.less else -1) for s in senses}
            senses.sort(key=lambda sense: -helped[sense])
            best, second = [*(helped[sense] for sense in senses), 0.0, 0.0][:2]
            if best > _CLEAR * max(second, 0):
                yield _Options(senses[:1], True)
            elif senses:
                yield _Options(senses, sure and len(senses) == 1)

    def _subjects(self, request: Request) -> Iterator[tuple[list[_Topic], bool]]:
        """For each thing that `request` is about: the topics that it may be, and if surely so."""

        def usual(*scales: str) -> list[_Topic]:
            return [t for t in self._topics if t.usual and t.scale in scales]

        named, things = self._meant(request.named), self._meant(request.things)
        local = [self._local(request, place) for place in request.places]
        if any(local):
            for topics, place in zip(local, request.places, strict=True):
                # Where the scene has no feature for the place, the wish holds everywhere.
                yield topics or usual(request.scale), place.sure
        elif own := [t for t in self._topics if not t.usual and t.name in named]:
            fits = request.scale in ("", own[0].scale) and things <= own[0].things | {own[0].name}
            if fits or (request.scale == own[0].scale != "near"):
                yield own, all(word.sure for word in request.named)
        elif request.scale not in ("near", ""):
            if not request.stray:
                yield usual(request.scale), True
        elif not request.things and not request.stray:
            yield usual("near") + usual("high"), False
        else:
            for word in request.things:
                near = [t for t in usual("near") if t.things & self._meant([word])]
                others = {"table": usual("high"), "carried": usual("tilted")}
                vague = word.part == "table" and not request.scale and request.sign > 0
                yield others.get(word.part, near), word.sure and not vague

    def _local(self, request: Request, place: Word) -> list[_Topic]:
        """Those that count only near that `place`, and that could grant the `request`."""
        here = self._meant([place])
        topics = [t for t in self._topics if t.scale == request.scale and t.places & here]
        # Minding delay less makes no arm slower.
        return [t for t in topics if not (t.scale == "fast" and t.sign < 0 > request.sign)]

    def _guesses(
        self, text: str, asked: Sequence[Request], encoder: Encoder | None
    ) -> list[_Options]:
        """The scene's sentences about what `text` names, or else those that it is like."""
        topics = [t for each in asked for found, _ in self._subjects(each) for t in found]
        named = self._meant([word for each in asked for word in each.named])
        topics += [topic for topic in self._topics if topic.name in named and not topic.usual]
        if not topics and encoder and self._topics:
            own = encoder([sentence for topic in self._topics for sentence in topic.sentences])
            likeness = (own @ encoder([text])[0]).reshape(-1, 2).max(axis=1)
            topics = [self._topics[k] for k in np.argsort(-likeness) if likeness[k] > _ALIKE]
        senses = [Sense(t.name, less) for t in dict.fromkeys(topics) for less in (True, False)]
        return [_Options(senses, False)] if senses else []

    def _settled(self, options: Sequence[_Options]) -> list[Sense]:
        sure: dict[str, list[Sense]] = {}
        for sense in (each.senses[0] for each in options if each.sure):
            if sense.less not in [other.less for other in sure.setdefault(sense.feature, [])]:
                sure[sense.feature].append(sense)
        firm = {sense[:2] for senses in sure.values() for sense in senses}
        # "Too close, keep away from me" leaves no doubt; "higher and lower" does.
        doubts = [o.senses for o in options if not firm & {sense[:2] for sense in o.senses}]
        wishes = [*sure.values(), *doubts]
        if len(wishes) > MAX_WISHES:
            raise InputError(f"That is too much at once; tell me up to {MAX_WISHES} things.")
        if not doubts and all(len(senses) == 1 for senses in wishes):
            return [senses[0] for senses in wishes]
        sentences = {topic.name: topic.sentences for topic in self._topics}
        raise Unsure(
            [
                " and ".join(dict.fromkeys(sentences[s.feature][not s.less] for s in senses))
                for senses in islice(product(*wishes), _CHOICES)
            ]
        )
