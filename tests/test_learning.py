"""People, behaviour and rules, on a mailbox on disk."""

import shutil
import time
from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from penchant.operations.mail import learning
from penchant.operations.models import fitting
from penchant_filters.mail.examples import examples_from
from penchant_filters.mail.header import with_score
from penchant_filters.mail.signals import Envelope
from penchant_profiles.formats.mail import read_mail
from penchant_profiles.text.authored import authored
from tests.samples import DAY, GLACIERS, ME, dull, interesting, mail, mbox, write

PAST = [dull(f"old {n}", sender=f"p{n}@example.org", age=(5 + n) * DAY) for n in range(60)]
MINE = mail("Field notes", GLACIERS, sender=ME, age=5 * DAY, message_id="<mine@example.org>")


def to_colleague(number):
    raw = mail(f"Note {number}", "see", sender=ME, age=number * DAY)
    return raw.replace(f"To: {ME}".encode(), b"To: kim@example.org")


def answered(number, subject):
    asked = f"<q{number}@example.org>"
    yield mail(
        f"{subject} {number}",
        subject,
        sender=f"s{number}@example.org",
        age=6 * DAY,
        message_id=asked,
    )
    yield mail("Yes", sender=ME, age=5 * DAY, In_Reply_To=asked)


@pytest.fixture
def scores(penchant, tmp_path):
    def score(*raws, options=()):
        return penchant.json("score", mbox(tmp_path / "new.mbox", raws), *options)

    return score


@pytest.fixture
def mailbox(penchant, tmp_path):
    return lambda *raws: penchant.add("mail", mbox(tmp_path / "box", [*PAST, MINE, *raws]))


def kinds(row):
    return {reason["kind"]: reason["term"] for reason in row["reasons"]}


def test_a_close_colleagues_ok_beats_a_call_for_papers_full_of_the_users_terms(mailbox, scores):
    mailbox(
        *map(to_colleague, range(1, 5)), *(raw for n in range(8) for raw in answered(n, GLACIERS))
    )
    call = mail("Glacier calving", f"{GLACIERS}\n" * 20, sender="cfp@spam.example")
    short = mail("ok?", sender="kim@example.org")
    ok, stuffed, stranger = scores(short, call, mail("ok?", sender="who@example.org"))
    assert ok["score"] > stuffed["score"] > stranger["score"]
    assert ok["score"] > 0 > stranger["score"]
    assert kinds(ok)["sender"] == "kim@example.org"
    ok, stuffed = scores(short, call, options=["--no-learning"])
    assert stuffed["score"] > ok["score"]


def test_headers_count(mailbox, scores):
    mailbox()
    plain = interesting("x", sender="z@example.org")
    thread, to, cc, neither, bulk, on_list = (
        row["score"]
        for row in scores(
            interesting("x", sender="z@example.org", References="<mine@example.org>"),
            plain,
            plain.replace(b"To:", b"Cc:"),
            plain.replace(ME.encode(), b"all@example.org"),
            b"List-Unsubscribe: <mailto:x@example.org>\n" + plain,
            b"List-Unsubscribe: <mailto:x@example.org>\nList-Post: <mailto:l@example.org>\n"
            + plain,
        )
    )
    assert thread > to == on_list > cc > neither > bulk


def test_replies_teach_what_the_profile_does_not_know_and_count_more_as_they_grow(mailbox, scores):
    gaps = []
    for count in (0, 2, 12):
        mailbox(*(raw for n in range(count) for raw in answered(n, "zeppelin mooring")))
        taught, by_profile = scores(
            mail("Zeppelin mooring", sender="n@example.org"),
            interesting("x", sender="n@example.org"),
        )
        gaps.append(taught["score"] - by_profile["score"])
    assert gaps[0] < gaps[1] < gaps[2] and gaps[0] < 0 < gaps[2]
    assert "zeppelin" in kinds(taught)["learned"]


