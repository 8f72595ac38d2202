"""The real bot in simcord, with a server, some members, and the messages that they are shown."""

import json
import re
import sqlite3
import threading
from contextlib import AsyncExitStack, asynccontextmanager, closing
from unittest.mock import patch

import discord
import simcord
from simcord.backend import serializers
from simcord.backend.models import Overwrite
from simcord.http import router
from simcord.interactions import base_payload

from bot.client import Antilang
from bot.safety.masking import Mask
from bot.service import Service
from bot.store import Store
from bot.store.database import Database
from tests.support.limits import check_message, text_of, walk
from tests.support.models import WordSpotter


class Shown:
    """One message, as the member who caused it sees it. It follows later edits."""

    def __init__(self, world, actor, message, result=None):
        self.world, self.actor, self.result = world, actor, result
        self.message = message

    @classmethod
    def after(cls, world, actor, result):
        assert result.acknowledged
        return cls(world, actor, (result.followups or [result.response])[-1], result)

    @property
    def stored(self):
        return self.world.env.backend.get_message(self.message.channel_id, self.message.id)

    @property
    def text(self):
        return text_of(self.stored.components)

    @property
    def private(self):
        return self.message.ephemeral

    @property
    def number(self):
        return int(re.search(r"· #(\d+)", self.text)[1])

    @property
    def buttons(self):
        return {c["label"]: c for c in walk(self.stored.components) if c["type"] == 2}

    @property
    def alt(self):
        return " ".join(i["description"] for c in walk(self.stored.components) if c["type"] == 12 for i in c["items"])

    @property
    def files(self):
        return {a["filename"]: self.world.env.backend.cdn.get(a["url"]) for a in self.stored.attachments}

    def menu(self, placeholder):
        return next(c for c in walk(self.stored.components) if placeholder in c.get("placeholder", ""))

    def _target(self):
        return simcord.ResponseMessage(self.world.env, self.stored)

    async def press(self, label, by=None):
        actor = by or self.actor
        return Shown.after(self.world, actor, await actor.click(self._target(), label=label))

    async def pick(self, placeholder, index, by=None):
        actor, menu = by or self.actor, self.menu(placeholder)
        result = await actor.select(self._target(), [menu["options"][index]["value"]], custom_id=menu["custom_id"])
        return Shown.after(self.world, actor, result)

    async def submit(self, **values):
        return Shown.after(self.world, self.actor, await self.actor.submit_modal(self.result, values))

    async def share(self, title=""):
        asked = await self.press("Share")
        return await (asked if asked.result.modal else await asked.press("Share it")).submit(title=title)

    async def record(self, by=None):
        """Return the JSON that Save gives."""
        files = (await (await self.press("Details", by)).press("Save")).files
        return json.loads(next(data for name, data in files.items() if name.endswith(".json")))

    async def tokens(self, by=None):
        return await (await self.press("Details", by)).press("Tokens")

    async def report(self, by, reason="Rude"):
        return await (await (await self.press("Details", by)).press("Report")).submit(reason=reason)

    def fire(self, custom_id, by=None, **typed):
        """Press a button, or submit a form, without waiting for the bot and whatever the message now holds."""
        actor, backend = by or self.actor, self.world.env.backend
        fields = [{"type": 18, "component": {"type": 4, "custom_id": k, "value": v}} for k, v in typed.items()]
        record, payload = base_payload(
            backend,
            type=5 if typed else 3,
            channel_id=self.message.channel_id,
            guild_id=actor.guild.id,
            user_id=actor.id,
            data={"custom_id": custom_id, "component_type": 2, "components": fields},
        )
        record.source_message_id = self.message.id
        backend.emit("INTERACTION_CREATE", payload | {"message": serializers.message_payload(backend, self.stored)})
        return simcord.InteractionResult(self.world.env, record)

    async def send(self, custom_id, by=None, **typed):
        result = self.fire(custom_id, by, **typed)
        await self.world.env.settle()
        return Shown.after(self.world, by or self.actor, result)


