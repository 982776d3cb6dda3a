"""Un fichier en désordre donne le même tableau que le fichier propre, ou un message clair."""

import codecs

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from ods_files import write_ods
from sklearn.datasets import dump_svmlight_file

from hyperplan import read_table

NAMES = ["hauteur", "masse", "forêt", "classe"]
ROWS = [
    [7.5, 1200, "érablière", "comestible"],
    [12.25, 850, "pinède", "vénéneux"],
    [-3.0, 15300, "érablière", "comestible"],
    [None, 40, "pinède", "vénéneux"],
    [1024.5, 2000, None, "comestible"],
    [9.125, 7, "pinède", "vénéneux"],
    [0.5, 31, "érablière", "comestible"],
]


def text(sep=",", number=str, missing="", rows=(NAMES, *ROWS), end="\n"):
    def cell(value):
        return missing if value is None else value if isinstance(value, str) else number(value)

    return "".join(sep.join(map(cell, row)) + end for row in rows)


def french(value):
    return f"{value:,}".replace(",", "\u202f").replace(".", ",")


def with_line(content, position, line):
    lines = content.split("\n")
    return "\n".join([*lines[:position], line, *lines[position:]])


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "données.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, verbose=False, **options)

    return read


def assert_is_the_table(X, y, names=NAMES):
    expected = pd.DataFrame(ROWS, columns=names).fillna(np.nan)
    pd.testing.assert_frame_equal(X, expected[names[:-1]])
    pd.testing.assert_series_equal(y, expected[names[-1]])


def notes(X):
    return "\n".join(X.attrs["notes"])


