"""Readers for the tests of pages."""

import json
import re
from pathlib import Path

PHONE, DESKTOP = (360, 640), (1366, 768)
LANDSCAPE, ZOOMED, LAPTOP, PROJECTOR = (667, 375), (683, 330), (1280, 800), (1920, 1080)
HOSTILE = '</title></script>"><img src=x onerror=boom()>$script'

# What the screen holds after each press of Next, to the end or the first open question.
_TOUR = """(most) => {
  const box = (element) => element.getBoundingClientRect().toJSON();
  const sights = [];
  do {
    const texts = [...document.querySelectorAll("svg:not([hidden]) text")];
    const lit = document.querySelector("svg:not([hidden]) .node.lit");
    sights.push({
      controls: [...document.querySelectorAll("nav button, #slider")].map(box),
      panel: box(document.querySelector("#panel")),
      stage: box(document.querySelector("#stage")),
      lit: lit && box(lit),
      width: document.documentElement.scrollWidth,
      text: Math.min(...texts.map((text) => {
        const {a, b} = text.getScreenCTM();
        return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
      })),
    });
    if (document.querySelector("#next").ariaDisabled === "true") break;
    document.querySelector("#next").click();
  } while (sights.length < most);
  return sights;
}"""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.text_content("#caption")


def picture(page):
    return page.locator("#stage svg:not([hidden]) text").all_text_contents()


def is_in_view(page, selector):
    """Whether all of it is on the screen, and nothing covers its first or its last line."""
    return page.locator(selector).first.evaluate("""(element) => {
      const boxes = [...element.getClientRects()];
      const [first, last] = [boxes[0], boxes.at(-1)];
      const isSeen = (x, y) => element.contains(document.elementFromPoint(x, y));
      const corners = [[first.left + 4, first.top + 4], [last.left + 4, last.bottom - 4]];
      return first.height > 8 && corners.every(([x, y]) => isSeen(x, y));
    }""")


def deck_in(path):
    data = re.search(r'type="application/json">(.*?)</script>', Path(path).read_text("utf-8"))
    return json.loads(data[1])


def assert_easy_to_use(page, size, most=120):
    """Readable text, controls that stay put, a small panel, and a view that follows the step."""
    sights = page.evaluate(_TOUR, most)
    assert len(sights) > 3
    for sight in sights:
        assert sight["controls"] == sights[0]["controls"]
        assert sight["panel"]["height"] <= size[1] / 3
        assert sight["width"] <= size[0]
        assert sight["text"] >= 12
        if lit := sight["lit"]:
            stage = sight["stage"]
            assert stage["left"] < lit["x"] + lit["width"] / 2 < stage["right"]
            assert stage["top"] < lit["y"] + lit["height"] / 2 < min(stage["bottom"], size[1])
