"""Commands for elicitation tables."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinesics_ml.errors import InputError

if TYPE_CHECKING:
    from kinesics_ml.elicitation.analysis import Analysis

commands = typer.Typer()


@commands.command()
def agreement(
    table: Annotated[Path, typer.Argument(help="CSV or XLSX with the columns participant, referent and code.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every measure as JSON.")] = False,
    ignore_case: Annotated[bool, typer.Option("--ignore-case", help="Read “Smile” and “smile” as one code.")] = False,
) -> None:
    """Measure how far participants agree on each referent, with 95% intervals."""
    from kinesics_ml.elicitation.analysis import Analysis
    from kinesics_ml.elicitation.codebook import list_lookalikes
    from kinesics_ml.elicitation.importing import NAMES, Column, import_proposals, read_study_table

    read = read_study_table(table, table.name, has_header=True)
    columns = [Column() for _ in read.header.cells]
    for role in ("participant", "referent", "code"):
        columns[read.require(*NAMES[role])] = Column(role)
    study = import_proposals(read, columns, ignore_case=ignore_case)
    analysis = Analysis(study.referents, study.proposals)
    if analysis.agreement.overall.ar.value is None:
        raise InputError(f"No referent in {table.name} has codes from two participants, so there is no pair to agree.")
    if skipped := len(read.rows) - analysis.valid:
        typer.echo(f"Left out {skipped:,} of {len(read.rows):,} rows, whose code is empty or “invalid”.", err=True)
    for codes in list_lookalikes(study.codes)[:10]:
        typer.echo(f"Counted apart: “{'” and “'.join(codes)}”. If they are one code, add --ignore-case.", err=True)
    if as_json:
        typer.echo(json.dumps(analysis.agreement.to_json(), indent=2))
    else:
        _print_agreement(analysis)


def _print_agreement(analysis: "Analysis") -> None:
    from rich.console import Console
    from rich.table import Table

    from kinesics_ml.elicitation.sheets import tabulate_agreement, tabulate_summary

    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)
    for sheet, width in ((tabulate_agreement(analysis), 4), (tabulate_summary(analysis), 2)):
        table = Table(
            *sheet.header[:width], title=sheet.title, title_justify="left", box=None, min_width=len(sheet.title)
        )
        for row in sheet.texts:
            table.add_row(*row[:width])
        console.print(table, "")


@commands.command()
def suggest_codes(
    table: Annotated[Path, typer.Argument(help="CSV or XLSX with the column proposal.")],
    codebook: Annotated[
        str, typer.Option(help="facs, face-commands, or a table with the columns code and name.")
    ] = "facs",
    learn_from: Annotated[
        Path | None, typer.Option(help="A table of coded examples, with the columns proposal and code.")
    ] = None,
) -> None:
    """Print the table again with a column of suggested codes."""
    from kinesics_ml.elicitation.codebook import BUILT_IN, load_codebook, read_codebook
    from kinesics_ml.elicitation.importing import NAMES, read_codings
    from kinesics_ml.elicitation.suggestions import Suggester
    from kinesics_ml.tables import format_csv, read_table

    if codebook not in BUILT_IN and not Path(codebook).is_file():
        raise InputError(f"The codebook “{codebook}” is neither a file nor one of: {', '.join(BUILT_IN)}.")
    suggester = Suggester(load_codebook(codebook) if codebook in BUILT_IN else read_codebook(Path(codebook)))
    if learn_from:
        examples = read_table(learn_from, expect=("proposal", "code", "referent"))
        text, code, task = (
            examples.require(*NAMES["proposal"]),
            examples.require(*NAMES["code"]),
            examples.find("referent"),
        )
        codings, _ = read_codings(row.cell(code) for row in examples.rows if row.cell(code))
        for row in examples.rows:
            if row.cell(code):
                suggester.learn(row.cell(text), codings[row.cell(code)], row.cell(task))

    read = read_table(table, expect=("proposal",))
    text, task, old = read.require(*NAMES["proposal"]), read.find("referent"), read.find("codes")
    # Codes that are already there may be somebody's work, so they stay, under another name.
    header = ["earlier codes" if at == old else title for at, title in enumerate(read.header.cells)]
    rows = []
    for row in read.rows:
        read.check_width(row)
        found = suggester.suggest(row.cell(text), row.cell(task), limit=1)
        rows.append([*map(row.cell, range(len(header))), "+".join(found[0].coding.codes) if found else ""])
    sys.stdout.buffer.write(format_csv([*header, "codes"], rows).encode())
