"""Le livre construit, ouvert page par page dans Chromium ; puis son PDF."""

import io
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from PIL import Image
from project import ROOT

from hyperplan_cours.book.build.pdf import defects
from hyperplan_cours.book.build.wheel import UNKNOWN_SITE
from hyperplan_cours.book.markup import page_number
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.sources import notebooks

pytestmark = pytest.mark.site
PAGES = sorted(
    path.relative_to(ROOT).with_suffix(".html").as_posix()
    for path in [*notebooks(ROOT), *(ROOT / "chapters").rglob("*.md")]
    if path.parent.name != "exercices"
)
ENGLISH = (
    r"\b(Toggle|Show|Hide|Click|Search|Download|Copy|Proof|Theorem|Exercise|Contents|Permalink|"
    r"Link to|Parameters|Returns|Examples|Main|Previous|Next|Skip|Back to|Created|Built)\b"
)
PHONE, LAPTOP = {"width": 375, "height": 667}, {"width": 1366, "height": 768}
MAX_BYTES = 1_500_000
# Chaque aller-retour vers le navigateur coûte plus que ce qu'il mesure : un seul relève tout.
SURVEY = """async () => {
    const all = selector => [...document.querySelectorAll(selector)];
    all("img").forEach(image => image.loading = "eager");
    const opened = all("details.fold[open]").length;
    all("details.fold").forEach(fold => fold.open = true);
    for (const _ of [1, 2]) {  // les formules dévoilées chargent leurs polices, puis s'ajustent
        await document.fonts.ready;
        for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    }
    const overflows = block => block.scrollWidth > block.clientWidth + 3;
    const scrolls = block =>
        overflows(block) && /auto|scroll/.test(getComputedStyle(block).overflowX);
    // Un morceau de formule est coupé s'il sort de son bloc, ou dépasse la largeur de l'écran.
    const isCut = part => {
        let block = part.closest(".formula, .math");
        while (getComputedStyle(block).display === "inline") block = block.parentElement;
        const [box, room] = [part, block].map(node => node.getBoundingClientRect());
        return box.left < room.left - 3 || box.right > room.right + 3
            || box.width > part.closest(".pst-scrollable-table-container, article").clientWidth;
    };
    const formulas = all("article math").filter(formula => formula.checkVisibility());
    const survey = {
        opened,
        width: document.documentElement.scrollWidth,
        margin: all("article h1")[0].getBoundingClientRect().left,
        formulas: formulas.length,
        cut: formulas.filter(formula => [...formula.children].some(isCut)
            || formula.matches(".formula > *") && overflows(formula.parentElement))
            .map(formula => formula.textContent.slice(0, 60)),
        unsigned: all("article :is(div, pre):not([data-more])")
            .filter(scrolls).map(block => block.outerHTML.slice(0, 120)),
        untypeset: all(".math:not(:has(math))").length,
        labs: all(".lab").map(lab => [lab.ariaLabel, lab.querySelectorAll("svg *").length]),
        links: [...new Set([...document.links].map(link => link.href))],
        sweeps: [],
    };
    for (const input of all(".slider input")) {
        const image = input.closest(".slider").querySelector("img");
        const start = input.value, pictures = new Set();
        for (let value = 0; value <= input.max; value++) {
            input.value = value;
            input.dispatchEvent(new Event("input", {bubbles: true}));
            await image.decode();
            pictures.add(image.src);
        }
        input.value = start;
        survey.sweeps.push(pictures.size);
    }
    await Promise.allSettled(all("article img").map(image => image.decode()));
    survey.fonts = [...document.fonts].filter(font => font.status === "loaded")
        .map(font => [font.family.replaceAll('"', ""), font.weight, font.style]);
    survey.images = all("article img").map(image => [image.alt, image.naturalWidth]);

    // Les formules sont vérifiées : sans leurs milliers d'éléments, tout ce qui suit va vite.
    all("math").forEach(formula => formula.replaceWith("x"));
    // Un titre cité garde sa langue.
    all(".citation em, a[href*='bibliographie.html#']").forEach(title => title.remove());
    const names = "title aria-label alt placeholder data-tooltip data-bs-original-title".split(" ");
    const labels = all("*").flatMap(node => names.map(name => node.getAttribute(name) ?? ""));
    survey.text = [document.body.innerText, ...labels.filter(Boolean)].join("\\n");
    survey.prose = all("article :is(p, summary, h1, h2, h3)").map(e => e.innerText).join("\\n");
    return survey;
}"""
# axe examine chaque élément. Deux éléments de texte de même nature, sous des ancêtres de même
# nature, ont le même contraste et les mêmes rôles : il suffit de lui en laisser un.
THIN_OUT = """() => {
    const kind = node => node.matches("article") ? "" :
        `${kind(node.parentElement)} ${node.localName}.${node.className}`;
    const seen = new Set();
    const texts = "article :is(pre span, p, td, li):not(.lab *, summary *, label *)";
    for (const node of document.querySelectorAll(texts)) {
        if (!node.isConnected || !node.textContent.trim()) continue;
        if (node.querySelector("img, input, button")) continue;
        const contents = [...node.querySelectorAll("*")].map(e => e.localName + e.className);
        const signature = kind(node) + [...new Set(contents)].sort();
        if (seen.has(signature)) node.remove();
        seen.add(signature);
    }
    const around = "#sommaire, #plan";
    document.querySelectorAll(around).forEach(node => node.remove());
}"""


