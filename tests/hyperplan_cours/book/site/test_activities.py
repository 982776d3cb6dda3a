"""Les activités du livre construit, faites comme par un lecteur, dans Chromium et dans Firefox."""

import json
import threading
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from project import ROOT

from hyperplan_cours.book.build import runtime
from hyperplan_cours.book.sources import notebooks
from hyperplan_cours.exercises import proofs, values
from hyperplan_cours.exercises.notebook import find
from hyperplan_cours.exercises.sheet import CODE, GRID, VALUE, read_sheet, task_of

SHEETS = {path.stem: sheet for path in notebooks(ROOT) if (sheet := read_sheet(path))}
PAGE = "05-borne-test"
pytestmark = pytest.mark.slow
expect.set_options(timeout=120_000)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.asked.append(self.path)


@pytest.fixture(scope="module")
def server(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site)) as served:
        served.asked, served.address = [], f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, daemon=True).start()
        yield served
        served.shutdown()


@contextmanager
def reading(engine, server, **options):
    context, problems = engine.new_context(**options), []
    page = context.new_page()
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: problems.append(str(error)))
    local = (server.address, "data:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(local) or problems.append(sent.url))
    server.asked.clear()
    page.goto(f"{server.address}/chapters/{PAGE}.html")
    yield page
    context.close()
    assert problems == []


@pytest.fixture(params=["browser", "firefox"])
def page(request, driver, server):
    with reading(request.getfixturevalue(request.param), server) as opened:
        yield opened


def press(box, name):
    box.locator(f"button:text-is('{name}'):visible").click()


def only_activities(page):
    """test_site.py examine déjà le reste de la page."""
    page.eval_on_selector("article", "a => a.replaceChildren(...a.querySelectorAll('.activity'))")
    return page


def trials(activity):
    """Des réponses, et pour chacune : est-elle juste, et quelle explication doit-elle montrer ?"""
    if activity.kind == VALUE:
        right, *wrong = values.targets(activity)[: 1 + len(activity.items)]
        yield values.written(right.values, activity), True, None
        for target in (target for target in wrong if len(target.values) == len(right.values)):
            yield values.written(target.values, activity), False, target.item
        return
    lines = proofs.lines(activity)
    steps = [rank for rank, line in enumerate(lines) if line.role == "step"]
    yield steps if activity.kind == GRID else proofs.solution(activity), True, None
    for rank, line in enumerate(lines):
        if line.role == "route":
            yield [rank, *(step for step in steps if step not in line.links)], True, None
        elif (line.role == "false") != (activity.kind == "faille"):
            yield [rank], False, rank


# Les blocs de chaque page sont animés hors d'elle : composer tout le livre prendrait des minutes.
ANSWER_ALL = """async chapters => {
    const [{Frame}, {askValue}, {askGrid, askFlaw, askOrder}] = await Promise.all(
        ["frame", "value", "proofs"].map(name => import(`#site/${name}.js`)));
    const ask = {valeur: askValue, grille: askGrid, faille: askFlaw, ordre: askOrder}, faults = [];
    for (const [name, activities] of Object.entries(chapters)) {
        const text = await (await fetch(`${name}.html`)).text();
        const source = new DOMParser().parseFromString(text, "text/html");
        for (const [anchor, trials] of Object.entries(activities)) {
            for (const [answer, passed, why] of trials) {
                localStorage.clear();
                const box = document.importNode(source.getElementById(anchor), true);
                document.body.replaceChildren(box);
                const frame = new Frame(box);
                ask[frame.data.kind](frame);
                if (typeof answer === "string") box.querySelector("input").value = answer;
                else for (const rank of answer) {
                    box.querySelector(`.item-${rank}`).parentElement
                        .querySelector("input, .add").click();
                }
                box.querySelector(".main").click();
                const explained = why === null || frame.verdict.querySelector(`.why-${why}`);
                const judged = box.dataset.state === (passed ? "passed" : "failed");
                if (!judged || !explained || !source.getElementById(frame.data.section)) {
                    faults.push([anchor, answer, frame.verdict.textContent]);
                }
            }
        }
    }
    return faults;
}"""
RUN_ALL = """async trials => {
    const {Python} = await import("#site/python.js");
    const python = await Python.of(new URL("..", location.href)), results = [];
    for (const [task, source] of trials) results.push(await python.run(task, source, true));
    python.stop();
    return results.map(({passed, mistake, text}) => passed ? "" : mistake || text);
}"""


@pytest.fixture
def python(site, require):
    require(json.loads((site / "python/manifest.json").read_text()), "Il faut npm pour ce test.")


def test_every_answer_of_the_book_gets_its_verdict(browser, server, python):
    trials_of = {
        name: {a.anchor: list(trials(a)) for a in sheet if a.kind != CODE}
        for name, sheet in SHEETS.items()
    }
    programs, named = [], []
    for task in (task_of(a) for sheet in SHEETS.values() for a in sheet if a.kind == CODE):
        sources = [task.solution, *(task.mistaken(*mistake[2:]) for mistake in task.mistakes)]
        programs += [(json.dumps(asdict(task)), source) for source in sources]
        named += ["", *(mistake[0] for mistake in task.mistakes)]
    with reading(browser, server) as page:
        assert page.evaluate(ANSWER_ALL, trials_of) == []
        assert page.evaluate(RUN_ALL, programs) == named


def test_a_student_does_a_chapter(page, server, python, serious_findings):
    value, order = page.locator("#a-ex-test-trois-taille"), page.locator("#a-preuve-borne-test")
    for typed, said in (("3 000", "règle de trois"), ("ln(", "incomplète"), ("2995", "Juste")):
        value.locator("input").fill(typed)
        page.keyboard.press("Enter")
        expect(value.locator(".verdict")).to_contain_text(said)

    *steps, last = proofs.solution(find("preuve-borne-test"))
    for rank in [*steps[:-1], last, steps[-1]]:
        order.locator(f"li:has(.item-{rank}) .add").press("Enter")
    press(order, "Vérifier")
    expect(order.locator(".verdict")).to_contain_text("pas encore établi")
    order.locator(f"li:has(.item-{last}) button:text-is('↓')").press("Enter")
    press(order, "Vérifier")
    expect(order).to_have_attribute("data-state", "passed")

    code = page.locator("#a-queue-binomiale")
    assert [path for path in server.asked if "/python/" in path] == ["/python/manifest.json"]
    press(code, "Écrire le code ici")
    expect(code.locator("progress")).to_be_visible()
    page.keyboard.type("while True: print(k)")
    page.keyboard.press("Shift+Enter")
    expect(code.locator("progress")).to_be_hidden()
    press(code, "Arrêter")
    expect(code.locator(".verdict")).to_contain_text("Arrêté")
    press(code, "Recommencer")
    code.locator(".cm-content").press("Control+End")
    for key in ("ArrowUp", "End", "Shift+Home"):
        page.keyboard.press(key)
    page.keyboard.type("return comb(n, k) * r**k * (1 - r)**(n - k)")
    press(code, "Vérifier")
    expect(code.locator(".verdict pre")).to_contain_text("Attendu")
    code.locator(".verdict summary").click()
    expect(code.locator(".verdict details p")).to_contain_text("un seul terme")
    code.locator(".cm-content").press("Escape")
    page.keyboard.press("Tab")
    expect(code.locator(".main")).to_be_focused()
    page.locator("#a-ex-test-trois-preuve summary").click()
    assert serious_findings(only_activities(page)) == []

    page.reload()
    expect(value.locator("input")).to_have_value("2995")
    expect(order.locator(".built li")).to_have_count(len(steps) + 1)
    expect(code).to_have_attribute("data-state", "failed")
    press(code, "Reprendre mon code")
    expect(code.locator(".cm-content")).to_contain_text("return comb(n, k)")


def test_on_a_phone_and_in_a_second_tab(browser, server, serious_findings):
    phone = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "color_scheme": "dark"}
    with reading(browser, server, **phone) as page:
        other = page.context.new_page()
        other.goto(page.url)
        order = page.locator("#a-preuve-borne-test")
        for rank in proofs.solution(find("preuve-borne-test")):
            order.locator(f"li:has(.item-{rank}) .add").tap()
        order.locator(".main").tap()
        expect(other.locator("#a-preuve-borne-test")).to_have_attribute("data-state", "passed")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert serious_findings(only_activities(page)) == []


@pytest.mark.parametrize("engine", ["browser", "firefox"])
def test_from_a_file_values_work_and_code_points_to_the_notebook(engine, request, site, visit):
    page = visit(site / f"chapters/{PAGE}.html", using=request.getfixturevalue(engine))
    expect(page.locator("#a-queue-binomiale .bar")).to_contain_text("Télécharger le carnet")
    value = page.locator("#a-ex-test-hoeffding-perte")
    value.locator("input").fill("√(ln 20 / 2000) ; 0,003")
    press(value, "Vérifier")
    expect(value).to_have_attribute("data-state", "passed")
    if engine == "browser":  # Playwright ne sait pas glisser-déposer dans Firefox
        order = page.locator("#a-preuve-borne-test")
        order.locator(".pool li").last.drag_to(order.locator(".built"))
        expect(order.locator(".built li")).to_have_count(1)


def test_without_npm_the_site_says_that_it_has_no_python(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "npm est introuvable" in runtime.write_runtime(tmp_path)
    assert json.loads((tmp_path / "python/manifest.json").read_text()) is None
