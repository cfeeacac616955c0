"""``python -m m21nets``, and the ``m21nets`` script."""

import atexit
import codecs
import gc
import io
import os
import signal
import sys

_ASCII_SIGNS = str.maketrans({"♭": "b", "♯": "#", "♮": "n", "′": "'", "–": "-", "−": "-"})  # noqa: RUF001


def run() -> None:
    """Run a command in a process of its own, which can be tuned for a short life."""
    # Collecting garbage among freshly imported modules takes a sixth of a typical run.
    gc.set_threshold(200_000)
    # So does freeing them. This exit handler is the first to be entered, and so the last to run.
    status = 1
    atexit.register(lambda: os._exit(status))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are too small to share out
    # Unwinding, as after Ctrl-C, ends child processes and removes drafts.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    codecs.register_error("m21nets", _respell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="m21nets")

    status = _run_command()
    sys.exit(status)


def _run_command() -> int:
    """Gives the exit status, once all output has been written."""
    from m21nets.cli.main import main

    try:
        try:
            main(prog_name="m21nets")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except OSError as error:
        # Python would try to print the rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if not isinstance(error, BrokenPipeError):
            cause = f"{error.filename or 'standard output'}: {error.strerror or error}"
            print(f"Error: {cause}; check the free space and the permissions", file=sys.stderr)
    return 1


def _respell(error: UnicodeError) -> tuple[str, int]:
    """What to print for characters that the output's encoding lacks, as on Windows."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text = error.object[error.start : error.end].translate(_ASCII_SIGNS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


if __name__ == "__main__":
    run()
