"""The everyday English of face, head and eye movements, and what it means in standard FACS."""

# ruff: noqa: E501 (a pattern reads best on one line)


def _table(text: str) -> dict[str, list[str]]:
    """Lines of "key: word word"."""
    return {key.strip(): words.split() for key, _, words in (line.partition(":") for line in text.strip().splitlines())}


# Each concept with the other words for it. Regular endings are added when the tables are read.
PARTS = _table("""
    head: noggin
    face: facial expression visage
    eye: eyeball pupil iris
    eyes: eyeballs pupils
    lid: eyelid lash eyelash
    brow: eyebrow
    forehead:
    nose:
    nostril:
    cheek:
    mouth:
    lip:
    tongue: tong tounge toung tung
    teeth: tooth
    jaw:
    chin:
    neck:
    shoulder:
    ear:
    elsewhere: hand finger thumb arm palm fist wrist leg foot feet knee elbow body torso hip hair toe door window
""")
ACTIONS = _table("""
    raise: lift elevate arch hike rise rose perk heighten hoist
    lower: drop dip duck hang hung sink droop sag descend
    open: widen part gape enlarge expand agape ajar separate
    close: shut seal zip
    turn: rotate swivel twist pivot spin
    tilt: lean cock tip bend bent incline slant angle
    look: glance gaze peek peer glimpse dart
    stare: goggle
    roll: circle
    nod: bob
    bow:
    shake: shook shaken wag sway swing wobble
    wiggle: waggle wriggle twitch flick jerk flash bounce toss throw
    smile: grin beam smiley
    smirk: dimple
    laugh: giggle chuckle laughter
    frown: scowl frowny glower
    furrow: knit
    wrinkle: scrunch crinkle crease crunch shrink screw crumple
    squeeze: clench tighten tense clamp grit grind contract pinch
    press: compress flatten
    squint: narrow squinty glare
    blink: flutter bat
    wink: winky
    pucker: purse kiss smooch kissy whistle
    pout: pouty sulk
    puff: inflate bulge fill balloon bloat swell puffy
    blow: blew exhale
    suck: hollow
    bite: bit nibble
    lick:
    stick: stuck poke protrude extend jut thrust push
    show: bare expose reveal
    pull: draw tuck retract
    stretch: spread
    curl:
    flare: dilate
    cross:
    sneer: snarl
    grimace: wince cringe
    yawn: gasp scream
    sniff: inhale
    swallow: gulp
    chew: munch
    shrug:
    whisper: mime
    shiver: tremble shudder
""")
FEELINGS = _table("""
    happy: happiness happily joy joyful cheerful glad delighted pleased
    sad: sadness sadly unhappy cry upset disappointed depressed gloomy sorrow
    angry: anger angrily mad annoyed furious irritated grumpy stern displeased
    surprised: surprise shock amazed astonished excited excitement startled wow
    disgusted: disgust yuck eww
    afraid: scared fear frightened terrified fearful
    confused: puzzled worried
    skeptical: sceptical quizzical curious
    asleep: sleep
    sleepy: drowsy tired
    neutral: expressionless poker deadpan
""")
DIRECTIONS = _table("""
    left: leftward lefthand leftside
    right: rightward righthand rightside
    up: upward ceiling sky skyward above top high higher
    down: downward floor ground below bottom chest low downturned
    forward: forwards frontward front ahead
    back: backward behind
    side: sideways sidewards aside away laterally horizontally
    sideways:
    updown: vertically
""")
MANNERS = _table("""
    move: movement motion shift slide point direct
    wide: widely big huge large fully broad
    slightly: slight little gently small partly partially
    half: halfway
    one: single
    both:
    tight: tightly hard firmly firm forcefully strongly
    quick: quickly fast rapidly rapid briefly
    out: outward outside
    in: inward inside into against
    together:
    corner: edge
    inner:
    outer:
    upper:
    round: rounded o oh ooh
    around: circular clockwise counterclockwise
    yes:
    no:
""")
FLOW = _table("""
    twice: thrice double triple repeat repeatedly repetitively continuously continually again
    time:
    hold: held keep kept sustain prolong maintain stay long longer
    second: sec
    then: afterward subsequently
    simultaneously: concurrently simultaneous
    without:
    follow:
""")
# Words that sound or look like a gesture word. They are read as one only next to another gesture word.
SLIPS = {
    "month": "mouth", "mount": "mouth", "mouse": "mouth", "moth": "mouth", "heat": "head", "heard": "head", "had": "head",
    "hear": "head", "check": "cheek", "checks": "cheek", "chicks": "cheek", "browse": "brow", "brown": "brow",
    "browns": "brow", "node": "nod", "rite": "right", "write": "right", "lock": "look", "shack": "shake", "sake": "shake",
    "till": "tilt", "title": "tilt", "rase": "raise", "raze": "raise", "clothes": "close", "loose": "close",
    "noise": "nose", "wing": "wink", "dawn": "down", "tern": "turn", "leaps": "lip", "ayes": "eyes",
}  # fmt: skip
EMOJI = {
    "smile": "🙂 😊 😀 😃 😄 😁 ☺ :) :-) :d",
    "wink": "😉 ;) ;-)",
    "sad face": "🙁 ☹ 😞 😢 :( :-(",
    "angry face": "😠 😡",
    "open mouth": "😮 😯 😲",
    "tongue out": "😛 😝 :p :-p",
    "kiss": "😗 😘 😙",
    "roll eyes": "🙄",
    "raise one brow": "🤨",
}
# Read before words become concepts, which would lose the difference.
IDIOMS = (
    (r"n't|(?<=\bdo)nt\b|(?<=\bcan)not\b|(?<=\bwo)nt\b|\bstop(?= \w+ing\b)", " not "),
    (r"\b(?:hang(?:ing|s)?|hung)[ -](?:it )?up\b|\bright away\b|\bthumbs?[ -](?:up|down)\b", ","),
    (r"\bduck[ -]?(?:face|lips?)\b", "pucker"),
    (r"\blong face\b", "sad face"),
    (r"\ba (?:little |tiny )?bit\b|\blittle bit\b", "slightly"),
    (r"\b(?:wide|big)[ -]eyed\b", "wide eyes"),
    (r"\bcross[ -]?eyed?\b", "cross eyes"),
    (r"\bmouthing\b", "whisper"),
    (r"\bfacing\b", "turned"),
    (r"\blean(?:s|ing)?(?= (?:(?:my |your |the )?head )?(?:forward|back))", "move head"),
    (r"\bclose (?=to\b)", ""),
    (r"\bw/o\b", "without"),
    (r"\bw/", "with "),
)

