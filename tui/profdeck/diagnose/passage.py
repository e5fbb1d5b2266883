"""One block of a log, with the indexes that matching needs, each built when first used."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby

from profdeck.diagnose.phrase import Phrase, squeeze, vocabulary
from profdeck.diagnose.voice import Voice, errors, sure_voice, suspects
from profdeck.model.text import plain

LONGEST_QUOTE = 400
_MOST_WRAPPED_LINES = 4
_LONGEST_TAG = 80
_TAG = re.compile(rb"(?:\d|[tz]|fatal|error|warning|info|rank|stderr|injection|analysis|daemon)*")
"""What may stand before a message, squeezed: a time, a pid, a severity, a column of the GUI."""


@dataclass(frozen=True)
class Quote:
    text: str
    line: int


@dataclass(frozen=True)
class Place:
    """Where a phrase stands: its span in the squeezed text, and its first and last row."""

    start: int
    end: int
    first: int
    last: int


class Passage:
    """Its rows end at a line feed or a carriage return; line numbers count only line feeds."""

    def __init__(self, text: bytes, first_line: int) -> None:
        """`text` begins with a line feed that is not the log's."""
        self.text = text
        self._first_line = first_line
        self._lines = text.replace(b"\r", b"\n")

    @cached_property
    def rows(self) -> list[bytes]:
        return self._lines.split(b"\n")

    @cached_property
    def has_complaint(self) -> bool:
        return bool(self.presumed_rows or sure_voice(self._lines))

    @cached_property
    def presumed_rows(self) -> set[int]:
        """The rows that only sound like a profiler's complaint."""
        rows = set(map(self._row_at, suspects(self._lines)))
        return {row for row in rows if not self._sure_voice(row)}

    def errors(self) -> Iterator[tuple[int, Voice]]:
        """The rows where a profiler's error begins, lazily: a log may have millions."""
        for row, _ in groupby(map(self._row_at, errors(self._lines))):
            if voice := self._sure_voice(row):
                yield row, voice

    def places(self, phrase: Phrase) -> Iterator[Place]:
        squeezed, starts = self._squeezed
        for start, end in phrase.spans(squeezed):
            first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
            if phrase.ends_line and end != starts[last + 1]:
                continue
            if phrase.starts_message and not (
                start - starts[first] < _LONGEST_TAG
                and _TAG.fullmatch(squeezed, starts[first], start)
            ):
                continue
            yield Place(start, end, first, last)

    def has_whole_words(self, phrase: Phrase, place: Place) -> bool:
        return phrase.words <= vocabulary(b"\n".join(self.rows[place.first : place.last + 1]))

    def message_at(self, row: int) -> int | None:
        """The row that begins the profiler's message to which this row belongs, if any does."""
        for earlier in range(row, max(row - _MOST_WRAPPED_LINES, 0), -1):
            if earlier < row and self.rows[earlier].rstrip()[-1:] in b".!?":
                break
            if self._sure_voice(earlier):
                return earlier
        return row if row in self.presumed_rows else None

    def voice_at(self, row: int) -> Voice | None:
        message = self.message_at(row)
        return None if message is None else self._sure_voice(message) or "presumed"

    def quote(self, first: int, last: int, around: bytes = b"") -> Quote:
        """These rows, fit to print. Of long ones, the part that holds the word `around`."""
        text = b"\n".join(self.rows[first : last + 1]).strip()
        if len(text) > LONGEST_QUOTE:
            start = max(text.lower().find(around) - LONGEST_QUOTE // 2, 0)
            text = text[start : start + LONGEST_QUOTE]
        return Quote(plain(text.decode(errors="replace")), self.line_at(self._row_starts[first]))

    def line_at(self, offset: int) -> int:
        return self._first_line + self.text.count(b"\n", 1, offset)

    def _sure_voice(self, row: int) -> Voice | None:
        return sure_voice(b"\n" + self.rows[row])

    def _row_at(self, offset: int) -> int:
        return bisect_right(self._row_starts, offset) - 1

    @cached_property
    def _row_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self._lines.splitlines(keepends=True)))]

    @cached_property
    def _squeezed(self) -> tuple[bytes, list[int]]:
        rows = squeeze(self._lines).split(b"\n")
        return b"".join(rows), [0, *accumulate(map(len, rows))]
