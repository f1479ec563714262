"""The tags in a piece of a workbook's XML, found for all cells at once.

No library gives a cell's number format and a row's being hidden at this speed, and Calamine holds a
sheet's whole rectangle with every repeated text copied out.
"""

import re
from collections.abc import Iterator
from html import escape, unescape
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables.cells import Integers, matches, rewrite

_BLOCK_BYTES = 2**21
_LONGEST_BLOCK = 2**27
_ROOT_PREFIX = re.compile(rb"<(\w+:)(?:worksheet|sst)\b")
_ATTRIBUTE = re.compile(r"""(?<![\w:])([\w:]{1,40})\s*=\s*["']([^"']*)["']""")
_UNPARSED = re.compile(rb"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_ENDS_NAME = np.isin(np.arange(256), list(b" \t\r\n/>"))


def blocks(xml: IO[bytes], item: bytes) -> Iterator[bytes]:
    """A part in pieces that are cut only where an ``item`` begins, without the prefix that some writers give tags."""
    rest = xml.read(_BLOCK_BYTES)
    prefix = found[1] if (found := _ROOT_PREFIX.search(rest[:4096])) else b""
    while rest:
        more = xml.read(_BLOCK_BYTES)
        cut = max(rest.rfind(b"<" + prefix + item), 0) if more else len(rest)
        block, rest = rest[:cut], rest[cut:] + more
        if len(rest) > _LONGEST_BLOCK:
            raise ValueError("no row is this long")
        if block:
            yield block.replace(b"<" + prefix, b"<") if prefix else block


class Tags:
    """Tags are known by their place in the piece. In XML every ``<`` starts one."""

    def __init__(self, xml: bytes) -> None:
        self._find(xml)
        if (self._first == ord("!")).any():
            self._find(_UNPARSED.sub(lambda found: escape((found[1] or b"").decode()).encode(), xml))

    def _find(self, xml: bytes) -> None:
        self._xml = xml + b"<" + bytes(32)
        self._bytes = np.frombuffer(self._xml, np.uint8)
        self._starts = np.flatnonzero(self._bytes == ord("<"))
        self._first = self._bytes[1:].take(self._starts)

    def named(self, name: str) -> Integers:
        """The opening tags of an element."""
        tags = np.flatnonzero(self._first == ord(name[0]))
        for offset, letter in enumerate(name[1:], start=2):
            tags = tags[self._bytes[offset:].take(self._starts.take(tags)) == ord(letter)]
        return tags[_ENDS_NAME.take(self._bytes[len(name) + 1 :].take(self._starts.take(tags)))]

    def owners(self, tags: Integers, parents: Integers) -> Integers:
        """For each tag, the place in ``parents`` of the last one before it, or -1."""
        edges = np.concatenate([[0], parents, [len(self._starts)]])
        return np.repeat(np.arange(-1, len(parents), dtype=np.int32), np.diff(edges)).take(tags)

    def attributes(self, name: str) -> list[dict[str, str]]:
        """The attributes of each of an element's few tags."""
        tags = self.named(name)
        return _parsed(self._between(self._starts[tags], self._starts[tags + 1]))

    def addressed(self, name: str) -> tuple[Integers, Integers, Integers, Integers, list[dict[str, str]]]:
        """Rows' or cells' tags, the row and column that each states (from 1, or 0), and its other attributes.

        Those are few, so they come as each tag's place in a list.
        """
        tags = self.named(name)
        at = self._starts.take(tags) + len(name) + 1
        usual = np.ndarray(len(self._xml) - 3, "S4", self._xml, strides=(1,)).view("<u4")[at] == 0x223D7220  # ` r="`
        at += 4 * usual
        columns, rows = self._number(at, usual, "A", 26, 3), self._number(at, usual, "0", 10, 8)
        others = self._between(at, self._starts[1:].take(tags)).dictionary_encode()
        places, attributes = others.indices.to_numpy(), _parsed(others.dictionary)
        if not usual.all():
            stated = np.array([row_and_column(found.get("r", "")) for found in attributes], np.int32)[places]
            rows, columns = rows + stated[:, 0], columns + stated[:, 1]
        return tags, rows, columns, places, attributes

    def _number(self, at: Integers, going: np.ndarray, first: str, base: int, longest: int) -> Integers:
        """The number in digits or in letters (A is 1) at each place, which is moved past it."""
        number = np.zeros(len(at), np.int32)
        for _digit in range(longest):
            digit = self._bytes.take(at) - np.uint8(ord(first))
            going = going & (digit < base)
            if not going.any():
                break
            number = np.where(going, number * base + digit + (first == "A"), number)
            at += going
        return number

    def content(self, tags: Integers) -> pa.Array:
        """What follows each tag of a one-letter element, still escaped."""
        starts, ends = self._starts.take(tags) + 3, self._starts[1:].take(tags)
        odd = np.flatnonzero(self._bytes.take(starts - 1) != ord(">"))
        if len(odd):
            closes = np.flatnonzero(self._bytes == ord(">"))
            after = closes[np.searchsorted(closes, starts[odd] - 1)] + 1
            starts[odd] = np.where(self._bytes[after - 2] == ord("/"), ends[odd], after)
        return self._between(np.minimum(starts, ends), ends)

    def strings(self, parents: Integers) -> tuple[Integers, pa.Array]:
        """Which of the ``parents`` hold text, and the text: its runs joined, without phonetic guides."""
        tags = self.named("t")
        tags = tags[~np.isin(tags - 1, self.named("rPh"))]
        owners, runs = self.owners(tags, parents), self.content(tags)
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        if len(firsts) < len(owners):
            runs = pc.binary_join(pa.ListArray.from_arrays(np.append(firsts, len(owners)).astype(np.int32), runs), "")
        return owners[firsts], runs

    def _between(self, starts: Integers, ends: Integers) -> pa.Array:
        edges = np.zeros(2 * len(starts) + 1, np.int32)
        edges[1::2], edges[2::2] = starts, ends
        pieces = pa.Array.from_buffers(
            pa.string(), len(edges) - 1, [None, pa.py_buffer(edges), pa.py_buffer(self._xml)]
        )
        return pieces.take(np.arange(1, len(edges) - 1, 2))


def row_and_column(reference: str) -> tuple[int, int]:
    """The numbers in a cell's address, from 1. A part that it lacks is 0.

    >>> row_and_column("AB12"), row_and_column("7")
    ((12, 28), (7, 0))
    """
    found = re.fullmatch(r"([A-Z]{0,3})(\d{0,8})", reference.upper().replace("$", ""))
    if not found:
        raise ValueError(reference)
    return int(found[2] or 0), sum((ord(letter) - 64) * 26**place for place, letter in enumerate(found[1][::-1]))


def unescaped(texts: pa.Array) -> pa.Array:
    """Texts without XML's escapes, or Excel's own for control characters."""

    def plain(text: str) -> str:
        text = re.sub(
            r"_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), unescape(text.replace("\r\n", "\n"))
        )
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    texts.validate(full=True)
    return rewrite(texts, matches(texts, r"&|_x|\r"), plain)


def _parsed(tags: pa.Array) -> list[dict[str, str]]:
    return [dict(_ATTRIBUTE.findall(tag)) for tag in tags.to_pylist()]