SAME = {
    "propre": text(),
    "tabulations": text("\t"),
    "excel français": text(";", french, end="\r\n").replace("\u202f", "\xa0").encode("cp1252"),
    "tabulations et virgules décimales": text("\t", french),
    "virgules décimales entre guillemets": text(",", lambda v: f'"{french(v)}"'),
    "milliers anglais": text(",", lambda v: f'"{v:,}"'),
    "milliers belges": text(";", lambda v: french(v).replace("\u202f", ".")).replace(
        "9,125", "9,1250"
    ),
    "bom": codecs.BOM_UTF8 + text().encode(),
    "utf-16": text("\t").encode("utf-16"),
    "utf-16 sans bom": text("\t").encode("utf-16-be"),
    "mac roman": text().encode("mac_roman"),
    "vieux mac": text(end="\r"),
    "NA": text(missing="NA"),
    "?": text(", ", missing="?"),
    "titre": "Cueillette, automne 2024\n\n" + text(";", french),
    "titre complété par le tableur": "Cueillette;;;\nAnnée;2024;;\n;;;\n" + text(";"),
    "légende pleine": "en cm;en g;type de bois;avis du mycologue\n" + text(";"),
    "unités": with_line(text(), 1, "(cm),(g),-,-"),
    "légende chiffrée": "Codes\n0;1;sain;a\n1;2;malade;b\n\n" + text(";"),
    "long préambule": "une ligne de légende\n" * 20 + text(";"),
    "ligne sep=": "sep=;\n" + text(";"),
    "lignes vides": with_line(text(), 3, ",,,\n  \n") + ",,,\n\n",
    "colonne vide à droite": text(end=",\n"),
    "index de pandas": text(rows=[["", *NAMES], *([i, *row] for i, row in enumerate(ROWS))]),
    "total et source": text() + "Total,19428,,\nSource : herbier,,,\n",
    "en-tête répété": with_line(text(), 4, ",".join(NAMES)),
    "casse et espaces": text().replace("érablière,comestible", "Érablière, COMESTIBLE\xa0", 1),
    "accent décomposé": text().replace("vénéneux", "ve\u0301ne\u0301neux", 1),
    "unité dans les cellules": text(";", lambda v: f"{french(v)} cm"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_messy_file_equals_clean_file(read, content):
    assert_is_the_table(*read(content))


@pytest.mark.parametrize("above", ["", "Cueillette\n"])
@pytest.mark.parametrize("sep", [",", ";", "\t"])
def test_no_header(read, sep, above):
    X, y = read(above + text(sep, french if sep == ";" else str, rows=ROWS))
    assert_is_the_table(X, y, [f"colonne {j}" for j in (1, 2, 3, 4)])
    assert "Pas d'en-tête" in notes(X)


def test_no_header_and_incomplete_first_row(read):
    X, y = read(text(rows=ROWS[4:] + ROWS[:4]))
    assert X["colonne 2"].tolist() == [2000, 7, 31, 1200, 850, 15300, 40]


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,y"])
def test_numeric_header(read, header):
    X, y = read(header + "\n" + "1.5,2,0\n2.5,3,1\n" * 3)
    assert [*X, y.name] == header.split(",") and len(y) == 6


def test_only_text(read):
    body = "a,x,oui\nb,x,non\nb,y,oui\na,y,non\n" * 2
    assert len(read(body)[1]) == len(read("Titre\nu,v,w\n" + body)[1]) == 8
    with pytest.raises(ValueError, match="ligne 1 peut être un en-tête.*option header"):
        read("c,x,oui\n" + body)
    assert len(read("c,x,oui\n" + body, header=0)[1]) == 9


def test_first_accent_far_below_the_header(read):
    X, y = read(("x;y\n" + "1;sain\n" * 30_000 + "2;fiévreux\n").encode("cp1252"))
    assert y.iloc[-1] == "fiévreux" and "Windows-1252" in notes(X)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["VRAI", "faux", "True", " FALSE"], [True, False, True, False]),
        (["+1", "-1", "1,0", "−1"], [1, -1, 1, -1]),
        (["3.1", "3.10", "3.1", "3.9"], ["3.1", "3.10", "3.1", "3.9"]),
        (["01", "1", "2", "01"], ["01", "1", "2", "01"]),
        (["+", "-", "-", "+"], ["+", "-", "-", "+"]),
        (["None", "léger", "None", "léger"], ["None", "léger", "None", "léger"]),
        (["1", "2", "3", "autre"], ["1", "2", "3", "autre"]),
        (["forte", "moyenne", "forte", "moyenne"], ["forte", "moyenne", "forte", "moyenne"]),
    ],
)
@pytest.mark.parametrize("target", [" Avis", 0, "1"])
def test_labels(read, written, expected, target):
    X, y = read("avis;x\n" + "".join(f"{w};{i}\n" for i, w in enumerate(written)), target=target)
    assert y.tolist() == expected and type(y.tolist()[0]) is type(expected[0])
    assert X["x"].tolist() == [0, 1, 2, 3]


def test_case_can_matter(read):
    content = "x,génotype\n1,AA\n2,Aa\n3,aa\n4,AA\n"
    assert "« Aa » lu « AA »" in notes(read(content)[0])
    assert read(content, keep_case=True)[1].tolist() == ["AA", "Aa", "aa", "AA"]


def test_what_is_set_aside_is_reported(read):
    X, y = read("Titre\nx;y\n" + "".join(f"{i};a\n" for i in range(12)) + "5;?\nenv. 3;b\n")
    assert len(y) == 13 and np.isnan(X["x"].iloc[-1])
    assert "total) : ligne 1." in notes(X)
    assert "Sans étiquette, donc à l'écart : ligne 15." in notes(X)
    assert "« env. 3 », ligne 16" in notes(X)


def test_a_class_called_na(read):
    content = "x;bilan\n1;A\n2;NA\n3;ECA\n4;A\n5;\n6;NA\n"
    X, y = read(content)
    assert y.tolist() == ["A", "ECA", "A"] and "« NA » (2 fois)" in notes(X)
    assert read(content, keep_na=True)[1].tolist() == ["A", "NA", "ECA", "A", "NA"]
    with pytest.raises(ValueError, match="option keep_na"):
        read(content.replace("ECA", "A"))


