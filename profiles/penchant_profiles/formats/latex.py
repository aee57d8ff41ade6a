"""The prose of a LaTeX file. Nothing is run, and no other file is read."""

import re
from collections.abc import Iterator

from penchant_profiles.formats.plain import MAX_TEXT_BYTES, refuse_above
from penchant_profiles.formats.tex_field import ACCENT, accented

_NOT_PROSE = (
    r"equation|align(?:at|ed)?|flalign|gather|multline|(?:IEEE)?eqnarray|(?:display|d)?math|array"
    r"|[Vv]erbatim|lstlisting|minted|alltt|code|comment|filecontents|algorithm(?:ic|2e)?|CCSXML"
    r"|tikzpicture|tikzcd|axis|(?:ps)?picture|thebibliography|Shaded|Highlighting"
)
# One pass, since each of these may hold the opening of another. An open one runs to the end.
_HIDDEN = re.compile(
    rf"\\begin\s*\{{((?:{_NOT_PROSE})\*?)\}}.*?(?:\\end\s*\{{\1\}}|\Z)"
    r"|\\(?:verb\*?|lstinline)([^\w\s{\[])[^\n]{0,500}?\2|\\(?:url|href)\{[^{}\n]*\}"
    r"|\\iffalse\b.*?(?:\\fi\b|\Z)|\\\[.*?(?:\\\]|\Z)|\\\(.*?(?:\\\)|\Z)"
    r"|\$\$.*?(?:\$\$|\n\n|\Z)|\$(?:\\.|[^$\\\n]|\n(?!\n))*+\$?"
    r"|(?P<kept>\\[\\%$])|(?P<comment>%[^\n]*\n?[ \t]*)",
    re.S,
)
_SHORTHAND = re.compile(
    r"^[ \t]*\\(?:newcommand\*?|def)\s*\{?(\\[a-zA-Z]+)\}?\s*"
    r"\{((?:[^{}#%\n]|\{[^{}#%\n]*\}){0,100})\}",
    re.M,
)
_NAME = re.compile(r"\\\\|\\[a-zA-Z]+")
_ACCENTED = re.compile(rf"\\\\|({ACCENT})")
_SYMBOLS = dict(zip("ss o O l L aa AA ae AE oe OE i".split(), "ßøØłŁåÅæÆœŒı", strict=True))  # noqa: SIM905
_SYMBOLS |= {"-": "", "/": "", "&": "&", "%": "%", "$": "$", "_": "_", "#": "#", "\\": "\n"}
_TOKEN = re.compile(r"\\([a-zA-Z@]+)\*?[ \t]*|\\(.)|[{}]|[^\\{}]+", re.S)
_BRACE = re.compile(r"\\.|[{}]", re.S)
_OPTION = re.compile(r"\[[^\[\]]{0,1000}\]|<[^<>\n]{0,40}>|\((?:l|r|lr)\)")
_LENGTH = re.compile(r"(?:[ =]*(?:plus|minus)? ?-?[\d.]+ ?(?:pt|em|ex|cm|mm|in|fil+)(?![a-z]))+")
_DEFINED = re.compile(r"(?:\\[a-zA-Z@]+)?(?:#\d)*")
_WORDS = re.compile(r"[^\W\d]{2}[.,:;]?\s+[^\W\d]")
_SETTINGS_OR_COLUMNS = re.compile(r"[^=]{0,25}=|(?:[lcrX| ]|[@p]\{[^{}]*\})+\Z")
_TITLED = re.compile(rf"\\begin\{{(?:frame|\w*block)\}}(?:{_OPTION.pattern})*+(?=\{{)")
_STYLE = re.compile(
    r"emph|text(?:bf|it|sl|sc|sf|rm|up|md|normal)|u(?:nder)?line|ul|mbox|hl|alert"
    r"|bf|it|em|small|(?i:large|huge)"
)
_HEADING = re.compile(
    r"part|chapter|(?:sub)*(?:section|paragraph)|(?:frame|sub)?title|caption|footnote|keywords?"
    r"|enquote|item|abstract"
)
_MACHINERY = re.compile(
    r"\w*(?:[cC]ite|command|environment|theorem|setup|style|set)\w*|[egx]?def|let"
    r"|\w*ref|label|index|input|include\w*|usepackage|documentclass|bibliography|addbibresource"
    r"|author\w*|affil\w*|address|institut\w*|email|date|thanks|texttt|code|path|lstinline"
    r"|texorpdfstring"
    r"|mintinline|ensuremath|Declare\w+|addcontentsline|mark(?:both|right)|ccsdesc|hypertarget"
)
_PROSE_SECOND = ("textcolor", "colorbox", "hyperlink", "hypertarget", "texorpdfstring")


