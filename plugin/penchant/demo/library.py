"""Papers that Mara has collected. They, their authors and the journals are invented."""

import json
from datetime import date
from pathlib import Path

GROUPS = {
    "Radar group": ["Jonas Aalto", "Priya Raman", "Mateo Quispe"],
    "Core lab": ["Tomasz Brandt", "Aiko Sato", "Ingrid Voss"],
}
_ECHO, _ARCHIVE, _FLOW = "Polar Sounding Letters", "Frozen Archives", "Ice Flow Workshop"
_PAPERS = (  # years ago, authors, venue, title, abstract
    (0, "Priya Raman|Jonas Aalto", _ECHO, "Detecting basal meltwater with airborne radar",
     "A method for basal meltwater detection, from the bed reflection and radar attenuation."),
    (1, "Jonas Aalto|Mateo Quispe", _ECHO, "Ice thickness along the eastern transect",
     "Measurement of ice thickness by airborne radar, with an analysis of internal layers."),
    (2, "Priya Raman", _ECHO, "An inventory of subglacial lakes",
     "Detection of subglacial lakes from a flat bed reflection, and a model of basal meltwater."),
    (3, "Mateo Quispe|Priya Raman", _ECHO, "Radar attenuation as a thermometer",
     "Estimation of radar attenuation from internal layers gives a model of ice temperature."),
    (5, "Jonas Aalto", _ECHO, "Tracing internal layers automatically",
     "An algorithm for internal layers in airborne radar, and its use in the study of ice flow."),
    (6, "Jonas Aalto|Noor Haddad", _FLOW, "Ice thickness at the grounding line",
     "Analysis of ice thickness and the bed reflection locates the grounding line."),
    (0, "Noor Haddad|Felix Obi", _FLOW, "Grounding line retreat in an ice flow model",
     "Simulation of grounding line retreat, with a model of ice flow over basal meltwater."),
    (2, "Felix Obi", _FLOW, "Sliding over subglacial lakes",
     "A theory of ice flow over subglacial lakes, tested on observations of ice thickness."),
    (4, "Noor Haddad", _FLOW, "Ice temperature and fast ice flow",
     "A model of ice temperature explains grounding line retreat and the onset of sliding."),
    (0, "Aiko Sato|Ingrid Voss", _ARCHIVE, "Firn density from optical logging",
     "Measurement of firn density and detection of melt layers, without cutting the firn core."),
    (1, "Tomasz Brandt|Aiko Sato", _ARCHIVE, "Annual layer counting in a deep ice core",
     "A method for annual layer counting, checked by analysis of volcanic ash in the ice core."),
    (3, "Tomasz Brandt", _ARCHIVE, "Abrupt warming in an isotope record",
     "Analysis of isotope records from one ice core, with an estimate of snow accumulation."),
    (4, "Ingrid Voss|Mateo Quispe", _ARCHIVE, "Snow accumulation from radar and firn cores",
     "Estimation of snow accumulation from internal layers and a model of firn density."),
    (7, "Tomasz Brandt|Ingrid Voss", _ARCHIVE, "Volcanic ash across the plateau",
     "Detection of volcanic ash links each ice core to the isotope records of the others."),
)  # fmt: skip


def write(path: Path) -> Path:
    entries = [
        {"id": f"collected-{number}", "title": title, "abstract": abstract}
        | {"author": authors.split("|"), "container-title": venue}
        | {"issued": date.today().year - 1 - age}
        for number, (age, authors, venue, title, abstract) in enumerate(_PAPERS, 1)
    ]
    path.write_text(json.dumps(entries))
    return path
