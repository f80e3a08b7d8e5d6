import socket
import sys
from contextlib import closing
from xml.etree import ElementTree

import pytest
from cyclonedds.qos import Policy, Qos

from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.storage.jpeg import encode_jpeg
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.ros2 import link as link_module
from aquatwin.hw_adapters.ros2 import messages as ros
from aquatwin.hw_adapters.ros2 import node
from aquatwin.hw_adapters.ros2.link import Ros2Link
from aquatwin.hw_adapters.ros2.loopback import open_receivers
from aquatwin.hw_adapters.ros2.node import Node, Peer, configuration, receiving_ports
from aquatwin.hw_adapters.ros2.pilot import Pilots
from aquatwin.hw_adapters.ros2.topics import DEPTH, IMAGE, WRENCH
from tests.hw_adapters.bench import STEADY, wait_until

SCALE = "surge_n=100&sway_n=80&heave_n=160"
HEADER = ros.Header(ros.Time(1, 0), "")
ROS_DEFAULT = Qos(Policy.Reliability.Reliable(10**8), Policy.History.KeepLast(10))
ROS_SENSOR_DATA = Qos(Policy.Reliability.BestEffort, Policy.History.KeepLast(5))


@pytest.fixture
def elsewhere(bench):
    """A link, and its peer, in a namespace where nothing is published."""
    with closing(Ros2Link(Address.parse(bench.emulator.url.replace("/twin", "/rov")))) as link:
        link.connect()
        yield link, bench.emulator.peer._replace(namespace="/rov")


def test_a_loopback_peer_is_reached_by_loopback_alone_and_without_multicast():
    domain = ElementTree.fromstring(configuration(Peer("127.0.0.1", 7)))
    assert [i.get("address") for i in domain.iter("NetworkInterface")] == ["127.0.0.1"]
    assert [peer.get("address") for peer in domain.iter("Peer")] == ["127.0.0.1"]
    assert domain.findtext(".//AllowMulticast") == "false"
    assert domain.findtext(".//ExternalDomainId") == "7"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can confine a bound socket")
def test_a_loopback_run_listens_on_loopback_alone(elsewhere):
    _, peer = elsewhere
    devices = [
        receiver.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16)
        for receiver in open_receivers(receiving_ports(peer.domain))
    ]
    assert devices == [b"lo\0"] * 4  # two each for the link and the emulator


@pytest.mark.parametrize(
    ("url", "fix"),
    [
        (f"ros2://?{SCALE}&yaw_n_m=30", "name the robot's computer"),
        (f"ros2://127.0.0.1/my-rov?{SCALE}&yaw_n_m=30", "HOST/NAMESPACE"),
        ("ros2://127.0.0.1", "surge_n"),
        (f"ros2://127.0.0.1?{SCALE}", "yaw_deg_s if the robot holds its own heading"),
        (f"ros2://127.0.0.1?{SCALE}&yaw_n_m=nan", "yaw_n_m: should be a finite number"),
        (f"ros2://127.0.0.1?{SCALE}&yaw_n_m=30&domain=233", "domain: should be less"),
        (f"ros2://127.0.0.1?{SCALE}&yaw_n_m=30&domian=1", "did you mean 'domain'"),
    ],
)
def test_neither_the_host_nor_the_force_is_guessed(url, fix):
    with pytest.raises(InputError, match=fix):
        Ros2Link(Address.parse(url))


@pytest.mark.parametrize("qos", [ROS_DEFAULT, ROS_SENSOR_DATA])
def test_both_of_ross_usual_qos_profiles_match_ours(elsewhere, monkeypatch, qos):
    link, peer = elsewhere
    monkeypatch.setattr(node, "_READING", qos)
    monkeypatch.setattr(node, "_WRITING", qos)
    commands = []
    with Node(peer, [WRENCH], [DEPTH], lambda _, wrench: commands.append(wrench)) as robot:

        def exchanged():
            robot.publish([(DEPTH, ros.PointStamped(HEADER, ros.Point(0, 0, -3.0)))])
            link.send(link.takes(surge=0.5))
            return commands and link.state().readings.depth_m

        assert wait_until(exchanged).value == 3.0
    assert commands[0].force.x == 50


def test_a_wrong_namespace_is_named_and_cannot_be_armed(elsewhere, monkeypatch):
    link, peer = elsewhere
    monkeypatch.setattr(link_module, "DISCOVERY_S", 0.1)
    assert link.state().fault == f"no reading on /rov/depth from 127.0.0.1 in domain {peer.domain}"
    with pytest.raises(RobotFault, match="nothing subscribes to /rov/cmd_wrench or /rov/cmd_turn"):
        link.arm()


def test_a_frame_that_is_repeated_with_its_old_stamp_grows_old(elsewhere):
    link, peer = elsewhere
    frame = ros.CompressedImage(HEADER, "jpeg", encode_jpeg(STEADY["image"]))
    depth = ros.PointStamped(HEADER, ros.Point(0, 0, -3.0))
    with Node(peer, [], [IMAGE, DEPTH], print) as robot:

        def readings():
            robot.publish([(IMAGE, frame), (DEPTH, depth)])
            return link.state().readings

        first = wait_until(lambda: readings().image)
        wait_until(lambda: (now := readings().depth_m) and now.time_s > first.time_s + 0.2)
        assert readings().image is first


@pytest.mark.parametrize(
    ("axes", "buttons", "sign"),
    [
        ([0.04, 1.0], [0], None),
        ([1.0, 1.0], [0], "the pilot moved a stick"),
        ([0.0, -1.0], [0], "the pilot moved a stick"),
        ([0.0, 1.0], [1], "the pilot pressed a button"),
    ],
)
def test_a_released_trigger_reads_one_and_is_no_pilot(axes, buttons, sign):
    pilots = Pilots()
    assert pilots.sign_in(ros.Joy(HEADER, [0.0, 1.0], [0])) is None
    assert pilots.sign_in(ros.Joy(HEADER, axes, buttons)) == sign
