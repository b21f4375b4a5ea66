"""Working the map and the subgroup controls as a user would."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import settle


def press(page, label):
    page.get_by_test_id("stMain").get_by_text(label, exact=True).first.click()
    settle(page)


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).press("Enter")
    settle(page)


def open_list(page, label):
    box = page.get_by_role("combobox", name=label)
    box.hover()
    settle(page)  # a scroll that is still on its way would close the list again
    box.click()


def options_of(page, label):
    open_list(page, label)
    expect(page.get_by_role("option").first).to_be_visible()
    options = page.get_by_role("option").all_inner_texts()
    page.keyboard.press("Escape")
    return options


def pick(page, label, option):
    open_list(page, label)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def downloaded(page, label="Download as CSV", nth=0):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).locator("visible=true").nth(nth).click()
    return pd.read_csv(download.value.path())


def on_screen(page, *places):
    """The pixels of places on the page's first figure."""
    plot = page.locator(".js-plotly-plot").first
    area = plot.locator(".nsewdrag").last
    area.hover(trial=True)  # waits until the figure is drawn, in view and still
    box = area.bounding_box()
    (left, right), (bottom, top) = plot.evaluate(
        "plot => [plot._fullLayout.xaxis.range, plot._fullLayout.yaxis.range]"
    )
    return [
        (
            box["x"] + box["width"] * (float(x) - left) / (right - left),
            box["y"] + box["height"] * (top - float(y)) / (top - bottom),
        )
        for x, y in places
    ]


def lasso(page, corners):
    pixels = on_screen(page, *corners)
    page.mouse.move(*pixels[0])
    page.mouse.down()
    for pixel in [*pixels[1:], pixels[0]]:
        page.mouse.move(*pixel)
        page.wait_for_timeout(60)
    page.mouse.up()
    expect(page.get_by_text("in the outlined region")).to_be_visible()
    settle(page)