_DEVICE = r"(?:volume|sound|music|song|track|tv|television|light|lamp|call|phone|picture|photo|camera|screen|device|app|channel|video|menu|page|brightness|audio|player|selfie|map|temperature)s?"
_THE = r"(?:(?:the|a|an|my|your|this|that|his|her|their) )?"
_GESTURING = r"(?:blink|wink|nod|shake|smile|frown|tilt|turn|raise|head|brow|sniff|kiss)"
_NUMBER = r"(?:[2-9]|two|three|four|five|several|multiple|few|couple(?: of)?|many)"

# Applied in order to a text whose words are already concepts.
REWRITES = (
    # Talk of the task, which uses the same verbs and directions.
    (rf"(?:raise|lower|turn|open|close|move|roll|pull|shake|tilt|wiggle) (?:(?:up|down|on|off|back) )?{_THE}{_DEVICE}(?: (?:up|down|left|right|back))?", ","),
    (rf"{_DEVICE} (?:(?:to|will|would|should|go|goes|is|be) )*(?:up|down|raise|lower|open|close)(?! {_THE}(?:brow|eyes?|mouth|head|lip))", ","),
    (r"(?:turn|close) (?:it |them |something )?(?:on|off)(?! to)|turn it (?:up|down)|close down|(?:pick|wake|give|set|make|speed|show) (?:it )?up(?! and)", ","),
    (r"(?:to|for) (?:go(?:ing)?|skip(?:ping)?|get) (?:back|forward|left|right|up|down)", ","),
    (r"(?:all|that is|is|seems?|feels?) right|right (?:now|after|before)|look (?:good|nice|fine|great|ok|okay|cool|forward to|for)", ","),
    (r"not (?:know|sure|only|really|matter|think)|no (?:idea|need)", ","),
    # Words that are written apart, and idioms.
    (r"eyes? (brow|lid)", r"\1"),
    (r"eyes? ball", "eyes"),
    (r"(left|right) elsewhere side", r"\1"),
    (r"(bite|stick|pull|lick|suck|raise|lower|move|curl|out|on|the|my|your) lower (lip|jaw|lid|teeth)", r"\1 bottomof \2"),
    (r"down (lip|jaw|teeth)", r"bottomof \1"),
    (r"up lip", "upper lip"),
    (r"fish lip", "pucker"),
    (r"fish face", "suck cheek"),
    (r"(?:puff|blow) ?fish(?: face)?|chipmunk(?: face| cheek)?", "puff cheek"),
    (r"(?:bad|sour) face", "sad face"),
    (r"(?:blank|straight|rest(?:ing)?|relax(?:ed)?|normal|no) face|relax (?:\w+ )?face", "neutral face"),
    (r"upside down smile|(?:reverse|inverted) smile", "sad face"),
    (r"(?:half|one side|lopsided|crooked|side) smile", "smirk"),
    (r"round (?:shape |face )?with (?:\w+ )?(?:mouth|lip)|round face", "round mouth"),
    (r"say(?:ing)? cheese", "smile"),
    (r"say(?:ing)? a+h+", "open mouth"),
    (r"(?:blow|pucker) (?:a )?pucker", "pucker"),
    (r"blow (?:a )?raspberry", "tongue out"),
    (r"(?:silently (?:say|mouth)\w*|mouth (?:the )?(?:words?|yes|no|hello|play|stop|on|off|next)|lip sync\w*)", "whisper"),
    (r"side eyes?", "eyes side"),
    (r"(?:bug|pop)(?:ping|ged)? (?:out )?(?:\w+ )?eyes?|eyes? (?:bug|pop)\w*", "wide eyes"),
    (rf"(?:open (?:and|then|and then) close|close (?:and|then|and then) open) ({_THE}(?:both )?(?:eyes|lid))", r"blink \1"),
    (r"(?:with )?(?:a |the |my |your )?(?:close (?:mouth|lip)|(?:mouth|lip) close)(?= smile)|(?<=smile )with (?:\w+ )?(?:close (?:mouth|lip)|(?:mouth|lip) close)", ""),
    (r"(?:at|in) the same time|at once|all together", "simultaneously"),
    (r"(?:from )?(?:one )?side (?:to|by) (?:the )?(?:side|other(?: side)?)|back and (?:forth|fourth)|to and fro|both (?:side|ways|direct\w*)", "sideways"),
    (r"left or (?:to )?(?:the )?right|right or (?:to )?(?:the )?left|(?:one|either|any) side", "side"),
    (r"up (?:and |to |/ )?down|down (?:and |to |/ )?up", "updown"),
    (r"(?:from )?(?:the )?(left|right) (?:and |to |/ )?(?:to )?(?:the )?(?!\1)(left|right)(?! (?:eye|brow|cheek))", r"\1\2"),
    (r"follow (?:up )?(?:by|with)|after (?:that|which|this)|and next|, next|- >|>|→", "then"),
    (r"(?:instead of|rather than|as opposed to|other than)", "not"),
    (r"as (?:if|though|when|in|you|i|it|one)|so that|in order to|to (?:indicate|signal|mean|signify|mimic|imitate|express|represent)|similar to", "because"),
    (rf"{_NUMBER} (?:\w+ )?time|[2-9] x|x [2-9]|over and over|{_NUMBER} (?=(?:\w+ )?{_GESTURING}(?! ?(?:raise|up)))(?!second)", "twice "),
    (r"for (?:\w+ ){0,3}(?:second|s|while|moment|time)|\w+ second", "hold"),
    (r"(?:hold )?(?:(?:the|my|your) )?(?:head|eyes|face|mouth) (?:(?:hold|is|are|remains?|completely) )*(?:still|steady|straight|fixed)", ","),
    (r"(open|close) up", r"\1"),
    (r"one (?:more )?time", "once"),
    (r"(?:hold |while )(?:(?:the|my|your) )?(?:head|eyes) (?:look )?forward", ","),
    (r"lower (?:(?:the|my|your) )?(mouth|jaw) open", r"open \1"),
    (r"look (?:back )?over (?:(?:the|my|your) )?(left|right) shoulder", r"turn head \1"),
    (r"(up|down|upper|lower) (left|right) corner(?! of (?:\w+ )?(?:mouth|lip))", r"\1 \2"),
    (r"(?<=look to the )upper|(?<=look )upper", "up"),
    (r"(?:happy|sad|afraid) to (?:help|say|do|be|take)", ","),
)  # fmt: skip

