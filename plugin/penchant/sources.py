"""What a source in another package is written with; see docs/sources/your-own.md."""

from penchant_profiles.document import Document, Kind, Part, Person
from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import Known, Role, Source
from penchant_profiles.sources.http import Service
from penchant_profiles.sources.kind import SourceKind
from penchant_profiles.sources.online import OnlineSource
from penchant_profiles.sources.sections import Section, section_changes

__all__ = [
    "Document",
    "Kind",
    "Known",
    "OnlineSource",
    "Part",
    "PenchantError",
    "Person",
    "Role",
    "Section",
    "Service",
    "Source",
    "SourceKind",
    "section_changes",
]
