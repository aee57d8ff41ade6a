"""Tries every arm on what is already stored: past mail, or queries with judgments."""

import math
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path, PurePath

import numpy as np

from penchant.config.settings import BLEND, RANDOM, SENDER, UNPERSONALISED
from penchant.experiments.baselines import Senders, draw
from penchant.experiments.coverage import cover_early_expertise
from penchant.experiments.evidence import ArmInfo, MailTrial, Purpose, SearchTrial
from penchant.experiments.trec import read_judgments, read_queries
from penchant.home import Home
from penchant.operations.experiments.hindsight import Hindsight, after_parents
from penchant.operations.models.arms import Arm, info_of
from penchant.operations.models.choosing import require_model
from penchant.operations.models.modelling import Writings, arms_for, writings_of
from penchant.operations.search.interleaving import arm_ranking
from penchant.operations.search.ranking import plain_ranking
from penchant.operations.search.searching import Results, search
from penchant_filters.mail.examples import thread_roots
from penchant_filters.mail.policy import TIME_TO_ANSWER, flag_share
from penchant_filters.mail.signals import Envelope
from penchant_profiles.document import Document
from penchant_profiles.errors import PenchantError

SEARCH_DEPTH = 100

_CURVE_WORDS = (100, 300, 1000, 3000, 10_000, 30_000, 100_000)
_BATCH = 1000


def replay_mail(home: Home, *, limit: int = 20_000, undated: Collection[str] = ()) -> MailTrial:
    """The latest mail from others, each message scored by models of what came before it."""
    config, stored = home.config, home.store.documents
    for name in undated:
        config.source(name)
    horizon = time.time() - TIME_TO_ANSWER
    times = stored.incoming(config.sources, config.me, horizon, limit, leeway=0)
    # Mail with no date may be older than its answer, however late it was first seen.
    times = stored.dates(times, horizon)
    keys = sorted(times, key=lambda key: (times[key], key))
    mails = {key: Envelope.of(mail) for key, mail in stored.read(keys)}
    keys = list(mails)

    writings = writings_of(home, config)
    copied = _copied_folders(home, writings, max(times.values(), default=horizon))
    hindsight = Hindsight(home, writings, {*undated, *copied})
    arms = arms_for(config, writings)
    arms |= _cut_arms(arms, hindsight)
    scores = {name: np.full(len(keys), np.nan) for name in arms}
    for places in _batches([hindsight.era(times[key]) for key in keys]):
        some = [keys[place] for place in places]
        for name, values in hindsight.scores(arms, some, times[some[0]]).items():
            scores[name][places] = values
    cover_early_expertise(scores)
    senders = Senders(stored.exchanges(config.me))
    scores[SENDER] = np.array([senders.score(mails[key].sender, times[key]) for key in keys])
    scores[RANDOM] = np.array([draw(mails[key].id) for key in keys])
    scores[UNPERSONALISED] = np.zeros(len(keys))

    infos = _infos(home, arms, scores)
    for name, arm in arms.items():
        timelines = [hindsight.own[one] for one in arm.sources]
        timelines += [hindsight.network[one] for one in arm.sources if arm.has_network(config, one)]
        infos[name] = replace(infos[name], may_know_future=any(one.undated for one in timelines))
    answered, threads = _outcomes(home, {key: (times[key], mails[key]) for key in keys})
    return MailTrial(
        infos,
        scores,
        np.array([key in answered for key in keys], dtype=bool),
        np.unique(threads, return_inverse=True)[1],
        flag_share(list(times.values()), config.mail.share, config.mail.per_day),
    )


