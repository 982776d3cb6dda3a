"""Règle nbval, qui compare le texte des sorties, et repère les tests qui ouvrent un navigateur."""

import pytest

# Les énoncés, et la copie inachevée qui sert aux tests, échouent exprès.
collect_ignore = ["chapters/devoirs", "tests/releases"]


def pytest_collectstart(collector: pytest.Collector) -> None:
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html", "text/markdown")


def pytest_itemcollected(item: pytest.Item) -> None:
    if {"driver", "site"} & set(getattr(item, "fixturenames", ())):
        item.add_marker("browser")
