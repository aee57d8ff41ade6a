"""Turns past mail, and what the user did with it, into examples to learn from."""

from collections.abc import Mapping

from msgspec import Struct

from penchant_filters.mail.outcomes import Reaction
from penchant_filters.mail.policy import DAY
from penchant_filters.mail.signals import Correspondence, Envelope, Relation

_HALF_LIFE = 180 * DAY
_FAINTEST = 1e-6
_SAME_SUBJECT_SPAN = 14 * DAY
_FOLLOW_UP_WEIGHT = 0.3  # a long thread is one decision, not twenty
_EXPLICIT_WEIGHT = 3.0
type _Mails = Mapping[int, tuple[float, Envelope]]


class Example(Struct, frozen=True):
    key: int
    mail: Envelope
    relation: Relation
    """As a message like it would stand now: today's closeness, but the thread as it then was."""
    is_wanted: bool
    is_refused: bool
    """The user said no, which is more than not having answered."""
    weight: float


def examples_from(
    incoming: _Mails,
    own: _Mails,
    reactions: Mapping[int, Reaction],
) -> tuple[list[Example], Correspondence, float]:
    """Each mapping is by key, with times. Returns the examples, oldest first, the user's
    correspondence at the end, and when that is. Ages count from then."""
    timeline, roots = _timeline(incoming, own), thread_roots(incoming, own)
    senders = {mail.id: mail.sender for _, mail in incoming.values()}
    correspondence, had_joined = Correspondence(), {}
    for key, (time, mail) in timeline:
        if key in own:
            correspondence.add_own(mail, senders.get(mail.parent, ""), time)
        else:
            had_joined[key] = correspondence.has_joined(mail)
            correspondence.add_incoming(mail, time)
    end = timeline[-1][1][0] if timeline else 0
    answered = {mail.parent for _, mail in own.values()}
    joined = {roots[mail.id] for _, mail in own.values()}
    examples = []
    for key, is_in_own_thread in had_joined.items():
        time, mail = incoming[key]
        relation = Relation(correspondence.closeness(mail.sender, end), is_in_own_thread)
        reaction, is_first = reactions.get(key), roots[mail.id] == mail.id
        is_wanted = mail.id in answered or reaction is not None or roots[mail.id] in joined
        weight = 1.0 if is_first else _FOLLOW_UP_WEIGHT
        if reaction in (Reaction.MORE, Reaction.LESS):
            weight = _EXPLICIT_WEIGHT
        elif is_wanted and not (is_first or reaction or mail.id in answered):
            weight *= _FOLLOW_UP_WEIGHT  # it only shares a thread with one that was answered
        is_refused = reaction is Reaction.LESS
        weight *= max(0.5 ** ((end - time) / _HALF_LIFE), _FAINTEST)
        examples.append(
            Example(key, mail, relation, is_wanted and not is_refused, is_refused, weight)
        )
    return examples, correspondence, end


def thread_roots(incoming: _Mails, own: _Mails) -> dict[str, str]:
    """By Message-ID, that of the first of these messages in its thread."""
    roots: dict[str, str] = {}
    by_subject: dict[str, tuple[float, Envelope]] = {}
    for key, (time, mail) in _timeline(incoming, own):
        root = roots.get(mail.parent) or roots.get(mail.thread)
        if not root and mail.subject in by_subject:
            then, namesake = by_subject[mail.subject]
            # Some mail programs answer without In-Reply-To, or even "Re:".
            is_to_them = not {namesake.sender, *namesake.to}.isdisjoint(mail.to)
            if time - then < _SAME_SUBJECT_SPAN and (mail.is_answer or (key in own and is_to_them)):
                root = roots[namesake.id]
        roots[mail.id] = root or mail.id
        if mail.subject:
            by_subject[mail.subject] = time, mail
    return roots


def _timeline(incoming: _Mails, own: _Mails) -> list[tuple[int, tuple[float, Envelope]]]:
    return sorted({**incoming, **own}.items(), key=lambda pair: (pair[1][0], pair[0] in own))
