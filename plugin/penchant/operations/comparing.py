"""Which profile source helps most, by the outcome log."""

import time

from penchant.experiments.report import Comparison, compare
from penchant.home import Home
from penchant_profiles.sources.kinds import kinds


def report(home: Home) -> Comparison:
    online = [
        name
        for name in home.config.sources
        if kinds()[home.config.sources[name].kind].is_online_profile
    ]
    return compare(home.store.log.entries(), online, time.time())
