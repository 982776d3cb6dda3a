"""``hyperplan certifier`` : du fichier d'un utilisateur à un classificateur certifié."""

import argparse
import json
import sys
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hyperplan_cours.certifier import options
from hyperplan_cours.certifier.options import add_arguments

if TYPE_CHECKING:  # les paquets lents attendent que le fichier ait passé les premiers contrôles
    import pandas as pd

    from hyperplan.certificate import Certificate

__all__ = ["add_arguments", "run"]

SEED = 0  # sans option pour la changer : essayer plusieurs graines annulerait la garantie


def _progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _check_files(args: argparse.Namespace) -> None:
    with args.file.open("rb") as stream:
        limit = options.MAX_ZIP_MB if stream.read(4) == b"PK\x03\x04" else options.MAX_TEXT_MB
    if args.file.stat().st_size > limit * 10**6:
        raise ValueError(f"Le fichier dépasse la limite de {limit} Mo : {options.BEYOND}.")
    for flag, output in ("--modele", args.modele), ("--rapport", args.rapport):
        if output and (output.exists() or not output.parent.is_dir()):
            cause = "existe déjà" if output.exists() else "est dans un dossier qui n'existe pas"
            raise ValueError(f"« {output} » {cause} : donnez un autre nom à l'option {flag}.")
    if args.modele and args.rapport and args.modele.resolve() == args.rapport.resolve():
        raise ValueError("--modele et --rapport désignent le même fichier : changez l'un des deux.")


def _read(args: argparse.Namespace) -> tuple["pd.DataFrame", "pd.Series", Any, list[str]]:
    """Lit le fichier, et remplace dans ``args`` chaque colonne désignée par son nom exact."""
    from hyperplan.table import read
    from hyperplan_cours.certifier.reading import LimitedReading, check_examples, check_groups

    args.sep = "\t" if args.sep in ("tab", r"\t") else args.sep
    wishes = {name: getattr(args, name) for name in options.READING}
    reading = LimitedReading(**wishes, spare_columns=len(args.ignorer) + bool(args.groupe))
    X, y = read(args.file, reading)
    X.attrs.clear()
    args.garder = [reading.find(name) for name in args.garder]
    args.ignorer = [reading.find(name) for name in args.ignorer]
    args.groupe = args.groupe and reading.find(args.groupe)
    if y.name in (*args.ignorer, args.groupe):
        remedy = "désignez une autre classe avec l'option --classe"
        raise ValueError(f"La colonne « {y.name} » est celle à prédire : {remedy}.")
    if both := set(args.garder) & {*args.ignorer, args.groupe, y.name}:
        raise ValueError(f"La colonne « {both.pop()} » n'est pas un attribut : retirez --garder.")
    unlabeled = X[y.isna()].copy() if args.keep_unlabeled else None
    if unlabeled is not None and (unlabeled.empty or args.groupe):
        raise ValueError("--sans-etiquette demande des lignes sans classe, et exclut --groupe.")
    X, y = X[y.notna()], y.dropna().infer_objects().reset_index(drop=True)
    check_examples(X.drop(columns=args.ignorer), y, designated=args.target is not None)
    if args.groupe:
        check_groups(X[args.groupe])
    # Des classes notées 0,5 et 1,5 passeraient pour une mesure aux yeux de scikit-learn.
    return X, y.astype(str) if y.dtype.kind == "f" else y, unlabeled, reading.notes


def _bookkeeping(args: argparse.Namespace, X: "pd.DataFrame") -> tuple[list[str], list[str]]:
    """Les numéros et les dates, puis les constantes, que l'on ôte avant même le partage.

    Un numéro de ligne cacherait les copies, et la graphie d'une date déciderait du partage.
    """
    from hyperplan_cours.certifier.columns import is_date, is_identifier

    free = [c for c in X if c not in (*args.garder, *args.ignorer, args.groupe)]
    labels = [c for c in free if is_date(X[c]) or (X[c].is_unique and is_identifier(X[c]))]
    return labels, [c for c in free if X[c].nunique(dropna=False) < 2]


