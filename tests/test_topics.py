import json
import math
import sqlite3
from contextlib import closing

import numpy as np
import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from penchant.config.settings import EXPERTISE
from penchant.operations.experiments.replaying import replay_mail
from penchant.operations.expertise.mining import last_mined, topic_rank
from penchant.operations.models.modelling import Modeller, Writings, arms_for, writings_of
from penchant_profiles.expertise import paper, ranking
from penchant_profiles.expertise.assembling import assemble
from penchant_profiles.expertise.mentions import Mentions
from penchant_profiles.expertise.noun_phrases import noun_phrases, opening_phrase, phrases_of
from penchant_profiles.expertise.own_topics import introduced_phrases
from penchant_profiles.expertise.skill_types import ALL_SKILL_TYPES, with_plurals
from penchant_profiles.expertise.topic_keys import topic_key
from tests.conftest import eventually
from tests.loopback import replaying
from tests.samples import DAY, ME, mail, mbox, note, write

ANN, BO, CY = "Ann Frost", "Bo Berg", "Cy Moraine"
FILLER = " Experimental results show a large number of errors."
PAPERS = [
    ("Sea ice in winter", "We give a model of sea ice. Sea-ice is thin.", [ANN]),
    (
        "Arctic sea ice and brine pockets",
        "An analysis of Arctic sea ice, and brine pockets.",
        [ANN, BO],
    ),
    ("Brine pockets on sea ice", "A survey of brine pockets from the air.", [BO]),
    ("Radar for glaciers", "A method for ground penetrating radar (GPR) on glaciers.", [CY]),
    ("GPR at night", "We tried GPR in the dark, as a check on firn density.", [CY]),
]


def bibliography(path, papers):
    entries = [
        {
            "id": f"p{number}",
            "title": title,
            "abstract": text + FILLER,
            "author": [{"literal": name} for name in authors],
            "issued": {"date-parts": [[2020 + number]]},
        }
        for number, (title, text, authors) in enumerate(papers)
    ]
    path.write_text(json.dumps(entries))
    return path


@pytest.fixture
def library(penchant, tmp_path):
    path = bibliography(tmp_path / "papers.json", PAPERS)
    penchant.add("bibliography", path, "--use", "experts")
    return path


def mentions(*texts):
    return Mentions.of(enumerate(phrases_of(note(text)) for text in texts))


def scores(ranked):
    pairs = zip(ranked.candidates.labels, ranked.scores, strict=True)
    return {label: score for label, score in pairs if score}


def labels(penchant, *arguments):
    return [row["topic"] for row in penchant.json("topics", "--top", 1000, *arguments)]


def configure(penchant, text):
    penchant.config.write_text(
        penchant.config.read_text().split("\n[topics]")[0] + f"\n[topics]\n{text}\n"
    )


def cache_file(penchant):
    return next(penchant.folder.rglob("topics.db"))


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("We give an analysis of social networks.", ["social networks"]),
        ("Two algorithms for keyword extraction were tried.", ["keyword extraction"]),
        ("An approach for ontology population.", ["ontology population"]),
        ("A method for geographical information retrieval", ["geographical information retrieval"]),
        ("The development of the Semantic Web is slow.", ["Semantic Web"]),
        ("A framework for P2P systems.", ["P2P systems"]),
        ("A theory of 2 body orbits.", ["2 body orbits"]),
        ("A solution to data mining.", ["data mining"]),
        ("A proof of gauge invariance.", ["gauge invariance"]),
        ("The syntheses of zeolite crystals.", ["zeolite crystals"]),
        ("A picture of social networks. The method. Of keyword extraction.", []),
    ],
)
def test_a_candidate_is_a_noun_phrase_after_a_skill_type(text, topics):
    assert paper.leading_phrases(mentions(text), ALL_SKILL_TYPES) == topics
    assert introduced_phrases(note(text), with_plurals(ALL_SKILL_TYPES)) == topics


@given(st.lists(st.sampled_from(["JJ", "VBG", "VBN", "CD", "NN", "NNP", "IN"]), max_size=9))
def test_the_short_way_finds_the_phrase_that_nltk_does(tags):
    sentence = [(f"w{at}", tag) for at, tag in enumerate(tags)]
    end = dict(noun_phrases(sentence)).get(0, 0)
    assert opening_phrase(sentence).split() == [word for word, _ in sentence[:end]]


WORKED = (
    "A method for keyword extraction. An algorithm for keyword extraction. Keyword extraction!",
    "An approach to keyword extraction. A method for geographical information retrieval.",
    "A study of kriging. A study of service. A study of service. We like kriging tools.",
)


