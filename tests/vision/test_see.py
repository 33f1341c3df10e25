"""`touchline see` on files as people save them."""

import json
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from tests.vision.scenes import WHITE, Scene, camera, to_yuyv
from touchline.tools.cli import main

SCENE = Scene(camera()).ball(1.2, 0.1).robot(2, -0.5)
PICTURE, FRAME = Image.fromarray(SCENE.rgb.astype(np.uint8)), to_yuyv(SCENE.rgb)
BALL = pytest.approx((130, 154), abs=2)


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(main, ["see", *arguments], catch_exceptions=False)


def see(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    (record,) = json.loads(result.stdout)["frames"]
    return record


def encoded(picture, kind="PNG", **options):
    picture.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(PICTURE.rotate(90, expand=True), "JPEG", exif=exif, quality=95)


FILES = {
    "plain.png": encoded(PICTURE),
    "PHOTO.JPG": encoded(PICTURE, "JPEG", progressive=True),
    "really a jpeg.png": encoded(PICTURE, "JPEG"),
    "print.jpg": encoded(PICTURE.convert("CMYK"), "JPEG"),
    "palette.png": encoded(PICTURE.quantize()),
    "alpha.png": encoded(PICTURE.convert("RGBA")),
    "turned.jpg": turned(),
    "odd.png": encoded(PICTURE.crop((0, 0, 319, 239))),
    "camera.yuyv": FRAME.tobytes(),
    "top_300x240.yuv": FRAME[:, :300].tobytes(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_shows_the_same_scene(name):
    Path(name).write_bytes(FILES[name])
    record = see(name)
    assert (record["ball"]["column"], record["ball"]["row"]) == BALL
    assert (record["free_rows"][2], record["free_rows"][50]) == pytest.approx((51, 116), abs=4)
    assert json.loads(Path(f"seen/{name}.json").read_text()) == record
    assert Image.open(record["overlay"]).size == (record["width"], record["height"])
    classes = np.asarray(Image.open(f"seen/{name}.classes.png"))
    assert (classes == 1).sum() == record["pixels"]["field"] > 45_000


def test_a_field_by_name_finds_its_white_posts_and_robots():
    scene = Scene(camera(0.15), length=3.8).goal(3, 0, WHITE).player(1.8, 0, (200, 30, 35))
    Image.fromarray(scene.rgb.astype(np.uint8)).save("goal.png")
    assert "post" not in run("goal.png").output
    summary = run(
        "goal.png", "--field", "SPL", *["--camera-height", "0.46", "--pitch", "8.6", "--view", "46.4", "35.5"]
    ).output
    assert (summary.count("white post"), summary.count("robot in red")) == (2, 1)
    assert "hsl-small" in run("goal.png", "--field", "hsl").output


def test_options_say_what_a_file_cannot():
    Path("dump.bin").write_bytes(FRAME[:, :200].tobytes())
    pose = ["--camera-height", "0.46", "--pitch", "14.32", "--view", "46.4", "35.5"]
    assert see("dump.bin", "--size", "200x240")["width"] == 200
    Image.merge("RGB", PICTURE.convert("YCbCr").split()).save("log.png")
    record = see("log.png", "--yuv-channels", *pose)
    assert record["ball"]["position"] == pytest.approx([1.2, 0.1], abs=0.02)
    assert record["boundary"][50] == {"end": "blocked", "position": pytest.approx([1.86, -0.45], abs=0.05)}
    Path("all.tmap").write_bytes(b"TMAP\nYUV8\n1 1 1\n\x02")
    taught = see("log.png", "--colours", "all.tmap", "--use", "everything", "--class", "2=field")
    assert set(taught["free_rows"]) == {0}


@pytest.mark.filterwarnings("error")
def test_damaged_exif_is_passed_over():
    PICTURE.save("photo.jpg")
    plain = see("photo.jpg")
    PICTURE.save("photo.jpg", exif=b"Exif\0\0II*\0\xff\xff\0\0junk")
    assert see("photo.jpg") == plain


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.png", b"", "not a PNG or JPEG"),
        ("grey.png", encoded(PICTURE.convert("L")), "all grey"),
        ("deep.png", encoded(Image.fromarray(np.asarray(PICTURE)[..., 1] * np.uint16(257))), "all grey"),
        ("clear.png", encoded(Image.new("RGBA", (64, 48), (0, 200, 0, 0))), "or transparent"),
        ("cut.png", FILES["plain.png"][:500], "truncated"),
        ("cut.jpg", FILES["PHOTO.JPG"][:1500], "truncated"),
        ("wide.png", encoded(Image.new("1", (5000, 1))), "1 to 4096"),
        ("huge.png", encoded(Image.new("1", (10_000, 10_000))), "too large"),
        ("cut.yuyv", FILES["camera.yuyv"][:-4], "give its size"),
        ("wrong_640x480.yuyv", FILES["camera.yuyv"], "not one YUYV frame of 640x480"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_named_and_the_rest_are_done(name, content, message):
    Path(name).write_bytes(content)
    PICTURE.save("zebra.png")
    result = run(".")
    assert result.exit_code == 1
    assert name in result.stderr and message in result.stderr
    assert "zebra.png: " in result.stdout


def test_results_neither_collide_nor_become_inputs():
    Path("lower").mkdir()
    for name in ("a.png", "a.jpg", "lower/a.png"):
        PICTURE.save(name)
    Path("._a.png").write_text("a Mac's notes")
    for _ in range(2):
        frames = json.loads(run(".", "--out", ".", "--json").stdout)["frames"]
        assert len({frame["overlay"] for frame in frames}) == len(frames) == 3


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_overwritten(link):
    Path("a.png").write_bytes(FILES["plain.png"])
    link(Path("a.png.overlay.png"), "a.png")
    result = run("a.png", "--out", ".")
    assert (result.exit_code, "would replace an input" in result.stderr) == (1, True)
    assert Path("a.png").read_bytes() == FILES["plain.png"]


@pytest.mark.parametrize(
    "options",
    [
        "--size big",
        "--pitch 10",
        "--pitch nan --camera-height 1",
        "--swap-uv",
        "--class orange",
        "missing.png",
    ],
)
def test_wrong_usage(options):
    PICTURE.save("a.png")
    assert run("a.png", *options.split()).exit_code == 2


@pytest.mark.parametrize(("box", "lost"), [("0:255,0:110,160:255", False), ("0:40,0:110,160:255", True)])
def test_a_table_that_loses_the_ball_is_reported(box, lost):
    PICTURE.save("a.png")
    Path("colors.txt").write_text(f"[Thresholds]\n({box})")
    result = run("a.png", "--colours", "colors.txt", "--class", "1=orange")
    assert ("ball at" in result.stdout, "only without the table" in result.stderr) == (not lost, lost)


def test_an_empty_folder_is_an_error():
    assert "holds no .png" in run(".").stderr
