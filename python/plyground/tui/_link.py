"""The wire between two players: lines of JSON over TCP, let in by a code.

Threads do the waiting, and pass on what happens as `Event`s. They know nothing of games.
"""

import contextlib
import json
import queue
import re
import secrets
import socket
import threading
import time
from typing import Any, Literal, NamedTuple, TypeAlias

from plyground._support.text import printable

Message: TypeAlias = dict[str, Any]
Address: TypeAlias = tuple[str, int]

PROTOCOL = 1
LOOPBACK = "127.0.0.1"
#: About twice the largest message, which is a full 26 by 26 board with its record.
MAX_MESSAGE_BYTES = 32_768
MAX_REASON_LENGTH = 200

_MAX_EVENTS = 64
_MAX_CALLERS = 8
_WAKE_SECONDS = 0.5
_GREETING_SECONDS = 10.0
_PING_SECONDS, _PINGS_UNANSWERED = 5.0, 3
_REDIAL_SECONDS = 1.0
#: With `_MAX_CALLERS`, this bounds how fast codes can be tried.
_WRONG_CODE_SECONDS = 0.5
#: No two of these look alike.
_CODE_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_CODE_LENGTHS = range(6, 65)


class ProtocolError(ValueError):
    """The other side sent what the protocol or the rules do not allow, or turned us away."""


def parse_address(text: str, *, default_host: str | None = None) -> Address:
    """`ADDRESS:PORT`, with an IPv6 address in brackets; or `PORT`, given a default host."""
    host, _, port = text.strip().rpartition(":")
    host = host.strip("[]") or default_host or ""
    if not host or not re.fullmatch(r"[0-9]{1,5}", port) or int(port) > 65535:
        form = "[ADDRESS:]PORT" if default_host else "ADDRESS:PORT"
        raise ValueError(f"expected {form}, with a port up to 65535, not {text!r}")
    return host, int(port)


def address_text(address: Address) -> str:
    host, port = address
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _new_code() -> str:
    return "-".join("".join(secrets.choice(_CODE_ALPHABET) for _ in range(4)) for _ in range(2))


def _bare(code: str) -> bytes:
    """A code without the case, spaces and dashes that people vary."""
    return re.sub(r"[\s-]", "", code).upper().encode(errors="replace")


def reason_in(refusal: Message) -> str:
    return printable(str(refusal.get("reason")))[:MAX_REASON_LENGTH]


class Connection:
    """One socket, as a stream of bounded messages."""

    def __init__(self, wire: socket.socket) -> None:
        wire.settimeout(_WAKE_SECONDS)
        self._wire, self._buffer, self._sending = wire, b"", threading.Lock()

    def send(self, kind: str, **fields: Any) -> None:
        """Sends a message. A failure closes the connection, which its reader then reports."""
        try:
            with self._sending:
                self._wire.sendall(json.dumps({"type": kind, **fields}).encode() + b"\n")
        except OSError:
            self.close()

    def receive(self, seconds: float) -> Message:
        deadline = time.monotonic() + seconds
        while b"\n" not in self._buffer:
            if len(self._buffer) >= MAX_MESSAGE_BYTES:
                raise ProtocolError(f"a message is over the limit of {MAX_MESSAGE_BYTES:,} bytes")
            if time.monotonic() > deadline:
                raise TimeoutError("no answer came")
            with contextlib.suppress(TimeoutError):
                if not (more := self._wire.recv(MAX_MESSAGE_BYTES - len(self._buffer))):
                    raise ConnectionError("the connection was closed")
                self._buffer += more
        line, _, self._buffer = self._buffer.partition(b"\n")
        try:
            message = json.loads(line.decode())
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict) or not isinstance(message.get("type"), str):
            raise ProtocolError("a message is not in plyground's protocol")
        return message

    def refuse(self, reason: str) -> None:
        self.send("refused", reason=reason[:MAX_REASON_LENGTH])
        self.close()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._wire.shutdown(socket.SHUT_RDWR)
        self._wire.close()


class Event(NamedTuple):
    kind: Literal["joined", "message", "lost"]
    connection: Connection | None
    #: A guest's "joined" has the host's first message, and "lost" may have a "reason".
    message: Message


