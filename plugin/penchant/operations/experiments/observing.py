"""What the log has to show about each arm."""

import time

import numpy as np

from penchant.experiments.coverage import cover_early_expertise
from penchant.experiments.evidence import Duel, Flaggable, MailTrial
from penchant.home import Home
from penchant.operations.models.arms import info_of
from penchant.operations.models.modelling import arms_for, writings_of
from penchant.store.log import Entry
from penchant_filters.mail.outcomes import Outcome
from penchant_filters.mail.policy import TIME_TO_ANSWER, flag_share


def live_trial(home: Home) -> MailTrial:
    """A flag draws the eye and hides the user's own star, so replies are the outcome. A star counts
    too where it was certain beforehand that Penchant would set none."""
    config, entries = home.config, _settled(home)
    arms = arms_for(config, writings_of(home, config))
    logged = dict.fromkeys(name for entry in entries for name in entry.scores)
    infos = {name: info for name in logged if (info := info_of(config, arms, name))}
    is_wanted = [
        Outcome.REPLIED in one.outcomes or (one.shows_stars and Outcome.STARRED in one.outcomes)
        for one in entries
    ]
    scores = {name: np.array([one.scores.get(name, np.nan) for one in entries]) for name in infos}
    cover_early_expertise(scores)
    return MailTrial(
        infos,
        scores,
        np.array(is_wanted, dtype=bool),
        np.unique([one.thread for one in entries], return_inverse=True)[1],
        flag_share([one.arrived for one in entries], config.mail.share, config.mail.per_day),
    )


def duels(home: Home) -> list[Duel]:
    rows = home.store.duels.all()
    return [Duel((first, second), query, winner) for first, second, query, winner in rows]


def flaggables(home: Home) -> list[Flaggable]:
    drawn = [one for one in _settled(home) if one.is_held_out is not None]
    threads = np.unique([one.thread for one in drawn], return_inverse=True)[1].tolist()
    return [
        Flaggable(
            bool(one.is_held_out),
            Outcome.READ in one.outcomes,
            Outcome.REPLIED in one.outcomes,
            thread,
        )
        for one, thread in zip(drawn, threads, strict=True)
    ]


def _settled(home: Home) -> list[Entry]:
    """Recent mail is left out even if it has been answered, or quick answers would count more."""
    horizon = time.time() - TIME_TO_ANSWER
    return [one for one in home.store.log.entries() if one.arrived <= horizon]
