import pytest

from tests.support.loopback import TOKEN, Loopback


@pytest.fixture
async def discord(tmp_path):
    async with Loopback.open(tmp_path) as loopback:
        yield loopback
        assert not any(word in loopback.log for word in ("Traceback", TOKEN, "The robot", "This is")), loopback.log
