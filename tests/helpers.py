import io
from pathlib import Path

import docx
import pytest

from pipelines.tables import read_table
from pipelines.tables.write import to_bytes

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
MESSY = FIXTURES / "messy"
SHARED_DATA = ROOT.parent / "shared" / "data"
needs_shared_data = pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="the public data sets are not present")


def table_of(frame):
    return read_table(to_bytes(frame, "csv"))


def texts(items):
    return "\n".join(map(str, items))


def word_text(data):
    document = docx.Document(io.BytesIO(data))
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    return "\n".join([*(paragraph.text for paragraph in document.paragraphs), *cells])
