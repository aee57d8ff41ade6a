"""Mara Lindqvist, a glaciologist. She, her colleagues and all that they write are invented."""

import csv
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path
from random import Random

NAME, ADDRESS = "Mara Lindqvist", "mara@polar.example"


@dataclass(frozen=True, slots=True)
class Topic:
    senders: str
    subjects: str
    sentences: str
    """Each of the three is a list, divided by bars."""
    share: int
    reply_rate: float

    def mentions(self, term: str) -> bool:
        return term in f"{self.subjects} {self.sentences}".lower()


def _pick(choices: str, chance: Random, count: int = 1) -> str:
    return " ".join(" ".join(chance.sample(choices.split("|"), count)).split())


RADAR = Topic(
    "Jonas Aalto|Priya Raman|Mateo Quispe",
    """Radar survey of the eastern transect|Odd bed reflection near the grounding line
    |Antenna spacing for the next radar survey|Subglacial lake in the new radargrams?
    |Internal layers fade below 900 m|Ice thickness grid, second version
    |Crossover errors in the thickness picks|Radar attenuation over the ridge|Flight lines, revised
    |Basal meltwater under the outlet glacier|A bright reflector at kilometre 41
    |Calibrating the radar at the core site|Radargrams from Tuesday's flight
    |Grounding line picks to check|Clutter from the valley walls|Figures for the radar paper""",
    """The bed reflection brightens where we expect basal meltwater.
    |I picked the internal layers along the whole transect.
    |Radar attenuation looks too high for ice this cold.
    |Ice thickness differs by forty metres between the two radargrams.
    |A subglacial lake would explain the flat reflector.
    |The antenna rang badly close to the grounding line.
    |Could you check the bed picks before I grid them?
    |The second flight repeats the transect at a lower altitude.""",
    share=2,
    reply_rate=0.9,
)
CORES = Topic(
    "Tomasz Brandt|Aiko Sato|Ingrid Voss",
    """Isotope record from the summit ice core|Melt layers in the firn core
    |Dating the deepest core section|Volcanic ash at 212 m|Firn density profile
    |Brittle ice in the lower core|Sulphate results are back|Cutting plan for the coastal core
    |Annual layers get thin below 180 m|Snow accumulation, two estimates|A gap in the isotope series
    |Which eruption is this peak?|Firn core logs from the traverse|Age scale, new draft""",
    """The isotope record shows a sharp warming at that depth.
    |Melt layers in the firn make annual layer counting hard.
    |Sulphate peaks tie the ice core to two known eruptions.
    |Firn density rises faster than the compaction model predicts.
    |Snow accumulation has doubled since the oldest section formed.
    |Two of us counted the layers, and we differ by eleven years.
    |The samples reach the cold room on Thursday.""",
    share=2,
    reply_rate=0.6,
)
MANAGEMENT = Topic(
    "Helen Okafor|Grants Office",
    """Budget forecast for the spring|Mentoring scheme: new round|Grant reporting deadline
    |Agenda for the strategy workshop|Recruitment: two open posts|Outreach day, call for helpers
    |Travel budget left this year|Minutes of the team leaders' meeting""",
    """Each team leader should confirm the budget forecast.
    |Grant reporting moves to a new template this year.
    |We need two more mentors for early-career staff.
    |The strategy workshop will cover recruitment and outreach.""",
    share=3,
    reply_rate=0.15,
)
COMPUTING = Topic(
    "Computing Centre",
    """Core hours: new core quota|Core switch maintenance|Memory per core on the new nodes
    |Password rules are changing|Printer queue moved|Core dumps fill the scratch disk
    |Single-core jobs get their own queue|Core network outage on Sunday|Laptop updates tonight""",
    """Jobs that ask for more than one core per task wait longer.
    |Each core now comes with four gigabytes of memory.
    |The login nodes will restart during the night.
    |Scratch storage is cleared after thirty days.
    |Restart your laptop once the update has installed.""",
    share=6,
    reply_rate=0.03,
)
CAMPUS = Topic(
    "Campus News|Staff Club|Facilities",
    """Core strength class at noon|Our core values, in brief|Car park closed|Canteen menu
    |Choir seeks tenors|Lost: a green umbrella|Fire drill next week|Core opening hours
    |Book swap in the lobby|Lift out of order|Winter party tickets|Blood donation bus""",
    """Sign up at the front desk, as places are limited.
    |Bring comfortable shoes and a bottle of water.
    |Bicycles left by the entrance will be removed.
    |Soup and a vegetarian dish are served every day.
    |Everyone is welcome, whatever their experience.""",
    share=9,
    reply_rate=0.03,
)
TOPICS = (RADAR, CORES, MANAGEMENT, COMPUTING, CAMPUS)

