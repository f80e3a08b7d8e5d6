import pytest

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.media import find_media


def lay_out(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("x")


def test_a_folder_gives_its_footage_in_the_order_filmed_and_nothing_else(tmp_path):
    gopro = ["GX010042.MP4", "GX020042.MP4", "GX010043.MP4"]
    footage = ["dive2.MP4", "dive10.264", *gopro, "pen/a.JPG"]
    strays = ["notes.txt", "._dive2.MP4", "Thumbs.db", ".cache/b.jpg", "GL010042.LRV"]
    strays += ["GX010042.THM", "@eaDir/dive2.MP4/SYNOPHOTO_THUMB_M.jpg", "#recycle/dive1.mp4"]
    lay_out(tmp_path, *footage, *strays, "old/summary.json", "old/report.html", "old/annotated.mp4")
    (tmp_path / "pen" / "loop").symlink_to(tmp_path)
    found = find_media([tmp_path])
    assert [media.name for media in found] == footage
    assert [media.is_video for media in found] == [True] * 5 + [False]


def test_files_of_one_name_are_told_apart_and_none_is_taken_twice(tmp_path):
    lay_out(tmp_path, "north/1.mp4", "south/1.mp4")
    inputs = [tmp_path / "north", tmp_path / "south/1.mp4", tmp_path / "south/../north/1.mp4"]
    assert [media.name for media in find_media(inputs)] == ["north/1.mp4", "south/1.mp4"]


def test_a_folder_without_footage_is_refused(tmp_path):
    lay_out(tmp_path, "notes.txt")
    with pytest.raises(InputError, match="holds no videos or pictures"):
        find_media([tmp_path])
