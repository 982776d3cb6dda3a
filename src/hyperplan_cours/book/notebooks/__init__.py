"""Les carnets des étudiants : les traduire, les leur remettre et les tenir à jour."""
