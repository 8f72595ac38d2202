import asyncio
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib.resources import files

import pytest

from antilang.render.decoding import unmasked
from antilang.render.export import output_text
from antilang.samplers import BottomK, Descent, Normal
from bot.domain.community import Listing
from bot.domain.guilds import GuildSettings
from bot.domain.moderation import Block, Subject
from bot.domain.runs import RunRequest
from bot.domain.viewer import Viewer
from bot.errors import StorageError
from bot.store import Store
from bot.store.database import Database
from tests.conftest import DATA
from tests.support.models import written

ALICE = Viewer(1, 10, 100)
MIGRATIONS = sorted(files("bot.store").joinpath("migrations").iterdir())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "antilang.db"


@pytest.fixture
async def store(path):
    async with Database.open(path) as database:
        yield Store(database)


async def add(store, generation, author=ALICE):
    return await store.runs.add(RunRequest((generation.request,)), author, 1000, [generation])


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


async def test_a_deleted_number_is_never_used_again(store, toy):
    first = await add(store, written(toy, "the cat"))
    await store.erasure.run(first.id)
    assert (await add(store, written(toy, "the cat"))).id > first.id


async def test_one_transactions_failure_does_not_undo_anothers_work(store, toy):
    async def failing():
        async with store.database.transaction() as queries:
            await queries.run("INSERT INTO meta VALUES ('lost', '')")
            await asyncio.sleep(0.01)
            raise KeyError

    _, run = await asyncio.gather(failing(), add(store, written(toy, "the cat")), return_exceptions=True)
    assert (await store.runs.get(run.id), await store.meta.get("lost")) == (run, None)


async def test_erasure_leaves_no_copy_of_rows_that_moved_between_pages(store, toy, path):
    for i in range(900):
        user = i * 7919 % 23
        await add(
            store, written(toy, "cat " * (3, 5, 25, 50, 2)[i % 5], f"secret-{user}-"), replace(ALICE, user_id=user)
        )
    for user in range(20):
        await store.erasure.member(user)
        assert await store.database.scrub(give_way=lambda: False)
        stored = b"".join(file.read_bytes() for file in path.parent.glob("antilang.db*"))
        assert f"secret-{user}-".encode() not in stored
        assert b"secret-22-" in stored


async def test_a_second_bot_on_the_same_folder_is_refused(store, path):
    with pytest.raises(StorageError, match="already running"):
        await Database.open(path).__aenter__()


def _garble(path):
    data = bytearray(path.read_bytes())
    data[8192:16384] = b"\xff" * 8192
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer"),
        (lambda path: execute(path, "PRAGMA application_id = 1"), "not an Antilang database"),
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (_garble, "damaged"),
    ],
)
async def test_a_damaged_or_newer_database_is_refused_and_left_untouched(path, spoil, cause):
    shutil.copy(DATA / "format-3.db", path)
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(StorageError, match=cause):
        await Database.open(path).__aenter__()
    assert path.read_bytes() == before


async def test_an_older_database_is_copied_and_then_migrated(path):
    first = MIGRATIONS[0].read_text() + "INSERT INTO meta VALUES ('kept', 'yes');"
    execute(path, f"{first} PRAGMA user_version = 1; PRAGMA application_id = {int.from_bytes(b'ANTI')};")
    async with Database.open(path) as database:
        assert await Store(database).meta.get("kept") == "yes"
        assert await database.read.value("PRAGMA user_version") == len(MIGRATIONS)
    with closing(sqlite3.connect(path.with_name("antilang.db.v1.bak"))) as copy:
        assert copy.execute("SELECT user_version, value FROM pragma_user_version, meta").fetchall() == [(1, "yes")]


async def test_a_database_written_by_version_1_opens_whole(path):
    """Every later version must pass this. Add a file for each new format, and never rewrite this one."""
    shutil.copy(DATA / "format-3.db", path)
    async with Database.open(path) as database:
        store = Store(database)
        shared, comparison, branch = await store.runs.get_many([1, 2, 3])
        (generation,) = shared.generations
        assert output_text([generation], unmasked).decode() == "This is  Presencearnaev"
        assert generation.tokens[0].rank_from_bottom == 2
        assert generation.model.undertrained[42066] == pytest.approx(0.135858, abs=1e-5)
        assert (shared.share.title, shared.share.stars) == ("First find", 1)
        assert (comparison.private, len(comparison.generations)) == (True, 2)
        assert comparison.generations[0].request.prompt.raw == "The robot\0 🤗".encode()
        samplers = [g.request.sampler for run in (shared, comparison) for g in run.generations]
        assert samplers == [BottomK(5), Normal(0.8, 0, 0.95), BottomK(5)]
        assert (await store.explorations.get(1)).sampler == Normal(1, 0, 1)
        assert (branch.origin, branch.parent_id, branch.generations[0].tokens[0].chance) == ("branch", 1, None)
        assert await store.gallery.listed(Viewer(0, shared.guild_id, 0), Listing.SEARCH, "FIRST", 5, 0) == [1]
        (report,) = await store.reports.waiting(shared.guild_id)
        assert (report.reason, report.subject) == ("Odd", Subject.of(shared))
        assert report.text == "First find\n\nThis is  Presencearnaev"
        assert len((await store.explorations.get(1)).request.chosen) == 1
        assert (await store.guilds.all_settings())[shared.guild_id].masked_words == ("*turnip*",)
        assert await store.posts.due(shared.guild_id) == []
        assert await database.read.value("SELECT count(*) FROM posts WHERE message_id NOTNULL") == 1


