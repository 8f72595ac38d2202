"""What every store must say about its tables, so that no export or erasure can miss one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from bot.store.database import Database


class TableStore(ABC):
    """The queries on a few related tables."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    @abstractmethod
    def tables(self) -> tuple[str, ...]:
        """The tables that it answers for. A test fails for a table that no store names."""

    @property
    @abstractmethod
    def erase_member(self) -> tuple[str, ...]:
        """The statements that erase the member `:id`."""

    @property
    @abstractmethod
    def erase_guild(self) -> tuple[str, ...]:
        """The statements that erase the server `:id`."""

    @abstractmethod
    async def export_member(self, user_id: int) -> Mapping[str, object]:
        """Return its part of a member's `account.json`. Wrap what they typed in `TypedText`."""


class ImpersonalStore(TableStore):
    """A store that holds nothing about any member or server."""

    erase_member = erase_guild = ()

    async def export_member(self, user_id: int) -> Mapping[str, object]:
        return {}
