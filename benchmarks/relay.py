"""A loopback proxy that counts connections, and can cut them or let them go silent."""

import select
import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, server_port):
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.attempts = 0
        self.links = []  # the client's side of each open connection, oldest first
        self.silent = set()  # as when a router forgets one: nothing passes, not even its end
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        for link in list(self.links):
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                link, _ = self._listener.accept()
                self.attempts += 1
                self.links.append(link)
                threading.Thread(target=self._carry, args=[link], daemon=True).start()

    def _carry(self, link):
        with link, suppress(OSError):
            with socket.create_connection(("127.0.0.1", self._server_port)) as server:
                other = {link: server, server: link}
                for end in other:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while True:
                    ready = select.select(list(other), [], [])[0][0]
                    if link in self.silent or not (data := ready.recv(65_536)):
                        break
                    other[ready].sendall(data)
            while link in self.silent and link.recv(65_536):
                pass
        self.links.remove(link)
