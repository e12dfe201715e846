"""The `textral` program, which the package installs too."""

import signal
import sys

from . import _arguments
from ._native import run_program


def main() -> int:
    # Python's own handler would only run once the program has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    program, arguments, *_ = _arguments.create_parser_options(_arguments.TIME_LIMIT)
    return run_program(["textral", *sys.argv[1:]], (program, arguments))


if __name__ == "__main__":
    sys.exit(main())
