"""Finding the catalogue's signs in one passage of a log."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal

from profdeck.diagnose.catalogue import CAUSES
from profdeck.diagnose.cause import Cause
from profdeck.diagnose.passage import Passage, Place, Quote
from profdeck.diagnose.phrase import Phrase, phrases, vocabulary
from profdeck.diagnose.voice import Voice

Kind = Literal["signs", "spoken", "ambiguous", "circumstantial"]
KINDS: tuple[Kind, ...] = ("signs", "spoken", "ambiguous", "circumstantial")
"""The fields of a cause that hold signs, the surest first."""

_MOST_ROWS_QUOTED = 4
_MOST_PLACES_TRIED = 200
"""For one phrase in one passage, so that a program that repeats a sign's words costs little."""


@dataclass(frozen=True)
class Match:
    cause: Cause
    kind: Kind
    quote: Quote
    voice: Voice | None


@dataclass(frozen=True)
class _Sign:
    cause: Cause
    kind: Kind
    phrase: Phrase


def matches(passage: Passage) -> list[Match]:
    """The best first. Where two causes claim the same words, only the better is kept."""
    words, index = vocabulary(passage.text), _signs_by_word()
    placed = [
        (sign, place)
        for word in sorted(words & index.keys())
        for sign in index[word]
        if sign.phrase.words <= words and (place := _first_place(sign, passage))
    ]
    placed.sort(key=lambda pair: (pair[0].cause.rank, -sum(map(len, pair[0].phrase.pieces))))
    kept: list[tuple[_Sign, Place]] = []
    for sign, place in placed:
        if not any(
            other.cause is not sign.cause
            and other.kind != "circumstantial"
            and place.start < taken.end
            and taken.start < place.end
            for other, taken in kept
        ):
            kept.append((sign, place))
    return [_match(sign, place, passage) for sign, place in kept]


def _first_place(sign: _Sign, passage: Passage) -> Place | None:
    if sign.kind == "spoken" and not passage.has_complaint:
        return None
    fallback = None
    for place in islice(passage.places(sign.phrase), _MOST_PLACES_TRIED):
        if passage.has_whole_words(sign.phrase, place):
            voice = passage.voice_at(place.first)
            if sign.kind != "spoken" or voice not in (None, "presumed"):
                return place
            if voice:
                fallback = fallback or place
    return fallback


def _match(sign: _Sign, place: Place, passage: Passage) -> Match:
    voice = passage.voice_at(place.first)
    last = min(place.last, place.first + _MOST_ROWS_QUOTED - 1)
    quote = passage.quote(place.first, last, around=sign.phrase.longest_word)
    kind: Kind = "circumstantial" if (sign.kind, voice) == ("spoken", "presumed") else sign.kind
    return Match(sign.cause, kind, quote, voice)


@cache
def _signs_by_word() -> dict[bytes, list[_Sign]]:
    """Each phrase under its longest word, so that a passage is searched only for likely ones."""
    index = defaultdict(list)
    for cause in CAUSES.values():
        for kind in KINDS:
            for sign in getattr(cause, kind):
                for phrase in phrases(sign):
                    index[phrase.longest_word].append(_Sign(cause, kind, phrase))
    return dict(index)
