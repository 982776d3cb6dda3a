import os
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
# Sinon, chaque page ouverte fait dessiner une barre d'adresse que personne ne voit : une seconde.
UNUSED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,"
    # Cette liste remplace celle de Playwright, dont voici l'essentiel.
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding"
)
# Sans DNS ni mandataire, Firefox ne joint que les adresses qu'un test lui donne en chiffres.
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    # Une page rendue par le cache du retour n'annonce pas son chargement, que Playwright attend.
    "browser.sessionhistory.max_total_viewers": 0,
    "security.fileuri.strict_origin_policy": True,  # comme chez un lecteur ; Playwright l'ôte
}


def pytest_collection_modifyitems(items):
    for item in items:
        if {"driver", "site"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("browser")


@pytest.fixture(scope="session")
def require():
    """Laisse un test de côté en disant pourquoi ; en intégration continue, c'est un échec."""

    def check(available, reason):
        if not available:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="module")
def driver():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(driver, require):
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    require(path, "Chromium est introuvable : les tests dans un navigateur sont laissés de côté.")
    flags = ["--disable-gpu", "--disable-background-networking"]
    flags.append(f"--disable-features={UNUSED_FEATURES}")
    chromium = driver.chromium.launch(executable_path=path, args=flags)
    yield chromium
    chromium.close()


@pytest.fixture(scope="module")
def firefox_downloads(tmp_path_factory):
    """Où arrive un fichier que fabrique une page : dans Firefox, ``expect_download`` l'ignore."""
    return tmp_path_factory.mktemp("telechargements")


@pytest.fixture(scope="module")
def firefox(driver, firefox_downloads, require):
    """Le Firefox du système, piloté par WebDriver BiDi : ``visit(page, using=firefox)``."""
    path = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    require(path, "Firefox est introuvable : ses tests sont laissés de côté.")
    launched = driver.firefox.launch(
        channel="moz-firefox",
        executable_path=path,
        downloads_path=firefox_downloads,
        firefox_user_prefs=QUIET_FIREFOX,
        env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # permet d'en changer le serveur
    )
    yield launched
    launched.close()


@pytest.fixture(scope="session")
def site(require):
    folder = ROOT / "_build" / "html"
    require(
        (folder / "index.html").exists(),
        "Le livre n'est pas construit (make livre) : les tests de ses pages sont laissés de côté.",
    )
    return folder


@pytest.fixture
def visit(browser):
    """Ouvre une page par file:// ; toute erreur de script ou requête extérieure fait échouer."""
    problems, pages = [], []

    def refuse(route):
        problems.append(f"requête extérieure : {route.request.url}")
        route.abort()

    def open_page(path, query="", using=browser, **options):
        page = using.new_page(**options)
        pages.append(page)
        page.set_default_timeout(120_000)
        page.route(re.compile("^(?!file:|data:|blob:)"), refuse)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.goto(path.as_uri() + query)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture(scope="session")
def serious_findings():
    """Renvoie les fautes d'accessibilité graves que trouve axe dans l'article d'une page."""
    from axe_playwright_python.sync_playwright import Axe

    # Une formule ou un laboratoire a un élément par signe : inutile de les examiner.
    # Seules les fautes sortent du navigateur, car le rapport complet pèse des mégaoctets.
    audit = """async options => {
        const scope = {include: [["article"]], exclude: [["math"], [".lab svg"]]};
        const settings = {resultTypes: ["violations"], preload: false, ...options};
        const report = await axe.run(scope, settings);
        return report.violations.filter(found => ["serious", "critical"].includes(found.impact))
            .map(found => [found.id, found.nodes[0].html.slice(0, 150)]);
    }"""
    script = Axe().axe_script

    def find(page, **options):
        if not page.evaluate("'axe' in window"):
            page.evaluate(script)
        return page.evaluate(audit, options)

    return find
