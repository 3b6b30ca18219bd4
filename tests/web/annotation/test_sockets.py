"""The sheet's socket, on a running site."""

import json
import random
from contextlib import ExitStack, suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.annotating import Desk


@pytest.fixture(scope="module")
def desk(site):
    return Desk(site, recordings=5)


def join(site, account, sheet):
    headers = {"Authorization": f"Bearer {account.token}"}
    return connect(f"{site.socket_url}/ws/sheets/{sheet}/", additional_headers=headers, max_queue=None, proxy=None)


def hear(socket, *kinds):
    while (message := json.loads(socket.recv(30)))["type"] not in kinds:
        pass
    return message


class Client:
    """Keeps to the protocol as the workspace does, on a network that fails when the dice say so."""

    def __init__(self, site, account, sheet):
        self.dial, self.socket = lambda: join(site, account, sheet), None
        self.line = ExitStack()
        self.revision, self.items, self.outbox = 0, {}, []
        self.acknowledged, self.refused = set(), set()

    def shown(self):
        items = dict(self.items)
        for edit in self.outbox:
            items |= {change["id"]: (edit["id"], change["value"]) for change in edit["changes"]}
        return {key: item for key, item in items.items() if item[1]}

    def edit(self, dice, key, label):
        start = dice.randrange(15)
        value = {"label": label, "start": start, "end": start + 1}
        shown = self.shown()
        chosen = dice.sample(sorted(shown), min(len(shown), dice.randrange(3)))
        changes = [{"id": old, "base": shown[old][0], "value": dice.choice([value, value, None])} for old in chosen]
        changes = [{"kind": "event", **change} for change in changes or [{"id": f"e{key}", "value": value}]]
        self.outbox.append({"type": "edit", "id": key, "changes": changes})

    def send(self):
        self.socket = self.socket or self.line.enter_context(self.dial())
        for edit in self.outbox:
            self.socket.send(json.dumps(edit))

    def drop(self):
        self.line.close()
        self.socket = None

    def catch_up(self):
        """The answer to a sync comes after the answers to all that was sent before it."""
        self.send()
        self.socket.send('{"type": "sync"}')
        while (message := hear(self.socket, "sheet", "saved", "refused", "edit"))["type"] != "sheet":
            self.receive(message)
        sheet = message["sheet"]
        items = {item["id"]: (item["version"], item["value"]) for item in sheet["items"]}
        assert sheet["revision"] > self.revision or items == self.items
        self.revision, self.items = sheet["revision"], items

    def receive(self, message):
        key = message.get("id") or message["edit"]["id"]
        if message["type"] != "edit":
            (self.refused if message["type"] == "refused" else self.acknowledged).add(key)
            self.outbox = [edit for edit in self.outbox if edit["id"] != key]
        if message["type"] != "refused" and message["edit"]["revision"] == self.revision + 1:
            self.revision += 1
            self.items |= {change["id"]: (key, change["after"]) for change in message["edit"]["changes"]}
            self.items = {key: item for key, item in self.items.items() if item[1]}


@pytest.mark.parametrize("seed", range(3))
def test_clients_that_edit_disconnect_and_retry_all_end_with_the_servers_state(site, desk, seed):
    dice, sheet, made = random.Random(seed), desk.sheet(desk.take())["id"], {}
    clients = [Client(site, account, sheet) for account in (site.owner, site.owner, desk.colleague)]
    for turn in range(150):
        client = dice.choice(clients)
        if dice.random() < 0.5:
            client.edit(dice, f"k{turn}", desk.labels["wave"])
            made[f"k{turn}"] = client.outbox[-1]
        else:
            dice.choice([client.send, client.drop, client.catch_up])()
    for client in clients * 2:
        client.catch_up()
    for client in clients:
        client.drop()

    items = {item["id"]: (item["version"], item["value"]) for item in site.owner.get(f"/api/sheets/{sheet}/")["items"]}
    assert [client.shown() for client in clients] == [items] * 3
    history = site.owner.get(f"/api/sheets/{sheet}/edits/", limit=1000)["edits"][::-1]
    acknowledged = set().union(*(client.acknowledged for client in clients))
    refused = set().union(*(client.refused for client in clients))
    assert sorted(edit["id"] for edit in history) == sorted(acknowledged) == sorted(set(made) - refused)
    assert len(acknowledged) > 10
    assert refused
    versions = {}
    for edit in history:  # nobody changed anything without having seen its latest version
        for change in made[edit["id"]]["changes"]:
            assert change.get("base") == versions.get(change["id"])
            versions[change["id"]] = edit["id"] if change["value"] else None


def test_bad_messages_are_answered_and_a_viewer_cannot_write(site, desk):
    sheet = desk.sheet(desk.take())["id"]
    change = {"kind": "event", "value": {"label": desk.labels["wave"], "start": 1, "end": 2}}
    with join(site, site.owner, sheet) as socket:
        for bad in ({}, {"type": "edit"}, {"type": "presence", "playhead": "x"}, {"type": "hand_in"}):
            socket.send(json.dumps(bad))
            assert hear(socket, "refused")["reason"]
    with join(site, site.new_member(desk.project, "viewer"), sheet) as socket:
        socket.send(json.dumps({"type": "edit", "id": "mine", "changes": [change]}))
        assert hear(socket, "refused", "saved")["id"] == "mine"


def test_being_given_a_recording_blind_ends_sight_of_the_shared_sheet(site, desk):
    recording = desk.take()
    shared = desk.sheet(recording)["id"]
    with join(site, desk.colleague, shared) as socket:
        desk.give_out(recording, desk.colleague)
        with suppress(ConnectionClosed):
            for _ in range(30):
                hear(socket, "pulse")
        assert socket.close_code == 4403
    with pytest.raises(InvalidStatus), join(site, desk.colleague, shared):
        pass
