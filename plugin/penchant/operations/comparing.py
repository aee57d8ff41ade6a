"""Which profile source helps most, by the outcome log."""

import time

from penchant.config.settings import ONLINE
from penchant.experiments.report import Comparison, compare
from penchant.home import Home
from penchant.operations.modelling import is_member


def report(home: Home) -> Comparison:
    online = [name for name in home.config.sources if is_member(home.config, name, ONLINE)]
    return compare(home.store.log.entries(), online, time.time())
