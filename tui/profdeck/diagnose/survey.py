"""One pass over a log, keeping a bounded amount of what bears on its failure."""

from dataclasses import dataclass, field, replace
from itertools import islice
from typing import BinaryIO

from profdeck.diagnose.blocks import passages
from profdeck.diagnose.matcher import KINDS, Match, matches
from profdeck.diagnose.passage import LONGEST_QUOTE, Passage, Quote
from profdeck.diagnose.tree import Node, error_chains
from profdeck.diagnose.voice import Voice, greetings, report_written, tagged_by
from profdeck.model.text import plain

_MOST_COMPLAINTS = 20
_MOST_TREES_A_PASSAGE = 8
_DEEPEST_ERRORS_READ = 8
_LONGEST_FIELD = 4000


@dataclass(frozen=True)
class Tree:
    """An error tree, reduced to its innermost error."""

    title: str
    quote: Quote
    match: Match | None


@dataclass
class Survey:
    matches: dict[str, Match] = field(default_factory=dict)
    """For each cause, the first of its surest signs."""
    complaints: dict[Quote, Voice] = field(default_factory=dict)
    """The profiler's first errors."""
    suspects: list[Quote] = field(default_factory=list)
    """The first lines that only sound like its errors."""
    greeted: set[str] = field(default_factory=set)
    tree: Tree | None = None
    """The first error tree with a known cause, or else the first."""
    report_written: bool = False


def survey(stream: BinaryIO) -> Survey:
    found = Survey()
    for passage in passages(stream):
        for match in matches(passage):
            known = found.matches.get(match.cause.id)
            if known is None or _doubt(match) < _doubt(known):
                found.matches[match.cause.id] = match
        for row, voice in islice(passage.errors(), _MOST_COMPLAINTS - len(found.complaints)):
            found.complaints[_whole_message(passage, row)] = voice
        for row in sorted(passage.presumed_rows)[: _MOST_COMPLAINTS - len(found.suspects)]:
            found.suspects.append(passage.quote(row, row))
        found.greeted |= greetings(passage.text)
        for chain in islice(error_chains(passage.text), _MOST_TREES_A_PASSAGE):
            if found.tree is None or found.tree.match is None:
                tree = _reduce(chain, passage)
                found.tree = tree if found.tree is None or tree.match else found.tree
        found.report_written = found.report_written or report_written(passage.text)
    return _without_imitations(found) if found.report_written else found


def _without_imitations(found: Survey) -> Survey:
    """Under a profiler that finished, the tags of one that never ran are the program's own."""

    def is_genuine(quote: Quote) -> bool:
        return tagged_by(quote.text) in (None, *found.greeted)

    return replace(
        found,
        matches={
            cause: match
            for cause, match in found.matches.items()
            if match.kind != "spoken" or is_genuine(match.quote)
        },
        complaints={quote: voice for quote, voice in found.complaints.items() if is_genuine(quote)},
    )


def _doubt(match: Match) -> tuple[int, int]:
    return KINDS.index(match.kind), match.quote.line


def _whole_message(passage: Passage, first: int) -> Quote:
    last = first
    while last + 1 < len(passage.rows) and passage.message_at(last + 1) == first:
        last += 1
    return passage.quote(first, last)


def _reduce(chain: list[Node], passage: Passage) -> Tree:
    """Its cause is that of the innermost error that has one."""
    for node in chain[:_DEEPEST_ERRORS_READ]:
        fields = " ".join(f"{key}: {f.value[:_LONGEST_FIELD]}" for key, f in node.fields.items())
        as_message = "\n==ERROR== " + " ".join(f"{node.name} {fields}".split())
        for match in matches(Passage(as_message.encode(), 1)):
            quote = _quote(node, passage)
            return Tree(node.title, quote, replace(match, quote=quote))
    worded = next((node for node in chain if "ErrorText" in node.fields), chain[0])
    return Tree(chain[0].title, _quote(worded, passage), None)


def _quote(node: Node, passage: Passage) -> Quote:
    if text := node.fields.get("ErrorText"):
        words = plain(text.value.partition("\n")[0][:LONGEST_QUOTE])
        return Quote(f"ErrorText: {words}", passage.line_at(text.offset))
    return Quote(node.title, passage.line_at(node.offset))
