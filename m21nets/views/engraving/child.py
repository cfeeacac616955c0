"""A program of its own, because verovio may abort: MEI in, a JSON list of SVG pages out."""

import json
import sys

_OPTIONS = {
    "pageWidth": 3000,
    "pageHeight": 4100,  # a page fills a sheet of A4
    "adjustPageHeight": True,
    "pageMarginLeft": 60,  # room for a bar number of four digits
    "pageMarginRight": 20,
    "pageMarginTop": 20,
    "pageMarginBottom": 20,
    "header": "none",
    "footer": "none",
    "condense": "auto",
    "smuflTextFont": "none",
    "svgViewBox": True,
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    "xmlIdSeed": 1,
}


def main() -> None:
    import verovio

    toolkit = verovio.toolkit()
    toolkit.setOptions(_OPTIONS)
    if not toolkit.loadData(sys.stdin.buffer.read().decode()):
        sys.exit(1)
    json.dump([toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())], sys.stdout)


if __name__ == "__main__":
    main()