def replay_search(home: Home, queries: Path, qrels: Path) -> SearchTrial:
    """With today's models, since judgments have no dates."""
    texts, judged = read_queries(queries), read_judgments(qrels)
    topics = [topic for topic in texts if max(judged.get(topic, {}).values(), default=0) > 0]
    if not topics:
        raise PenchantError(f"{qrels} has no relevant document for any query in {queries}")
    names = [*require_model(home, BLEND)[0].summary.arms, UNPERSONALISED, RANDOM]
    rankings: dict[str, list[list[str]]] = {name: [] for name in names}
    for topic in topics:
        try:
            found = search(home, texts[topic], plain=True)
        except PenchantError as error:
            raise PenchantError(f"{queries}, query {topic}: {error}") from None
        matches = replace(found.matches, threads=found.matches.keys)  # each message is judged
        for name in names:
            if name == RANDOM:
                chance = np.random.default_rng(int(draw(topic) * 2**32))
                ranking = plain_ranking(chance.random(len(matches.keys)))
            else:
                ranking = arm_ranking(home, found.query, matches, name)
            hits = islice(Results(home, found.query, matches, ranking).in_order(), SEARCH_DEPTH)
            ids = (_judged_as(document, judged[topic]) for _, document in hits)
            rankings[name].append(list(dict.fromkeys(ids)))
    grades = [judged[topic] for topic in topics]
    pairs = (pair for lists in rankings.values() for pair in zip(lists, grades, strict=True))
    if not any(one.keys() & set(ids) for ids, one in pairs):
        raise PenchantError(
            f"no document in {qrels} was found; name each by its id in `search --json`, "
            "or by its file name"
        )
    arms = arms_for(home.config, writings_of(home, home.config))
    infos = _infos(home, arms, names)
    return SearchTrial(infos, {name: rankings[name] for name in infos}, grades)


def _copied_folders(home: Home, writings: Mapping[str, Writings], end: float) -> Iterator[str]:
    """Copying can date every file from that day, which says nothing of when it was written."""
    for name in writings.keys() & home.config.of_kind("folder"):
        saved = home.store.documents.dates(writings[name].own, math.inf).values()
        if not writings[name].mail and all(one >= end for one in saved):
            yield name


def _infos(home: Home, arms: Mapping[str, Arm], names: Collection[str]) -> dict[str, ArmInfo]:
    return {name: info for name in names if (info := info_of(home.config, arms, name))}


def _cut_arms(arms: Mapping[str, Arm], hindsight: Hindsight) -> dict[str, Arm]:
    """Each source with less of its text: for the learning curve, and to compare at equal size."""
    sources = [name for name, arm in arms.items() if arm.purpose is Purpose.SOURCE]
    cut = {}
    for name in sources:
        if len(sources) > 1:
            cut[f"{name}/equal"] = Arm(Purpose.EQUAL_SIZE, (name,), network=False)
        for words in _CURVE_WORDS:
            if words < hindsight.word_count(name):
                cut[f"{name}/{words}"] = Arm(Purpose.CURVE, (name,), network=False, words=words)
    return cut


def _batches(eras: list[tuple[int, ...]]) -> Iterator[list[int]]:
    for _, run in groupby(range(len(eras)), eras.__getitem__):
        places = list(run)
        yield from (places[start : start + _BATCH] for start in range(0, len(places), _BATCH))


def _outcomes(
    home: Home, incoming: Mapping[int, tuple[float, Envelope]]
) -> tuple[set[int], list[str]]:
    """What the user answered, with the first message of each thread that they joined; and each
    message's thread."""
    config, stored = home.config, home.store.documents
    keys = [key for name in config.sources for key in stored.own_mail(name, config.me)]
    times = after_parents(home, stored.times(keys, time.time()))
    own = {key: (times[key], Envelope.of(mail)) for key, mail in stored.read(times)}
    roots = thread_roots(incoming, own)
    wanted = {one for _, mail in own.values() for one in (mail.parent, roots[mail.id])}
    answered = {key for key, (_, mail) in incoming.items() if mail.id in wanted}
    threads = [roots[mail.id] for _, mail in incoming.values()]
    return answered | home.store.reactions.answered(), threads


def _judged_as(document: Document, grades: Collection[str]) -> str:
    name = document.file_name
    names = document.id, document.id.strip("<>"), name, PurePath(name).stem
    return next((one for one in names if one in grades), document.id)
