"""Make the README's animation: a new project in the running app, labelled with real key presses."""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

import tagger
from benchmarks.browsing import add_sentences, chromium, new_site, signed_in
from benchmarks.installation import settled
from benchmarks.keys import correct

ROOT = Path(__file__).parents[1]
SHOWN = {1: "You label the first sentences"} | dict.fromkeys(
    range(51, 56), "Fifty sentences later, you only correct"
)
_CAPTION_HEIGHT = 44


def captioned(picture, caption, key):
    frame = ImageOps.expand(Image.open(BytesIO(picture)), (0, 0, 0, _CAPTION_HEIGHT), "#1f2430")
    draw, middle = ImageDraw.Draw(frame), frame.height - _CAPTION_HEIGHT / 2
    draw.text((20, middle), caption, "white", font_size=20, anchor="lm")
    draw.text((frame.width - 20, middle), f"Key: {key}", "white", font_size=20, anchor="rm")
    return frame


def main():
    demo = tagger.read(ROOT / "annotator/projects/demo_texts/english.jsonl")
    sentences, frames, durations = [one for one in demo if one.spans], [], []
    with chromium() as browser, new_site() as site, site.serving():
        add_sentences(site, "news", sentences, "--as", "text", "--labels", "PER,ORG,LOC,DATE")
        api = site.client("ada")
        page = signed_in(browser, site, viewport={"width": 1100, "height": 540})
        settled(api, "news")
        page.goto(f"{site.address}/projects/news/label")

        def film(number, key):
            if number in SHOWN:
                frames.append(captioned(page.screenshot(), SHOWN[number], key))
                durations.append(1800 if key == "Enter" else 450)

        list(correct(page, api, {one.text: one.spans for one in sentences}, max(SHOWN), film))
    path = ROOT / "docs" / "loop.gif"
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=durations, loop=0)


if __name__ == "__main__":
    main()
