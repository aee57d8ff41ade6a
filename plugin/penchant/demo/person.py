"""Mara Lindqvist, a glaciologist. She, her colleagues and all that they write are invented."""

import csv
import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

NAME, ADDRESS = "Mara Lindqvist", "mara@polar.example"

_NOTES = (  # days ago, file, text
    (520, "drilling-season.md", """# Drilling season
Reach the summit by the second week and drill the firn core before the surface warms. Log melt
layers, core breaks and firn density in the trench, while each section is still cold. The brittle
ice stays on site over winter. Bag the chips for the isotope record, and keep one clean half of the
ice core for sulphate and dust."""),
    (430, "age-scale.md", """# Age scale
Annual layer counting works down to 180 m, where the layers get thinner than a sample. Below that,
tie the ice core to known eruptions by sulphate peaks and volcanic ash. Two counters should work
apart and then compare. Snow accumulation follows from layer thickness, once the compaction model
has taken out the thinning."""),
    (340, "cold-room.txt", """The saw drifts after an hour, so check the width of each tenth
sample. Run isotope standards morning and evening. Tomasz has the line scans of the coastal core;
Aiko wants the offcuts for bubble counts. Order more core boxes before the traverse."""),
    (325, "traverse.md", """# Traverse
Nine shallow firn cores, fifty kilometres apart. Weigh each piece for firn density, photograph melt
layers against the light, and read the stake farm for snow accumulation. Ingrid leads the second
sledge. Leave a thermistor string in every borehole: refreezing meltwater warms the firn."""),
    (318, "eruptions.md", """# Eruptions
Three sulphate peaks are certain, and two have no match in any other ice core. Melt those sections,
filter for volcanic ash, and send the shards for chemistry. A match with the coastal core would fix
the age scale to within five years and settle whether the warming in the isotope record came
first."""),
    (310, "radar-survey.md", """# Radar survey plan
Fly each transect twice with the low-frequency antenna. Ice thickness comes from the bed reflection,
so calibrate over the old ice core site. Internal layers should be continuous to the grounding line.
Radar attenuation depends on temperature; correct for it before comparing radargrams."""),
    (33, "subglacial-water.md", """# Subglacial water
A bright, flat bed reflection suggests basal meltwater or a subglacial lake. Two radargrams from the
last radar survey show such a reflector. Ice thickness there is enough for melting at the bed, and
the internal layers dip towards it. Check radar attenuation first."""),
    (26, "antenna.txt", """Wider antenna spacing cut ringing. Repeat the transect across the
grounding line, pick the internal layers again, and update the ice thickness grid from the radar
survey."""),
    (19, "processing.md", """# Processing radargrams
Filter, stack, then migrate. Clutter from the valley walls arrives just before the bed reflection
and fools the automatic picker, so compare each echo with a simulation from the surface map.
Crossover errors in ice thickness should stay under fifteen metres. Where they do not, suspect the
aircraft's position before the radar."""),
    (12, "radar-paper.md", """# Outline of the radar paper
Claim: basal meltwater reaches further inland than the flow models allow. Evidence: a bright bed
reflection along three transects, after correcting for radar attenuation with temperatures from the
borehole. Show the subglacial lake, the drawdown of internal layers above it, and the path of the
water to the grounding line. Priya drafts the methods, and Jonas makes the bed map."""),
)  # fmt: skip
_POSTS = """First ski tour of the winter: blue wax, no wind, and cinnamon buns at the cabin
    |My sourdough starter has now crossed the polar circle more often than most people
    |Two hundred metres of ice core, and every box arrived frozen
    |Ski touring by headlamp, then a sauna. Best cure for a grant deadline
    |A rye loaf with proper holes at last. The trick was a colder, slower sourdough
    |Found volcanic ash from an eruption that nobody wrote down
    |Entered the ski marathon again, against the advice of both knees
    |The cabin has no signal, one stove and forty kilometres of ski trail
    |Baking sourdough in a field tent at minus twenty: keep the starter in your sleeping bag
    |Klister is the worst ski wax and I will hear no defence of it
    |Finished the ski marathon! Blueberry soup has never tasted so good
    |Roller skis are a poor excuse for snow, but summer is long
    |Cloudberries behind the cabin, and a swim in the lake after the sauna
    |Cardamom or cinnamon buns? The field team is split down the middle
    |Dried twelve kilos of chanterelles and gave away a rye loaf to each neighbour
    |Avalanche course done. Dig the pit, read the layers, turn back in time
    |Our radar sees through three kilometres of ice and I still lose my keys
    |Snow on the pass. Ski touring starts on Saturday
    |There may be a lake under this glacier, and I cannot stop looking at the radargrams
    |New ski boots, old blisters, and the whole ski trail to ourselves"""
_DAYS_BETWEEN_POSTS = 27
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
    now = datetime.now(UTC)
    notes.mkdir()
    for age, name, text in _NOTES:
        (notes / name).write_text(text)
        os.utime(notes / name, ((now - timedelta(age)).timestamp(),) * 2)
    entries = [
        {"id": f"paper-{number}", "title": title, "abstract": abstract, "author": [NAME]}
        | {"issued": now.year - 1 - number}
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
        "posts": ("x", _write_posts(folder / "posts", now)),
    }


def has_posted(term: str) -> bool:
    return term in _POSTS.lower()


def _write_posts(archive: Path, now: datetime) -> Path:
    posts = [
        {"id_str": str(100 - place), "full_text": text.strip()}
        | {"created_at": (now - timedelta(place * _DAYS_BETWEEN_POSTS)).isoformat()}
        for place, text in enumerate(reversed(_POSTS.split("|")), 1)
    ]
    (archive / "data").mkdir(parents=True)
    (archive / "data/tweets.js").write_text(f"window.YTD.tweets.part0 = {json.dumps(posts)}")
    return archive
