"""A small Discord on 127.0.0.1, gateway and REST, for the bot in its own process and on a real clock."""

import asyncio
import itertools
import json
import os
import signal
import sys
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web

from tests.support.limits import text_of, walk

TOKEN = "loopback.secret.token"
GUILDS = (1 << 22, 2 << 22)
_BOT = {"id": "42", "username": "antilang", "discriminator": "0", "avatar": None, "bot": True}
_OPTION_TYPES = {str: 3, int: 4, bool: 5, float: 10}
_EPHEMERAL = 64
_UPDATES = (6, 7)
_MEMBER_MAY = str(1 << 11 | 1 << 31)  # Send Messages, Use Application Commands


@dataclass
class Call:
    """One interaction, and all that the bot did about it."""

    id: int
    user: int
    guild: int
    channel: int
    sent_at: float = field(default_factory=time.perf_counter)
    acknowledged_after: float | None = None
    finished_after: float | None = None
    private: bool = False
    states: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def text(self):
        return text_of(self.states[-1]) if self.states else ""

    @property
    def buttons(self):
        return {c["label"]: c["custom_id"] for c in walk(self.states[-1] if self.states else ()) if c["type"] == 2}

    async def until(self, condition, seconds=60):
        async with asyncio.timeout(seconds):
            while not condition():
                self.changed.clear()
                await self.changed.wait()
        return self

    async def finished(self, seconds=60):
        return await self.until(lambda: self.finished_after is not None, seconds)

    async def in_progress(self):
        return await self.until(lambda: "Stop" in self.buttons)


