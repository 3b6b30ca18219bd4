"""The command that acts as a device."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from kinesics_ml.errors import InputError

commands = typer.Typer()


@commands.command()
def stream(
    token: Annotated[str, typer.Option(envvar="KINESICS_DEVICE_TOKEN", help="From the device's page.")],
    recording: Annotated[Path | None, typer.Argument(help="Replay this file.")] = None,
    serial: Annotated[
        str | None, typer.Option(metavar="PORT", help="Read lines of numbers from a serial port.")
    ] = None,
    stdin: Annotated[bool, typer.Option("--stdin", help="Read lines of numbers from standard input.")] = False,
    lsl: Annotated[str | None, typer.Option(metavar="NAME", help="Read a Lab Streaming Layer stream.")] = None,
    simulate: Annotated[Literal["eyewear", "hand"] | None, typer.Option(help="Stream a simulated wearer.")] = None,
    url: Annotated[str, typer.Option(envvar="KINESICS_URL", help="The site's address.")] = "http://localhost:8000",
    rate: Annotated[float | None, typer.Option(metavar="HZ", min=1, help="Measured unless given.")] = None,
    channels: Annotated[str | None, typer.Option(metavar="A,B,...", help="The channels' names.")] = None,
    layout: Annotated[str | None, typer.Option(help="Names the channels: eyewear, leap20, webxr25, ...")] = None,
    bones: Annotated[str | None, typer.Option(metavar="A>B,...", help="A skeleton's bones, parent first.")] = None,
    baud: Annotated[int, typer.Option(min=1)] = 115_200,
    time_unit: Annotated[Literal["s", "ms", "us", "ns"], typer.Option(help="Of lines with a column “time”.")] = "s",
    speed: Annotated[float, typer.Option(min=0, max=1000, help="Of a replay; 0 is as fast as possible.")] = 1,
    person: Annotated[int, typer.Option(min=1, help="Which simulated wearer.")] = 1,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop the simulator after this long.")] = None,
) -> None:
    """Send a sensor, a recording or the simulator to the site, and print its events as lines of JSON."""
    import asyncio

    from kinesics_web.streaming import lines, replay
    from kinesics_web.streaming.lsl import open_lsl
    from kinesics_web.streaming.sender import Sender

    if sum(map(bool, (recording, serial, stdin, lsl, simulate))) != 1:
        raise InputError("Give one source: a recording, --serial, --stdin, --lsl or --simulate.")
    if recording:
        from kinesics_ml.recordings.readers import read_recording

        source = replay.replay_recording(read_recording(recording, rate=rate, options=["rate"]), speed)
    elif simulate:
        source = replay.simulate(simulate, person - 1, seconds or math.inf)
    elif lsl:
        source = open_lsl(lsl, rate)
    else:
        source = (
            lines.open_serial(serial, baud, rate, time_unit) if serial else lines.open_standard_input(rate, time_unit)
        )
    count = source.channels if isinstance(source.channels, int) else len(source.channels)
    names = [name.strip() for name in channels.split(",")] if channels else None
    if names and len(names) != count:
        raise InputError(f"--channels has {len(names)} names, and the source has {count} channels.")
    pairs = [[joint.strip() for joint in bone.split(">")] for bone in bones.split(",")] if bones else source.bones
    if any(len(pair) != 2 for pair in pairs):
        raise InputError('--bones takes pairs of joints, such as "hip>knee,knee>foot".')
    is_renamed = layout not in (None, "skeleton")
    source = replace(source, channels=names or (count if is_renamed else source.channels), layout=layout)
    source = replace(source, bones=() if is_renamed and not bones else pairs)

    def print_event(event: dict[str, Any]) -> None:
        times = {name: round(event[name] - event["offset"], 6) for name in ("start", "end", "announced")}
        facts = {name: event[name] for name in ("label", "command", "outcome", "confidence")}
        typer.echo(json.dumps(facts | times, ensure_ascii=False))

    sent = asyncio.run(Sender(url, token, source, print_event, lambda line: typer.echo(line, err=True)).run())
    typer.echo(f"The stream ended after {sent:,} samples.", err=True)
