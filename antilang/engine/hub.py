"""Getting a checkpoint from a folder, the cache or Hugging Face."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import huggingface_hub
import transformers

from antilang.errors import UserError

log = logging.getLogger(__name__)

_T = TypeVar("_T")


def fetch(source: str, load: Callable[[bool], _T]) -> _T:
    """Call `load(local_files_only)`. The cache is tried first, so a cached model needs no network."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        try:
            return load(True)
        except OSError:
            if Path(source).is_dir():
                raise
        _ask_hub(source)
        log.info("Downloading %s. This happens once.", source)
        transformers.logging.enable_progress_bar()
        return load(False)
    except UserError:
        raise
    except Exception as error:
        # The libraries behind transformers share no base class for a damaged file or a broken download.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UserError(f"Cannot load the model {source}: {reason}") from error
    finally:
        transformers.logging.disable_progress_bar()


def _ask_hub(source: str) -> None:
    """Ask once whether the model is there. A download would retry for minutes before it failed."""
    try:
        huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(source, "config.json"), timeout=10)
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            raise UserError(f"There is no model {source}: it is neither a folder nor on Hugging Face.") from error
        raise UserError(f"The model {source} is not cached yet, and Hugging Face cannot be reached.") from error
