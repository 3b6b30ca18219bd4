# ruff: noqa: E501 (one line for each sign)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesics_ml.elicitation.codebook import load_codebook
from kinesics_ml.elicitation.spelling import WORDS
from kinesics_ml.elicitation.wording import read_wording


def cases(text):
    return [
        (wording.strip(), codes.strip())
        for line in text.strip().splitlines()
        for codes, _, wordings in [line.partition(":")]
        for wording in wordings.split("|")
    ]


# The examples of Masai et al., Table 4, come first in their rows. The rest are model-written.
EVERYDAY = """
    AU12: smile | raise lips | happy | a big grin | I would smile at it | corners of the mouth up | Smiling :) | say cheese | look happy
    AU43: close eyes | shut eyes | sleeping | squeeze my eyes shut | eyes closed for 3 seconds | close both eyes tightly | close your eyes and open them | close eye lids
    AU45: blink | blink twice | blink one time | double blink | two quick blinks | flutter eyelashes | open and close eyes | blinking both eyes
    AU1+AU2: lift eyebrows | raise eyebrows | eye brows up | wiggle my brows | eyebrow raise | move both eyebrows upwards | eyebrows up and down | wrinkle forehead
    AU2: raise one eyebrow | raise left eyebrow | cock one eyebrow | lift the right brow
    AU5: open eyes | widen eyes | eyes wide open | make big eyes | wide-eyed | open my eyes really wide
    AU1+AU2+AU5: excited | surprised face | look shocked
    AU15: sad | lips down | unhappy face | bad face | turn the corners of my mouth down | frown with the mouth
    AU46: wink | close one eye | wink left eye | right eye wink | close my right eye | blink left eye | wink with the left eye | 😉 | left wink
    AU27: open mouth | mouth wide open | yawn | open and close the mouth | say ahh | drop the mouth open
    M60: head shake | head nod side to side | shake my head no | move head left and right | shake head from left to right | head side to side | shaking head back and forth
    M59: head nod | head up and down | nod yes | nodding | shake head up and down | bob my head | nod twice
    AU4: frown | narrow eyebrows | lower eyebrows | furrow eyebrows | angry | shrink face | knit brows | pull eyebrows together | scrunch eyebrows | mad face
    AU55+AU56: head tilt | tilt head to one side | cock the head
    AU55: tilt head left | lean my head to the left | left ear to shoulder | tilt left | tilt head toward the left shoulder
    AU56: head tilt right | right head tilt
    AU54: head down | head tilt down | lower the head | chin to chest | bow | drop my head | tilt head forward
    AU53: raise head | head tilt up | head up | chin up | tilt head back | lift your chin
    AU51: head left | turn head to the left | turn left | face left | look over the left shoulder | swing the head to the left | look left with my head | turn my head to look left | rotate head left side
    AU52: head right | move the head to the right hand side | jerk head right
    AU62: eyes right | look right | glance to the right | move eyes to the right without moving the head | look to the right with only my eyes
    AU61: eyes left | look to my left | shift gaze left | keep head still and look left | roll eyes to the left
    AU63: eyes up | look up | look at the ceiling | look up at the light
    AU64: look down | eyes downward | glance at the floor
    M68: roll eyes | eye roll | rolling my eyes
    AU66: cross eyes | go cross-eyed
    AU44: squint | narrow my eyes
    AU9: wrinkle nose | scrunch up my nose | disgusted face | twitch the nose
    AU38: flare nostrils
    AU18: pucker lips | blow a kiss | kissy face | duck face | purse my lips
    AD19: stick out tongue | tongue out | stick my tongue out of the mouth | show tongue
    AD36: push tongue into left cheek
    AD34: puff cheeks | blow up cheeks | puff out the left cheek | fill cheeks with air
    AD35: suck in cheeks | fish face
    AD32: bite lip | bite my lower lip | bite the bottom lip
    AD37: lick lips
    AU24: press lips together | close mouth | zip my lips
    AU31: clench jaw | grit teeth
    AU26: drop jaw | jaw drop
    AD30: move jaw to the left
    AU14: smirk | half smile
    AD82: shrug | shrug my shoulders
    AU57: move head forward
    AU58: pull the head back
    AU22: make an O with my mouth
"""
TYPOS = """
    AU12: smiel | smil | SMILEEE | smlie | simle | smilling
    AU1+AU2: rase eyebrows | raise eyebrws | riase eybrows | raise eye browse | rasie my eyebows
    AU45: blnk | blinck twice | bilnk
    AU46: wnik | winkk
    AU27: opne mouth | open month | open mouht | open mout
    AU43: clsoe eyes | close eyse | colse my eys
    M60: shak head | headshake | shake haed | shake hed
    M59: nodd | knod | noding head | headnod
    AU4: frwon | forwn
    AD19: stick out tounge | toung out
    AU62: look rigth | look rihgt | lok right
    AU55: tilt haed lfet | titl head left
"""
SEVERAL = """
    AU12+AU46: wink + smile | smile and wink | wink while smiling | smile with a wink | smile, wink | AU12 + AU 46
    AU12 then AU46: smile then wink | first smile, and then wink | wink after smiling | smile followed by a wink | after smiling, wink
    AU5+AU27: open eyes and mouth | eyes and mouth wide open
    AU27+AU43: eyes closed mouth open | close eyes open mouth
    AU61 then AU62: look left then right | look left and right | eyes left, then right
    AU55 then AU56: tilt head left and then right
    AU51+AU61: turn head and eyes to the left | head and eyes left
    AU51+AU62: head left eyes right | turn head left and look right
    AU61+AU64: look down and left | look down to the left
    AU1+AU2 then AU4: raise and lower eyebrows
    AU1+AU2+AU12: raise eyebrows and smile at the same time
    AU12+AU43: smile with eyes closed
"""
NEGATED = """
    AU46: wink without smiling | don't smile, just wink | wink, no smile | wink instead of blinking | not a blink but a wink | wink but do not nod or smile
    AU61: look left, not right | eyes left, dont move the head
    AU45: can't wink so I blink
    AU4: stop smiling and frown
"""
WITH_THE_TASK = """
    AU1+AU2: raise eyebrows to raise the volume | to turn up the volume I would lift my eyebrows | raise brows like you are surprised
    AU43: close eyes to turn off the light | turn the light off by closing my eyes | close eyes as if going to sleep
    M59: nod to pick up the phone | when the phone rings, nod | nod because it makes me smile
    M60: shake head to hang up
    AU61: look left to go back to the previous track
    AU12: I don't know, maybe smile | I would like to smile | smile with mouth closed
"""
NOT_GESTURES = """
    good | nice | very good | ok | yes | no | none | n/a | asdfgh | 12345 | ... | I don't know | looks good | all right | right
    | turn on the TV | turn up the volume | lower the volume | raise the volume | open the app | hang up the call | make a call
    | press the button | wave my hand | thumbs up | raise your hand | shake the phone | use the remote | say play music | turn it off
    | I am happy with this survey | thank you | for a while | I think so | drink | next month | do not smile | no smiling | face
    | head | eyes | a good match | it is easy | play music | take a picture | go back | next track | shake hands | left it blank | happy to help | 日本語 | =1+1
"""


@pytest.mark.parametrize(
    ("text", "sign"), cases(EVERYDAY) + cases(TYPOS) + cases(SEVERAL) + cases(NEGATED) + cases(WITH_THE_TASK)
)
def test_a_wording_reads_as_its_sign(text, sign):
    assert read_wording(text).sign == sign


@pytest.mark.parametrize("text", [text.strip() for text in NOT_GESTURES.split("|")] + [""])
def test_a_text_without_a_gesture_reads_as_nothing(text):
    assert read_wording(text).gestures == ()


@pytest.mark.parametrize(
    ("text", "frequency"),
    cases("""
        once: blink | smile and wink | close two eyes
        repeated: blink twice | nod 3 times | double wink | blink x2 | two nods | smile repeatedly | wink then wink
        held: hold a smile | close eyes for 2 seconds | long blink | keep mouth open
    """),
)
def test_the_frequency_is_read(text, frequency):
    assert read_wording(text).frequency == frequency


@given(st.text() | st.lists(st.sampled_from([*sorted(WORDS), "and", "then", "not", ",", "with", "to"])).map(" ".join))
def test_any_text_reads_as_standard_codes(text):
    assert all(code in load_codebook("facs") for code in read_wording(text).codes)
