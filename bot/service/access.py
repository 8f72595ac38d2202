"""The one rule for who sees a run, and who may remove it."""

from antilang.errors import UserError
from bot.domain.moderation import Report, Subject
from bot.domain.runs import Run
from bot.domain.viewer import Viewer


def can_see(run: Run, viewer: Viewer) -> bool:
    """Allow its author, anyone who can see the message that it was posted in, and the server where it is shared."""
    return run.author_id == viewer.user_id or _came_from_its_message(run, viewer) or in_gallery(run, viewer)


def in_gallery(run: Run, viewer: Viewer) -> bool:
    """Whether the run is in the gallery as it is seen from the viewer's channel."""
    return (
        run.share is not None and run.guild_id == viewer.guild_id and (viewer.age_restricted or not run.age_restricted)
    )


def can_remove(subject: Subject, viewer: Viewer) -> bool:
    """Allow the moderators of its server, and those of the one channel where it was made."""
    in_charge = viewer.moderator or (viewer.channel_moderator and subject.channel_id == viewer.channel_id)
    return in_charge and viewer.has_bot and subject.guild_id == viewer.guild_id


def require_moderator(viewer: Viewer) -> None:
    if not viewer.moderator:
        raise UserError("That needs the Manage Messages permission for the whole server.")


def stays_private(run: Run, viewer: Viewer) -> bool:
    """Whether what is made from the run here must be private, so that the text reaches no other channel."""
    return run.private or run.channel_id != viewer.channel_id


def _came_from_its_message(run: Run, viewer: Viewer) -> bool:
    return (
        not run.private
        and viewer.message_id is not None
        and (run.channel_id, run.message_id) == (viewer.channel_id, viewer.message_id)
    )


def can_read_report(report: Report, viewer: Viewer) -> bool:
    """Whether a report's text may show here. It leaves an age-restricted channel only for another such channel."""
    subject = report.subject
    return not subject.age_restricted or viewer.age_restricted or subject.channel_id == viewer.channel_id
