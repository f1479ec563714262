"""Which rows below a header are not records: repeated headers, totals, signatures and stray cells."""

import re

import numpy as np

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.tables.cells import Floats, Grid, Integers, Mask, in_parallel, matches
from pipelines.tables.header import looks_like_value
from pipelines.tables.kinds import UNKNOWN
from pipelines.tables.numbers import parse_numbers

_SUM = r"合 ?计|总 ?计|小 ?计"
_FIGURES = r"[\d ,.%人名条件起次元万个项共男女其中]*"
# Nothing but a total is called this.
_PLAIN_TOTAL = rf"^(本页|以上)?({_SUM})({_FIGURES}$| ?[:(])"
_TOTAL = (
    rf"(?i)^(本页|以上)?({_SUM}|共 ?计|累计|总数|总人数|汇总|(平均|其中)[^ :(\d]{{0,4}}|"
    r"共 ?\d+ ?[人条名件起]|"
    r"(grand |sub-?)?totals?|sum|average)"
    rf"({_FIGURES}(记录|数据)?。?$| ?[:(])"
)
_GROUP_TOTAL = rf"(?i)^[^,。]{{0,20}}({_SUM}|汇总| 平均值| 计数|total| average) ?(:|:?\(?{_FIGURES}\)?)$"
_SUMMARY = r"\d ?[人名次件条起%]|[男女]性?:? ?\d"
_SIGNATURE = (
    r"(?i)^(\S{0,4}(制表|填表|填报|报送|审核|审批|负责|经办|复核|联系|领导|所长|单位|打印|导出|数据|统计)\S{0,6}|日期|备注|注\d?|"
    r"\S{0,4}说明|签[字名章]|notes?|source|(prepared|approved|checked|signed|exported|generated)( \w+)?) ?:|"
    r"\((签[字名章]|[盖公]章)\):?$|^(制表人|填表人|审核人|[盖公]章|以下空白|```|\x1a)$|^第 ?\d+ ?页|^page \d+"
)
_SECTION = r"^[一二三四五六七八九十]{1,3}、|^\([一二三四五六七八九十]{1,3}\)"
_FAR_ROWS = 100
_MOST_ROWS = 100_000


