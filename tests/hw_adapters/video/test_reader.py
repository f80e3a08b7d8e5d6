from fractions import Fraction

import av
import numpy as np
import pytest

from aquatwin.core.errors import InputError
from aquatwin.core.observation import FramePlace
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.hw_adapters.video.writer import VideoWriter
from tests.hw_adapters.video.films import cut, film, number_of, numbered

SIXTY = [numbered(number) for number in range(60)]
NOISE = np.random.default_rng(0).integers(0, 256, (60, 48, 64, 3), dtype=np.uint8)
CONTAINERS = ["a.mp4", "a.mkv", "a.ts", "a.avi", "a.h264"]
ICTCP = 14  # FFmpeg's number for a colour space that its scaler lacks


@pytest.mark.parametrize("name", [*CONTAINERS, "merd sør 网.MOV", "rtsp:x%03d.mp4"])
def test_every_frame_comes_with_its_number_and_time(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    video = VideoFile(film(tmp_path / name, SIXTY).relative_to(tmp_path))
    read = [(frame.number, number_of(frame.image), frame.time_s) for frame in video.frames()]
    assert read == [(n, n, pytest.approx(n / 10)) for n in range(60)]
    assert video.damage is None


def test_an_uneven_frame_rate_keeps_its_true_times(tmp_path):
    times_ms = [0, 40, 80, 900, 940, 3000]
    video = VideoFile(film(tmp_path / "a.mkv", SIXTY[:6], times_ms=times_ms))
    assert [round(1000 * frame.time_s) for frame in video.frames()] == times_ms


def test_5_hz_of_ntsc_video_is_every_sixth_frame(tmp_path):
    video = VideoFile(film(tmp_path / "a.mkv", SIXTY, fps=Fraction(30000, 1001)))
    assert [frame.number for frame in video.frames(rate_hz=5)] == list(range(0, 60, 6))


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_frame_can_be_found_again(tmp_path, name):
    video = VideoFile(film(tmp_path / name, SIXTY, fps=2))
    places = [FramePlace(number, number / 2) for number in (3, 4, 27, 59)]
    assert [number_of(image) for image in video.images_at(places)] == [3, 4, 27, 59]
    rest = [(frame.number, frame.time_s) for frame in video.frames(start=places[2])]
    assert rest == [(n, n / 2) for n in range(27, 60)]
    assert video.damage is None


@pytest.mark.parametrize(
    ("anticlockwise_deg", "shape", "corner"),
    [(90, (64, 48), (-2, 1)), (-90, (64, 48), (1, -2)), (180, (48, 64), (-2, -2))],
)
def test_phone_video_is_turned_upright(tmp_path, anticlockwise_deg, shape, corner):
    def turn(stream):
        stream.set_display_rotation(anticlockwise_deg)

    video = VideoFile(film(tmp_path / "a.mov", SIXTY[:2], prepare=turn))
    image = next(video.frames()).image
    assert image.shape[:2] == (video.height, video.width) == shape
    assert image[corner].tolist() == pytest.approx((255, 0, 0), abs=12)


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    video = VideoFile(film(tmp_path / "a.mp4", SIXTY[:2], prepare=widen))
    assert next(video.frames()).image.shape == (48, 96, 3)


@pytest.mark.parametrize("pixels", ["gray", "gray16le", "yuv420p10le", "bgra"])
def test_any_kind_of_pixel_becomes_8_bit_colour(tmp_path, pixels):
    video = VideoFile(film(tmp_path / "a.mkv", [SIXTY[30]], codec="ffv1", pixels=pixels))
    image = next(video.frames()).image
    assert (image.shape, image.dtype, number_of(image)) == ((48, 64, 3), np.uint8, 30)


def test_a_colour_space_that_cannot_be_converted_is_that_files_problem(tmp_path):
    def tag(stream):
        stream.codec_context.colorspace = ICTCP

    video = VideoFile(film(tmp_path / "a.mkv", SIXTY[:1], codec="ffv1", prepare=tag))
    with pytest.raises(InputError, match=r"a\.mkv: its colour space"):
        next(video.frames())


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_truncated_video_is_read_up_to_the_cut_and_says_so(tmp_path, name):
    video = VideoFile(cut(film(tmp_path / name, NOISE), 0.5))
    assert 22 <= len(list(video.frames())) <= 32
    assert video.damage.startswith("truncated")
    assert video.damage.endswith("of 6.0 s")


def test_a_cut_stream_that_states_no_length_still_says_so(tmp_path):
    video = VideoFile(cut(film(tmp_path / "a.ts", NOISE), 0.5))
    assert 22 <= len(list(video.frames())) <= 32
    assert "truncated" in video.damage


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("dive notes\n" * 200, "not a video"),
        ("ffconcat version 1.0\nfile real.mp4\n", "not a video"),
        ("#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\nreal.mp4\n#EXT-X-ENDLIST\n", "not a video"),
    ],
)
def test_text_and_playlists_are_not_video(tmp_path, content, message):
    film(tmp_path / "real.mp4", SIXTY[:2])
    (tmp_path / "a.mp4").write_text(content)
    with pytest.raises(InputError, match=f"a.mp4: {message}"):
        VideoFile(tmp_path / "a.mp4")


def test_a_video_past_the_size_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="8200 x 16 is larger than the limit of 8192"):
        VideoFile(film(tmp_path / "a.mp4", [numbered(0, 8200, 16)]))


def test_written_video_is_h264_that_a_browser_can_start_at_once(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", fps=5) as writer:
        for number, size in enumerate([(65, 49), (65, 49), (30, 60)]):
            writer.write(numbered(10 * number, *size))
    with av.open(tmp_path / "a.mp4") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    content = (tmp_path / "a.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    frames = list(VideoFile(tmp_path / "a.mp4").frames())
    assert [(f.time_s, number_of(f.image)) for f in frames] == [(0, 0), (0.2, 10), (0.4, 20)]
    assert frames[0].image[2, 2].tolist() == pytest.approx((255, 0, 0), abs=12)
