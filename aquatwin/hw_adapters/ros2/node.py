"""A DDS participant that ROS 2 nodes take for one of their own, and that talks to one host."""

import itertools
import socket
import struct
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, NamedTuple, Self

from cyclonedds import core, domain, pub, sub, topic
from cyclonedds.qos import Policy, Qos
from cyclonedds.util import duration

from aquatwin.core.errors import RobotFault
from aquatwin.hw_adapters.ros2.loopback import confine_to_loopback
from aquatwin.hw_adapters.ros2.topics import Post, Topic

MAX_DOMAIN = 232  # past this, DDS's ports would not fit in 16 bits
MAX_PARTICIPANT = 32  # the last on a computer that is looked for
_WAKE = duration(milliseconds=100)

# A best-effort reader hears any writer, and any reader hears a reliable one. Only the newest
# message matters, and a command must never reach a robot that starts later.
_NEWEST = (Policy.History.KeepLast(1), Policy.Durability.Volatile)
_READING = Qos(*_NEWEST, Policy.Reliability.BestEffort, Policy.IgnoreLocal.Participant)
_WRITING = Qos(*_NEWEST, Policy.Reliability.Reliable(max_blocking_time=duration(milliseconds=10)))

# Cyclone has one configuration for each domain in a process. Every node therefore gets a domain
# of its own, which goes by the real one's number on the wire.
_PRIVATE_DOMAINS = itertools.count(MAX_DOMAIN + 1)
_CONFIGURATION = """
<CycloneDDS><Domain id="any">
  <General>
    <Interfaces><NetworkInterface address="{here}" multicast="false"/></Interfaces>
    <AllowMulticast>false</AllowMulticast>
  </General>
  <Discovery>
    <ExternalDomainId>{domain}</ExternalDomainId>
    <ParticipantIndex>auto</ParticipantIndex>
    <MaxAutoParticipantIndex>{last}</MaxAutoParticipantIndex>
    <!-- Keep asking, so that a pilot's node is found whenever it starts. -->
    <SPDPInterval>1s</SPDPInterval>
    <InitialLocatorPruneDelay>inf</InitialLocatorPruneDelay>
    <DiscoveredLocatorPruneDelay>inf</DiscoveredLocatorPruneDelay>
    <Peers><Peer address="{peer}"/></Peers>
  </Discovery>
</Domain></CycloneDDS>
"""


class Peer(NamedTuple):
    host: str
    domain: int
    namespace: str = ""  # empty, or with a slash before it


def discovery_port(domain_id: int, participant: int = 0) -> int:
    """Where a participant listens, by the RTPS specification's section 9.6.1."""
    return 7410 + 250 * domain_id + 2 * participant


def receiving_ports(domain_id: int) -> range:
    """Those of every participant. Each has a port for data just after that for discovery."""
    return range(discovery_port(domain_id), discovery_port(domain_id, MAX_PARTICIPANT + 1))


def configuration(peer: Peer) -> str:
    """No multicast, and only the interface that leads to the peer."""
    address = socket.gethostbyname(peer.host)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect((address, discovery_port(peer.domain)))  # picks a route, and sends nothing
        here = probe.getsockname()[0]
    return _CONFIGURATION.format(here=here, peer=address, domain=peer.domain, last=MAX_PARTICIPANT)


class Node:
    """Entering joins the domain. `hear` is then called, on a thread, with what others publish."""

    def __init__(
        self,
        peer: Peer,
        reads: Iterable[Topic],
        writes: Iterable[Topic],
        hear: Callable[[Topic, Any], None],
    ) -> None:
        self._peer, self._reads, self._writes, self._hear = peer, reads, writes, hear
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._listen, name="dds", daemon=True)

    def __enter__(self) -> Self:
        private_id = next(_PRIVATE_DOMAINS)
        try:
            self._domain = domain.Domain(private_id, configuration(self._peer))
        except core.DDSException as error:
            raise RobotFault(f"cannot join DDS domain {self._peer.domain}: {error}") from error
        self._participant = us = domain.DomainParticipant(private_id)
        if ip_address(socket.gethostbyname(self._peer.host)).is_loopback:
            confine_to_loopback(receiving_ports(self._peer.domain))
        self._readers = {t: sub.DataReader(us, self._topic(t), _READING) for t in self._reads}
        self._writers = {t: pub.DataWriter(us, self._topic(t), _WRITING) for t in self._writes}
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._thread.join()
        self._domain.__del__()  # the library's only way to leave

    def publish(self, posts: Iterable[Post]) -> None:
        try:
            for where, message in posts:
                self._writers[where].write(message)
        except core.DDSException as error:
            raise RobotFault(f"cannot publish: {error}") from error

    def is_heard(self, where: Topic) -> bool:
        """Whether anyone else subscribes."""
        return not self._closing.is_set() and bool(self._writers[where].get_matched_subscriptions())

    def is_published(self, where: Topic) -> bool:
        """Whether anyone else is there to publish it."""
        return bool(self._readers[where].get_matched_publications())

    def full_name(self, where: Topic) -> str:
        return f"{self._peer.namespace}/{where.name}"

    def _topic(self, where: Topic) -> topic.Topic[Any]:
        return topic.Topic(self._participant, f"rt{self.full_name(where)}", where.kind)

    def _listen(self) -> None:
        arrivals = core.WaitSet(self._participant)
        for reader in self._readers.values():
            arrivals.attach(core.ReadCondition(reader, core.SampleState.NotRead))
        while not self._closing.is_set():
            arrivals.wait(_WAKE)
            for where, reader in self._readers.items():
                for message in _taken(reader):
                    if isinstance(message, where.kind):  # and not the news that a writer has left
                        self._hear(where, message)


def _taken(reader: sub.DataReader[Any]) -> list[Any]:
    with suppress(struct.error, ValueError):  # not of the type that its writer claims
        return reader.take()
    return []
