"""The parts of the MIDI reader, whose entry is `formats.midi`."""
