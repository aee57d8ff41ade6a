"""What the tests of the social sites and the web share."""

import json


def linked(request, url, items, size=1):
    """One page of a list, with a Link header if there is more."""
    start = int(request.query.get("start", 0))
    onward = {"Link": f'<{url}{request.path}?start={start + size}>; rel="next"'}
    return 200, items[start : start + size], onward if start + size < len(items) else {}


def words_in(penchant):
    return {word for term in penchant.terms() for word in term.split()}


def stored(penchant, role):
    """The words of the documents that the source has stored in a role."""
    with penchant.home() as home:
        keys = home.store.documents.with_role("source", role)
        return " ".join(one.text for _, one in home.store.documents.read(keys)).lower()


def sample(shared, name):
    return json.loads((shared / "sources" / name).read_text())


def failure(penchant):
    [report] = penchant.json("sync", "source", status=1)
    return report["error"]
