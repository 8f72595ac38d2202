"""The Discord side: one thin cog for each family of commands."""

import discord

from bot.service import Service
from cogs.details import Details
from cogs.explore import Explore
from cogs.gallery import Gallery
from cogs.generate import Generate
from cogs.help import Help
from cogs.moderation import Moderation
from cogs.privacy import Privacy
from cogs.publisher import Publisher
from cogs.score import Score
from cogs.settings import Settings
from cogs.sharing import Sharing
from cogs.ui.cog import Cog
from cogs.upkeep import Upkeep


def make_cogs(client: discord.Client, service: Service, publisher: Publisher) -> list[Cog]:
    return [
        *(cog(service) for cog in (Generate, Explore, Score, Help, Gallery)),
        *(cog(service, publisher) for cog in (Details, Sharing, Moderation, Settings, Privacy)),
        Upkeep(service, publisher, client),
    ]
