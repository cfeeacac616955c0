"""The parts of the ABC reader, whose entry is `formats.abc`."""
