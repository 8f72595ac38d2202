"""The one rule for who sees a run."""

from bot.types import Run, Viewer


def can_see(run: Run, viewer: Viewer) -> bool:
    """Admit its author, anyone at its own public message, and the server where it was shared."""
    return run.author_id == viewer.user_id or _at_its_message(run, viewer) or in_gallery(run, viewer)


def in_gallery(run: Run, viewer: Viewer) -> bool:
    """Whether the run is in the gallery as it is seen from the viewer's channel."""
    return (
        run.share is not None and run.guild_id == viewer.guild_id and (viewer.age_restricted or not run.age_restricted)
    )


def stays_private(run: Run, viewer: Viewer) -> bool:
    """Whether what is made from the run here must be private, lest it carry the text to a new audience."""
    return run.private or not (run.channel_id == viewer.channel_id or in_gallery(run, viewer))


def _at_its_message(run: Run, viewer: Viewer) -> bool:
    return (
        not run.private
        and viewer.message_id is not None
        and (run.channel_id, run.message_id) == (viewer.channel_id, viewer.message_id)
    )