def test_decimal_comma_in_the_first_column_is_no_separator(read):
    X, _ = read("note;lieu;y\n" + "12,5;ici;a\n9,5;là;b\n" * 100)
    assert X["note"].tolist() == [12.5, 9.5] * 100


def test_remarks_on_several_lines_do_not_hide_the_separator(read):
    X, y = read("note;remarque;y\n" + '12,5/20;"vu\nrelancer";a\n9,5/20;;b\n8,5/20;;b\n' * 9)
    assert X["note"].tolist() == [12.5, 9.5, 8.5] * 9 and y.name == "y"


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        (["5 min", "7", "12min", "?"], [5, 7, 12, np.nan], "« min » retirée"),
        (["5 kg", "700 g", "2 kg"], ["5 kg", "700 g", "2 kg"], "l'unité varie"),
        (["45k", "900", "12k"], ["45k", "900", "12k"], "l'unité varie"),
        (["5 %", "0,5", "7 %"], ["5 %", "0,5", "7 %"], "l'unité varie"),
        ([*range(12), *["abs"] * 4], [*range(12), *[np.nan] * 4], "valeur manquante"),
    ],
)
def test_measures_typed_by_hand(read, cells, expected, note):
    X, _ = read("x;y\n" + "".join(f"{cell};a\n" for cell in cells), header=1)
    np.testing.assert_equal(X["x"].tolist(), expected)
    assert note in notes(X)


def test_dotted_dates_have_no_unit(read):
    X, _ = read("jour;y\n01.09.2024;a\n02.09.2024;b\n", header=1)
    assert X["jour"][0] == "01.09.2024" and "unité" not in notes(X)


def test_summary_rows(read):
    body = "nom;x;y\n" + "".join(f"n{i};{i};{i % 2}\n" for i in range(30))
    assert len(read(body + "Total;435;15\nÉcart-type;8,8;0,5\nMin;0;0\nMax;29;1\n")[1]) == 30
    assert len(read(body + "Max;29;1\n")[1]) == 31
    assert "un seul exemple (« 15 », ligne 32)" in notes(read(body + ";435;15\n")[0])


def test_categories_that_look_like_numbers_are_kept(read):
    X, _ = read("portes,y\n" + "2,a\n3,b\n4,a\n5more,b\n" * 5)
    assert set(X["portes"]) == {"2", "3", "4", "5more"}


def test_rare_class_on_the_first_row_is_kept(read):
    _, y = read("nom,y\nAda,rare\n" + "".join(f"n{i},{'ab'[i % 2]}\n" for i in range(8)))
    assert (y.name, y[0], len(y)) == ("y", "rare", 9)


def test_dash_among_numeric_labels_is_no_class(read):
    X, y = read("x,y\n1,0\n2,1\n3,-\n4,1\n")
    assert y.tolist() == [0, 1, 1] and "à l'écart : ligne 4" in notes(X)


