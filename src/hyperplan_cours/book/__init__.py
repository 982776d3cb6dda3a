"""Le livre : son exécution, son site, son PDF et les carnets des étudiants."""

import sys

# Si JupyterLab est installé, importer nbformat compile cette grammaire des adresses web, dont aucun
# carnet n'a besoin : près de trois secondes par processus. jsonschema sait s'en passer.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
