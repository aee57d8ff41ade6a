"""What the sources that ask a service share."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from penchant_profiles.errors import PenchantError
from penchant_profiles.sources.base import Change, Known, Source
from penchant_profiles.sources.http import Service, ServiceError
from penchant_profiles.sources.secrets import configured_secret
from penchant_profiles.sources.sections import Section, section_changes


class OnlineSource(Source):
    service_name: ClassVar[str]
    api: ClassVar[str]
    is_remote = True

    @abstractmethod
    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        """The user's own text first, then their network's."""

    def connect(self) -> Service:
        return Service(self.service_name, self.base_url, configured_secret(self.settings))

    def check(self, service: Service) -> str | None:
        """For `doctor`: what one free request shows, or None if there is no such request."""
        return None

    @property
    def base_url(self) -> str:
        return self.settings.base_url or self.api

    def changes(self, known: Known) -> Iterator[Change]:
        origin = f"{self.settings.target} on {self.service_name}"
        with self.connect() as service:
            try:
                yield from section_changes(origin, self.sections(service, known), known)
            except ServiceError as error:
                if error.status == 404:
                    raise PenchantError(f"there is no {origin} ({error})") from None
                raise
