"""Tables are whole on paper and on a phone."""

import fourfold as ff

# Text that a reader cannot see, that runs into the next cell, or whose figure is broken over two lines.
_DAMAGED = """() => {
  const damaged = [];
  for (const cell of document.querySelectorAll("th, td")) {
    const room = cell.closest(".scroll").getBoundingClientRect(), own = cell.getBoundingClientRect();
    const right = Math.min(room.right, own.right, document.documentElement.clientWidth) + 1;
    const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), range = document.createRange();
    while (texts.nextNode()) {
      for (const word of texts.currentNode.data.matchAll(/\\S+/g)) {
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        const boxes = [...range.getClientRects()].filter((box) => box.width);
        const isBroken = /^[\\d.,%]+$/.test(word[0]) && boxes.length > 1 && !cell.closest("#audit");
        if (isBroken || boxes.some((box) => box.right > right || box.left < own.left - 1)) damaged.push(word[0]);
      }
    }
  }
  return damaged;
}"""


def assert_whole(page, on_paper):
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(_DAMAGED) == []
    assert on_paper(page).evaluate(_DAMAGED) == []


def test_three_compared_scores(opened, on_paper, wdbc):
    scores = {"score": ["prob", "mean_radius", "mean_texture"], "threshold": [0.5, 15, 19], "resamples": 200}
    page = opened(ff.compare("diagnosis", prevalence=0.03, lang="en", **scores, **wdbc), width=360)
    assert page.locator("[data-count=total]").all_inner_texts() == ["100,000"] * 3
    assert_whole(page, on_paper)


def test_many_prevalences(opened, on_paper):
    prevalences = [each / 100 for each in range(1, 13)]
    assert_whole(opened(ff.evaluate(tp=31, fn=19, fp=1, tn=49, prevalence=prevalences, lang="ja"), width=360), on_paper)


def test_the_glossary(opened, on_paper):
    assert_whole(opened(ff.explain(lang="ja"), width=360), on_paper)