@cache
def read(path):
    return path.read_text("utf-8")


def broken(link):
    url = urlsplit(link)
    target, anchor = Path(unquote(url.path)), f'id="{unquote(url.fragment)}"'
    return url.scheme == "file" and not (
        target.exists() and (not url.fragment or anchor in read(target))
    )


def weight(path, fonts):
    """Ce que charge, sans compression ni cache, une visite qui voit toutes les images."""
    html = re.sub(r"(?s)<noscript>.*?</noscript>", "", read(path))
    cited = re.findall(r'"([./]*_(?:static|images)/[^"?]+)', html)
    files = {path, *(path.parent / name for name in cited)}
    static = next(file.parent for file in files if file.name == "modules.js")
    for family, boldness, slant in fonts:
        style = "Bold" * (boldness == "600") + "Italic" * (slant == "italic") or "Regular"
        face = f"polices/{family.removeprefix('Marges ')}-{style}"
        files.add(static / f"{'formules' if family == 'Formules' else face}.woff2")
    return sum(file.stat().st_size for file in files)


def opening(page):
    """Le cadre de la première figure d'une page, sans sa légende."""
    first = "document.querySelector('figure :is(img, .slider, .lab)')"
    return page.evaluate(f"{first}?.getBoundingClientRect().toJSON()")


@pytest.mark.parametrize("name", PAGES)
def test_page(site, visit, serious_findings, name):
    page = visit(site / name, viewport=LAPTOP)
    page.wait_for_selector("html[data-fitted]", state="attached")
    on_laptop = opening(page)
    page.set_viewport_size(PHONE)
    if page_number(name).isdigit() or "introduction" in name:  # l'idée est sur le premier écran
        assert on_laptop["bottom"] <= LAPTOP["height"]
        assert opening(page)["top"] <= PHONE["height"] - 60
    seen = page.evaluate(SURVEY)
    loaded = weight(site / name, seen["fonts"])
    print(f"{loaded / 1e6:.2f} Mo")  # avec pytest -rP

    assert loaded < MAX_BYTES
    assert seen["opened"] == seen["untypeset"] == 0
    assert seen["sweeps"] or seen["labs"] or not (ROOT / name).with_suffix(".ipynb").exists()
    assert all(pictures >= 2 for pictures in seen["sweeps"])
    assert all(len(label) > 45 and shapes > 20 for label, shapes in seen["labs"])
    assert all(len(alt) > 30 and width > 0 for alt, width in seen["images"])
    assert seen["width"] <= PHONE["width"] and seen["margin"] >= 8
    assert seen["cut"] == []
    assert seen["unsigned"] == []
    assert re.findall(ENGLISH, seen["text"]) == []
    assert re.findall(r":::|\*\*|\$|\{prf:", seen["prose"]) == []
    assert list(filter(broken, seen["links"])) == []

    page.evaluate(THIN_OUT)
    page.add_style_tag(content="* { transition: none !important; }")
    assert serious_findings(page) == []
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert serious_findings(page, runOnly=["color-contrast"]) == []