def _certify(
    args: argparse.Namespace, X: "pd.DataFrame", y: "pd.Series", unlabeled: Any, labels: Any
) -> "Certificate":
    import pandas as pd
    from threadpoolctl import threadpool_limits

    from hyperplan.certificate import certify
    from hyperplan.table.values import quote
    from hyperplan_cours.certifier.columns import individuals_behind, may_name_individuals, stems
    from hyperplan_cours.certifier.learner import TableLearner

    groups = X.pop(args.groupe) if args.groupe else None
    # Même ignorée, une colonne peut dire à certify quelles lignes vont ensemble.
    hidden = [c for c in X if c in args.ignorer and may_name_individuals(X[c])]
    shown = [c for c in X if c in hidden or c not in args.ignorer]
    if len(shown) == len(hidden):
        raise ValueError(
            "Il ne reste que des numéros et des constantes : imposez une colonne avec --garder."
        )
    for c in labels if groups is None and not args.iid else ():  # une date ou un code aussi
        if (ids := individuals_behind(names := stems(labels[c]), X[shown], y)) is not None:
            X, hidden, shown = X.assign(**{c: ids}), [*hidden, c], [*shown, c]
            if unlabeled is not None:
                every = stems(pd.concat([labels[c], unlabeled[c]]))
                unlabeled[c] = every[unlabeled.index].map(dict(zip(names, ids, strict=True)))
    units = len(y) if groups is None else groups.nunique()
    n = max(round(0.3 * units), min(units // 2, units - options.MAX_TRAINING_ROWS))
    # La borne vaut pour le classificateur obtenu, que le solveur ait convergé ou non.
    # Un seul fil pour BLAS : sur une machine occupée, plusieurs passent leur temps à s'attendre.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1, "blas"):
        certificate = certify(
            TableLearner(args.garder, _progress, hidden),
            X[shown],
            y,
            args.delta,
            random_state=SEED,
            test_size=n,
            groups=groups,
            unlabeled=None if unlabeled is None else unlabeled[shown],
            iid=args.iid,
        )
    if decisive := certificate.estimator.encoder_.decisive_:
        doubt = (
            f"Des mesures suffisent presque à prédire la classe : {quote(decisive[:5])}. Si elles "
            "ne sont connues qu'après coup, écartez-les avec --ignorer."
        )
        certificate = replace(certificate, warnings=(doubt,))
    return certificate


def run(args: argparse.Namespace) -> None:
    """Lit, entraîne et certifie ; l'avancement s'affiche sur la sortie d'erreur."""
    _check_files(args)
    X, y, unlabeled, notes = _read(args)
    print(*notes, sep="\n", file=sys.stderr if args.json else sys.stdout, flush=True)
    labels, constants = _bookkeeping(args, X)
    certificate = _certify(args, X.drop(columns=labels + constants), y, unlabeled, X[labels])
    from hyperplan_cours.certifier.encoder import set_aside

    learner, encoder = certificate.estimator, certificate.estimator.encoder_
    choices = set_aside(labels, [], constants, "--garder") + learner.summary()
    guessed = (r["column"] for r in certificate.readings if r["column"])
    facts = certificate.to_dict() | {
        "target": y.name,
        "group": args.groupe or next(guessed, None),
        "notes": notes,
        "identifiers": labels + encoder.identifiers_,
        "constants": constants + encoder.constants_,
    }
    facts |= {name: getattr(learner, f"{name}_") for name in ("C", "gamma", "weighted")}
    facts |= {n: getattr(encoder, f"{n}_") for n in ("leaks", "texts", "columns")}
    if args.modele:
        import joblib

        learner.pipeline_.certificate_ = facts
        joblib.dump(learner.pipeline_, args.modele)
        _progress(f"Classificateur enregistré dans « {args.modele} ».")
    if args.rapport:
        from hyperplan_cours.certifier.page import report_page

        steps = [*notes, *(f"Colonne « {name} » ignorée sur demande." for name in args.ignorer)]
        steps += [f"Groupes : colonne « {args.groupe} »."] * bool(args.groupe)
        page = report_page(certificate, args.file.name, steps + choices)
        args.rapport.write_text(page, "utf-8", "replace")
        _progress(f"Rapport écrit dans « {args.rapport} ».")
    print(json.dumps(facts, indent=2) if args.json else "\n".join([*choices, f"\n{certificate}"]))
