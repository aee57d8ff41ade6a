"""The user's own expertise topics as a profile, so that experiments can compare the two papers."""

from collections import Counter
from collections.abc import Mapping

from penchant.home import Home