def test_a_chapter_is_read_without_its_scripts_and_stays_put_when_they_come(site, visit, browser):
    for path in site.glob("chapters/*.html"):  # rien n'attend un script pour s'afficher
        assert not re.search(r"<script[^>]* src=", read(path).partition("</article>")[0]), path
    chapter = site / "chapters/02-classificateurs.html"
    bare = browser.new_page(viewport=LAPTOP, java_script_enabled=False)
    bare.goto(chapter.as_uri())
    equipped = visit(chapter, viewport=LAPTOP)
    places = """() => [...document.querySelectorAll("h2, figure")]
        .filter(part => !document.querySelector(".activity")
            || part.compareDocumentPosition(document.querySelector(".activity")) & 4)
        .map(part => part.getBoundingClientRect().top)"""
    assert bare.evaluate(places) == pytest.approx(equipped.evaluate(places), abs=2)
    assert len(bare.evaluate(places)) > 8 and bare.locator("div.math math").first.is_visible()
    assert bare.locator(".slider img").first.is_visible()
    bare.locator("details.solution > summary").first.click()
    assert bare.locator("details.solution p").first.is_visible()
    bare.get_by_role("button", name="Sommaire").click()
    assert bare.locator("#sommaire").get_by_role("link", name="Le problème dual").is_visible()
    bare.goto((site / "chapters/04-risque.html").as_uri())
    assert bare.locator("figure:has(.lab) img").first.bounding_box()["height"] > 200
    bare.close()


def test_firefox_has_the_faces_the_laboratories_and_no_finding(
    site, visit, firefox, serious_findings
):
    page = visit(site / "chapters/05-borne-test.html", using=firefox)
    page.wait_for_selector(".lab svg", state="attached")
    assert page.evaluate("async () => (await document.fonts.load('1em \"Marges Serif\"')).length")
    page.evaluate(THIN_OUT)
    assert serious_findings(page) == []


def test_the_dark_theme_is_remembered_and_figures_follow_it(site, visit):
    page = visit(site / "chapters/02-classificateurs.html", viewport=LAPTOP)
    page.get_by_role("button", name="Thème sombre").click()
    page.reload()
    figure = page.locator("figure:not(.keep-light) img").first
    figure.scroll_into_view_if_needed()
    figure.evaluate("image => image.decode()")
    paper = Image.open(io.BytesIO(page.screenshot())).getpixel((LAPTOP["width"] - 30, 400))
    colours = Image.open(io.BytesIO(figure.screenshot())).getcolors(1 << 24)
    assert max(paper[:3]) < 40 and max(colours)[1] == pytest.approx(paper, abs=2)


def test_the_problems_that_the_practice_page_adds_fit_a_phone_too(site, visit):
    page = visit(site / "chapters/reviser.html", viewport=PHONE)
    page.wait_for_selector("html[data-fitted]", state="attached")
    page.evaluate("""async () => {
        const {cards, variantsOf} = await import("#site/bank.js");
        for (const card of cards) if (!card.anchor) await variantsOf(card);
        const texts = Object.values(practiceTexts)
            .map(([{text, parts}]) => text + parts.map(p => p.text + p.solution).join(""));
        document.querySelector(".practice-card").innerHTML = texts.join("");
    }""")
    seen = page.evaluate(SURVEY)
    assert seen["formulas"] > 10 and seen["cut"] == []
    assert seen["unsigned"] == [] and seen["width"] <= PHONE["width"]


FIRST_RESULTS = {
    "borne binomiale": "05-borne-test.html",
    "borne test": "05-borne-test.html",
    "PAC-Bayes": "06-pac-bayes.html",
    "l'astuce du noyau": "(07-noyaux|10-dual).html",
    "L’ASTUCE DU NOYAU": "(07-noyaux|10-dual).html",
    "variables de ressort": "12-ressort.html",
    "classificateur de gibbs": "06-pac-bayes.html",
    "perte charniere": "13-charniere.html",
    "rasoir d'occam": "06-pac-bayes.html",
    "binomial_tail_bound": "annexe-e.*#hyperplan.bounds.binomial_tail_bound",
    "diapositive 40": "12-ressort.html#",
    "diapo 40 svm": "12-ressort.html#",
    "vecteurs de suport": "11-kkt.html.*#def-vecteur-support",
    "chapitre 11": "11-kkt.html",
    "théorème 5.4": "05-borne-test.html#thm-borne-test",
    "« Thm 5.4. »": "05-borne-test.html#thm-borne-test",
    "annexe A": "annexe-a",
    "équation 10.3": "10-dual.html#equation-",
    "(10.3)": "10-dual.html#equation-",
    "slack variable": "annexe-b|12-ressort.html",
    "comment choisir gamma": "12-ressort.html",
}


