"""What must hold on all routes. They are found in the application, so none can be forgotten."""

import inspect
import re
from contextlib import closing
from random import Random

import pytest

from penchant.home import Paths
from penchant.operations.live_home import LiveHome
from penchant.web.access import Keys
from penchant.web.api import requests
from penchant.web.app import create_app
from tests.conftest import eventually
from tests.samples import DAY, GLACIERS, HOUR, ME, dull, interesting, mail, mbox, write
from tests.web.conftest import HOSTILE

ODD = [
    *("", " ", "0", "-1", "2", "999", "1000000", "9" * 30, "1e309", "1e-320", "nan", "-inf", "٣"),
    *("\0", "\r\n", '"', "(", "*", "%", "{}", "a OR", "-", "~nobody", "../..", "x" * 3000, "𝔘 中"),
    *("the", "in:nowhere", "after:99999", "blend/", "null", "true", HOSTILE),
]
USUAL = {
    **{"q": "glacier", "topic": "glacier", "term": "glacier", "abstract": GLACIERS, "key": 1},
    **{"wish": "more", "how": "reset", "side": "none", "share": 0.1, "per_day": 10, "shift": 0},
    **{"text": GLACIERS, "items": [{"text": GLACIERS}], "add": ME},
}
WORD = "quokka"


@pytest.fixture
def filled(penchant, tmp_path):
    raws = [dull(f"chore {number}", age=5 * DAY + number * HOUR) for number in range(12)]
    raws += [interesting(f"ice {age}", sender=ME, age=age * 9 * DAY) for age in range(8)]
    write(tmp_path / "notes", {"ice.txt": GLACIERS})
    penchant("source", "add", "mail", mbox(tmp_path / "inbox.mbox", raws))
    penchant.add("folder", tmp_path / "notes")


def fields_of(view):
    module = inspect.getmodule(view)
    shapes = vars(requests if ".api." in module.__name__ else module).values()
    own = [one for one in shapes if getattr(one, "__module__", "").startswith("penchant.web")]
    return sorted({name for one in own for name in getattr(one, "__struct_fields__", ())})


def test_no_odd_value_is_a_server_error(filled, penchant):
    """No daemon runs, so a source that this happens to add is never read."""
    paths, chance, statuses, faults = Paths.within(penchant.folder), Random(1), set(), []
    keys = Keys.of(paths)
    with closing(LiveHome(paths)) as live:
        app = create_app(paths, live)
        client = app.test_client()
        client.set_cookie("penchant", keys.cookie)
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {keys.token}"
        for rule in sorted(app.url_map.iter_rules(), key=lambda one: "remove" in one.endpoint):
            method = "POST" if "POST" in rule.methods else "GET"
            names = fields_of(app.view_functions[rule.endpoint]) or ["ticket"]
            if is_api := rule.rule.startswith("/api/"):
                names = [n for n in names if is_taken(client, method, rule.rule, n)] or ["q"]
            for _ in range(12):
                values = {name: USUAL[name] for name in names if name in USUAL}
                values |= {chance.choice(names): chance.choice(ODD) for _ in range(2)}
                named = dict.fromkeys(rule.arguments, chance.choice([1, 2, 0, 10**12]))
                named |= {"door": keys.door, "name": chance.choice(["notes", "notes", HOSTILE])}
                path = rule.build(named, append_unknown=False)[1]
                if method == "GET":
                    answer = client.get(path, query_string=values)
                elif is_api:
                    answer = client.post(path, json=values)
                else:
                    form = values | {"csrf": keys.csrf}
                    answer = client.post(path, data=form, follow_redirects=True)
                statuses.add(answer.status_code)
                if answer.status_code >= 500:
                    faults.append(
                        (rule.endpoint, values, answer.text.partition('"cause"')[2][:200])
                    )
    assert not faults
    assert statuses >= {200, 400, 404}


def is_taken(client, method, path, name):
    """The API refuses a field that a call does not know."""
    asked = {"json" if method == "POST" else "query_string": {name: USUAL.get(name, 1)}}
    return "unknown field" not in client.open(path, method=method, **asked).text


@pytest.mark.parametrize("how", ["deleted", "removed"])
def test_words_leave_every_page_with_their_documents(filled, penchant, serve, tmp_path, how):
    text = f"The {WORD} habitat. A model of the {WORD} habitat needs a {WORD} census."
    raws = [mail(f"{WORD} {age}", text, sender=ME, age=age * HOUR) for age in range(4)]
    raws += [mail(f"A {WORD} census", f"{text} {GLACIERS}"), dull("stays")]
    penchant.add("mail", mbox(tmp_path / "zoo.mbox", raws), "--name", "zoo")
    site = serve()
    site.post("experiments/survey/draw")
    pages = ["search?q=habitat", "mail/past", "profile", "experts"]
    pages += ["profile/sources", "profile/term?term=habitat"]

    def showing(paths):
        return [path for path in paths if WORD in site.get(path).text.lower()]

    eventually(lambda: showing(pages) == pages)
    key = re.search(r'data-key="(\d+)"', site.get("search?q=census+from:bob").text)[1]
    site.post("mail", key=key, wish="more")
    pages += ["mail/feedback", "mail/threshold?shift=99", "profile/time", f"items/{key}"]
    with penchant.home() as home:
        survey = [f"experiments/survey?at={at}" for at in range(len(home.store.survey.terms()) + 1)]
    assert len(showing(pages)) > 7 and showing(survey)
    if how == "deleted":
        mbox(tmp_path / "zoo.mbox", raws[-1:])
        penchant("sync")
    else:
        penchant("source", "remove", "zoo")
    assert not showing([*pages, "experiments"])
    if how == "deleted":  # the survey's lists stay as they were drawn
        site.post("experiments/survey/draw")
        eventually(lambda: "Drawing" not in site.get("experiments/survey").text)
    assert not showing([*survey, "experiments/survey/results"])


def test_a_broken_config_is_named_on_every_page_until_it_is_mended(filled, penchant, serve):
    site, before = serve(), penchant.config.read_text()
    pages = ["search?q=ice", "mail", "profile", "experts", "experiments", "sources"]
    penchant.config.write_text(f"{before}\n[mail\n")
    for answer in [*map(site.get, pages), site.post("profile", how="ban", term="ice")]:
        assert answer.status_code == 400 and "config.toml" in answer.text
    assert penchant.config.read_text().endswith("[mail\n")
    penchant.config.write_text(before)
    assert {site.get(page).status_code for page in pages} == {200}
