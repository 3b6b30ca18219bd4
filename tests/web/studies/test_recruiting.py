import pytest

from kinesics_ml.errors import InputError
from kinesics_web.shell.parsing import parse
from kinesics_web.studies.recruiting import Arrival, Exit, Recruiting

SONA = "https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=7&credit_token=abc&survey_code="
PROLIFIC = "https://app.prolific.com/submissions/complete?cc=C0DE"


@pytest.mark.parametrize("pasted", ["C0DE", f" {PROLIFIC} "])
def test_prolific_takes_a_code_or_its_address(pasted):
    prolific = Recruiting(service="prolific", completed=pasted)
    assert prolific.link("L") == "L?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    query = {"PROLIFIC_PID": "5f3", "STUDY_ID": "s1", "SESSION_ID": "{{%SESSION_ID%}}", "other": "x"}
    assert prolific.read_arrival(query) == Arrival("5f3", {"STUDY_ID": "s1"})
    assert prolific.leave("completed", "5f3") == Exit("C0DE", PROLIFIC)
    assert prolific.leave("screened_out", "5f3", "OWN") == Exit()


def test_connect_takes_a_redirect_or_a_code():
    connect = Recruiting(service="connect", completed="https://connect.example/done", screened_out="OUT")
    query = {"participantId": "A1", "assignmentId": "B2", "projectId": "C3"}
    assert connect.read_arrival(query) == Arrival("A1", {"assignmentId": "B2", "projectId": "C3"})
    assert connect.leave("completed") == Exit(redirect="https://connect.example/done")
    assert connect.leave("screened_out") == Exit(code="OUT")


@pytest.mark.parametrize("placeholder", ["XXXX", ""])
def test_sona_gets_its_survey_code_back(placeholder):
    sona = Recruiting(service="sona", completed=SONA + placeholder)
    assert sona.link("L") == "L?survey_code=%SURVEY_CODE%"
    assert sona.read_arrival({"survey_code": "%SURVEY_CODE%"}) is None
    assert sona.leave("completed", sona.read_arrival({"survey_code": "1234"}).worker_id).redirect == SONA + "1234"


def test_a_generic_link_names_its_parameter_and_an_open_one_takes_no_id():
    generic = Recruiting(service="generic", parameter="pid", no_consent="https://panel.example/?id={id}")
    assert (generic.link("L"), generic.read_arrival({"pid": "ID"})) == ("L?pid=ID", None)
    assert generic.leave("completed", "a+b", "OWN") == Exit(code="OWN")
    assert generic.leave("no_consent", "a+b").redirect == "https://panel.example/?id=a%2Bb"
    assert Recruiting().read_arrival({"worker_id": "a", "": "b"}) is None


@pytest.mark.parametrize(
    "settings",
    [
        {"service": "prolific"},
        {"service": "sona", "completed": "CODE"},
        {"completed": "javascript:alert(1)"},
        {"completed": "https://[broken"},
    ],
)
def test_a_way_back_that_cannot_work_is_refused(settings):
    with pytest.raises(InputError, match=r"^Completed: "):
        parse(Recruiting, settings)