class Loopback:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.calls = {}
        self.faults = []
        """Statuses with which to answer the next edits."""
        self.shards = 1
        self.guilds = GUILDS
        self.application = {"id": "42"}
        self.commands = None
        self.sync_refusal = None
        self.resumes = 0
        self.process = None
        self._sockets = {}
        self._connected = asyncio.Event()
        self._ids = itertools.count(10**6)

    @classmethod
    @asynccontextmanager
    async def open(cls, folder):
        self, app = cls(folder), web.Application(client_max_size=25 * 2**20, middlewares=[_unless_cut_off])
        app.router.add_get("/gateway", self._gateway)
        app.router.add_post("/api/interactions/{id}/{token}/callback", self._callback)
        app.router.add_route("*", "/api/webhooks/42/{id:[0-9]+}{rest:.*}", self._edit)
        app.router.add_delete("/api/channels/{rest:.*}", _deleted)
        app.router.add_route("*", "/api/{path:.*}", self._set_up)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
        self.port = runner.addresses[0][1]
        try:
            yield self
        finally:
            if self.process and self.process.returncode is None:
                self.process.kill()
                await self.process.wait()
            await runner.cleanup()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def database(self):
        return self.folder / "data" / "antilang.db"

    async def spawn(self, *, token=TOKEN, step_seconds=0, python=sys.executable, **settings):
        lines = (
            f"{key} = {json.dumps(value)}"
            for key, value in ({"models": ["toy"], "screen": "models" in settings} | settings).items()
        )
        (self.folder / "config.toml").write_text("\n".join(lines))
        environment = os.environ | {"DISCORD_TOKEN": token, "ANTILANG_DATA_DIR": str(self.database.parent)}
        with (self.folder / "log").open("a") as log:
            command = (python, Path(__file__).with_name("launch.py"), str(self.port), str(step_seconds))
            return await asyncio.create_subprocess_exec(
                *command, cwd=self.folder, env=environment, stdout=log, stderr=log
            )

    async def start(self, **options):
        self._connected.clear()
        self._sockets.clear()
        self.process = await self.spawn(**options)
        waits = [asyncio.ensure_future(each) for each in (self._connected.wait(), self.process.wait())]
        await asyncio.wait(waits, timeout=300, return_when=asyncio.FIRST_COMPLETED)
        for wait in waits:
            wait.cancel()
        assert self._connected.is_set(), self.log

    async def drop_gateway(self):
        self._connected.clear()
        await self._sockets.pop(0).close(code=4000)
        await asyncio.wait_for(self._connected.wait(), 30)

    async def lose_session(self):
        """Make the bot identify afresh, as after an outage too long to resume."""
        self._connected.clear()
        await self._sockets.pop(0).send_json({"op": 9, "d": False})
        await asyncio.wait_for(self._connected.wait(), 30)

    async def logged(self, text):
        async with asyncio.timeout(30):
            while text not in self.log:
                await asyncio.sleep(0.05)

    async def tasks(self):
        """Ask the idle bot how many asyncio tasks it has."""
        await asyncio.sleep(0.5)
        self.process.send_signal(signal.SIGUSR1)
        await asyncio.sleep(0.5)
        return int(self.log.rpartition("Tasks: ")[2].split()[0])

    async def slash(self, name, /, user=1, guild=GUILDS[0], channel=1, **options):
        given = [{"name": key, "type": _OPTION_TYPES[type(value)], "value": value} for key, value in options.items()]
        name, *below = name.split()
        given = [{"name": below[0], "type": 1, "options": given}] if below else given
        return await self._interact(
            2, {"id": "1", "name": name, "type": 1, "options": given}, user, guild, guild + channel
        )

    async def press(self, call, label):
        data = {"custom_id": call.buttons[label], "component_type": 2}
        pressed = await self._interact(3, data, call.user, call.guild, call.channel, message=_message(call))
        pressed.private = call.private
        return pressed

    async def _interact(self, kind, data, user, guild, channel, **more):
        call = Call(next(self._ids), user, guild, channel)
        self.calls[call.id] = call
        member = {"user": _BOT | {"id": str(user), "bot": False}, "roles": [], "flags": 0, "permissions": _MEMBER_MAY}
        payload = {
            "id": str(call.id),
            "application_id": "42",
            "type": kind,
            "token": str(call.id),
            "version": 1,
            "data": data,
            "guild_id": str(guild),
            "channel": {"id": str(call.channel), "type": 0, "name": "general", "position": 0, "nsfw": False},
            "member": member,
            "app_permissions": str(1 << 15),
            "attachment_size_limit": 10 * 2**20,
        }
        await _dispatch(self._sockets[(guild >> 22) % self.shards], "INTERACTION_CREATE", payload | more)
        return call

    async def _gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            message = frame.json()
            if message["op"] == 1:
                # An instant answer can beat discord.py's note of when it asked, and read as a whole interval late.
                await asyncio.sleep(0.2)
                await socket.send_json({"op": 11})
            elif message["op"] == 2:
                await self._identify(socket, message["d"]["shard"])
            elif message["op"] == 6:
                self.resumes += 1
                self._sockets[0] = socket
                await _dispatch(socket, "RESUMED", {})
            if len(self._sockets) == self.shards:
                self._connected.set()
        return socket

    async def _identify(self, socket, shard):
        guilds = [str(guild) for guild in self.guilds if (guild >> 22) % self.shards == shard[0]]
        ready = {
            "user": _BOT,
            "guilds": [{"id": guild, "unavailable": True} for guild in guilds],
            "session_id": "session",
            "shard": shard,
            "resume_gateway_url": f"ws://127.0.0.1:{self.port}/gateway",
            "application": {"id": "42", "flags": 0},
        }
        await _dispatch(socket, "READY", ready)
        for guild in guilds:
            await _dispatch(socket, "GUILD_CREATE", {"id": guild, "name": "Server", "unavailable": False})
        self._sockets[shard[0]] = socket

    async def _set_up(self, request):
        if request.headers.get("Authorization") != f"Bot {TOKEN}":
            return _json({"code": 0, "message": "401: Unauthorized"}, 401)
        if request.match_info["path"].endswith("/commands"):
            self.commands = await request.json()
            return _json(self.sync_refusal, 400) if self.sync_refusal else _json([])
        application = {
            **self.application,
            "name": "A",
            "description": "",
            "icon": None,
            "verify_key": "",
            "owner": _BOT,
        }
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        gateway = {"url": f"ws://127.0.0.1:{self.port}/gateway", "shards": self.shards, "session_start_limit": limit}
        answers = {
            "users/@me": _BOT,
            "oauth2/applications/@me": application | {"bot_public": True, "bot_require_code_grant": False},
            "gateway/bot": gateway,
        }
        return _json(answers[request.match_info["path"]])

    async def _callback(self, request):
        call = self.calls[int(request.match_info["id"])]
        body = await _body(request, call)
        data = body.get("data") or {}
        call.acknowledged_after = time.perf_counter() - call.sent_at
        call.private = call.private if body["type"] in _UPDATES else bool(data.get("flags", 0) & _EPHEMERAL)
        _record(call, data)
        facts = {"response_message_id": str(call.id), "response_message_ephemeral": call.private}
        return _json({"interaction": {"id": str(call.id), "type": 2} | facts})

    async def _edit(self, request):
        call = self.calls[int(request.match_info["id"])]
        if request.method == "DELETE":
            return await _deleted(request)
        if self.faults:
            await request.read()
            return _json({"code": 0, "message": "Injected", "retry_after": 2.5}, self.faults.pop(0))
        _record(call, await _body(request, call))
        return _json(_message(call))


@web.middleware
async def _unless_cut_off(request, handler):
    """Drop the request of a bot that was killed halfway through sending it, as Discord would."""
    try:
        return await handler(request)
    except ConnectionResetError:
        return web.Response(status=400)


async def _deleted(_):
    return web.Response(status=204)


def _record(call, body):
    if "components" in body:
        call.states.append(body["components"])
        if "Stop" not in call.buttons and "went to its author only" not in call.text:
            call.finished_after = time.perf_counter() - call.sent_at
    call.changed.set()


async def _body(request, call):
    if request.content_type == "application/json":
        return await request.json()
    async for part in await request.multipart():
        if part.filename:
            call.files[part.filename] = bytes(await part.read())
        else:
            body = await part.json()
    return body


def _message(call):
    empty = {key: [] for key in ("attachments", "embeds", "mentions", "mention_roles")}
    flags = dict.fromkeys(("pinned", "mention_everyone", "tts"), False)
    place = {"id": str(call.id), "channel_id": str(call.channel), "author": _BOT}
    return (
        empty
        | flags
        | place
        | {"content": "", "flags": _EPHEMERAL if call.private else 0, "type": 0, "edited_timestamp": None}
    )


def _json(data, status=200):
    # discord.py insists on exactly this content type, and retries a 429 only if it has a Via header.
    headers = {"Content-Type": "application/json", "Via": "1.1 loopback"}
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)


async def _dispatch(socket, name, data):
    await socket.send_json({"op": 0, "s": 1, "t": name, "d": data})
