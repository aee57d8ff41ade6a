"""Topics as a SKOS concept scheme in JSON-LD."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_SCHEME = "urn:penchant:topics"
_LINKS = ("broader", "narrower", "related", "inScheme", "topConceptOf")
_CONTEXT = {"@vocab": "http://www.w3.org/2004/02/skos/core#"} | {
    link: {"@type": "@id"} for link in _LINKS
}


class Concept(NamedTuple):
    spellings: Sequence[str]
    broader: Sequence[int]
    narrower: Sequence[int]
    related: Sequence[int]


def concept_scheme(concepts: Mapping[int, Concept]) -> dict[str, Any]:
    """By topic id, which is the same in any collection. Links that lead outside are left out."""

    def links(ids: Sequence[int]) -> list[str]:
        return [_address(one) for one in ids if one in concepts]

    graph: list[dict[str, Any]] = [{"@id": _SCHEME, "@type": "ConceptScheme"}]
    for topic, concept in concepts.items():
        graph.append(
            {
                "@id": _address(topic),
                "@type": "Concept",
                "inScheme" if links(concept.broader) else "topConceptOf": _SCHEME,
                "prefLabel": concept.spellings[0],
                "altLabel": list(concept.spellings[1:]),
                "broader": links(concept.broader),
                "narrower": links(concept.narrower),
                "related": links(concept.related),
            }
        )
    return {"@context": _CONTEXT, "@graph": graph}


def _address(topic: int) -> str:
    return f"{_SCHEME}:{topic:016x}"
