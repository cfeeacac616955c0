"""``python -m m21nets``, and the ``m21nets`` script."""

import atexit
import gc
import os


def run() -> None:
    """Run a command in a process of its own, which can be tuned for a short life."""
    # Collecting garbage among freshly imported modules takes a sixth of a typical run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are too small to share out

    from m21nets.cli.main import main

    main(prog_name="m21nets")


if __name__ == "__main__":
    run()
