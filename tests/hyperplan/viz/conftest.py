"""Le banc d'essai des laboratoires : une page qui ne contient qu'eux."""

import numpy as np
import pytest

HEAD = """<!doctype html><html lang="fr"><meta charset="utf-8"><title>Essai</title>
<meta name="viewport" content="width=device-width"><body style="min-height: 300vh"><article>"""
SETTLED = """async () => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return document.querySelector(".lab").state;
}"""
CLICK = "buttons => buttons.forEach(button => button.click())"


class Bench:
    def __init__(self, page):
        self.page = page
        self.state()

    def state(self):
        return self.page.evaluate(SETTLED)

    def dial(self, name):
        self.state()
        text = self.page.locator(f"dt:text-is('{name}') + dd").inner_text()
        return float(text.split()[0].replace(",", ".").replace("−", "-").replace("∞", "inf"))

    def sentence(self):
        self.state()
        return self.page.get_by_role("status").inner_text()

    def answer(self):
        """Le choix que le laboratoire donne pour juste, une fois le pari pris."""
        self.click("Réponse")
        return self.page.locator("[data-mark='✓']").inner_text().replace("\u00a0", " ")

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def press(self, slider, *keys):
        for key in keys:
            self.page.get_by_role("slider", name=slider).press(key)

    def center(self, selector, index):
        self.state()
        box = self.page.locator(selector).nth(index).bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def point(self, index):
        return self.center(".lab-plane .example", index)


@pytest.fixture
def bench(visit, tmp_path):
    def open_lab(*labs, width=800, decline=True, **options):
        path = tmp_path / "lab.html"
        path.write_text(HEAD + "".join(lab.html() for lab in labs), "utf-8")
        lab = Bench(visit(path, viewport={"width": width, "height": 900}, **options))
        if decline:
            lab.page.get_by_role("button", name="Je ne sais pas").evaluate_all(CLICK)
        return lab

    return open_lab