def test_the_papers_rank_is_length_times_frequency_after_a_skill_type():
    # The longest has three words, and the most frequent follows a skill type three times.
    assert scores(paper.rank_topics(mentions(*WORKED), ALL_SKILL_TYPES)) == pytest.approx(
        {
            "keyword extraction": 2 / 3 * 3 / 3,
            "geographical information retrieval": 3 / 3 * 1 / 3,
            "kriging": 1 / 3 * 1 / 3,
        }
    )


def test_the_papers_profile_is_rank_times_tf_irf_over_all_occurrences():
    ranked = paper.rank_topics(mentions(*WORKED), ALL_SKILL_TYPES)
    topics, _ = assemble(ranked, csr_array([[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]]))
    rows, values, _ = topics.profile(np.array([0, 1]))
    assert rows.tolist() == [topics.find("Keyword extraction"), 1]
    assert values == pytest.approx([2 / 3 * 4 * math.log(4 / 2), 1 / 3 * 1 * math.log(4 / 2)])
    assert topics.profile(np.array([2])).scores == pytest.approx([1 / 9 * 2 * math.log(4 / 2)])
    assert topics.documents(0).tolist() == [0, 1]


def test_a_larger_collection_drops_what_it_has_only_once():
    found = scores(paper.rank_topics(mentions(*WORKED, *["Nothing."] * 20), ALL_SKILL_TYPES))
    assert set(found) == {"keyword extraction", "kriging"}


def test_keyphrases_are_topics_by_rank_and_tf_idf_and_then_other_phrases():
    # 2/3 x 1 x log(4/2) against 1/3 x 1 x log(4/1) is a tie, which a second mention breaks.
    second = note(WORKED[1] + " Geographical information retrieval needs maps.")
    found = paper.keyphrases([note(WORKED[0]), second, note(WORKED[2])], 2)
    assert found[1] == ["geographical information retrieval", "keyword extraction"]
    assert found[2] == ["kriging", "kriging tools"]
    alone = note("Brine pockets are dark. Sea ice is bright. We like sea ice.")
    assert [one.lower() for one in paper.keyphrases([alone], 2)[0]] == ["sea ice", "brine pockets"]
    assert paper.keyphrases([note("")], 5) == [[]]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Pre-trained Language Models", "pretrained language model", True),
        ("data sets", "dataset", True),
        ("parallel corpora", "parallel corpus", True),
        ("colour modelling", "color modeling", True),
        ("summarisation approaches", "summarization approach", True),
        ("transformer", "transformation", False),
        ("news", "new", False),
    ],
)
def test_spellings_of_one_topic_have_one_key(first, second, is_same):
    assert (topic_key(first) == topic_key(second)) is is_same


@given(st.lists(st.text("ab AB-(). of1\né", max_size=40) | st.sampled_from(WORKED), max_size=4))
def test_any_text_can_be_mined(texts):
    for method in (paper, ranking):
        ranked = method.rank_topics(mentions(*texts), ALL_SKILL_TYPES)
        topics, spellings = assemble(ranked, csr_array((len(texts), 0)))
        assert (np.diff(topics.scores) <= 0).all()
        assert (topics.document_counts() > 0).all()
        assert all(topics.find(one.text) is not None for one in spellings)


def test_a_noun_that_introduces_topics_is_learned_and_one_that_does_not_is_not():
    names = [f"{first}{second}ite" for first in "bcdfg" for second in ("ar", "or", "ul")]
    texts = [f"An assay of {name} crystals. A lot of time. A study of results." for name in names]
    documents = [note(text, f"{name} crystals") for text, name in zip(texts, names, strict=True)]
    documents.append(note("A study of barite crystals."))
    found = Mentions.of(enumerate(map(phrases_of, documents)))
    yields = ranking.rank_topics(found, ALL_SKILL_TYPES).skill_types
    assert [one[:5] for one in yields] == [
        ("assay", 15, 1, 15, True),
        ("study", 16, 1 / 16, 1, False),
    ]


def test_a_collections_and_its_peoples_topics(penchant, library):
    assert not list(penchant.folder.rglob("topics.db*"))
    found = labels(penchant)
    assert found[0] == "sea ice"
    assert not {"experimental results", "large number"} & {one.lower() for one in found}
    [first] = penchant.json("topics", "--person", "moraine", "--top", 1)
    assert {first["topic"], *first["variants"]} == {"ground penetrating radar", "GPR"}
    assert {one["id"] for one in first["evidence"]} == {"p3", "p4"}
    assert "GPR at night (2024)" in penchant("topics", "--person", CY).stdout

    [detail] = penchant.json("topics", "SEA-ICE")
    assert (detail["documents"], detail["people"]) == (3, 2)
    assert (detail["narrower"], detail["related"]) == (["Arctic sea ice"], ["brine pockets"])
    assert "broader    sea ice" in penchant("topics", "arctic", "sea", "ice").stdout
    assert "did you mean 'brine pockets'?" in penchant("topics", "brine pokets", status=1).output
    assert "no author" in penchant("topics", "--person", "Zed", status=1).output
    assert "survey" in penchant("topics", "--skill-types").stdout

    penchant.config.write_text(
        f'{penchant.config.read_text()}\n[people.groups]\nice = ["Ann", "Bo"]'
    )
    group = labels(penchant, "--group", "ice")
    assert "brine pockets" in group
    assert "ground penetrating radar" not in group


