"""The Markdown cells of a Jupyter notebook."""

import json
import re

from penchant_profiles.errors import UnreadableError
from penchant_profiles.formats.markdown import markdown_text
from penchant_profiles.formats.plain import decode

_INLINE_CODE = re.compile(r"`[^`\n]{1,500}`")


def notebook_text(data: bytes) -> tuple[str, str]:
    try:
        notebook = json.loads(decode(data))
        sheets = notebook.get("worksheets") or [notebook]  # before version 4
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        sources = [
            "".join(cell["source"])
            for cell in cells
            if cell["cell_type"] in ("markdown", "heading")
        ]
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise UnreadableError("cannot be opened: it is damaged or no notebook") from None
    # Cell by cell, so that a fence that is left open hides no more than Jupyter does.
    (title, first), *others = map(markdown_text, sources or [""])
    text = "\n\n".join([first, *(f"{heading}\n{rest}" for heading, rest in others)])
    return title, _INLINE_CODE.sub(" ", text)
