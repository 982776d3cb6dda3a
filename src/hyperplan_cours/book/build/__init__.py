"""La construction du livre : exécuter les chapitres, les mettre en pages, empaqueter."""
