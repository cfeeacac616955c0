"""The scores behind ``example:NAME``."""

import os
from pathlib import Path

from m21nets.errors import ReadError

OPENING = "bwv847-opening"
# These editions are not ours to ship, so each user fetches them from their publisher.
REPOSITORY = (
    "https://raw.githubusercontent.com/humdrum-tools/bach-wtc/"
    "0b4f4d84b90b254615e7ac09730ec473c9611cb6/kern/"
)
DOWNLOADS = {
    "bwv847-prelude": (
        "wtc1p02.krn",
        "be4e9e6f9f24821dfc18a5e6b31d1504a96b4d2ad36a104b5af645a2c8b5b86f",
    ),
    "bwv847-fugue": (
        "wtc1f02.krn",
        "a0d9c36a9b5bc56b7fa87a069116fd0d55a60e7b706661fa2fe67945b53c6e62",
    ),
}


def example_path(name: str) -> Path:
    """The file of an example: bundled, in the folder ``M21NETS_DATA``, or fetched and cached."""
    if name == OPENING:
        return Path(__file__).with_name("bundled") / f"{OPENING}.krn"
    if name not in DOWNLOADS:
        raise ReadError(f"example:{name}: unknown; choose from {', '.join([OPENING, *DOWNLOADS])}")
    file_name, checksum = DOWNLOADS[name]
    if folder := os.environ.get("M21NETS_DATA"):
        path = Path(folder, file_name).expanduser()
        if not path.is_file():
            raise ReadError(
                f"example:{name}: {file_name} is not in {folder}, which M21NETS_DATA names; "
                "put it there, or unset that variable to download it"
            )
        return path

    import pooch

    url = REPOSITORY + file_name
    advice = f"save {url} in a folder and set M21NETS_DATA to that folder"
    try:
        return Path(pooch.retrieve(url, checksum, file_name, pooch.os_cache("m21nets")))
    except ValueError as error:
        raise ReadError(f"example:{name}: the download has a wrong checksum; {advice}") from error
    except OSError as error:
        raise ReadError(
            f"example:{name}: cannot be downloaded ({type(error).__name__}). If you are offline, "
            f"example:{OPENING} needs no connection; or {advice}"
        ) from error
