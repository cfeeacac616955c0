"""The parts of the MusicXML reader, whose entry is `formats.musicxml`."""