class World:
    def __init__(self, config, models):
        self.classifier = WordSpotter()
        self.config, self.models = config, models
        self.uploads = []
        """The name and bytes of every file that the bot sent."""
        self._process = AsyncExitStack()

    @classmethod
    @asynccontextmanager
    async def open(cls, config, models):
        world, plain = cls(config, models), serializers.channel_payload

        def with_age_restriction(backend, channel):
            return plain(backend, channel) | {"nsfw": (channel.name or "").startswith("adult")}

        def recording(*args, dispatch=router.dispatch, **kwargs):
            world.uploads += [(file.filename, file.fp.getvalue()) for file in kwargs.get("files") or ()]
            return dispatch(*args, **kwargs)

        def masking(mask, text, call=Mask.__call__):
            assert threading.current_thread() is not threading.main_thread(), "masking belongs off the event loop"
            return call(mask, text)

        async with AsyncExitStack() as stack:
            stack.enter_context(patch.object(Mask, "__call__", masking))
            stack.enter_context(patch.object(router, "dispatch", recording))
            stack.enter_context(patch.object(serializers, "channel_payload", with_age_restriction))
            stack.push_async_callback(world._process.aclose)
            world.env = simcord.Env(await world._boot(), shard_count=1, settle_timeout=60)
            await world.env.start()
            stack.push_async_callback(world.env.shutdown)
            world._populate()
            await world.env.settle()
            yield world
            world._check_requests()

    async def _boot(self):
        self.service = await self._process.enter_async_context(Service.open(self.config, self.models, self.classifier))
        self.bot = Antilang(self.service)
        self._process.push_async_callback(self.bot.remove_cog, "UpkeepCog")
        return self.bot

    def _populate(self):
        self.guild = self.env.create_guild()
        self.channel = self.guild.create_text_channel("general")
        self.alice, self.bob = self.member("alice"), self.member("bob")
        self.mod = self.member("mod", manage_messages=True)
        self.admin = self.member("admin", manage_guild=True)

    def _check_requests(self):
        for request in self.env.http_requests:
            body = request.json if isinstance(request.json, dict) else {}
            body = body.get("data", body)
            if "components" in body and "title" not in body:
                check_message(body["components"])
                assert body["allowed_mentions"] == {"parse": []}
            assert len(body.get("choices", ())) <= 25
            assert all(1 <= len(choice["name"]) <= 100 for choice in body.get("choices", ()))

    async def restart(self):
        await self._process.aclose()
        await self.env.restart_bot(await self._boot())

    async def sweep(self):
        await self.env.advance_time(16 * 60)

    def member(self, name, guild=None, **permissions):
        guild = guild or self.guild
        roles = [guild.create_role(name, permissions=discord.Permissions(**permissions))] if permissions else []
        return guild.add_member(self.env.create_user(name), roles=roles)

    async def add_channel(self, name, *, readers=None):
        """Make a channel. It is age-restricted if its name starts with "adult"."""
        overwrites = {}
        if readers is not None:
            overwrites = {self.guild.default_role: discord.PermissionOverwrite(view_channel=False)}
            overwrites |= {r: discord.PermissionOverwrite(view_channel=True) for r in (*readers, self.bot.user)}
        channel = self.guild.create_text_channel(name, overwrites=overwrites)
        await self.env.settle()
        return channel

    async def deny_bot(self, channel, **permissions):
        """Take these permissions from the bot, and give back any others that it lost."""
        await self.overwrite(channel, self.bot.user, **dict.fromkeys(permissions, False))

    async def overwrite(self, channel, who, **permissions):
        allow, deny = discord.PermissionOverwrite(**permissions).pair()
        kind = 0 if isinstance(who, simcord.RoleHandle) else 1
        self.env.backend.set_overwrite(channel.id, Overwrite(who.id, kind, allow.value, deny.value))
        await self.env.settle()

    async def run(self, name, /, by=None, where=None, **options):
        """Use a slash command. Discord trims what is typed, and simcord does not."""
        actor = by or self.alice
        options = {key: value.strip() if isinstance(value, str) else value for key, value in options.items()}
        return Shown.after(self, actor, await actor.slash(where or self.channel, name, **options))

    async def make(self, prompt="The robot", **options):
        return await self.run("antilang", prompt=prompt, **{"max_new_tokens": 5} | options)

    def in_public(self, channel=None):
        """Return what every reader of a channel sees there."""
        return [post for post in self.posts(channel or self.channel) if not post.private]

    def posts(self, channel):
        stored = (self.env.backend.get_message(channel.id, message.id) for message in channel.history())
        return [Shown(self, self.bob, simcord.ResponseMessage(self.env, message)) for message in stored]

    async def stored_run(self, number):
        async with Database.open(self.config.database, exclusive=False) as database:
            return await Store(database).runs.get(number)

    def database_bytes(self):
        return b"".join(path.read_bytes() for path in self.config.database.parent.iterdir())

    def sql(self, statement):
        with closing(sqlite3.connect(self.config.database, isolation_level=None)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            return connection.execute(statement).fetchall()

    def leave_stray_copy(self, text):
        """Put text where no query finds it but the file still holds it, as SQLite does when it moves a row."""
        with closing(sqlite3.connect(self.config.database, isolation_level=None)) as connection:
            connection.execute("PRAGMA secure_delete = OFF")
            connection.execute("INSERT INTO meta VALUES ('stray', ?)", (text * 20_000,))
            connection.execute("DELETE FROM meta WHERE key = 'stray'")
        assert text.encode() in self.database_bytes()

    def count(self, table):
        return self.sql(f"SELECT count(*) FROM {table}")[0][0]
