"""``python -m hyperplan_cours`` équivaut à la commande ``hyperplan``."""

import sys

from hyperplan_cours.cli import main

if __name__ == "__main__":
    sys.exit(main())
