"""Opening a checkpoint through transformers, and saying plainly why one cannot be used."""

import ctypes
import gc
import platform
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub
import psutil
import safetensors
import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedConfig, PreTrainedModel

from antilang.errors import UserError

_OVERHEAD_BYTES = 300 * 10**6
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def open_config(source: str, *, local: bool) -> PreTrainedConfig:
    """Read a checkpoint's config, and refuse one that is no causal language model that can run in float32."""
    folder = Path(source)
    if (folder / "adapter_config.json").is_file() and not (folder / "config.json").is_file():
        raise UserError(
            f"{source} is a LoRA adapter, not a whole model. Merge it into its base model with peft's "
            "merge_and_unload(), save that with its tokenizer, and use the new folder."
        )
    try:
        config: PreTrainedConfig = AutoConfig.from_pretrained(source, local_files_only=local, trust_remote_code=False)
    except ValueError as error:
        if "trust_remote_code" in str(error):
            raise UserError(f"{source} needs to run code of its own, which Antilang never does.") from error
        raise
    is_encoder = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
    if type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING or config.is_encoder_decoder or is_encoder:
        raise UserError(f"{source} is a {config.model_type} model, which does not continue text from left to right.")
    if getattr(config, "quantization_config", None):
        raise UserError(f"{source} is quantised, which reorders the least likely tokens. Use the original weights.")
    return config


def require_memory(source: str, config: PreTrainedConfig, device: torch.device) -> None:
    """Refuse a model that cannot fit, from its shapes alone and so before its weights are downloaded."""
    with torch.device("meta"):
        skeleton = AutoModelForCausalLM.from_config(config)
    # The output layer is copied, even where it shares its weights with the embeddings.
    weights = skeleton.num_parameters() + skeleton.get_input_embeddings().weight.numel()
    needed = 4 * weights + _OVERHEAD_BYTES
    free = torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else _free_memory()
    if needed > free:
        raise UserError(
            f"{source} needs about {needed / 1e9:.1f} GB of memory in float32, and {free / 1e9:.1f} GB is free. "
            "Choose a smaller model."
        )


def open_model(source: str, *, local: bool) -> PreTrainedModel:
    """Load the weights in float32, with transformers' plainest attention."""
    try:
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            source,
            dtype=torch.float32,
            attn_implementation="eager",
            local_files_only=local,
            trust_remote_code=False,
            ignore_mismatched_sizes=True,  # To get them in the report, and name them below.
            output_loading_info=True,
        )
    except safetensors.SafetensorError as error:
        raise UserError(_damaged(source)) from error
    model, report = loaded
    if report["mismatched_keys"]:
        name, saved, expected = min(report["mismatched_keys"])
        raise UserError(
            f"{source}'s weights do not fit its config.json: {name} is {list(saved)}, and the config implies "
            f"{list(expected)}. Use the config that was saved with these weights."
        )
    if report["missing_keys"]:
        raise UserError(f"{source} lacks weights, such as {min(report['missing_keys'])}.")
    opened: PreTrainedModel = model.eval().requires_grad_(False)
    return opened


def release_freed_memory() -> None:
    """Hand back the float32 copies that loading has finished with. glibc would keep up to a model's worth of them."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _damaged(source: str) -> str:
    in_cache = not Path(source).is_dir()
    folder = (
        Path(str(huggingface_hub.try_to_load_from_cache(source, "config.json"))).parent if in_cache else Path(source)
    )
    file = next((each for each in sorted(folder.glob("*.safetensors")) if not _opens(each)), folder)
    advice = "Delete it, and it downloads again." if in_cache else "Copy or save it again."
    return f"Cannot load the model {source}: {file.resolve()} is damaged or cut short. {advice}"


def _opens(file: Path) -> bool:
    try:
        with safetensors.safe_open(file, "pt"):
            return True
    except safetensors.SafetensorError:
        return False


def _free_memory() -> int:
    """Give what the machine has available, or what a container's limit leaves if that is less."""
    free: int = psutil.virtual_memory().available
    for path in map(Path, _MEMORY_LIMITS):
        with suppress(OSError, ValueError):  # There may be no such file, or it may say "max".
            free = min(free, int(path.read_text()) - psutil.Process().memory_info().rss)
    return free
