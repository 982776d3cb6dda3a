"""Ce que vaut le code d'une copie : ``grading`` l'exécute, confinée, dans un processus à part."""
