"""The part of a mail that its sender wrote for it: no quotes, signature or list footer."""

import re

_VERBS = ("wrote", "writes", "schreef", "schrieb", "a écrit", "escribió", "ha scritto", "escreveu")
_WROTE = f"(?:{'|'.join(_VERBS)})"
_FROM = r"(?:from|van|von|de)"
_HEADER = r"(?:sent|date|to|subject|verzonden|datum|aan|gesendet|an|envoyé|enviado(?: el)?|para)"

# Patterns begin with a line break, which is found many times faster than the start of a line.
# Nothing after one of these lines is the sender's.
_END = re.compile(
    rf"""\n(?=[-_*bdfgsv])(?:  # the look-ahead rules most lines out at once
        --[ ]?
      | _{{20,}}
      | -{{2,}}[ ]?(?:original[ ]message|forwarded[ ]|oorspronkelijk|ursprüngliche|weitergeleitete
                    |message[ ](?:d'origine|transféré)|mensaje[ ]|next[ ]part|doorgestuurd).*
      | -{{5}}begin[ ]pgp[ ]signature.*
      | begin[ ]forwarded[ ]message:
      | \*?{_FROM}[ ]?:.*\n\*?{_HEADER}[ ]?:.*
      | (?:sent[ ]from[ ]my|get[ ]outlook[ ]for)[ ].{{1,40}}
    )[ \t]*$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_QUOTED = re.compile(
    r"\n(?:[ \t]*+(?:[A-Za-z]{0,12}+>|\|[ >])|-{5}BEGIN PGP|Hash: SHA|[^\S\n]*+\[\[alternative).*"
    r"(?:\n>.*)*+"  # a whole quote at once is quicker
)
_ATTRIBUTION = re.compile(rf"{_WROTE}\b.{{0,100}}:\s*$|\b{_WROTE}\s*$|@\S+>\s?:\s*$")
_ATTRIBUTION_ENDS = (":", *_VERBS)
_ATTRIBUTION_START = re.compile(r"(?:On|Op|Am|Le|El) .*\d")
_GREETING = re.compile(
    r"\s*+(?:hi|hello|hey|dear|hoi|beste|hallo|liebe[r]?|bonjour|cher|chère|hola)\b"
    r"(?: [\w.'-]+){0,3}[,:!]?[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_FAREWELL = re.compile(
    r"(?:(?:(?:very )?best|kind|warm|with best|many|thanks (?:and|&)) )?"
    r"(?:regards|wishes|best|cheers|sincerely|thanks|hth|(?:met )?(?:vriendelijke )?groet(?:en)?"
    r"|(?:viele|beste|mit freundlichen) grüßen?|(?:bien )?cordialement|saludos|un saludo)[,.!]?",
    re.IGNORECASE,
)
_MAX_SIGNATURE_LINES = 8
_MAX_SIGNATURE_WIDTH = 70


def authored(body: str) -> str:
    if end := _END.search("\n" + body):
        body = body[: end.start()]
    if greeting := _GREETING.match(body):
        body = body[greeting.end() :]
    lines: list[str] = []
    for line in _QUOTED.sub("", "\n" + body).split("\n"):
        if not (bare := line.strip()):
            continue
        if not (bare.endswith(_ATTRIBUTION_ENDS) and _ATTRIBUTION.search(line[-160:])):
            lines.append(bare)
        elif lines and _ATTRIBUTION_START.match(lines[-1]):
            lines.pop()  # the first half of a wrapped attribution
    return "\n".join(_without_farewell(lines))


def _without_farewell(lines: list[str]) -> list[str]:
    """Cut at "Best regards," when only a few short lines follow it."""
    for position in range(len(lines) - 1, max(len(lines) - _MAX_SIGNATURE_LINES - 2, 0), -1):
        if len(lines[position]) > _MAX_SIGNATURE_WIDTH:
            break
        if _FAREWELL.fullmatch(lines[position]):
            return lines[:position]
    return lines