def drop_other_rows(
    grid: Grid, keep: Mask, cells_in_row: Integers, head: Integers
) -> list[tuple[int, Message, list[str]]]:
    """Clear ``keep`` for each such row, and give its place, reason and cells. A row that may be a person stays."""
    heads = {tuple(row) for row in grid.rows(head)}
    named = [any(cells) for cells in zip(*heads, strict=True)] or [True] * len(grid.columns)
    width = int(cells_in_row.max())

    def suspects(place: int) -> Integers:
        cells = grid.columns[place]
        marked = cells.matching(f"{_TOTAL}|{_GROUP_TOTAL}" + (f"|{_SIGNATURE}" if place < 3 else ""))
        marked[cells.codes[head]] |= matches(cells.tidied.take(cells.codes[head]), ".") & (place < 3)
        marked &= cells.counts <= _MOST_ROWS // 2 if marked.any() else False  # So common a text is an answer.
        return np.flatnonzero(marked.take(cells.codes) & keep) if marked.any() else head[:0]

    # Such rows have a telling word, or else are nearly empty.
    occupied = np.flatnonzero(keep)
    sparse = occupied[cells_in_row[occupied] <= min(4, width // 2)][-min(5000, 2**20 // len(named)) :]
    positions = np.unique(np.concatenate([*in_parallel(suspects, range(len(named))), sparse, occupied[-5:]]))
    if len(positions) > _MOST_ROWS or len(positions) * len(named) > 40 * _MOST_ROWS:
        raise UserError("Too many rows look like totals, headers or notes. Export the records alone.")
    numbered = any(row[0] in ("序号", "No.") for row in heads)
    last_full = occupied[cells_in_row[occupied] > max(width // 2, 1)].max(initial=-1)
    usual = float(np.median(cells_in_row[occupied[:1000]])) if len(occupied) else 0
    dropped, has_ended, sums = [], False, _Sums(grid, keep)
    for position, row in zip(positions.tolist(), grid.rows(positions), strict=True):
        at_end, after_gap = position >= last_full, position > 0 and cells_in_row[position - 1] == 0
        above = occupied[max(np.searchsorted(occupied, position) - 1, 0)] if after_gap else position
        is_far = grid.row_numbers[position] - grid.row_numbers[above] > _FAR_ROWS
        count = cells_in_row[position]
        may_be_sums = count < usual or position == occupied[-1]
        if tuple(row) in heads:
            reason = Message("repeated header")
        elif _is_total(row, count < usual, at_end) or (may_be_sums and sums.are_in(row, position)):
            reason = Message("total")
            sums.totals.append(position)
        elif _is_note(row, width, at_end, after_gap) or (has_ended and width > 2 and count <= min(2, width // 2)):
            reason = Message("signature or note")
        elif width > 2 and count == 1 and row[0] and (numbered or re.match(_SECTION, row[0])):
            reason = Message("only a row number or a heading")
        elif (is_far and count == 1 < width) or (after_gap and not any(np.array(row, object)[named])):
            reason = Message("outside the table")
        else:
            continue
        keep[position], has_ended = False, has_ended or (at_end and tuple(row) not in heads)
        dropped.append((position, reason, row))
    return dropped


def _is_total(row: list[str], has_gaps: bool, at_end: bool) -> bool:
    """A total has its label and figures. A remark such as 共3人 stands beside a name or other answers."""
    cells = [cell for cell in row if not re.match(UNKNOWN, cell)]
    words = [cell for cell in cells if not looks_like_value(cell)]
    labels = [word for word in words if len(word) < 60 and re.match(f"{_TOTAL}|{_GROUP_TOTAL[4:]}", word)]
    if not labels:
        return False
    others = [word for word in words if word not in labels and not re.search(_SUMMARY, word)]
    is_plain = bool(re.match(_PLAIN_TOTAL, labels[0]))
    if labels[0] == cells[0]:
        return is_plain or not others
    if is_plain:
        return (len(others) <= 2 and has_gaps) or (not others and at_end)
    return not others and has_gaps and (at_end or bool(re.match(_GROUP_TOTAL, labels[0])))


class _Sums:
    """Finds a total with no label: nothing but figures, each the sum of those above it or since the last total."""

    def __init__(self, grid: Grid, keep: Mask) -> None:
        self._grid, self._keep = grid, keep.copy()
        self._running: dict[int, tuple[Floats, Floats, Integers]] = {}
        self.totals: list[int] = []

    def are_in(self, row: list[str], position: int) -> bool:
        """Whether a row is such a total. Rows are asked about in order, and each total is added to `totals`."""
        if row[0] or not all(looks_like_value(cell) for cell in row if cell):
            return False
        return all(self._is_sum(place, position) for place, cell in enumerate(row) if cell)

    def _is_sum(self, place: int, position: int) -> bool:
        if place not in self._running:
            cells = self._grid.columns[place]
            values = np.nan_to_num(parse_numbers(cells.tidied, cells.counts).values).take(cells.codes) * self._keep
            self._running[place] = values, np.cumsum(np.append(0, values)), np.cumsum(np.append(0, values > 0))
        values, sums, counts = self._running[place]
        start = self.totals[-1] + 1 if self.totals else 0
        is_subtotal = counts[position] - counts[start] > 2 and np.isclose(
            sums[position] - sums[start], values[position]
        )
        is_total = counts[position] > 2 and np.isclose(sums[position] - values[self.totals].sum(), values[position])
        return bool(is_subtotal or is_total)


def _is_note(row: list[str], width: int, at_end: bool, after_gap: bool) -> bool:
    cells = [cell for cell in row if not re.match(UNKNOWN, cell)]
    if all(map(looks_like_value, cells)):
        return False
    is_sparse = 2 * len(cells) <= width or (at_end and after_gap)
    signed = sum(bool(re.search(_SIGNATURE, cell)) for cell in cells)
    if re.search(_SIGNATURE, cells[0]) and (is_sparse or (signed > 1 and at_end)):
        return True
    is_sentence = len(cells) == 1 and cells[0] == row[0] and re.search(r"[:。,]|\S+ \S+ \S+ \S", cells[0])
    return bool(is_sentence and at_end and after_gap and width > 2)
