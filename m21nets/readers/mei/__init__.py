"""The steps of reading MEI, which `formats.mei` puts together."""
