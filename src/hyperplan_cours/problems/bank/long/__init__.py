"""Les problèmes longs : des étapes liées, dont chacune énonce le résultat qu'elle établit."""
