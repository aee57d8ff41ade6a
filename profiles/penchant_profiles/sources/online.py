"""What the sources that ask a service share."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from penchant_profiles.errors import PenchantError, ServiceError
from penchant_profiles.sources.base import Change, Known, Source
from penchant_profiles.sources.http import Service
from penchant_profiles.sources.secrets import configured_secret
from penchant_profiles.sources.sections import Section, section_changes
from penchant_profiles.sources.web_addresses import web_address


class OnlineSource(Source):
    service_name: ClassVar[str]
    api: ClassVar[str]
    needed_token: ClassVar[str] = ""
    """What token it cannot do without, and where to get one."""
    is_remote = True

    @abstractmethod
    def sections(self, service: Service, known: Known) -> Iterator[Section]:
        """The user's own text first, then their network's."""

    def check_settings(self) -> None:
        if self.settings.base_url:
            web_address(self.settings.base_url)
        if self.needed_token and not (self.settings.password_command or self.settings.password_env):
            raise PenchantError(
                f"{self.service_name} needs {self.needed_token}; "
                "give it to `source add` with --password-command or --password-env"
            )

    def connect(self) -> Service:
        return Service(self.service_name, self.base_url, self.token())

    def token(self) -> str | None:
        self.check_settings()
        return configured_secret(self.settings)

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
