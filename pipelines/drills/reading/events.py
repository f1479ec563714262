"""The event log: clock times, and the timed indicators that lie between them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from pipelines.drills.indicators import Indicator
from pipelines.drills.reading.failures import is_evacuation
from pipelines.drills.reading.forms import read_forms
from pipelines.drills.reading.wording import read_phrase
from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.storage.source import Source
from pipelines.tables.cells import tidy

_DAY = 86_400
_CLOCK = re.compile(
    r"(?:\d{4}[-/年.]\d\d?[-/月.]\d\d?[日T ]*)?(?P<half>[上下中]午|晚上|凌晨)? ?"
    r"(?<![\d:])(?P<h>\d\d?)[:时点](?P<m>\d\d?)"
    r"(?:[:分](?P<s>\d\d?)秒?|分)?(?![\d:])(?: ?(?P<pm>[ap]m)\b)?",
    re.IGNORECASE,
)
_ALARM = r"警报|警铃|警笛|报警|接警|\balarm"
_ALL_OUT = (
    r"(全部|全员|全体|最后).*(撤|疏散|转移|到达)|(疏散|撤离|转移)(完|结束)|all out|evacuat\w* (complete|finished|ended)"
)
_ARRIVAL = r"到场|到达现场|赶到|arriv"
# A word in an indicator's name -> the words of the events that it usually runs between.
_USUAL_SPANS = {
    r"疏散|撤离|转移|evacuation": (rf"{_ALARM}|(下令|开始)(疏散|撤离|转移)", _ALL_OUT),
    r"清点|roll call": (_ALL_OUT, r"清点.*(完|结束)|完成清点|roll call (done|finished|complete)"),
    r"报警|alarm": (r"发现|起火|discover", _ALARM),
    r"到场|到达|响应|arrival|response": (_ALARM, _ARRIVAL),
    r"灭火|put out": (rf"开始灭火|{_ARRIVAL}", r"扑灭|灭火(完|结束)|fire out"),
    r"救援|rescue": (r"开始(搜救|救援)|(rescue|search) beg", r"救出|救援(完|结束)|rescued|freed"),
}


class Event(BaseModel):
    """One line of the log, as it was typed."""

    time: str = ""
    what: str = ""


@dataclass(frozen=True)
class Moment:
    """An event and its time, in seconds from the midnight before the first."""

    seconds: int
    what: str

    @property
    def clock(self) -> str:
        """Its time of day."""
        return f"{self.seconds % _DAY // 3600}:{self.seconds % 3600 // 60:02}:{self.seconds % 60:02}"

    def since(self, earlier: "Moment") -> str:
        """The time since another event, in words."""
        return Indicator(name="", unit=_("min")).text((self.seconds - earlier.seconds) / 60)


@dataclass(frozen=True)
class Interval:
    """A timed indicator between two events."""

    indicator: Indicator
    start: Moment
    end: Moment

    @property
    def answer(self) -> str:
        """Its length as an evaluator would write it. An event such as 疏散未完成 ends it with a miss."""
        seconds = self.end.seconds - self.start.seconds
        return "未完成" if read_phrase(tidy(self.end.what)).meaning == "failed" else f"{seconds}s"


def read_log(lines: Iterable[str]) -> list[Event]:
    """Events from lines that each hold a clock time, before or after the words; or from one line that holds several.

    >>> read_log(["9:00:00 alarm, 9:03:20 all out", "清点完毕 9时06分"])
    [Event(time='9:00:00', what='alarm'), Event(time='9:03:20', what='all out'), Event(time='9时06分', what='清点完毕')]
    """
    events = []
    for line in filter(None, map(tidy, lines)):
        clocks = list(_CLOCK.finditer(line))
        words = [part.strip(" ,;:。、-—") for part in _CLOCK.sub("\n", line).split("\n")]
        if len(clocks) > 1:
            events += [Event(time=c[0].strip(), what=w) for c, w in zip(clocks, words[not words[0] :], strict=False)]
        else:
            events.append(Event(time=clocks[0][0].strip() if clocks else "", what=" ".join(filter(None, words))))
    return events


def read_log_file(source: Source) -> list[Event]:
    """The rows of a file's first sheet that hold a clock time. Row numbers before them are dropped."""
    lines = (re.sub(r"^\d{1,3}[ .、]+(?=\S*\D)", "", line) for line in read_forms(source, ())[0].lines)
    if events := [event for event in read_log(lines) if event.time]:
        return events
    raise UserError("The file holds no clock time. Write one event a row, such as: 9:03:20, all out")


