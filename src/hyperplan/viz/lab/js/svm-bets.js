// Les paris du laboratoire de la SVM, par réglage.

/** @type {Record<string, import("./frame.js").Bet>} */
export const BETS = {
  accueil: {
    question: "On efface tous les exemples qui ne sont pas entourés. Que fait la frontière ?",
    choices: [
      [
        "Elle change de forme",
        "Les exemples entourés suffisent à la tenir : les autres ne la touchaient pas.",
      ],
      [
        "Elle bouge un peu",
        "Une moyenne bougerait. Ici, un exemple qui n’est pas entouré a un poids exactement nul.",
      ],
      [
        "Elle ne bouge pas",
        "Seuls les exemples entourés la portent : ce sont les vecteurs de support.",
      ],
    ],
    right: 2,
    task: "Ne gardez que les exemples entourés, ou déplacez les autres un à un.",
  },
  marge: {
    question: "Peut-on élargir cette bande en ajoutant un exemple bien placé ?",
    choices: [
      [
        "Oui, loin derrière sa classe",
        "La bande ne suit pas le centre des classes : un exemple lointain ne lui fait rien.",
      ],
      [
        "Oui, en la faisant pivoter",
        "Elle peut pivoter, mais vers une position qui lui était déjà permise, et qui n’était pas meilleure.",
      ],
      [
        "Non, jamais",
        "Toute bande vide après l’ajout l’était déjà avant : la plus large ne peut pas y gagner.",
      ],
    ],
    right: 2,
    task: "Cliquez dans le vide pour ajouter un exemple, déplacez-le, et surveillez la marge.",
  },
  noyau: {
    question: "On fait passer γ de 0,5 à 256. Que fait le nombre d’erreurs d’entraînement ?",
    choices: [
      [
        "Il baisse",
        "Il ne peut pas baisser : même très larges, les cloches séparent déjà tous les exemples.",
      ],
      [
        "Il ne change pas",
        "Il reste nul : le noyau gaussien sépare n’importe quels points distincts, et la marge rigide l’y oblige.",
      ],
      [
        "Il baisse, puis remonte",
        "C’est ce que fait l’erreur de test. La marge rigide, elle, ne tolère aucune erreur d’entraînement.",
      ],
    ],
    right: 1,
    task: "Faites varier γ, et comparez les erreurs d’entraînement à l’erreur de test.",
  },
  clous: {
    question:
      "On pousse l’exemple surligné vers la frontière. Quand se met-il à peser sur la bande ?",
    choices: [
      [
        "Peu à peu, dès le départ",
        "Un clou n’agit pas à distance : tant qu’il a du jeu, sa force est exactement nulle.",
      ],
      [
        "En touchant son bord",
        "Du jeu et pas de force, ou de la force et pas de jeu : jamais les deux à la fois.",
      ],
      [
        "En franchissant la frontière",
        "La bande doit rester vide : elle recule dès le contact, bien avant que l’exemple soit mal classé.",
      ],
    ],
    right: 1,
    task: "Traînez-le lentement, et suivez-le sur le petit graphique. Peut-il quitter l’équerre verte ?",
  },
  intrus: {
    question: "On pousse le rond surligné parmi les triangles. Que fait la bande ?",
    choices: [
      [
        "Elle s’écrase, puis disparaît",
        "La marge rigide doit satisfaire chaque exemple : un seul suffit à la rendre impossible.",
      ],
      [
        "Elle recule, aussi large",
        "Les triangles la retiennent de l’autre côté : ce qu’elle cède, elle le perd en largeur.",
      ],
      [
        "Elle l’ignore : il est seul",
        "La marge rigide ne compte pas les voix : chaque exemple y a un droit de veto.",
      ],
    ],
    right: 0,
    task: "Poussez-le. Ramenez ensuite le curseur de C = ∞ à C = 1, et refaites le trajet.",
  },
  prix: {
    question:
      "On rend les ressorts cent fois plus chers. Que fait le nombre de vecteurs de support ?",
    choices: [
      [
        "Il augmente",
        "Chacun peut peser davantage, mais la bande se resserre, et moins d’exemples la touchent.",
      ],
      [
        "Il ne change pas",
        "Tout exemple dans la bande est un vecteur de support, et la largeur de la bande dépend de C.",
      ],
      [
        "Il diminue",
        "La bande se resserre pour payer moins de ressorts, et libère ici la plupart des exemples qu’elle contenait.",
      ],
    ],
    right: 2,
    task: "Faites passer C de 0,05 à 5, puis au-delà.",
  },
};