_NOTES = {
    "radar-survey.md": """# Radar survey plan
Fly each transect twice with the low-frequency antenna. Ice thickness comes from the bed reflection,
so calibrate over the old ice core site. Internal layers should be continuous to the grounding line.
Radar attenuation depends on temperature; correct for it before comparing radargrams.""",
    "subglacial-water.md": """# Subglacial water
A bright, flat bed reflection suggests basal meltwater or a subglacial lake. Two radargrams from the
last radar survey show such a reflector. Ice thickness there is enough for melting at the bed, and
the internal layers dip towards it. Check radar attenuation first.""",
    "antenna.txt": """Wider antenna spacing cut ringing. Repeat the transect across the grounding
line, pick the internal layers again, and update the ice thickness grid from the radar survey.""",
}
_PAPERS = {
    "A two-thousand-year isotope record from a coastal ice core": """We date the core by
    annual layer counting and sulphate, and derive snow accumulation from the isotope record.""",
    "Melt layers and firn density in a warming climate": """Melt layers in nine firn cores have
    grown more frequent. Firn density departs from the compaction model where water refreezes.""",
    "Volcanic ash as a time marker in ice cores": """Ash and sulphate from known eruptions align
    three ice core records and correct their annual layer counting and snow accumulation.""",
}
_LINKEDIN: dict[str, list[tuple[str, ...]]] = {
    "Profile": [
        ("First Name", "Last Name", "Headline", "Summary"),
        (*NAME.split(), "Team leader in polar research", "Strategy, mentoring and outreach."),
    ],
    "Positions": [
        ("Company Name", "Title", "Description"),
        ("Polar Institute", "Team leader", "Budget planning, grant reporting and recruitment."),
        ("Polar Institute", "Glaciologist", "Ice core fieldwork. Mentoring early-career staff."),
    ],
    "Skills": [("Name",), ("Glaciology",), ("Grant writing",), ("Budget planning",)],
}


def write_files(folder: Path) -> dict[str, tuple[str, Path]]:
    """Her sources on disk: by name, the kind and the path."""
    notes, papers, export = folder / "notes", folder / "papers.json", folder / "linkedin"
    last_year = datetime.now() - timedelta(365)
    notes.mkdir()
    for name, text in _NOTES.items():
        (notes / name).write_text(text)
        os.utime(notes / name, (last_year.timestamp(),) * 2)
    entries = [
        {"id": f"paper-{number}", "title": title, "abstract": abstract, "author": [NAME]}
        | {"issued": last_year.year - number}
        for number, (title, abstract) in enumerate(_PAPERS.items(), 1)
    ]
    papers.write_text(json.dumps(entries))
    export.mkdir()
    for name, rows in _LINKEDIN.items():
        with (export / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return {
        "notes": ("folder", notes),
        "papers": ("bibliography", papers),
        "linkedin": ("linkedin", export),
    }


def topics(chance: Random) -> Iterator[Topic]:
    """Dealt from a deck, so that even a short run of mail has each topic's share."""
    deck = [topic for topic in TOPICS for _ in range(topic.share)]
    while True:
        yield from chance.sample(deck, len(deck))


def incoming(chance: Random, topic: Topic, when: datetime) -> EmailMessage:
    sender, subject = _pick(topic.senders, chance), _pick(topic.subjects, chance)
    text = _pick(topic.sentences, chance, 2)
    address = f"{sender.split()[0].lower()}@polar.example"
    return _message(chance, f"{sender} <{address}>", ADDRESS, subject, text, when)


def reply(chance: Random, original: EmailMessage, when: datetime) -> EmailMessage:
    subject, text = f"Re: {original['Subject']}", "Yes, I will have a look."
    message = _message(chance, f"{NAME} <{ADDRESS}>", original["From"], subject, text, when)
    message["In-Reply-To"] = original["Message-ID"]
    return message


def _message(
    chance: Random, sender: str, to: str, subject: str, text: str, when: datetime
) -> EmailMessage:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, to, subject
    message["Date"] = format_datetime(when)
    message["Message-ID"] = f"<{chance.getrandbits(64):x}@polar.example>"
    message.set_content(text)
    return message