def latex_text(source: str) -> tuple[str, str]:
    source = _HIDDEN.sub(_in_place_of, _with_shorthands_spelled_out(source))
    source = _ACCENTED.sub(lambda one: accented(one[1]) if one[1] else one[0], source)
    source = _TITLED.sub(r"\\frametitle", source)
    closers = _closers(source)
    title, start = "", max(source.find("\\begin{document}"), 0)
    end = source.find("\\end{document}", start)
    spans = [(start, len(source) if end < 0 else end)]
    if named := re.search(r"\\title\s*(?:\[[^\[\]]*\]\s*)?\{", source):
        close = closers.get(named.end() - 1, named.end())
        title = " ".join("".join(_prose(source, closers, named.end(), close)).split())
        if spans[0][0] <= named.start() < spans[0][1]:
            spans = [(start, named.start()), (close, spans[0][1])]
    text = "".join(piece for span in spans for piece in _prose(source, closers, *span))
    return title, text.replace("~", " ")


def _with_shorthands_spelled_out(source: str) -> str:
    """One level of the author's own commands, which may stand for a name or open an equation."""
    shorthands, size = dict(_SHORTHAND.findall(source)), len(source)

    def spelled(name: re.Match[str]) -> str:
        nonlocal size
        meaning: str = shorthands.get(name[0], name[0])
        refuse_above(size := size + len(meaning) - len(name[0]), 2 * MAX_TEXT_BYTES)
        return meaning

    return _NAME.sub(spelled, _SHORTHAND.sub("", source)) if shorthands else source


def _in_place_of(hidden: re.Match[str]) -> str:
    return hidden["kept"] or ("" if hidden["comment"] else " ")


def _closers(source: str) -> dict[int, int]:
    """Where each brace is closed."""
    closers, opened = {}, []
    for brace in _BRACE.finditer(source):
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            closers[opened.pop()] = brace.start()
    return closers


def _prose(source: str, closers: dict[int, int], at: int, end: int) -> Iterator[str]:
    resumes: dict[int, str] = {}  # by closing brace: the command whose arguments may go on
    while token := _TOKEN.match(source, at, end):
        at, command = token.end(), token[1] or token[2] or resumes.pop(token.start(), "")
        if not command:
            yield "" if token[0] in "{}" else token[0]
        elif command in _SYMBOLS:
            yield _SYMBOLS[command]
            if command == "\\" and (option := _OPTION.match(source, at)):
                at = option.end()
        elif token[2]:
            yield " "
        elif not _STYLE.fullmatch(command):  # which may begin or end within a word
            is_heading = _HEADING.fullmatch(command)
            yield "\n" if is_heading else " "
            if command.endswith(("def", "command")) and (name := _DEFINED.match(source, at)):
                at = name.end()
            elif length := _LENGTH.match(source, at):
                at = length.end()
            while True:
                is_label = command == "item" and not source.startswith("<", at)
                if not is_label and (option := _OPTION.match(source, at)):
                    at = option.end()
                elif is_label or at not in closers:
                    break
                elif is_heading or _is_prose(command, source[at + 1 : min(closers[at], at + 200)]):
                    resumes[closers[at]] = "par" if is_heading else command
                    break
                else:
                    at = closers[at] + 1
                    if command in _PROSE_SECOND:
                        break


def _is_prose(command: str, argument: str) -> bool:
    """There are too many commands to know them all. Keys, lengths and file names are one word."""
    if _MACHINERY.fullmatch(command) or _SETTINGS_OR_COLUMNS.match(argument):
        return False
    return bool(_WORDS.search(argument))
