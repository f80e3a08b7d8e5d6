import pytest

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.address import Address, redacted
from aquatwin.hw_adapters.schemes import make_link
from tests.hw_adapters.safety.stand_in import StandInLink


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:hunter2@127.0.0.1/stream",
        "rtsp://admin:a@b/#?hunter2@127.0.0.1/stream",
        "rtsp:/admin:hunter2@127.0.0.1/stream",
        "admin:hunter2@127.0.0.1/stream",
        "http://127.0.0.1/video?user=admin&password=hunter2",
        "http://127.0.0.1/videostream.cgi?loginuse=admin&loginpas=hunter2",
        "blueye://127.0.0.1,video=rtsp://admin:hunter2@127.0.0.1/stream",
    ],
)
def test_a_password_is_hidden_however_it_is_typed(url):
    assert "hunter2" not in redacted(url)
    assert "127.0.0.1" in redacted(url)


@pytest.mark.parametrize("separator", ",&")
def test_the_cameras_url_is_passed_on_untouched(separator):
    video = "rtsp://me:p%40ss@127.0.0.1/live?channel=1&subtype=0"
    address = Address.parse(f"fish:///dev/null?baud=9600{separator}video={video}")
    assert (address.path, address.options, address.video) == ("/dev/null", {"baud": "9600"}, video)


@pytest.mark.parametrize(
    ("url", "fix"),
    [
        ("127.0.0.1", "looks like blueye://HOST"),
        ("blueye://", "name the drone"),
        ("blueeye://127.0.0.1", "did you mean 'blueye'"),
        ("blueye://127.0.0.1:port", "port is not valid"),
        ("blueye://127.0.0.1?vidoe=x", "did you mean 'video'"),
        ("blueye://127.0.0.1,video=rtsp:/me:hunter2@127.0.0.1", "a camera is rtsp://"),
        ("ros2://127.0.0.1?surge_n=1,vidoe=rtsp://me:hunter2@127.0.0.1", "goes last"),
        ("ardusub://127.0.0.1,video=rtsp://me:hunter2@127.0.0.1", "HOST:PORT"),
    ],
)
def test_no_address_is_guessed(url, fix):
    with pytest.raises(InputError, match=fix) as refusal:
        make_link(Address.parse(url))
    assert "hunter2" not in str(refusal.value)


def test_a_video_file_may_steer_only_an_emulator():
    Address.parse("blueye://127.0.0.1,video=dive.mp4").require_live_video()
    Address.parse("fish:///dev/null,video=usb://0").require_live_video()
    with pytest.raises(InputError, match="live camera"):
        Address.parse("fish:///dev/null,video=dive.mp4").require_live_video()


def test_another_package_can_add_a_scheme(tmp_path, monkeypatch):
    package = tmp_path / "acme-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: acme\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        f"[aquatwin.robots]\nacme = {StandInLink.__module__}:StandInLink\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert isinstance(make_link(Address.parse("acme://127.0.0.1")), StandInLink)
