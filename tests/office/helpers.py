import datetime as dt
import io
from dataclasses import dataclass

from pipelines.office import people, records, safekeeping, search
from pipelines.office.decisions import Decision
from pipelines.office.people import Mention
from pipelines.office.records import Record
from pipelines.office.store.rows import id_of
from pipelines.storage.model_file import SavedModel

DAY = dt.date(2027, 1, 1)


@dataclass(frozen=True)
class Model(SavedModel):
    """The least that the workspace takes for a model."""

    data: bytes = b"model"
    job: str = "risk"

    def card(self):
        return []

    def warnings(self):
        return []

    def _to_file(self):
        return self.data

    @classmethod
    def _from_file(cls, data):
        return cls(data)


def assess(office, number, name="", *, unit="", day=DAY, result="low", model=None, basis="", override=None):
    """Save one assessment, with an override if one is given, and give its ID."""
    model = model or Model()
    with office.writing():
        (person,) = people.identify(office, [Mention(number, name, unit, name)])
        people.enrol(office, [person])
        own = {"person": person.id, "number": person.number, "name": person.name, "unit": person.unit, "basis": basis}
        record = Record(
            id=id_of(person.id, day, model.version), job="risk", day=day, model=model.version, result=result, **own
        )
        records.save(office, model, [record])
        if override:
            records.decide(office, record.id, Decision(result, override, "理由", 1))
    return record.id


def drill(office, name, *, unit=""):
    model = Model(b"drill model", "drills")
    record = Record(id=id_of(name), job="drills", name=name, unit=unit, day=DAY, model=model.version, result="中")
    records.save(office, model, [record])
    return record.id


def titles(office, **query):
    return sorted(record.title for record in search.search(office, search.Query(**query), most=1000))


def backup_of(office, *, encrypted=False, password=None):
    file = io.BytesIO()
    safekeeping.back_up(office, file, encrypted=encrypted, password=password)
    return file.getvalue()


def restore(office, data, *password):
    return safekeeping.restore(office, io.BytesIO(data), *((lambda: password[0],) if password else ()))


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
