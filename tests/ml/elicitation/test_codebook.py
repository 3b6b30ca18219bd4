import pytest

from kinesics_ml.elicitation.codebook import load_codebook, read_codebook
from kinesics_ml.errors import InputError


def test_the_standard_codebook_has_the_86_codes_of_the_reference(data):
    listed = read_codebook(data.parent / "reference" / "facs_codes.csv")
    assert [code.code for code in load_codebook("facs").codes] == [code.code for code in listed.codes]
    assert len(listed.codes) == 86


def test_au_and_ad_are_both_accepted_before_a_number():
    find = load_codebook("facs").find
    assert [find(text) for text in ("AU19", "ad 12", "au55", "m55", "AU99")] == ["AD19", "AU12", "AU55", "M55", None]


def test_a_nod_is_positive_in_both_codebooks_whatever_its_number():
    facs, paper = load_codebook("facs"), load_codebook("face-commands")
    assert (facs["M59"].valence, paper["M60"].valence, paper["M60"].facs[0]) == ("positive", "positive", "M59")
    assert (facs["M60"].valence, paper["M59"].valence, paper["M59"].facs[0]) == ("negative", "negative", "M60")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("code,name\na,x\na,y", "line 3.*twice"),
        ("code,valence\na,nice", "line 2.*valence"),
        ("name,area\nx,y", "needs a column"),
    ],
)
def test_a_faulty_codebook_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read_codebook(text.encode())


def test_a_codebook_is_read_as_people_type_it():
    [code] = read_codebook("Code;Name;FACS\nbrows;Raise\xa0 brows;au 1+AU2, AU5\n".encode()).codes
    assert (code.name, code.facs) == ("Raise brows", ("AU1", "AU2", "AU5"))


@pytest.mark.parametrize(
    ("text", "message"),
    [(b"code,name\n", "lists no codes"), (b"code,name\na,Tap\nb,Swipe, any way\nc,Pinch\n", "line 3 has more cells")],
)
def test_a_codebook_without_codes_or_with_shifted_cells_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_codebook(text)
