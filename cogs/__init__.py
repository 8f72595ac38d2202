"""The Discord side: a cog for each feature, beside its own views. `ui` holds what they share."""

import discord

from bot.domain.community import Post, PostedList
from bot.domain.games import Game
from bot.domain.moderation import Report, Subject
from bot.domain.runs import Run
from bot.safety.masking import Mask
from bot.service import Service
from cogs.details import DetailsCog
from cogs.explore.cog import ExploreCog
from cogs.gallery import GalleryCog, gallery_post_view, posted_list_view
from cogs.generate import GenerateCog
from cogs.guess.cog import GuessCog, game_view
from cogs.help.cog import HelpCog
from cogs.moderation import ModerationCog, add_public_footer
from cogs.privacy import PrivacyCog
from cogs.reports import ReportsCog, add_report
from cogs.results import ResultsCog, result_view
from cogs.score import ScoreCog
from cogs.settings import SettingsCog
from cogs.sharing import SharingCog
from cogs.tokens import TokenCog
from cogs.ui.cog import App, Cog
from cogs.ui.delivery import Delivery
from cogs.ui.posting import Poster, PostViews
from cogs.ui.publisher import Publisher
from cogs.ui.reply import Reply
from cogs.upkeep import UpkeepCog

COGS: tuple[type[Cog], ...] = (
    GenerateCog,
    ExploreCog,
    GuessCog,
    ScoreCog,
    TokenCog,
    HelpCog,
    GalleryCog,
    ResultsCog,
    DetailsCog,
    SharingCog,
    ModerationCog,
    ReportsCog,
    SettingsCog,
    PrivacyCog,
    UpkeepCog,
)


def make_app(client: discord.Client, service: Service) -> App:
    """Give the shared machinery the features' views, so that it need not import any feature."""
    views = PostViews(_post_view, (GalleryCog.star_post.name, ReportsCog.uphold.name), _redrawn_view)
    publisher = Publisher(client, service.outbox, Poster(client, service, views))
    return App(client, service, publisher, Delivery(service, result_view))


def _post_view(post: Post, content: Run | Report, mask: Mask, age_restricted: bool) -> Reply:
    if isinstance(content, Report):
        readable = age_restricted or not content.subject.age_restricted
        return add_report(Reply(), content, mask, readable=readable, post_id=post.id)
    return gallery_post_view(content, post.id, mask)


def _redrawn_view(content: PostedList | Game, author: Subject, mask: Mask) -> Reply:
    reply = game_view(content, mask) if isinstance(content, Game) else posted_list_view(content, mask)
    return add_public_footer(reply, author, mask)
