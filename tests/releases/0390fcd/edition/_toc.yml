format: jb-book
root: chapters/introduction
parts:
- caption: Le risque
  numbered: true
  chapters:
  - file: chapters/05-borne-test
- caption: Annexes
  chapters:
  - file: chapters/devoirs/index
  - file: chapters/annexe-f-bibliographie
  - file: chapters/demarrer
