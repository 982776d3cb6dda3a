"""La mise en mots d'un certificat, lisible jusque sur une console Windows-1252."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from html import escape
from textwrap import TextWrapper
from typing import Any

from hyperplan._common import fr
from hyperplan.certificate.estimators import last_step
from hyperplan.certificate.facts import Facts

LISTED_CLASSES, FEW_EXAMPLES = 6, 10
READINGS = {
    "declared": "Si les {units} sont indépendants",
    "copies": "Si les {units} identiques sont des copies",
    "individuals": "Si « {column} » désigne un individu, et pour un nouvel individu",
    "quotas": "Si le test, dont les proportions ne sont pas celles de l'entraînement, a été "
    "composé classe par classe, seules les bornes par classe valent ; la pire",
}


def at_most(bound: float) -> str:
    """Écrit un majorant en pourcentage, arrondi vers le haut pour qu'il en reste un."""
    return _rounded(Decimal(str(bound)), "0.01" if bound < 0.01 else "0.1", ROUND_CEILING)


def at_least(bound: float) -> str:
    """Écrit un minorant en pourcentage, arrondi vers le bas."""
    return _rounded(Decimal(str(bound)), "0.1", ROUND_FLOOR)


def _rounded(rate: Decimal, step: str, rounding: str) -> str:
    return str((100 * rate).quantize(Decimal(step), rounding)).replace(".", ",") + "\xa0%"


def _percent(rate: float) -> str:
    return f"{fr(100 * rate, 1)}\xa0%"


def _confidence(delta: float) -> str:
    level = max(Decimal(0), 100 - 100 * Decimal(str(delta)))
    return f"{level.normalize():f}\xa0%".replace(".", ",")


def _units(c: Facts) -> str:
    guessed = any(reading["kind"] == "individuals" for reading in c.readings)
    return "groupes" if c.n_groups and not guessed else "exemples"


def headline(c: Facts) -> str:
    """La garantie, en une phrase."""
    return (
        f"Avec une confiance de {_confidence(c.delta)}, ce classificateur se trompe dans au plus "
        f"{at_most(c.bound)} des cas."
    )


def protocol(c: Facts) -> list[tuple[str, str]]:
    """La borne employée, la part de δ qu'elle a reçue et l'usage fait des exemples."""
    n = len(c.bound_indices)
    used = c.n_training or c.n_examples - n * (c.method == "holdout")
    errors = f"{c.errors} erreur{'s' * (c.errors > 1)} ({_percent(c.errors / max(n, 1))})"
    if c.compression_indices is not None:
        method = f"borne de compression de Campi et Garatti, par {c.compression_scheme}"
        counts = f"{used - n} mis à part pour préparer le modèle ; " * (used > n) + (
            f"{n} pour apprendre et borner, dont {errors} ; il suffit d'en garder "
            f"{len(c.compression_indices)} pour reconstruire le classificateur."
        )
    elif c.gibbs_risk is None or c.kl is None:
        method = "borne sur l'ensemble test" + " fourni" * c.own_test
        counts = f"{used} pour l'entraînement ; {n} pour le test, dont {errors}."
    else:
        method = "borne PAC-Bayes, le double de celle du classificateur de Gibbs"
        counts = f"{used - n} pour fixer la distribution a priori ; " * (used > n) + (
            f"{n} pour apprendre et borner, dont {errors} ; risque empirique de Gibbs : "
            f"{_percent(c.gibbs_risk)} ; KL = {fr(c.kl, 1)}."
        )
    items = [("Méthode", f"{method} (delta = {fr(c.delta)})."), ("Exemples", counts)]
    if d := c.disagreement:
        text = (
            f"ce premier modèle se trompe dans au plus {at_most(d['part_bound'])} des cas. Le "
            f"classificateur certifié, entraîné sur les {c.n_examples} exemples, le contredit "
            f"{d['count']} fois sur {d['n']} exemples sans étiquette, donc dans au plus "
            f"{at_most(d['bound'])} des cas. On additionne ces deux bornes "
            f"(delta/{2 * c.n_finalists} chacune)."
        )
        items.append(("Désaccord", text))
    if len(c.readings) > 1:
        lines = ["la garantie est la plus prudente de celles-ci."]
        for r in c.readings:
            case = READINGS[r["kind"]].format(units=_units(c), **r)
            lines.append(f"- {case} : au plus {at_most(r['bound'])} (n\xa0=\xa0{r['n']}).")
        items.append(("Lectures", "\n".join(lines)))
    if _units(c) == "groupes":
        text = (
            f"{c.n_groups}, jamais partagés. Chacun ne fournit à la borne qu'une ligne, tirée au "
            "hasard : un « cas » est une ligne prise au hasard dans un nouveau groupe."
        )
        items.append(("Groupes", text))
    if c.n_finalists > 1:
        lines = [f"{c.n_finalists} finalistes, bornés chacun avec delta/{c.n_finalists}."]
        for j, other in enumerate(c.finalists, 1):
            name = type(last_step(other.estimator)).__name__
            kept = " (retenu)" * (other.estimator is c.estimator)
            bound = other.bound if c.criterion == "risk" else other.balanced_bound or 1
            lines.append(f"- n° {j}, {name} : au plus {at_most(bound)}{kept}.")
        lines[0] += " Voici leurs risques si les classes pèsent autant." * (c.criterion != "risk")
        items.append(("Choix", "\n".join(lines)))
    return items