# The part that an action moves when none is named.
IMPLIED = {
    action: part
    for part, actions in _table("""
        head: turn tilt nod bow shake
        eyes: look stare blink wink squint
        mouth: smile smirk laugh pucker pout sneer yawn blow chew whisper lick swallow
        brow: furrow
        nose: sniff
        shoulder: shrug
        face: frown grimace shiver
    """).items()
    for action in actions
}
# Parts that an action with an implied part can also move. With any other, the two belong to separate gestures.
ALSO_MOVES = _table("""
    turn: eye eyes face neck chin lip mouth nose tongue jaw elsewhere
    tilt: face neck chin ear brow mouth lip elsewhere
    nod: face chin neck
    bow: face neck
    shake: face neck chin nose jaw brow tongue shoulder elsewhere
    look: eye head face
    stare: eye
    blink: eye lid
    wink: eye lid
    squint: eye lid brow nose face lip mouth nostril
    smile: lip face teeth
    smirk: lip cheek face
    laugh: face
    pucker: lip face
    pout: lip face
    sneer: lip face
    blow: cheek lip nose
    chew: lip jaw cheek
    lick: lip tongue
    furrow: forehead face
    frown: brow forehead mouth lip
    shrug: brow
""")

_HEAD = """
    nod sideways|leftright|rightleft|no = M60
    nod left = AU55; nod right = AU56; nod side = AU55+AU56; nod up = AU53; nod = M59
    shake updown|yes = M59; shake left = AU51; shake right = AU52; shake = M60; updown|yes = M59; no = M60
    tilt|ear|shoulder leftright = AU55 AU56; tilt|ear|shoulder rightleft = AU56 AU55; tilt sideways = AU55+AU56
    turn|look leftright = AU51 AU52; turn|look rightleft = AU52 AU51; sideways|leftright|rightleft = M60
    look|turn shoulder left = AU51; look|turn shoulder right = AU52
    tilt|ear|shoulder|lower left = AU55; tilt|ear|shoulder|lower right = AU56; left = AU51; right = AU52
    tilt|wiggle|raise|roll back = AU53; tilt|bow|lower forward = AU54
    up|raise = AU53; down|lower|bow = AU54; forward|out = AU57; back|pull = AU58
    ?roll|around = AU55+AU56; ?tilt|shoulder = AU55+AU56; ?turn|side = AU51+AU52; ?wiggle = M60; ?stick = AU57
"""
_EYES = """
    wink = AU46; blink|close one = AU46; blink = AU45; close half|slightly = AU41; close quick|twice = AU45; close = AU43
    squeeze tight = AU43; squint|wrinkle = AU44; squeeze = AU43; cross|nose|in = AU66
    roll|move|look|turn leftright = AU61 AU62; roll|move|look|turn rightleft = AU62 AU61
    leftright = AU61 AU62; rightleft = AU62 AU61; sideways = AU61+AU62; updown = AU63 AU64
    left = AU61; right = AU62; roll up = M68; up = AU63; down = AU64; roll|around = M68
    open|wide|puff|stretch = AU5; raise = AU63; lower = AU64
    ?move|look theleft = AU61; ?move|look theright = AU62; ?side = AU61+AU62; ?stare = AU5; ?wiggle one = AU46
"""
_LIPS = """
    smirk = AU14; smile = AU12; laugh = AU12+AU25; frown = AU15; yawn = AU27; whisper = AD50; swallow = AD80
    bite = AD32; lick = AD37; chew = AD81; pucker = AU18; pout = AU17+AU18; sneer = AU10
    blow|puff|fill air|cheek = AD34; puff = AD34; blow = AD33; round = AU22
    upper raise|up|curl = AU10; bottomof raise|up|stick|out = AU17; bottomof lower|down|pull = AU16
    corner one = AU14; lower open = AU27; down|lower = AU15; up|raise = AU12; suck = AU28; roll|pull|curl in = AU28
    open slightly|half = AU25; open lip = AU25; open = AU27; squeeze|squint|wrinkle = AU23; press|close|together = AU24
    stretch|pull = AU20; stick|out|forward = AU18; left|right|side|sideways|leftright|rightleft = AD30
    ?wide = AU27; ?curl = AU10; ?updown = AU25
"""
_BROWS = """
    frown|furrow|squint|squeeze|together|in = AU4; inner raise|up = AU1; outer|one raise|up|tilt|move = AU2
    raise|up|updown|open|shrug = AU1+AU2; lower|down|wrinkle|close|press|pull = AU4; wiggle|shake = AU1+AU2
    ?move|wide|stretch = AU1+AU2
"""
# For each part, "cues = codes": the first rule whose cues are all present holds. "a|b" is either cue; codes with
# "+" are one gesture and codes with a space follow each other; "?" marks a guess that a later word may improve.
MEANINGS = {
    "head": _HEAD,
    "neck": "squeeze|stretch = AU21;" + _HEAD,
    "eyes": _EYES,
    "eye": "close one|a = AU46;" + _EYES,
    "lid": "raise|up = AU5; lower|down = AU41; squeeze = AU7;" + _EYES,
    "brow": _BROWS,
    "forehead": "wrinkle|raise|up = AU1+AU2;" + _BROWS,
    "nose": "sniff = AD40; flare|open|wide|puff = AU38; wrinkle|squint|squeeze|wiggle|raise|up|shake|curl = AU9; ?move = AU9",
    "nostril": "close|squeeze|squint|press|suck = AU39; flare|open|wide|puff|wiggle|stretch|move = AU38",
    "cheek": "smirk = AU14; puff|blow|out|air|open = AD34; suck|in|pull = AD35; raise|up|squeeze|wrinkle = AU6; bite|chew = AD32; ?wiggle|move = AU6",
    "mouth": _LIPS,
    "lip": _LIPS,
    "tongue": "lick|lip = AD37; out = AD19; cheek|in = AD36; stick|show|wiggle|shake|roll|curl|move|left|right|up|down|side|sideways|leftright|bite = AD19",
    "teeth": "smile = AU12+AU25; squeeze|bite|press|together|close = AU31; show|open|wiggle = AU25",
    "jaw": "squeeze|bite|close|press = AU31; left|right|side|sideways|leftright|rightleft|wiggle|shake = AD30; forward|stick|out = AD29; chew|updown = AD81; lower|down|open = AU26",
    "chin": "wrinkle = AU17; stick|out = AD29; pull = AU54;" + _HEAD,
    "shoulder": "shrug|raise|up|updown = AD82",
    "ear": "shoulder left|theleft = AU55; shoulder right|theright = AU56; shoulder = AU55+AU56",
    "face": """
        happy|smile = AU12; sad = AU15; angry|confused|frown|furrow = AU4; surprised = AU1+AU2+AU5; disgusted = AU9
        afraid = AU1+AU2+AU4+AU5+AU20; skeptical = AU2; asleep = AU43; sleepy = AU41; neutral = AU0; grimace = AU20
        smirk = AU14; laugh = AU12+AU25; pucker = AU18; pout = AU17+AU18; sneer = AU10; squint = AU44; shiver = AD97
        wrinkle|squeeze = AU4; puff = AD34;
    """ + _HEAD,
}  # fmt: skip
