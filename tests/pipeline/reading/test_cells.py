import csv
import io
import random

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsweep import InputError
from graphsweep.reading import distinct, opening
from graphsweep.reading.options import Layout
from graphsweep.reading.splitting import comment_pattern, split_rows
from graphsweep.reading.tables import parse_table

CELLS = st.text('ab7é ,;"\n\u00a0', max_size=5).filter(lambda cell: " \n" not in cell)


@pytest.mark.parametrize("separator", ",;\t")
@given(rows=st.lists(st.lists(CELLS, max_size=4), max_size=8), size=st.integers(1, 9))
def test_cells_and_lines_are_those_of_the_csv_module_wherever_blocks_end(separator, rows, size):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    lines = io.StringIO(text.getvalue()).readlines()
    reader, expected, start = csv.reader(lines, delimiter=separator), [], 1
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            expected.append((start, cells))
        start = reader.line_num + 1
    blocks = ["".join(lines[at : at + size]) for at in range(0, len(lines), size)]
    found = split_rows(blocks, separator, comment_pattern("", separator), "f")
    assert [(line, block.row(i)) for block in found for i, line in enumerate(block.lines)] == expected


def test_blanks_around_quotes_and_before_a_quoted_line_end_are_dropped():
    layout = Layout(separator=",", header=False)
    assert parse_table(b' "a" , " b  \n  \nc" ', "f", layout).first_row() == ["a", "b\n\nc"]
    with pytest.raises(InputError, match="line 2: a quotation mark"):
        parse_table(b'a,b\n"c"d,e\nf,g', "f", layout)


def test_a_bad_byte_in_a_late_block_is_given_its_line(monkeypatch):
    monkeypatch.setattr(opening, "BLOCK_CHARACTERS", 1000)
    with pytest.raises(InputError, match="line 9001: not UTF-8"):
        parse_table("é b\n".encode() * 9000 + b"\xe9 b\n" + b"a b\n" * 9000, "f", Layout())


@given(
    old=st.lists(st.sampled_from(["a\n", "é\n", "bc\n"])),
    new=st.lists(st.sampled_from(["a\n", "é\n", "bc\n"])),
)
def test_blocks_become_bytes_whatever_they_share_with_the_content(old, new):
    content = "".join(old).encode()
    assert opening.as_utf8(new, content) == "".join(new).encode()
    assert content == "".join(old).encode()


@pytest.mark.parametrize("batch", [3, 2**14])
def test_distinct_cells_are_those_of_a_dict(monkeypatch, batch):
    monkeypatch.setattr(distinct, "BATCH", batch)
    draw = random.Random(batch)
    pool = ["".join(draw.choices("\0aé", k=draw.randrange(20))) for _ in range(300)]
    cells = draw.choices(pool, k=1500)
    texts, codes = distinct.encode(pa.chunked_array([pa.array(cells)[:700], pa.array(cells)[700:]]))
    assert texts == list(dict.fromkeys(cells))
    assert [texts[code] for code in codes] == cells


def test_cells_with_one_hash_stay_apart():
    # Among so many, some ten pairs share the 32 bits that the table keeps.
    cells = [f"same start, {number:06}" for number in range(300_000)]
    assert distinct.encode(pa.chunked_array([cells]))[0] == cells
