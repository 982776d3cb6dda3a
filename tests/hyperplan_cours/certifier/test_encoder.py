"""``TableEncoder``, sur des DataFrame construits en Python."""

import numpy as np
import pandas as pd
import pytest

from hyperplan_cours.certifier.encoder import TableEncoder


def test_every_kind_of_pandas_column():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            0: rng.normal(size=90),
            "lieu": pd.Categorical(rng.choice(["a", "b", None], 90)),
            "enfants": pd.array(rng.choice([1, 2, None], 90), dtype="Int64"),
            "sol": pd.array(rng.choice(["u", "v", None], 90), dtype="string"),
            "jour": pd.Timestamp("2025") + pd.to_timedelta(rng.integers(0, 30, 90), "D"),
            "note": [" ".join(rng.choice(["un", "deux", "trois", "six"], 6)) for _ in range(90)],
        }
    )
    encoder = TableEncoder().fit(X, rng.integers(0, 2, 90))
    points = encoder.transform(X.drop(columns="jour"))
    assert (encoder.identifiers_, encoder.texts_) == (["jour"], ["note"])
    assert points.shape == (90, 3 + 3 + 3 + 4) and np.isfinite(points).all()
    np.testing.assert_allclose(points[:, 0], (X[0] - X[0].mean()) / X[0].std(ddof=0))
    assert "jour" in TableEncoder(keep=["jour"]).fit(X).columns_
    with pytest.raises(ValueError, match="colonne absente : « nuit »"):
        TableEncoder(keep=["nuit"]).fit(X)
