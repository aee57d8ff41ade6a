import json

from tests.sources.contract import FileContract


class TestCslJson(FileContract):
    kind = "bibliography"

    def hold(self, *words):
        self.path.write_text(json.dumps([{"id": word, "title": word} for word in words]))
