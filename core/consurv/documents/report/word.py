"""The report's tables as a Word file, numbered as there and ruled as journals print them."""

import io
import re

import docx
import pandas as pd
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt

from consurv.documents.report.blocks import Report, Table

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WIDTH = 25.7  # cm: A4 on its side, inside its margins
_RULE = 'w:val="single" w:sz="6" w:color="000000"'


def tables_docx(report: Report) -> bytes:
    document = docx.Document()
    page = document.sections[0]
    page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, Cm(29.7), Cm(21)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size, normal.paragraph_format.space_after = (
        "Calibri",
        Pt(10),
        Pt(2),
    )
    about = document.core_properties
    about.title, about.author, about.comments = _text(report.title)[:255], "", ""

    document.add_heading(_text(report.title), 1)
    for line in (report.byline, *map(str, report.notices)):
        document.add_paragraph(_text(line))
    blocks = (block for own in report.sections.values() for block in own)
    for number, table in enumerate((one for one in blocks if isinstance(one, Table)), 1):
        caption = document.add_paragraph()
        caption.add_run(f"Table {number}. ").bold = True
        caption.add_run(_text(table.caption))
        caption.paragraph_format.space_before, caption.paragraph_format.keep_with_next = (
            Pt(18),
            True,
        )
        notes = list(filter(None, (table.lead, *table.notes)))
        _add_table(document, table.frame, bool(notes))
        for note in notes:
            document.add_paragraph().add_run(_text(note)).font.size = Pt(8)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _add_table(document: Document, frame: pd.DataFrame, noted: bool) -> None:
    lines = [list(map(_text, line)) for line in [frame.columns, *frame.itertuples(index=False)]]
    table = document.add_table(len(lines), frame.shape[1])
    table.autofit = False
    lengths = [_length(head, cells) for head, *cells in zip(*lines, strict=True)]
    scale = min(1, _WIDTH / (0.2 * sum(lengths)))  # a wide table gets smaller type
    widths, size = [Cm(0.2 * scale * length) for length in lengths], Pt(max(int(10 * scale), 7))
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for position, (row, line) in enumerate(zip(table.rows, lines, strict=True)):
        is_last = position == len(lines) - 1
        for mark in ("cantSplit", "tblHeader")[: 1 if position else 2]:
            row._tr.get_or_add_trPr().append(parse_xml(f"<w:{mark} {nsdecls('w')}/>"))
        sides = ("top", "bottom") if not position else ("bottom",) * is_last
        for cell, text, width in zip(row.cells, line, widths, strict=True):
            cell.width, paragraph = width, cell.paragraphs[0]
            run = paragraph.add_run(text)
            run.bold, run.font.size = not position or None, size
            paragraph.paragraph_format.keep_with_next = (
                noted if is_last else len(lines) < 20
            ) or None
            if sides:
                rules = "".join(f"<w:{side} {_RULE}/>" for side in sides)
                borders = parse_xml(f"<w:tcBorders {nsdecls('w')}>{rules}</w:tcBorders>")
                cell._tc.get_or_add_tcPr().append(borders)


def _length(head: str, cells: list[str]) -> float:
    """The characters that a column needs. Its heading, in bold, may wrap between words."""
    word = max(map(len, head.split()), default=0)
    return min(max(1.4 * word, len(head) / 2, *map(len, cells)), 60) + 3


def _text(cell: object) -> str:
    return _NOT_IN_XML.sub(" ", cell if isinstance(cell, str) else f"{cell:,}")
