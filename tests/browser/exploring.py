"""Working the pages' controls as a user would."""

import pandas as pd
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.browser.driving import settle


def press(page, label):
    page.get_by_test_id("stMain").get_by_text(label, exact=True).first.click()
    settle(page)


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).press("Enter")
    settle(page)


def in_list(box, act, typed=None):
    """Open the list under `box` and `act` on its options. A late scroll closes it: then reopen."""
    for attempts_left in range(8, -1, -1):
        box.hover()
        settle(box.page)
        box.click()
        if typed:
            box.press("Control+a")
            box.press_sequentially(typed)
        try:
            return act()
        except PlaywrightTimeout:
            if not attempts_left:
                raise
            box.page.keyboard.press("Escape")


def choose(box, option, typed=None):
    entry = box.page.get_by_role("option", name=option, exact=True)
    in_list(box, lambda: entry.click(timeout=10_000), typed)
    settle(box.page)


def pick(page, label, option):
    choose(page.get_by_role("combobox", name=label), option)


def options_of(page, label):
    def read():
        page.get_by_role("option").first.wait_for(timeout=10_000)
        return page.get_by_role("option").all_inner_texts()

    options = in_list(page.get_by_role("combobox", name=label), read)
    page.keyboard.press("Escape")
    return options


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
    (left, right), (bottom, top) = view_of(page)
    return [
        (
            box["x"] + box["width"] * (float(x) - left) / (right - left),
            box["y"] + box["height"] * (top - float(y)) / (top - bottom),
        )
        for x, y in places
    ]


def drag(page, places):
    pixels = on_screen(page, *places)
    page.mouse.move(*pixels[0])
    page.mouse.down()
    for pixel in pixels[1:]:
        page.mouse.move(*pixel)
        page.wait_for_timeout(60)
    page.mouse.up()


def lasso(page, corners):
    drag(page, [*corners, corners[0]])
    expect(page.get_by_text("in the outlined region")).to_be_visible()
    settle(page)


def view_of(page):
    """[[left, right], [bottom, top]] of the page's first figure."""
    return page.locator(".js-plotly-plot:has(.nsewdrag)").first.evaluate(
        "plot => [plot._fullLayout.xaxis.range, plot._fullLayout.yaxis.range]"
    )


def click_card(page, nth):
    card = page.locator(".treemaplayer .slice").nth(nth)
    card.click()
    expect(page.get_by_text("in the outlined region")).to_be_visible()
    settle(page)