def test_others_can_ask_for_a_rank_and_for_variants(penchant, library):
    with penchant.home() as home:
        assert last_mined(home) is None
        assert topic_rank(home, "Sea Ice") == pytest.approx(2 / 3)
        assert topic_rank(home, "firn density") == 1
        penchant("topics")
        assert last_mined(home).variants("gpr") == ["ground penetrating radar"]


def test_users_add_skill_types_and_choose_fields(penchant, library):
    configure(penchant, 'fields = ["Chemistry"]\nskill_types = ["Check"]')
    assert labels(penchant, "--method", "paper") == ["firn density"]
    configure(penchant, 'fields = ["cookery"]')
    assert "'cookery' is not one of the fields" in penchant("topics", status=1).output


def test_without_a_collection_it_says_what_to_do(penchant):
    assert "no source is used for experts" in penchant("topics", status=1).output


def test_skos_is_read_by_an_rdf_library(penchant, library):
    graph = pyoxigraph.Store()
    graph.load(penchant("topics", "--skos").stdout, pyoxigraph.RdfFormat.JSON_LD)

    def pairs(link):
        rows = graph.query(
            f"""PREFIX s: <http://www.w3.org/2004/02/skos/core#>
            SELECT ?a ?b {{ [] a s:Concept; s:prefLabel ?a; {link} ?b }}"""
        )
        return {(row["a"].value, row["b"].value) for row in rows}

    assert ("Arctic sea ice", "sea ice") in pairs("s:broader/s:prefLabel")
    assert pairs("s:broader/s:prefLabel") == pairs("^s:narrower/s:prefLabel")
    assert {("sea ice", "brine pockets"), ("brine pockets", "sea ice")} <= pairs(
        "s:related/s:prefLabel"
    )
    assert ("ground penetrating radar", "GPR") in pairs("s:altLabel")


def test_adding_a_paper_mines_only_that_one(penchant, library):
    penchant("topics")
    with closing(sqlite3.connect(cache_file(penchant))) as cache, cache:
        for key, phrases in cache.execute("SELECT * FROM phrases").fetchall():
            marked = phrases.replace(b"firn density", b"firn texture")
            cache.execute("UPDATE phrases SET phrases = ? WHERE key = ?", (marked, key))
    bibliography(library, [*PAPERS, ("Basal sliding", "A law of basal sliding.", [ANN])])
    penchant("sync")
    assert {"basal sliding", "firn texture"} <= set(labels(penchant))


def test_a_deleted_documents_phrases_leave_the_disk(penchant, library):
    for method in ("default", "paper"):
        assert "ground penetrating radar" in labels(penchant, "--method", method)
    assert "topics.db" in penchant.files_holding("penetrating")
    bibliography(library, PAPERS[:3])
    penchant("sync")
    assert penchant.files_holding("penetrating") == []
    assert "GPR" not in labels(penchant)


def test_the_daemon_mines_when_asked_and_forgets_what_is_deleted(penchant, tmp_path):
    files = {"a.txt": "A model of sea ice.", "b.txt": "A study of cryoconite holes."}
    folder = write(tmp_path / "papers", files)
    penchant.add("folder", folder, "--use", "experts")
    with penchant.daemon():
        assert "cryoconite holes" in labels(penchant)
        (folder / "b.txt").unlink()
        eventually(lambda: "topics.db" not in "".join(penchant.files_holding("cryoconite")))


@pytest.mark.parametrize("damage", ["header", "end", "phrases SET phrases", "arrays"])
def test_a_damaged_cache_is_rebuilt(penchant, library, damage):
    before, path = labels(penchant), cache_file(penchant)
    if damage == "arrays":
        path.with_name("topics-default.bin").write_bytes(b"\xc1" * 50)
    elif "SET" in damage:
        with closing(sqlite3.connect(path)) as cache, cache:
            cache.executescript(f"UPDATE {damage} = x'c1'; UPDATE stamps SET revision = ''")
            cache.execute("DELETE FROM stamps")
    else:
        path.write_bytes(b"x" * 5000 if damage == "header" else path.read_bytes()[:-9000])
    assert labels(penchant) == before


