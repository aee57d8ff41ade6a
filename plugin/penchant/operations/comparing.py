"""Which profile source helps most, by the outcome log."""

import time

from penchant.experiments.report import Comparison, compare
from penchant.home import Home
from penchant_profiles.sources.kinds import KINDS


def report(home: Home) -> Comparison:
    sources = home.config.sources
    online = [name for name, source in sources.items() if KINDS[source.kind].is_online_profile]
    return compare(home.store.log.entries(), online, time.time())
