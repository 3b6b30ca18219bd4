"""Small studies, written as text or drawn at random."""

from hypothesis import strategies as st

from kinesics_ml.elicitation.importing import guess_columns, import_proposals, read_study_table
from kinesics_ml.elicitation.proposals import Coding, Proposal


def propose(participant, referent, *codes, **flow):
    return Proposal(str(participant), str(referent), Coding(tuple((code,) for code in codes), **flow))


def study(**referents):
    """study(on="aab") has three people, of whom the first two agree. A space is no answer."""
    return [
        propose(at, name, sign) for name, signs in referents.items() for at, sign in enumerate(signs) if sign != " "
    ]


def read_study(source, columns=None):
    table = read_study_table(source.encode() if isinstance(source, str) else source, "study.csv")
    return import_proposals(table, columns(table) if columns else guess_columns(table))


# People may skip a referent, or make several proposals for it, each with several codes.
ragged_studies = st.lists(
    st.builds(
        lambda person, referent, codes: propose(person, referent, *codes),
        st.integers(0, 6),
        st.sampled_from("xyz"),
        st.lists(st.sampled_from("abc"), min_size=1, max_size=2, unique=True),
    ),
    min_size=8,
    max_size=30,
)
