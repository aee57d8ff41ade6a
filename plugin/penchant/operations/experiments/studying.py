"""Taking part in a study, and pooling its participants."""

from collections.abc import Sequence
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from penchant.experiments import participant
from penchant.experiments.findings import Section
from penchant.experiments.participant import Participant
from penchant.experiments.report import Evidence, mail_section
from penchant.experiments.survey_figures import anonymous
from penchant.home import Home
from penchant.operations.experiments import observing, surveying
from penchant.store.store import Counter
from penchant_profiles.errors import PenchantError, describe


class Gathered(NamedTuple):
    people: list[Participant]
    repeats: list[str]
    failures: list[str]


def export(home: Home, path: Path, replays: Sequence[Section]) -> Participant:
    """A trial that is too thin to test is left out, since a study would give it a full vote."""
    sections = [mail_section(observing.live_trial(home), Evidence.LIVE), *replays]
    kinds = {name: source.kind for name, source in home.config.sources.items()}
    survey = surveying.figures(home)
    figures = Participant(
        participant.FORMAT,
        sha256(b"study %d" % home.store.get(Counter.IDENTITY)).hexdigest()[:12],
        date.today(),
        {
            Evidence(s.evidence): participant.trial_of(s)
            for s in sections
            if s.arms and not s.is_thin
        },
        participant.interleaving_of(observing.duels(home), kinds),
        participant.hold_out_of(observing.flaggables(home)),
        anonymous(survey) if survey and survey.answered else None,
    )
    if not figures.contents:
        raise PenchantError(
            "there is too little to export; `penchant experiment report --replay` says why"
        )
    path.write_bytes(participant.encoded(figures))
    return figures


def gather(paths: Sequence[Path]) -> Gathered:
    """Of one person's files the newest counts, or of one day's the last named."""
    read, failures = [], []
    for path in paths:
        try:
            read.append((path, participant.read_participant(path)))
        except (PenchantError, OSError) as error:
            failures.append(f"{path}: {describe(error)}")
    read.sort(key=lambda pair: pair[1].exported)
    newest = {pair[1].id: pair for pair in read}
    repeats = [
        f"{pair[0]} is left out: {kept[0]} is from the same participant."
        for pair in read
        if (kept := newest[pair[1].id]) is not pair
    ]
    return Gathered([one for _, one in newest.values()], repeats, failures)
