import io
import json

import openpyxl

from pipelines.drills.export import export
from pipelines.drills.grading import grade
from pipelines.drills.reading.checklist import read_checklist
from pipelines.drills.standards import example, from_standards
from pipelines.office.access import Office
from pipelines.office.drills.evaluations import PlannedAction
from pipelines.office.drills.register import register
from pipelines.office.drills.sample import add_sample_drills
from pipelines.office.store.workspace import MemoryWorkspace
from pipelines.reports.drills.evaluation import drill_report
from pipelines.reports.drills.register import summary_report, summary_workbook
from pipelines.reports.drills.sheet import sheet_to_fill, sheet_to_print
from pipelines.tables import read_table
from pipelines.tables.write import to_bytes

FIRE = """指标,单位,方向,可控,标准值,零分值,权重,section,veto
报警时间,分钟,low,yes,1,5,15,响应,
到场时间,分钟,low,yes,3,10,20,响应,
疏散用时,分钟,low,yes,4,12,25,疏散,{veto}
灭火用时,分钟,low,yes,8,25,15,处置,
器材完好率,%,high,yes,100,70,15,处置,
伤亡人数,人,low,no,0,5,10,疏散,{veto}
"""
HEADER = "演练名称,报警时间,到场时间,疏散用时,灭火用时,器材完好率,伤亡人数\n"


def raw(text):
    return read_table(text.encode()).raw


def standards(text):
    return from_standards(read_checklist(text.encode()))


def fire(veto="no"):
    return standards(FIRE.format(veto=veto))


def graded(model, frame, **options):
    frame = raw(frame) if isinstance(frame, str) else frame
    lines = to_bytes(export(grade(model, frame, **options), frame, "jsonl"), "jsonl")
    return list(map(json.loads, lines.splitlines()))


def best_answers(model):
    return {one.name: one.order[-1] if one.order else f"{one.standard:g}" for one in model.indicators}


def filled_sheet(blank, evaluator, answers, notes=()):
    book = openpyxl.load_workbook(io.BytesIO(blank))
    book.active["E4"] = evaluator
    for row in book.active.iter_rows(min_row=5):
        row[4].value, row[5].value = answers.get(row[1].value), dict(notes).get(row[1].value)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def documents():
    """Every drill document, from the simulated register."""
    office, model = Office(MemoryWorkspace()), from_standards(example("fire"))
    draft = add_sample_drills(office, model)
    drill, found = draft.drill, draft.drill.review(model)
    drill.objectives, drill.scenario, drill.participants, drill.strengths = (
        "检验疏散",
        "三楼起火",
        "全校师生",
        "广播清晰",
    )
    draft.actions = [PlannedAction(action="<b>清理楼道</b>", owner="张某", deadline="2027-03-01")]
    draft.decision.choose("差", found.grade)
    draft.decision.reason = "暴雨"
    whole = register(office)
    return {
        "report.docx": drill_report(draft.evaluation(office, model, found)),
        "summary.docx": summary_report("2026", whole, whole, whole.due(office)),
        "summary.xlsx": summary_workbook(whole, whole, whole.due(office)),
        "sheet.docx": sheet_to_print(model),
        "sheet.xlsx": sheet_to_fill(model),
    }