class Link:
    """One end of the wire, which outlives its connections."""

    address: Address

    def __init__(self) -> None:
        self.events: queue.Queue[Event] = queue.Queue(_MAX_EVENTS)
        self.closed = threading.Event()

    def close(self) -> None:
        self.closed.set()

    def _report(self, event: Event) -> None:
        # Waiting for room stops the reading, so a flood fills no memory here.
        while not self.closed.is_set():
            with contextlib.suppress(queue.Full):
                return self.events.put(event, timeout=_WAKE_SECONDS)
        return None

    def _relay(self, connection: Connection, greeting: Message) -> bool:
        """Reports a connection until it ends, and tells whether it merely dropped."""
        self._report(Event("joined", connection, greeting))
        silences, ending = 0, {}
        try:
            while not self.closed.is_set() and silences <= _PINGS_UNANSWERED:
                try:
                    message, silences = connection.receive(_PING_SECONDS), 0
                except TimeoutError:
                    silences += 1
                    connection.send("ping")
                    continue
                if message["type"] == "refused":
                    raise ProtocolError(reason_in(message))
                if message["type"] == "ping":
                    connection.send("pong")
                elif message["type"] != "pong":
                    self._report(Event("message", connection, message))
        except ProtocolError as violation:
            ending = {"reason": str(violation)}
            connection.refuse(str(violation))
        except OSError:
            pass
        connection.close()
        self._report(Event("lost", connection, ending))
        return not ending


def _failure(action: str, address: Address, error: Exception) -> ValueError:
    # `socket.create_server` adds the address to the system's own words.
    cause = str(getattr(error, "strerror", None) or error).partition(" (while attempting")[0]
    return ValueError(f"cannot {action} {address_text(address)}: {cause}")


class Listener(Link):
    """The host's end. Whoever gives the code joins, as often as they need to."""

    def __init__(self, address: Address, code: str | None = None) -> None:
        super().__init__()
        self.code = code or _new_code()
        if len(_bare(self.code)) not in _CODE_LENGTHS:
            raise ValueError(f"a code has {_CODE_LENGTHS[0]} to {_CODE_LENGTHS[-1]} characters")
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        try:
            self._server = socket.create_server(address, family=family)
        except (OSError, TypeError) as error:
            raise _failure("listen on", address, error) from None
        self._server.settimeout(_WAKE_SECONDS)
        self.address = (address[0], self._server.getsockname()[1])
        self._room = threading.Semaphore(_MAX_CALLERS)
        threading.Thread(target=self._listen, daemon=True).start()

    def close(self) -> None:
        super().close()
        with contextlib.suppress(OSError):
            self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _listen(self) -> None:
        while not self.closed.is_set():
            try:
                caller = Connection(self._server.accept()[0])
            except TimeoutError:
                continue
            except OSError:
                self.closed.wait(_WAKE_SECONDS)
                continue
            if self._room.acquire(blocking=False):
                threading.Thread(target=self._serve, args=(caller,), daemon=True).start()
            else:
                caller.close()

    def _serve(self, caller: Connection) -> None:
        try:
            hello = caller.receive(_GREETING_SECONDS)
            if hello["type"] != "hello" or hello.get("protocol") != PROTOCOL:
                raise ProtocolError("the two sides run different versions of plyground")
            if not secrets.compare_digest(_bare(str(hello.get("code"))), _bare(self.code)):
                self.closed.wait(_WRONG_CODE_SECONDS)
                raise ProtocolError("the code is wrong")
            self._relay(caller, {})
        except ProtocolError as violation:
            caller.refuse(str(violation))
        except OSError:
            caller.close()
        finally:
            self._room.release()


class Dialler(Link):
    """The guest's end. It dials again after a drop, until one side turns the other away."""

    def __init__(self, address: Address, code: str) -> None:
        super().__init__()
        self.address, self._code = address, code
        try:
            connection, self.greeting = self._dial()
        except (OSError, ValueError) as error:
            raise _failure("join", address, error) from None
        threading.Thread(target=self._stay_joined, args=(connection,), daemon=True).start()

    def _dial(self) -> tuple[Connection, Message]:
        connection = Connection(socket.create_connection(self.address, _GREETING_SECONDS))
        try:
            connection.send("hello", protocol=PROTOCOL, code=self._code)
            greeting = connection.receive(_GREETING_SECONDS)
            if greeting["type"] == "refused":
                raise ProtocolError(reason_in(greeting))
        except BaseException:
            connection.close()
            raise
        return connection, greeting

    def _stay_joined(self, connection: Connection) -> None:
        may_return = self._relay(connection, self.greeting)
        while may_return and not self.closed.wait(_REDIAL_SECONDS):
            try:
                may_return = self._relay(*self._dial())
            except ProtocolError as violation:
                self._report(Event("lost", None, {"reason": str(violation)}))
                return
            except OSError:
                continue
