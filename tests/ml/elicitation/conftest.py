from collections import Counter

import pytest

from kinesics_ml.elicitation.codebook import load_codebook
from kinesics_ml.tables import read_table


@pytest.fixture(scope="session")
def table5(data):
    table = read_table(data.parent / "reference" / "face_commands_table5.csv")
    return [dict(zip(table.header.cells, row.cells, strict=True)) for row in table.rows]


@pytest.fixture(scope="session")
def paper_counts(table5):
    """Gesture counts with the totals of Tables 4 and 5. What the tables do not list is made up of one-off gestures."""
    codes = {code.name.lower(): (code.code,) for code in load_codebook("face-commands").codes}
    counts = {cell["task"]: Counter() for cell in table5}
    for cell in table5:
        counts[cell["task"]][codes[cell["gesture"]]] = int(cell["n_ik"])
    listed = sum(counts.values(), Counter())
    for task, size in {cell["task"]: int(cell["n_i"]) for cell in table5}.items():
        counts[task].update((f"{task}-{at}",) for at in range(size - counts[task].total()))
    counts["elsewhere"] = Counter({codes[c["gesture"]]: int(c["n_k"]) for c in table5}) - listed
    return counts
