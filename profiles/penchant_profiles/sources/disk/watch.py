"""Tells which paths of a tree have changed."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

# Not opening or closing: reading a file would then set off its own re-reading.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]
_SETTLE_SECONDS = 0.25  # one save is several events
_WHOLE_TREE_FROM = 1000


class Watch(events.FileSystemEventHandler):
    def __init__(self, root: Path) -> None:
        self._root = root
        # A lone file is watched through its folder, since saving may replace it.
        self._folder = root if root.is_dir() else root.parent
        self._status = self._folder.stat()
        self._changed: set[str] = set()
        self._lock = threading.Lock()
        self._has_news = threading.Event()
        self._observer = Observer()
        self._observer.schedule(
            self, str(self._folder), recursive=root.is_dir(), event_filter=_CHANGES
        )
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            with suppress(ValueError), self._lock:
                name = Path(os.fsdecode(path)).relative_to(self._root).as_posix()
                self._changed.add("" if name == "." else name)
                self._has_news.set()

    def wait(self, seconds: float) -> set[str]:
        """The paths below the root that changed; "" is the root itself."""
        if not self._has_news.wait(seconds):
            return set()
        time.sleep(_SETTLE_SECONDS)
        with self._lock:
            changed, self._changed = self._changed, set()
            self._has_news.clear()
        return {""} if "" in changed or len(changed) > _WHOLE_TREE_FROM else changed

    def is_alive(self) -> bool:
        """A root that was made or mounted anew sends nothing more, and nothing says so."""
        is_same = self._folder.is_dir() and os.path.samestat(self._folder.stat(), self._status)
        return is_same and all(emitter.is_alive() for emitter in self._observer.emitters)

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
