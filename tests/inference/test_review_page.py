"""The review page, in Chromium, opened from its folder with no server."""

import shutil
from dataclasses import replace

import pytest

from mmvcod.data.footage import FrameChoice
from mmvcod.inference.model_source import ModelSource
from mmvcod.inference.prediction import Prediction
from mmvcod.inference.report.page import write_page
from tests.cards import animal, table, write_burst, write_clip

pytestmark = pytest.mark.slow
MARKUP = '<img src=x onerror="document.title=1"><!--<script>#?%'


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


@pytest.fixture(scope="module")
def card(mirror, tmp_path_factory):
    root = tmp_path_factory.mktemp("page")
    write_burst(root / "card/=north", [None, None], "2022-06-01T05:00:00")
    mirror(root / "card", root / "out")  # so the overlay has copied and new frames
    write_burst(root / "card/=north", [20, 30, 40], "2022-06-02T05:00:00", 3)
    write_clip(root / f"card/a</script>/{MARKUP}.mp4", [animal(9) + 25] * 8)
    job = Prediction(ModelSource(lambda: mirror), root / "out", FrameChoice())
    return job.run([root / "card"], print)


def names(page):
    return page.locator(".row div span").all_text_contents()


def test_events_are_filtered_marked_and_saved(card, page, tmp_path):
    video, burst, empty = (
        f"a</script>/{MARKUP}.mp4",
        *(f"=north/IMG_000{n}.JPG" for n in (3, 1)),
    )
    page.goto((card.out / "index.html").as_uri())
    assert names(page) == [video, burst]
    assert page.title() == "Sightings to review"
    page.wait_for_function("frame.naturalWidth == 112 && crop.naturalWidth == 480")
    page.wait_for_function("Math.abs(video.duration - 0.32) < 0.01")

    page.keyboard.press("a")
    assert page.text_content("#name") == burst
    assert "2022-06-02 05:00:00" in page.text_content("#facts")
    page.wait_for_function("video.duration == 5 && video.currentTime == 2")
    page.keyboard.press(" ")
    page.wait_for_function("video.currentTime > 3")
    page.wait_for_function(
        "video.currentTime >= 2 && video.currentTime < 3"
    )  # it loops

    page.fill("#threshold", "0")
    assert names(page) == [video, burst, empty]
    page.select_option("#camera", "=north")
    assert names(page) == [burst, empty]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("E")

    page.reload()  # the marks outlast it
    page.get_by_text("1 marked").wait_for()
    with page.expect_download() as saving:
        page.click("#save")
    marks = {row["event"]: row["mark"] for row in table(saving.value.path())}
    assert marks == {video: "animal", f"'{burst}": "", f"'{empty}": "empty"}


def test_an_earlier_page_still_finds_its_pictures(card, mirror, page, tmp_path):
    out = shutil.copytree(card.out, tmp_path / "out")
    mirror(write_clip(tmp_path / "other.mp4", [animal(None)]), out)
    page.goto((out / "earlier/1/index.html").as_uri())
    page.wait_for_function("crop.naturalWidth == 480")
    page.goto((out / "index.html").as_uri())
    assert page.is_visible("#nothing")


def test_5000_events_put_only_a_screenful_on_the_page(card, page):
    first = card.events[0]
    events = [
        replace(
            first, files=[replace(first.files[0], name=str(n))], confidence=n / 5000
        )
        for n in range(5000)
    ]
    write_page(card.out / "many.html", replace(card, events=events))
    page.goto((card.out / "many.html").as_uri())
    page.fill("#threshold", "0")
    assert page.text_content("#count").startswith("5000 of 5000 events")
    assert names(page)[:2] == ["4999", "4998"]
    page.evaluate("list.scrollTop = list.scrollHeight")
    page.get_by_title("0", exact=True).click()
    page.keyboard.press("ArrowUp")
    assert page.text_content("#name") == "1"
    assert page.locator("*").count() < 200
