title: Marges et garanties
author: Les auteurs de « Marges et garanties »
copyright: "2026"

only_build_toc_files: true
# Sans ces exclusions, « jupyter-book build . » exécuterait les carnets installés dans .venv.
exclude_patterns:
  [".*", "**/.*", _build, assignments, benchmarks, binder, diapos, dist, docs, src, tests, tools,
   README.md, "chapters/devoirs/*.ipynb"]

# « hyperplan livre » exécute lui-même les carnets, en parallèle. Ceci vaut pour « jupyter-book
# build . », où un cache ne verrait pas les changements de la bibliothèque.
execute:
  execute_notebooks: force
  timeout: 900
  run_in_temp: true
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

bibtex_bibfiles: [chapters/references.bib]

# L'adresse publique du dépôt, par exemple https://github.com/compte/depot. Tant qu'elle est vide,
# le site n'affiche aucun bouton qui en dépend.
repository:
  url: ""
  branch: main

# L'adresse publique du site, terminée par « / » : les carnets téléchargés y prennent la
# bibliothèque. Tant qu'elle est vide, la page la déduit de sa propre adresse.
html:
  baseurl: ""

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: livre.tex

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx_proof
    - sphinx_exercise
    - hyperplan_cours.book.site
  recursive_update: true
  config:
    language: fr
    smartquotes: false
    myst_heading_anchors: 2
    html_domain_indices: false
    html_use_index: false
    html_copy_source: false
    nb_code_prompt_show: Afficher le code
    nb_code_prompt_hide: Masquer le code
    nb_render_markdown_format: myst
    nb_merge_streams: true
    autodoc_default_options:
      members: true
      member-order: bysource
      exclude-members: set_fit_request, set_score_request, set_predict_request, count, index
    autodoc_typehints: none
    autodoc_inherit_docstrings: false
    autodoc_preserve_defaults: true
    napoleon_use_rtype: false
    add_module_names: false
    toc_object_entries_show_parents: hide
    bibtex_default_style: francais
    bibtex_reference_style: francais
    # Tous les énoncés d'un chapitre partagent un compteur : définition 5.1, lemme 5.2…
    prf_realtyp_to_countertyp:
      {definition: theorem, lemma: theorem, proposition: theorem, corollary: theorem,
       example: theorem, remark: theorem, algorithm: theorem}
    latex_domain_indices: false
    latex_use_xindy: false
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      fncychap: ""
      makeindex: ""
      printindex: ""
      releasename: ""
      extraclassoptions: openany
      fontpkg: ""  # les polices, les marges et les encadrés sont dans livre.sty
      sphinxsetup: iconpackage=none
      maketitle: |
        \begin{titlepage}\centering\vspace*{7cm}
        {\Huge\bfseries\csname @title\endcsname\par}\vspace{1cm}
        {\Large\itshape Bornes sur le risque, théorie PAC-Bayes\\et machines à vecteurs de support\par}
        \end{titlepage}
      tableofcontents: \renewcommand{\contentsname}{Table des matières}\sphinxtableofcontents