def test_stars_teach(penchant, scores, tmp_path):
    files = {f"cur/{n}:2,S": raw for n, raw in enumerate([*PAST, MINE])}
    files |= {
        f"cur/z{n}:2,FS": mail(f"Zeppelin {n}", age=6 * DAY, sender=f"s{n}@x.org") for n in range(5)
    }
    penchant.add("mail", write(tmp_path / "box", files))
    starred, other = scores(mail("Zeppelin", sender="n@x.org"), mail("Balloon", sender="n@x.org"))
    assert starred["score"] > 0 > other["score"]


@pytest.mark.parametrize(("wish", "sign"), [("more", 1), ("less", -1)])
def test_feedback_acts_at_once_and_can_be_cleared(penchant, mailbox, scores, wish, sign):
    weekly = [
        mail("Zeppelin weekly", sender="z@x.org", age=n * DAY, message_id=f"<z{n}@x.org>")
        for n in (6, 7)
    ]
    mailbox(*weekly)
    new = mail("Zeppelin weekly", sender="z@x.org")
    before = scores(new)[0]["score"]
    penchant("mail", "feedback", wish, "z6@x.org")
    assert sign * (scores(new)[0]["score"] - before) > 0.5
    penchant("mail", "feedback", "clear", "<z6@x.org>")
    assert scores(new)[0]["score"] == pytest.approx(before)
    assert "no stored mail" in penchant("mail", "feedback", wish, "none@x.org", status=1).stderr


def test_feedback_scores_no_document_again_and_teaches_as_a_whole_fit_does(
    penchant, mailbox, monkeypatch
):
    def arrays():
        with penchant.home() as home:
            snapshot = home.snapshots.current()
        summary = msgspec.structs.replace(snapshot.summary, fitted=0)
        return {name: one.tobytes() for name, one in snapshot._arrays.items()}, summary

    mailbox(interesting("Ice", message_id="<ice@example.org>", age=6 * DAY))
    now = time.time()
    monkeypatch.setattr(learning, "time", SimpleNamespace(time=lambda: now))
    before = arrays()
    with monkeypatch.context() as patch:
        patch.delattr(fitting, "_personal_scores")
        penchant("mail", "feedback", "more", "<ice@example.org>")
    after = arrays()
    shutil.rmtree(next(penchant.folder.rglob("models")))
    penchant("sync")
    assert before != after == arrays()


def test_old_interests_fade(penchant, mailbox, scores):
    mailbox(mail("Lichen", sender=ME, age=6 * 365 * DAY), mail("Sphagnum", sender=ME, age=9 * DAY))
    old, new = scores(mail("Lichen"), mail("Sphagnum"), options=["--no-learning"])
    assert new["score"] > old["score"] > 0
    assert penchant.terms()["sphagnum"]["weight"] > 4 * penchant.terms()["lichen"]["weight"]


def test_rules(penchant, mailbox, scores):
    rules = (
        "always = ['Boss@example.org', 'lab.example', 'list:polar']\nnever = ['subject:call for']"
    )
    penchant.config.write_text(f"{penchant.config.read_text()}\n[mail]\n{rules}\n")
    mailbox()
    rows = scores(
        mail("a", sender="boss@example.org"),
        mail("b", sender="x@sub.lab.example"),
        mail("c", sender="n@x.org", List_Id="<polar.example.org>"),
        interesting("Re: Call for papers", sender="boss@example.org"),
        mail("d", sender='"boss@example.org" <x@notlab.example>'),
    )
    assert [row["score"] > 0 for row in rows] == [True, True, True, False, False]
    assert kinds(rows[3])["rule"] == "never: subject:call for"