def timeline(events: Sequence[Event]) -> tuple[list[Moment], list[Message]]:
    """The events that have a time, in its order, and what is wrong with those whose time cannot be read."""
    moments: list[Moment] = []
    problems = []
    for event in events:
        clock = _CLOCK.fullmatch(tidy(event.time))
        if not clock or int(clock["h"]) > 24 or max(int(clock["m"]), int(clock["s"] or 0)) > 59:
            if event.time.strip():
                problems.append(
                    Message(
                        "“{time}” ({what}) is no clock time. Write it like 9:03:20.", time=event.time, what=event.what
                    )
                )
            continue
        is_late = clock["half"] in ("下午", "晚上") or (clock["pm"] or "").lower() == "pm"
        hours = int(clock["h"]) + 12 * (is_late and int(clock["h"]) < 12)
        seconds = hours * 3600 + int(clock["m"]) * 60 + int(clock["s"] or 0)
        is_next_day = bool(moments) and moments[0].seconds - seconds > _DAY / 2
        moments.append(Moment(seconds + _DAY * is_next_day, event.what.strip()))
    return sorted(moments, key=lambda moment: moment.seconds), problems


def spans(
    indicators: Iterable[Indicator], moments: Sequence[Moment], chosen: Mapping[str, tuple[str, str]]
) -> tuple[list[Interval], list[Message]]:
    """Each timed indicator whose two events are in the log: those ``chosen`` for it, its own, or the usual ones."""
    found, problems = [], []
    for indicator in (one for one in indicators if one.is_time and one.unit):
        usual = next((ends for name, ends in _USUAL_SPANS.items() if re.search(name, indicator.name, re.I)), ("", ""))
        names = chosen.get(indicator.name, (indicator.from_event, indicator.to_event))
        start, end = (
            _moment(moments[::step], name, "" if indicator.name in chosen else pattern)
            for step, name, pattern in zip((1, -1), names, usual, strict=True)
        )
        if not end and is_evacuation(indicator.name) and indicator.name not in chosen:
            end = next((one for one in moments if _is_unfinished_evacuation(one.what)), None)
        if start and end and end.seconds > start.seconds:
            found.append(Interval(indicator, start, end))
        elif start and end and start is not end:
            problems.append(
                Message(
                    "{name} was not taken from the log, where “{end}” is no later than “{start}”.",
                    name=indicator.name,
                    start=start.what,
                    end=end.what,
                )
            )
    return found, problems


def _is_unfinished_evacuation(what: str) -> bool:
    return bool(re.search("疏散|撤离|撤出|转移|evacuat", what, re.I)) and read_phrase(tidy(what)).meaning == "failed"


def _moment(moments: Sequence[Moment], name: str, usual: str) -> Moment | None:
    """The event of this name; or else the only one that holds the name, or the usual words. Two are not guessed at."""
    if exact := [moment for moment in moments if name and tidy(moment.what) == tidy(name)]:
        return exact[0]
    for pattern in filter(None, (re.escape(tidy(name)), usual)):
        near = [
            m for m in moments if re.search(pattern, tidy(m.what), re.I) and not re.search("解除|未|没|not ", m.what)
        ]
        if near:
            return near[0] if len(near) == 1 else None
    return None
