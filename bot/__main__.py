"""The entry point. It imports nothing heavy until Ctrl-C is handled."""

import os
import sys

_INTERRUPTED = 130


def main() -> None:
    try:
        from bot import cli

        sys.exit(cli.main())
    except KeyboardInterrupt:
        os._exit(_INTERRUPTED)  # Loading a model cannot be interrupted, and Python would wait for its thread.


if __name__ == "__main__":
    main()
