"""A small file of each kind, made here."""

import json
import zipfile
from functools import partial
from io import BytesIO

from tagger.formats.archives import opened_files
from tagger.formats.catalogue import FORMATS, WRITTEN
from tagger.formats.files import read_files
from tagger.formats.options import ReadOptions
from tagger.formats.report import Report
from tagger.formats.writing import written
from tagger.text.documents import Document
from tests.support import corpus

WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value
#T_RL=webanno.custom.Relation|kind|BT_de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity


#Text=😀Ada left New York.
1-1\t0-5\t😀Ada\tNN\t_\t_\t_\t_\t
1-1.1\t2-5\tAda\t_\t*\tPER\t_\t_\t
1-2\t6-10\tleft\t_\t_\t_\t_\t_\t
1-3\t11-14\tNew\t_\t*[1]\tBIG\\_CITY[1]\tfrom\t1-1.1[0_1]\t
1-4\t15-19\tYork\t_\t*[1]|*[2]\tBIG\\_CITY[1]|LOC[2]\t_\t_\t
1-5\t19-20\t.\t_\t_\t_\t_\t_\t

#Text=Omar came
2-1\t22-26\tOmar\t_\t*\tPER\t_\t_\t
2-2\t27-31\tcame\t_\t_\t_\t_\t_\t
"""


def read_packed(content, name="file", report=None, **options):
    """As the commands read a pipe, so a zip is opened."""
    with opened_files([(name, BytesIO(content))]) as files:
        return [one for _, one in read_files(files, ReadOptions(**options), report or Report())]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    content = BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return content.getvalue()


def workbook(*sheets):
    from openpyxl import Workbook

    book, content = Workbook(), BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def word_file(*paragraphs, cell=""):
    import docx

    document, content = docx.Document(), BytesIO()
    for text in paragraphs:
        document.add_paragraph(text)
    document.add_table(1, 1).cell(0, 0).text = cell
    document.save(content)
    return content.getvalue()


def _own(format):
    sentences = [*corpus(2), *corpus(1, "zh")]
    return written([Document(one.text, [one], {"id": 1}, True, "a") for one in sentences], format)


SAMPLES = {f"{name}.{FORMATS[name].suffix}": partial(_own, name) for name in WRITTEN} | {
    "webanno.tsv": WEBANNO.encode,
    "cluener.json": lambda: lines({"text": "他在北京", "label": {"地点": {"北京": [[2, 3]]}}}),
    "tokens.csv": "Sentence #,Word,Tag\n1,Ada,B-PER\n,left,O\n2,Oslo,B-LOC\n".encode,
    "texts.xlsx": lambda: workbook([("id", "text"), (1, "Ada left.")]),
    "texts.docx": lambda: word_file("Ada left."),
}
