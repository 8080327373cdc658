"""The report in a browser."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from facevoice.report.page import render_page
from facevoice.report.section import open_section


@pytest.mark.parametrize("width", [1280, 375])
def test_it_opens_offline_without_errors_and_fits_the_screen(demo, width):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH")
    address = (demo / "results/demo/report.html").as_uri()
    requests, errors = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(address)
        assert "synthetic" in page.inner_text("header")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        drawn = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
    assert len(drawn) > 10 and all(drawn)
    assert not errors
    assert len([url for url in requests if not url.startswith("data:")]) == 1


def test_every_figure_is_also_a_pdf_with_its_numbers(demo):
    pictures = list((demo / "results/demo").rglob("*.png"))
    assert len(pictures) > 10
    for picture in pictures:
        assert picture.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert len(pd.read_csv(picture.with_suffix(".csv")))


def test_a_label_stays_text(tmp_path):
    with open_section(tmp_path) as section:
        section.findings.append("<script>alert(1)</script>")
        section.add_table("labels", pd.DataFrame({"@a": ["=1+1", "<img>", "-1.5"]}), "Labels.")
    about = {"synthetic": False, "command": "", "commit": None, "versions": {"facevoice": "0"}}
    about |= {"seeds": [0], "changed_settings": [], "input_digests": {}}
    page = render_page({"ltc": tmp_path}, about)
    assert "<script>" not in page and "<img>" not in page and "&lt;img&gt;" in page
    assert (tmp_path / "labels.csv").read_text() == "'@a\n'=1+1\n<img>\n-1.5\n"