@pytest.mark.parametrize(
    "hiding",
    [
        '<div style="display:none">%s</div>',
        '<span style="font-size:0px">%s</span>',
        '<p style="color:#FFFFFF">%s</p>',
        '<p style="position:absolute;left:-9999px">%s</p>',
        '<style>.a, .b {display: none}</style><p class="b">%s</p>',
        '<p style="opacity:0.0">%s</p>',
        "<font color=white>%s</font>",
        '<style>/* a */ .b {display: none} 1.c {display: none}</style><p class="b">%s</p>',
        '<html hidden><p style="font-size:0.0px"><b class="x">%s</b></p>',
        "<!-- %s -->",
        "<blockquote>%s</blockquote>",
    ],
)
def test_hidden_and_quoted_text_earns_nothing(hiding):
    frame = '<div style="font-size:0"><p style="font-size:14px">Sale</p></div>'
    raw = f"Subject: x\nContent-Type: text/html\n\n{frame}{hiding % GLACIERS}"
    assert authored(read_mail(raw.encode()).text) == "Sale"


def test_the_users_own_address_earns_nothing(mailbox, scores):
    mailbox()
    assert scores(interesting("x", sender=ME))[0]["score"] < 0


def test_the_filter_adds_the_score_and_changes_nothing_else(penchant, mailbox, scores):
    mailbox()
    raw = interesting("x") + b"X-Penchant-Score: in the body\n\xff\n"
    forged = b"x-penchant-score: 99\n folded\n" + raw
    expected = b"X-Penchant-Score: %.2f\n" % scores(raw)[0]["score"] + raw
    assert penchant("mail", "filter", input=forged).stdout_bytes == expected


@pytest.mark.parametrize("config", [None, "me = [", "me = []"])
@pytest.mark.parametrize(
    "raw", [interesting("x"), b"\0 no mail", b""], ids=["mail", "junk", "empty"]
)
def test_on_any_failure_the_filter_passes_the_message_through(penchant, config, raw):
    penchant.config.write_text(config) if config else penchant.config.unlink()
    result = penchant("mail", "filter", input=raw)
    assert (result.stdout_bytes, "not scored" in result.stderr) == (raw, True)


@given(st.sampled_from([b"\n", b"\r\n"]), st.sampled_from([b"", b"From a@b Mon\n"]), st.binary())
def test_the_header_keeps_the_envelope_line_first_and_the_line_ends(newline, envelope, body):
    rest = b"Subject: x" + newline * 2 + body
    once = with_score(envelope + rest, -1.5)
    assert once == envelope + b"X-Penchant-Score: -1.50" + newline + rest == with_score(once, -1.5)


def test_one_answer_to_someone_who_writes_daily_does_not_make_them_close(mailbox, scores):
    daily = [dull(f"Report {n}", sender="kim@example.org", age=n * DAY) for n in range(2, 40)]
    mailbox(to_colleague(50), *daily)
    assert scores(dull("Report", sender="kim@example.org"))[0]["score"] < 0


@pytest.mark.parametrize("date", ["1 Jan 107", "1 Jan 1972", "1 Jan 2999"])
def test_a_reaction_with_a_wild_date_does_not_break_the_fit(penchant, scores, tmp_path, date):
    files = {f"cur/{n}:2,S": raw for n, raw in enumerate([*PAST, MINE])}
    files["cur/old:2,FS"] = f"From: a@x.org\nDate: {date} 10:00 +0000\nSubject: Zeppelin\n\n"
    penchant.add("mail", write(tmp_path / "box", files))
    assert scores(interesting("x"))[0]["score"] > 0


def test_a_new_mail_of_the_users_does_not_answer_a_strangers_of_the_same_subject():
    spam = Envelope.of(read_mail(mail("Invoice", sender="spam@x.org")))
    own = replace(spam, id="<own>", thread="<own>", sender=ME)
    for recipient, is_answer in (("kim@x.org", False), ("spam@x.org", True)):
        [example], *_ = examples_from({1: (0, spam)}, {2: (9, replace(own, to=(recipient,)))}, {})
        assert example.is_wanted is is_answer


def test_a_mailbox_in_which_everything_was_answered(penchant, scores, tmp_path):
    penchant.add(
        "mail", mbox(tmp_path / "box", [raw for n in range(12) for raw in answered(n, "firn")])
    )
    [row] = scores(next(answered(1, "firn")))
    assert "in a thread that you wrote in" not in [reason["term"] for reason in row["reasons"]]
    assert kinds(row)["sender"] == "s1@example.org"