def test_search_puts_the_right_passage_first(site, visit):
    page = visit(site / "chapters/demarrer.html")
    page.keyboard.press("/")
    page.locator(".search input").fill("théorèmes")
    results = page.locator(".search li a")
    results.first.wait_for()

    def search(query):
        page.locator(".search input").fill(query)
        return results.evaluate_all("links => links.map(link => link.href)")

    assert results.count() > 10 and search("theoreme") == search("Théorèmes")
    assert re.findall(ENGLISH, page.inner_text("body")) == []
    found = {query: search(query) for query in FIRST_RESULTS}
    assert {q: r[:1] for q, r in found.items() if not re.search(FIRST_RESULTS[q], str(r[:1]))} == {}
    assert [link for links in found.values() for link in links if broken(link)] == []
    names = Exporter(ROOT).names
    for label in ("thm-borne-test", "cor-union", "ex-test-trois", "thm-kkt"):
        assert search(names[label].lower())[0].endswith(f"#{label}")
    assert search(f"théorème {names['cor-union'].split()[1]}")[0].endswith("#cor-union")
    assert search("<img src=x> zzzz") == [] and "Aucun passage" in page.inner_text(".search")

    search("queue binomiale")
    assert "queue" in page.locator(".search li p mark").all_inner_texts()
    results.first.click()
    page.wait_for_function("CSS.highlights.get('mots')?.size > 0")


def test_the_index_leads_to_definitions(site):
    index = read(site / "chapters/annexe-g-index.html")
    assert index.count("<p>") > 150
    for term, place in [
        ("vecteur de support", "def-vecteur-support"),
        ("rasoir d’Occam", "thm-occam"),
        ("Farkas", "lem-farkas"),
        ("a priori", '[^"]*'),
    ]:
        assert re.search(rf'<p>{term}[ \xa0].*href="[^"]*#{place}"><strong>', index)


def test_the_front_page_shows_a_lab_and_lights_up_a_route(site, visit):
    page = visit(site / "chapters/introduction.html")
    assert page.locator(".lab .example").first.is_visible()
    stops = page.locator(".map nav a b")
    assert set(stops.all_inner_texts()) >= {page_number(path.stem) for path in notebooks(ROOT)}
    page.get_by_role("button", name="Certifier un classificateur").click()
    assert page.locator(".map .on-route b").all_inner_texts() == ["1", "2", "3", "4", "5", "19"]


def test_the_reference_links_to_the_line_that_defines_each_name(site):
    reference = read(site / "chapters/annexe-e-bibliotheque.html")
    pattern = r'<dt[^>]* id="hyperplan[\w.]*\.(\w+)">\n.*href="\.\./(source/[^#"]+)#(ligne-\d+)"'
    links = re.findall(pattern, reference)
    assert len(links) > 50
    for name, page, line in links:
        code = re.sub("<.*?>", "", read(site / page).partition(f'id="{line}">')[2][:2500])
        assert re.match(rf"(\s*@.*\n)*\s*(def|class) {name}\b", code), name


def test_the_reference_spells_attributes_as_they_are_typed(site):
    reference = read(site / "chapters/annexe-e-bibliotheque.html")
    assert {"dual_coef_", "alpha_, slack_"} <= set(re.findall("<strong>(.*?)</strong>", reference))
    assert "Attributes" not in reference


def test_source_pages_lead_to_one_another_and_back_to_the_book(site):
    targets = set()
    for page in (site / "source").rglob("*.html"):
        for url in re.findall(r'<a href="([^"]+)"', read(page)):
            address, _, anchor = url.partition("#")
            targets.add(((page.parent / address).resolve(), anchor))
    texts = {path: read(path) for path, _ in targets}
    assert [(path, at) for path, at in targets if at and f'id="{at}"' not in texts[path]] == []
    assert (site / "chapters/15-smo.html", "equation-eq-smo-pas") in targets
    assert re.search(
        r'href="pairs.html#ligne-\d+">.*?steps<', read(site / "source/svm/smo/solve.html")
    )