async def test_a_database_in_format_8_opens_whole(path):
    """The bot wrote it in simcord, with a row in every table. Never rewrite it either."""
    shutil.copy(DATA / "format-8.db", path)
    async with Database.open(path) as database:
        store = Store(database)
        shared, descent, versus, flagged = runs = await store.runs.get_many([1, 2, 3, 4, 5])
        guild, first = shared.guild_id, shared.generations[0]
        texts = [run.generations[0].raw for run in runs]
        assert texts == [
            "This is Ѣut".encode(),
            "My cat\0 🤗".encode() + b"\xf0\x9f:undai",
            b"The robot, said",
            b"A nasty one.\n",
        ]
        samplers = [run.generations[0].request.sampler for run in runs]
        assert samplers == [BottomK(4, 50), Descent(5, 3), BottomK(5), Normal(0.8, 40, 0.95)]
        token = first.tokens[0]
        assert (token.id, token.rank, token.logprob, token.unlikeliest[0].id) == (141, 50, -6.553531646728516, 25618)
        assert (first.model.start_id, first.model.end_ids, len(first.model.undertrained)) == (50256, (50256,), 50257)
        assert [generation.model.label for generation in versus.generations] == ["toy", "gpt2"]
        assert (shared.share.title, shared.share.stars, shared.author_name) == ("First find", 1, "alice")
        assert (descent.private, descent.flagged, flagged.flagged) == (True, False, True)

        (report,) = await store.reports.waiting(guild)
        assert (report.reason, report.subject, report.text) == ("Odd", Subject.of(shared), "First find\n\nThis is Ѣut")
        assert await store.blocks.newest_first(guild) == [Block(1456074444400230404, "troll", 1798758031)]
        exploration, game = await store.explorations.get(1), await store.games.get(1)
        assert (exploration.sampler, exploration.request.chosen) == (Normal(0.7, 0, 1), (20,))
        assert (game.request.prompt.raw, game.answer, game.votes[0].name) == (b"The cat sat on the", 1, "bob")
        assert (await store.messages.get(game.message_id)).author_name == "alice"
        assert await store.gallery.posted_stars(1456074444400230403) == {1: 1}
        assert (await store.guilds.all_settings())[guild] == GuildSettings(
            gallery_channel_id=1456074444022743040,
            reports_channel_id=1456074444064686080,
            model="openai-community/gpt2",
            max_new_tokens=100,
            masked_words=("turnip", "*swede"),
            allowed_words=("shit",),
            public_per_minute=30,
        )
        assert (len(await store.posts.existing(range(9))), await store.posts.due(guild)) == (3, [])
        assert [message.message_id for message in await store.progress.all()] == [5]
        assert await store.meta.get("application id") == "1456074443980800000"


@pytest.mark.parametrize("exists", [False, True])
async def test_only_its_owner_can_read_the_database_even_in_an_open_folder(path, toy, exists):
    path.parent.chmod(0o755)
    if exists:
        shutil.copy(DATA / "format-3.db", path)
        path.chmod(0o644)
    async with Database.open(path) as database:
        await add(Store(database), written(toy, "the cat"))
        assert {file.stat().st_mode & 0o777 for file in path.parent.glob("antilang.db*")} == {0o600}


async def test_an_old_report_gets_its_thirty_days_and_no_closed_reports_number_is_used_again(path):
    shutil.copy(DATA / "format-3.db", path)
    execute(path, "UPDATE reports SET created_at = 1; UPDATE sqlite_sequence SET seq = 7 WHERE name = 'reports';")
    async with Database.open(path) as database:
        store = Store(database)
        await store.erasure.reports_before(1000)
        old = await store.reports.get(1)
        await store.reports.add(ALICE, "New", old.subject, "text", old.guild_id, None)
        assert await store.reports.waiting_ids(old.guild_id) == [1, 8]