def class_promise(c: Facts) -> str:
    """Dit avec quelle confiance valent les bornes par classe."""
    return (
        f"avec une confiance de {_confidence(c.delta)}, les énoncés suivants sont vrais ensemble "
        f"(delta/{round(c.delta / (c.class_delta or c.delta))} chacun) ; en y joignant la borne "
        f"globale, {_confidence(2 * c.delta)}."
    )


def _classes(c: Facts) -> list[tuple[str, str]]:
    if c.confusion is None:
        return []
    labels = list(c.class_bounds)
    right = dict(zip(labels, c.confusion.to_numpy().diagonal(), strict=True))
    actual, answered = (c.confusion.sum(axis=axis).to_dict() for axis in (1, 0))
    ranked: list[Any] = sorted(labels, key=lambda label: -c.class_bounds[label])
    worst = ranked if len(labels) <= LISTED_CLASSES else ranked[: LISTED_CLASSES // 2]
    lines = [
        f"- Il détecte au moins {at_least(1 - c.class_bounds[label])} des « {label} » "
        f"(test : {right[label]} sur {actual[label]})."
        for label in worst
    ]
    if others := ranked[len(worst) :]:
        low, high = (at_least(1 - c.class_bounds[others[j]]) for j in (0, -1))
        lines.append(f"- Pour les {len(others)} autres classes, ce minorant va de {low} à {high}.")
        if len(c.bound_indices) < FEW_EXAMPLES * len(labels):
            lines[-1] += " Il faudrait bien plus d'exemples de test par classe."
    lines += [
        f"- Au moins {at_least(bound)} de ses réponses « {label} » sont justes "
        f"(test : {right[label]} sur {answered[label]})."
        for label, bound in c.precision_bounds.items()
    ]
    return [("Classes", "\n".join([class_promise(c), *lines]))]


def baseline(c: Facts) -> str:
    """Ce que l'on obtient sans rien apprendre."""
    text = (
        f"répondre toujours « {c.majority_class} » donne {_percent(c.baseline)} d'erreurs sur ces "
        "données."
    )
    settled = len(c.class_bounds) > LISTED_CLASSES and c.bound < c.baseline
    if settled or c.balanced_bound is None or c.balanced_baseline is None:
        return text
    return (
        f"{text} Si les classes pèsent autant, deviner en donne {_percent(c.balanced_baseline)}, "
        f"et ce classificateur au plus {at_most(c.balanced_bound)}."
    )


def doubts(c: Facts) -> list[str]:
    """Les avertissements : ce qui annulerait la garantie, puis ce qui la rend inutile."""
    found, cause = list(c.warnings), "Il faudrait plus d'exemples, ou de meilleurs attributs."
    if c.baseline < 0.25:
        cause = (
            "Les classes sont déséquilibrées : ce sont les exemples rares qui comptent. " + cause
        )
    if len(c.readings) > 1 and c.readings[0]["bound"] < min(c.baseline, c.bound / 2):
        cause = (
            "La borne dépend beaucoup de la lecture. Si vous savez laquelle est juste, retirez les "
            "copies, déclarez les groupes, ou répondez de l'indépendance (option iid)."
        )
    elif c.baseline < 0.25 and c.confusion is not None and _neglects_a_class(c.confusion):
        cause = (
            "Les classes sont déséquilibrées, et ce classificateur en néglige une : pesez-les "
            '(class_weight="balanced"), et départagez les finalistes avec criterion="balanced".'
        )
    elif c.beats_baseline:
        return found
    useless = "La garantie ne fait pas mieux que le repère : elle ne prouve aucun apprentissage. "
    return [*found, useless * (not c.beats_baseline) + cause]


def _neglects_a_class(confusion: Any) -> bool:
    """Vrai si une classe du test est annoncée trois fois moins souvent qu'elle ne s'y trouve."""
    actual = confusion.sum(axis=1)
    return bool(((actual >= 5) & (3 * confusion.sum(axis=0) < actual)).any())


def assumptions(c: Facts) -> list[str]:
    """Ce que la garantie suppose, et qu'aucun calcul ne vérifie."""
    data, units = "l'ensemble test" if c.own_test else "ces exemples", _units(c)
    always = [
        f"Rien n'a été appris ni choisi sur {data} avant cette procédure : ni poids, ni votant, "
        "ni fonction, ni attribut, ni réglage. Elle ne peut pas le vérifier.",
        f"Les {units} sont indépendants{', sous une lecture au moins,' * (len(c.readings) > 1)} "
        f"et tirés de la même distribution que les {units} à venir : ni quasi-copies, ni cas "
        "difficiles laissés sans étiquette, ni quotas par classe (seules les bornes de chaque "
        "classe y résisteraient).",
        "La procédure n'a servi qu'une fois : garder le meilleur de plusieurs certificats annule "
        "la garantie." + " Son partage pseudo-aléatoire vaut un tirage au sort." * (not c.own_test),
        "Chaque attribut sera connu au moment de prédire, et le classificateur traite chaque ligne "
        "sans égard aux autres.",
    ]
    special = {
        "Les lignes identiques viennent d'individus distincts.": c.repeats_trusted,
        "Le solveur a atteint l'optimum exact de la SVM : sa tolérance est resserrée, mais son "
        "erreur n'est pas majorée.": c.compression_scheme == "vecteurs de support",
        "Les exemples sans étiquette sont nouveaux, et tirés de cette même distribution : ils ne "
        "sont ni plus faciles ni plus difficiles que les autres.": c.disagreement,
    }
    return always + [text for text, applies in special.items() if applies]


def unbroken(text: str) -> str:
    """Rend insécables les espaces de la ponctuation."""
    for sign in " ;", " :", "« ", " »":
        text = text.replace(sign, sign.replace(" ", "\xa0"))
    return text


def _sections(c: Facts) -> Iterator[tuple[str, str, list[str]]]:
    """Ce qui suit la garantie : un titre, un paragraphe et, parfois, une liste."""
    for title, text in [
        *[("Attention", doubt) for doubt in doubts(c)],
        *protocol(c),
        *_classes(c),
        ("Repère", baseline(c)),
        *[("Hypothèse", assumption) for assumption in assumptions(c)],
    ]:
        first, *points = unbroken(text).split("\n- ")
        yield title, first, points


def as_paragraphs(c: Facts) -> str:
    """Le certificat entier, en lignes de 79 caractères."""
    lines = [headline(c)]
    for title, text, points in _sections(c):
        for part, start in (
            (text, f"  {title:9} : "),
            *((point, " " * 14 + "- ") for point in points),
        ):
            wrapper = TextWrapper(79, start, " " * len(start), break_on_hyphens=False)
            lines += wrapper.wrap(part)
    return "\n".join(lines).replace("\xa0", " ")


def as_html(c: Facts) -> str:
    """Le même texte, pour un carnet : il s'y ajuste à la largeur de la page."""
    parts = [f"<p><strong>{headline(c)}</strong></p>"]
    for title, text, points in _sections(c):
        parts.append(f"<p><em>{title}</em>\xa0: {escape(text)}</p>")
        if points:
            parts += ["<ul>", *(f"<li>{escape(point)}</li>" for point in points), "</ul>"]
    style = "border-left: 3px solid gray; padding-left: 1em; font-size: 0.92em"
    return f'<div class="mathjax_ignore" style="{style}">{"".join(parts)}</div>'