def test_total_with_numeric_labels(read):
    _, y = read("nom,x,y\nAda,1,0\nBob,2,1\nEve,3,1\nTotal,6,2\n")
    assert y.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("content", "as_comma", "as_point"),
    [('x,y\n"1,234",a\n12,b\n', 1.234, 1234), ("x;y\n1.234;a\n12;b\n", 1234, 1.234)],
)
def test_ambiguous_number(read, content, as_comma, as_point):
    with pytest.raises(ValueError, match=r"« 1.234 » \(ligne 2, colonne « x »\).*option decimal"):
        read(content)
    assert read(content, decimal=",")[0]["x"][0] == as_comma
    assert read(content, decimal=".")[0]["x"][0] == as_point


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "est vide"),
        ("x,y,remarque\n1,a,\n2,b,bof\n3,a,\n", {}, "« remarque » est vide.*option target"),
        ("env. 3,4,a\n" + "1,2,a\n3,4,b\n" * 3, {}, "en-tête ou un exemple"),
        (text() + "\nmin,max,lieu,bilan\n1,2,pinède,bon\n", {}, "ligne 10.*second en-tête"),
        ("x,y\n", {}, "aucun exemple"),
        ("x\n1\n2\n", {}, "deux colonnes"),
        ("u,v,y\n1,2,\n2,3,\n", {}, "« y » est vide"),
        (text(), {"target": "espèce"}, "« espèce ».*« hauteur », « masse »"),
        (text(), {"target": 4}, "pas de colonne"),
        (text(), {"header": 99}, "ligne 99"),
        (text(), {"sep": ";;"}, "option sep"),
        (text(), {"encoding": "klingon"}, "option encoding"),
        (b"\x89PNG\0\1\2\3" * 9, {}, "option encoding"),
        ("x;y\n1.250;a\n2.5;b\n", {"decimal": ","}, "« 1.250 ».*decimal contredit"),
        ("1,2 1:3 2:1\n1 1:2\n", {}, "LIBSVM incorrect à la ligne 1.*multi-étiquette"),
        ("@relation r\n@attribute x real\n@attribute y {a}\n@data\n1,b\n", {}, "ARFF.*ligne 5"),
        (text(",", french), {}, "ligne 2 a 5 cellules au lieu de 4"),
        (text().replace("12.25", "12,25"), {}, "ligne 3 a 5 cellules au lieu de 4"),
        (text().replace("pinède", '"pinède', 1), {}, "guillemet.*ligne 3"),
        (b"PK\x03\x04 abc", {}, "classeur"),
        ('{"x": [1, 2], "y": [3, 4]}', {}, "pas un tableau"),
        ("1 1:2\n-1 1:3 2:a\n", {}, "LIBSVM incorrect à la ligne 2"),
        ("1 1:2\n-1 900000000:3\n", {}, "trop grand"),
    ],
)
def test_refusals(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_another_column_settles_the_decimal_sign(read):
    assert read('u,v,y\n"1,041",2.5,a\n12,3,b\n')[0]["u"].tolist() == [1041, 12]
    assert read("u\tv\ty\n1,041\t2,5\ta\n12\t3\tb\n")[0]["u"].tolist() == [1.041, 12]


def test_the_somme_is_no_total(read):
    body = "département;x;y\nAin;1;a\nJura;2;b\nLot;3;a\nVar;7;b\n"
    assert read(body + "Somme;13;b\n")[0]["département"].iloc[-1] == "Somme"
    assert len(read(body + "Somme;13;\n")[1]) == 4


@pytest.mark.parametrize(
    "messages", [['"Salut" dit-il', "bon", "oui"], ['"ouvert', "bon", 'fermé"'], ["a", "b", '"']]
)
def test_quotes_in_a_tsv_of_messages(read, messages):
    content = "y\tmessage\n" + "".join(f"non\t{message}\n" for message in messages)
    assert read(content, target="y", header=1)[0]["message"].tolist() == messages


def test_a_well_quoted_tsv(read):
    X, _ = read('x\ty\n"dit ""oui"""\ta\n"deux\nlignes\n"\tb\n', header=1)
    assert X["x"].tolist() == ['dit "oui"', "deux lignes"]


ARFF = """% Cueillette, 2024
@RELATION cueillette
@attribute hauteur REAL
@attribute 'masse'\tinteger
@attribute forêt string
@attribute classe {comestible, vénéneux}

@data
% un commentaire
"""


def test_arff(read):
    assert_is_the_table(*read(ARFF + text(missing="?", rows=ROWS)))
    dated = ARFF.replace("string", 'date "yyyy-MM-dd"') + "{1 4, 2 2024-01-02, 3 vénéneux}\n"
    X, y = read(dated)
    assert [*X.iloc[0], y[0]] == [0, 4, "2024-01-02", "vénéneux"]


def test_ods(tmp_path):
    write_ods(tmp_path / "a.ods", [["Cueillette"], 2, NAMES, *ROWS, 1_048_000])
    assert_is_the_table(*read_table(tmp_path / "a.ods"))


def filled_book():
    book = openpyxl.Workbook()
    for row in [NAMES, *ROWS]:
        book.active.append(row)
    return book


def test_a_hidden_sheet_is_read_only_on_demand(tmp_path):
    book = filled_book()
    hidden = book.create_sheet("archive")
    for row in [NAMES, *ROWS * 9]:
        hidden.append(row)
    hidden.sheet_state = "hidden"
    book.active["XFD1048576"].number_format = "0.0"  # une mise en forme n'est pas une donnée
    book.save(tmp_path / "a.xlsx")
    assert_is_the_table(*read_table(tmp_path / "a.xlsx"))
    assert len(read_table(tmp_path / "a.xlsx", sheet="archive")[1]) == 63


def test_formulas_without_a_value_are_explained(tmp_path):
    book = filled_book()
    for line in range(1, 9):
        book.active.cell(line, 5, "double" if line == 1 else f"=2*B{line}")
    book.save(tmp_path / "a.xlsx")
    assert "formules n'ont pas de valeur" in notes(read_table(tmp_path / "a.xlsx", "classe")[0])
    with pytest.raises(ValueError, match="« double » est vide.*formules"):
        read_table(tmp_path / "a.xlsx")


def test_encoding_option(read):
    assert_is_the_table(*read(text().encode("cp850"), encoding="cp850"))


def test_xlsx(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes de terrain"
    sheet = book.create_sheet("relevé")
    for row in [["Cueillette"], [], NAMES, *ROWS]:
        sheet.append([None, *row])
    sheet["B4"], sheet["G5"] = "7,5", "à revoir"  # un nombre tapé en texte, une note en marge
    book.save(tmp_path / "a.xlsx")
    assert_is_the_table(*read_table(tmp_path / "a.xlsx"))
    assert "non lues : « Sheet »" in notes(read_table(tmp_path / "a.xlsx")[0])

    book.copy_worksheet(sheet).title = "copie"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="option sheet.*« relevé », « copie »"):
        read_table(tmp_path / "a.xlsx")
    assert_is_the_table(*read_table(tmp_path / "a.xlsx", sheet="copie"))


def test_xls_whatever_the_extension(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("relevé")
    for i, row in enumerate([NAMES, *ROWS]):
        for j, value in enumerate(row):
            sheet.write(i, j, value)
    book.save(str(tmp_path / "a.csv"))
    assert_is_the_table(*read_table(tmp_path / "a.csv"))


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm(tmp_path, zero_based):
    points, labels = np.array([[0, 0, 0], [1.5, 0, -2], [0, 3, 1e-5]]), [1, -1, 1]
    dump_svmlight_file(points, labels, str(tmp_path / "a"), zero_based=zero_based, comment="essai")
    X, y = read_table(tmp_path / "a")
    np.testing.assert_array_equal(X, points)
    assert y.tolist() == labels


def test_columns_aligned_with_spaces(read):
    X, y = read(" 1   0.5  2\n-1  10.5  3\n 1   0.1  4 \n", target=0)
    assert y.tolist() == [1, -1, 1] and X.to_numpy().tolist() == [[0.5, 2], [10.5, 3], [0.1, 4]]


def test_report_is_printed(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(text(";", french), "utf-8")
    X, _ = read_table(tmp_path / "a.csv")
    assert capsys.readouterr().out == notes(X) + "\n"
    assert "virgule décimale" in notes(X) and "comestible (4), vénéneux (3)" in notes(X)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 10**6),
    kinds=st.lists(st.sampled_from("fic"), min_size=1, max_size=5),
    style=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", ".")]),
    title=st.sampled_from(["", "Relevé\n", "Relevé, 2024\nAuteur : X\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_round_trip_of_what_pandas_writes(tmp_path_factory, seed, kinds, style, title, encoding):
    rng = np.random.default_rng(seed)
    draw = {
        "f": lambda: np.where(rng.random(20) < 0.2, np.nan, rng.normal(0, 50, 20).round(2)),
        "i": lambda: rng.integers(-5, 3000, 20),
        "c": lambda: rng.choice(["été", "a, b", "c;d", 'dit "le gros"'], 20),
    }
    frame = pd.DataFrame({f"v{j}": draw[kind]() for j, kind in enumerate(kinds + ["c"])})
    path = tmp_path_factory.mktemp("table") / "a.txt"
    content = title + frame.to_csv(sep=style[0], decimal=style[1], index=False)
    path.write_bytes(content.encode(encoding))
    X, y = read_table(path, verbose=False)
    pd.testing.assert_frame_equal(X.assign(**{y.name: y}), frame)


@pytest.mark.parametrize("sep", [" ", "\t", ","])
def test_a_table_as_r_writes_it(read, sep):
    rows = ['"x"|"avis"|"classe"', '"1"|1.5|"il dit \\"oui\\""|"b"', '"2"|NA|"non"|"a"']
    X, y = read("\n".join([*rows, '"7"|1e-04|"non"|"b"']).replace("|", sep))
    assert list(X) == ["x", "avis"] and y.tolist() == ["b", "a", "b"]
    assert X["x"].fillna(0).tolist() == [1.5, 0, 0.0001] and X["avis"][0] == 'il dit "oui"'


def test_a_trailing_separator_is_not_a_row_name(read):
    X, y = read("x;classe\n1;a;\n2;b;\n3;a;\n")
    assert X["x"].tolist() == [1, 2, 3] and y.tolist() == ["a", "b", "a"]


def test_serial_dates_are_dates_only_under_such_a_name(read):
    X, _ = read("Date du prêt;validated;y\n45931;45931;a\n45932;45932;b\n;45933;a\n")
    assert X["Date du prêt"].fillna("").tolist() == ["2025-10-01", "2025-10-02", ""]
    assert X["validated"].tolist() == [45931, 45932, 45933]


@pytest.mark.parametrize("codes", [["0150001V", "0150002W", "0750003A"], ["0150001V", "0150002V"]])
def test_codes_have_no_unit(read, codes):
    X, _ = read("école;x;y\n" + "".join(f"{code};1;a\n" for code in codes))
    assert X["école"].tolist() == codes and "unité" not in " ".join(X.attrs["notes"])


def test_rows_without_a_label_can_be_kept(read):
    X, y = read("x;z;y\n1;7;0\n2;7;\n3;8;1\n4;9;?\n5;7;\n", keep_unlabeled=True)
    assert X["x"].tolist() == [1, 2, 3, 4, 5] and y.dropna().to_dict() == {0: 0, 2: 1}


def test_arff_quotes_and_omitted_categories(read):
    head = "@relation r\n@attribute 'un mot' string\n@attribute x real\n@attribute y {a,'b, c'}\n"
    X, y = read(head + "@data\n'l\\'un, l\\'autre', 1.250 ,'b, c'\n{0 \"d, e\", 1 2}\n")
    assert X.to_dict("list") == {"un mot": ["l'un, l'autre", "d, e"], "x": [1.25, 2]}
    assert y.tolist() == ["b, c", "a"]
    for wrong in "u,1\n", "u,1,a,a\n", "{3 1}\n":
        with pytest.raises(ValueError, match="ligne 6"):
            read(head + "@data\n" + wrong)


def test_r_names_the_copies_of_a_row(tmp_path):
    (tmp_path / "r.txt").write_text('"x" "y"\n"7" 1.5 "b"\n"7.1" 1.5 "b"\n"2" 3 "a"\n"3" 2 "a"\n')
    X, y = read_table(tmp_path / "r.txt", verbose=False)
    assert X.to_dict("list") == {"x": [1.5, 1.5, 3, 2]} and list(y) == [*"bbaa"]