def test_a_chapter_can_be_used_on_a_phone(site, visit):
    page = visit(site / "chapters/05-borne-test.html", viewport=PHONE, reduced_motion="reduce")
    choice = page.locator(".quiz details.right").first
    assert not choice.get_by_text("Oui.").is_visible()
    choice.locator("summary").press("Enter")
    assert choice.get_by_text("Oui.").is_visible()

    figure = page.locator(".zoom").first
    figure.locator("img").click()
    assert figure.locator("img").bounding_box()["width"] > 500
    assert figure.get_attribute("data-more") == "right"

    with page.expect_download() as download:  # depuis file://, un simple lien afficherait le JSON
        page.locator(".btn-notebook").click()
    assert download.value.suggested_filename == "05-borne-test.ipynb"
    served = read(site / "carnets/05-borne-test.ipynb").replace(UNKNOWN_SITE, f"{site.as_uri()}/")
    assert read(download.value.path()) == served and "hyperplan-0-py3" in served

    page.get_by_role("button", name="Plan de la page").click()
    page.locator("#plan").get_by_role("link", name="À retenir").click()
    page.wait_for_function(
        "Math.abs(document.querySelector(':target')?.getBoundingClientRect().top) < 200"
    )
    assert not page.locator("#plan").is_visible()
    page.get_by_role("button", name="Sommaire").press("Enter")
    page.locator("#sommaire").get_by_role("link", name="PAC-Bayes").first.wait_for()


def test_exported_notebooks_number_things_as_the_site_does(site):
    pages = "".join(path.read_text("utf-8") for path in site.glob("chapters/*.html"))
    names = Exporter(ROOT).names
    assert len(names) > 100
    for label, name in names.items():
        shown = re.search(
            rf'id="(?:equation-)?{label}">.*?(?:number">|eqno">\()(.*?) ?[<)]', pages, re.S
        )
        assert shown[1] == name, label


def test_the_download_button_serves_plain_notebooks_and_no_master(site):
    for path in notebooks(ROOT):
        assert ":::" not in (site / "carnets" / path.name).read_text("utf-8")
    handouts = list(site.glob("_downloads/*/devoir-*.ipynb"))
    assert len(handouts) == 5
    for path in handouts:
        installation, *cells = nbformat.read(path, 4).cells
        assert (site / re.search(r"hyperplan-\S+\.whl", installation.source)[0]).exists()
        assert path.with_suffix(".ipynb.js").exists()
        original = nbformat.read(ROOT / "chapters/devoirs" / path.name, 4).cells
        assert cells == [cell for cell in original if cell.id != installation.id]


def test_pdf(site, require):
    pdf = site.parent / "livre.pdf"
    log = site.parent / ".hyperplan/pdf/latex/livre.log"
    require(
        pdf.exists() and log.exists() and shutil.which("pdftotext"),
        "Sans « make pdf » et pdftotext, le test du PDF est laissé de côté.",
    )
    text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, check=True).stdout.decode()
    text, cut = re.subn(r"\nBibliographie\n\[1\]\s.*?\fAnnexe G", "", text, flags=re.DOTALL)
    assert cut == 1  # les titres cités, qui restent dans leur langue, sont bien à l'annexe F
    assert re.findall(ENGLISH + r"|Chapter|continued|VBox|<Figure|[ (]\?\?", text) == []
    words = " ".join(text.split())
    assert "PAC-Bayes" in words and "PAC\u2010Bayes" not in words  # une recherche le trouve
    pages = "".join(map(read, site.glob("chapters/*.html")))
    sliders, labs = pages.count('<div class="slider">'), pages.count('<div class="lab"')
    assert words.count("Position du curseur (") == sliders
    assert words.count("Image fixe d’un laboratoire") == labs >= 4
    assert sliders + labs >= len(notebooks(ROOT))
    assert [n for n in Exporter(ROOT).names.values() if " " in n and n not in words] == []
    assert defects(log.read_text("utf-8", errors="replace")) == []