def test_mail_counts_by_what_its_sender_wrote(penchant, tmp_path):
    quoting = "> A model of sea ice.\nTry a survey of brine pockets.\n-- \nSchool of Firn Studies"
    raws = [
        mail("[a-tag-that-goes-on-and-on-for-longer-than-most v2] Query", "A model of sea ice."),
        mail("Re: Query", quoting, sender="cy@example.org"),
    ]
    penchant.add("mail", mbox(tmp_path / "box.mbox", raws))
    found = " ".join(labels(penchant, "--person", "cy@example.org")).lower()
    assert "brine pockets" in found
    assert not any(word in found for word in ("sea ice", "firn"))
    assert "tag" not in " ".join(labels(penchant))


def test_hit_counts_are_asked_only_for_public_phrases_and_only_once(penchant, library, tmp_path):
    private = write(tmp_path / "drafts", {"a.txt": "A method for secret sauce. " * 9})
    penchant.add("folder", private, "--use", "experts")
    hits = {'"Arctic sea ice"': 4, '"ground penetrating radar"': 10**8}
    with replaying(lambda r: (200, {"meta": {"count": hits.get(r.query["search"], 99)}})) as server:
        address = f'openalex_url = "{server.url}"\nlook_ups = 3\n'
        for settings in ('public = ["papers"]', "hit_counts = true"):
            configure(penchant, address + settings)
            assert "Arctic sea ice" in labels(penchant, "--method", "paper")
        assert server.requests == []

        configure(penchant, address + 'hit_counts = true\npublic = ["papers"]')
        server.interruptions.append((400, {"error": "Bad day"}))
        assert "Arctic sea ice" in labels(penchant, "--method", "paper")
        assert labels(penchant, "--method", "paper") == ["secret sauce", "sea ice", "brine pockets"]
        asked = [one.query["search"] for one in server.requests[1:]]
        assert asked == [*hits, '"sea ice"']

        write(private, {"b.txt": "A study of more sauce."})
        penchant("sync")
        penchant("topics", "--method", "paper")
        assert len(server.requests) == 4


def test_an_openalex_source_is_public_and_lends_its_key(penchant, library, monkeypatch):
    def reply(request):
        author = {"id": "A1", "display_name": ANN}
        work = {"id": "W1", "title": "A law of basal sliding", "authorships": [{"author": author}]}
        return 200, {"id": "A1", "results": [work], "meta": {"count": 99}}

    monkeypatch.setenv("KEY", "sesame")
    with replaying(reply) as server:
        source = f'kind = "openalex"\ntarget = "A1"\nbase_url = "{server.url}"\nuse = ["experts"]'
        configure(penchant, f'hit_counts = true\n[sources.mine]\n{source}\npassword_env = "KEY"')
        penchant("sync")
        assert {"basal sliding", "sea ice"} <= set(labels(penchant, "--method", "paper"))
    [asked] = [one for one in server.requests if "search" in one.query]
    assert asked.query["search"] == '"basal sliding"'
    assert asked.headers["Authorization"] == "Bearer sesame"


def test_a_late_first_topic_takes_no_mail_from_the_other_arms(penchant, tmp_path):
    raws = [
        mail("Notes", "Glaciers calve.", sender=ME, age=90 * DAY),
        mail("More", "A model of sea ice.", sender=ME, age=50 * DAY),
        *(mail(f"Sea ice {n}", "Glaciers melt.", age=n * DAY) for n in (70, 60, 40, 30, 20)),
    ]
    penchant.add("mail", mbox(tmp_path / "box.mbox", raws))
    with penchant.home() as home:
        scores = replay_mail(home).scores[EXPERTISE].tolist()
    assert [score == 0 for score in scores] == [True, True, False, False, False]


def test_own_topics_are_a_profile_that_depends_on_the_given_writings_alone(penchant, tmp_path):
    raws = [
        mail("Notes", "A model of sea ice. The canteen has new chairs.", sender=ME, age=900),
        mail("More", "A survey of brine pockets. A survey of brine pockets.", sender=ME, age=600),
        mail("Theirs", "A theory of basal sliding."),
    ]
    penchant.add("mail", mbox(tmp_path / "box.mbox", raws))
    terms = penchant.terms("--profile", "expertise")
    assert set(terms) == {"sea ice", "sea", "ice", "brine pockets", "brine", "pockets"}
    assert terms["brine pockets"]["weight"] > terms["sea ice"]["weight"]
    assert not list(penchant.folder.rglob("topics.db*"))
    with penchant.home() as home:
        writings = writings_of(home, home.config)
        arm = arms_for(home.config, writings)[EXPERTISE]
        earlier = {name: Writings((), one.mail[:1], ()) for name, one in writings.items()}
        used = Modeller(home, home.config)
        assert len(used.take(writings).usage(arm).ids) == 6
        assert used.take(earlier).usage(arm).probability.tolist() == [0.5] * 3
