# Pour chaque chapitre, les sections qui enseignent ses objectifs, ses quiz et ses problèmes.
# Un extrait suffit à désigner un objectif, un quiz ou un titre : voir docs/ecrire-un-chapitre.md.

01-donnees:
  objectifs:
    reconnaître: Trois tâches
    lire les notations: D'un objet
    coder: Coder
    standardiser: même échelle
    mesurer: Cela change
  quiz:
    département: Coder
    Dix nouveaux patients: même échelle
    étiquettes opposées: D'un objet
  problemes:
    codages: Coder
    standardisation: même échelle

02-classificateurs:
  objectifs:
    une frontière: [Découper, Le séparateur linéaire]
    écrire et calculer: [Le séparateur linéaire, Des boules, Le vote]
    peut représenter: [Des boules, un autre espace]
  quiz:
    Que fait la frontière: Le séparateur linéaire
    champignon: Des boules
    Trois votants: Le vote
  problemes:
    boules: Des boules
    vote-de-seuils: [Le vote, Le vote, un autre espace]

03-algorithmes:
  objectifs:
    distinguer: Le défi
    programmer: [Le perceptron, AdaBoost]
    démontrer: [Le perceptron, AdaBoost]
    situer: Deux autres
    régler: Régler
  quiz:
    un million: Le perceptron
    Le majorant: AdaBoost
    mal étiqueté: AdaBoost
  problemes:
    perceptron: Le perceptron
    adaboost: AdaBoost
    validation-croisee: Régler

04-risque:
  objectifs:
    modéliser: L'environnement
    distinguer: [Lequel, Deux risques, dit-il vrai]
    calculer: [Le vrai risque, Le meilleur]
    expliquer: [dit-il vrai, Le surapprentissage]
  quiz:
    risque de Bayes: Le meilleur
    est aléatoire: Deux risques
    dépistage: Le meilleur
  problemes:
    risque-empirique: [Deux risques, Deux risques, dit-il vrai]
    risque-de-bayes: [Deux risques, Le meilleur]
    par-coeur: dit-il vrai

05-borne-test:
  objectifs:
    établir la loi: [Mettre des exemples, La loi]
    en déduire: Inverser
    dire exactement: La promesse
    choisir la taille: [borne serrée, il faut partager]
    reconnaître: qu'une fois
  quiz:
    Que signifie: La promesse
    un milliard: borne serrée
    vous réentraînez: qu'une fois
  problemes:
    borne-en-table: [La loi, Inverser, La promesse]
    aucune-erreur: [Inverser, borne serrée]
    meilleur-de-plusieurs: qu'une fois

06-pac-bayes:
  objectifs:
    calculer à la main: [Pondérer, La forme kl]
    trois formes: [Trois bornes, La forme kl, McAllester, Catoni]
    dépendre des données: [Occam, Le théorème, La borne à l'œuvre]
    d'où vient: [Occam, D'où viennent]
    comparer: [compter ne suffit, ou ensemble test]
  quiz:
    mille distributions: Le théorème
    était mauvais: Le théorème
    seeger_bound: Gibbs
  problemes:
    vote-et-gibbs: Gibbs
    divergence: [Kullback, Kullback, Le théorème]
    mcallester: [Le théorème, Gibbs]
    trois-paris: Occam

07-noyaux:
  objectifs:
    non linéaire: Changer d'espace
    établir: La régression ridge
    reconnaître: Quelles fonctions
    régler: [sa largeur, données réelles]
    comprendre: tout garder
  quiz:
    Combien d'inconnues: La régression ridge
    symétrique: Quelles fonctions
    centimètres: sa largeur
  problemes:
    espace-cache: [Quelles fonctions, Changer d'espace, Quelles fonctions]
    distance-par-noyau: sa largeur
    gram: Quelles fonctions
    ridge: La régression ridge

08-marge:
  objectifs:
    calculer: [Du score, La marge d'un séparateur, un autre espace]
    ce qu'une grande marge: [Trois droites, Pourquoi]
    distinguer: Du score
    forme canonique: infinité d'écritures
  quiz:
    Lequel a la plus grande: Du score
    mille exemples: La marge d'un séparateur
    forme canonique: infinité d'écritures
  problemes:
    marge: La marge d'un séparateur
    score-et-distance: [Du score, infinité d'écritures, infinité d'écritures]

09-primal:
  objectifs:
    passer: [Une bande large, Du max-min]
    démontrer: Du max-min
    construire: [Quatre matrices, Contrôler, Soixante]
    reconnaître: [des unités, Soixante, pas de solution]
  quiz:
    Que devient la marge: Du max-min
    seul le signe: Du max-min
    Vous ajoutez: Une bande large
  problemes:
    primal-sur-droite: Du max-min
    admissible: Une bande large

10-dual:
  objectifs:
    comprendre: Une amende
    établir: [Le même problème, Du lagrangien]
    le résoudre: [à la main, Résoudre le dual]
    en tirer: [Résoudre le dual, Le biais, plus court segment]
    prédire: L'astuce
    régler: [Le noyau gaussien, sonar]
  quiz:
    d'inconnues: L'astuce
    avant la fin: à la main
    D'où vient: Du lagrangien
  problemes:
    dual-deux-points: [à la main, Le biais, en général]
    dual-trois-points: [à la main, à la main, Le biais]
    dualite-faible: à la main

11-kkt:
  objectifs:
    énoncer: [Les quatre, Contrôler]
    définir: [Une planche, Deux cas]
    montrer: Retirer
    dire: leur nombre
  quiz:
    Vous retirez: Retirer
    une camarade: Deux cas
    est certaine: leur nombre
  problemes:
    controle-kkt: Les quatre
    multiplicateurs: [Les quatre, Les quatre, Retirer]
    omission: leur nombre

12-ressort:
  objectifs:
    écrire: [Un seul exemple, Payer, Le dual]
    lire: Ce que dit
    le biais: Le biais
    prévoir: Le rôle
    choisir: Choisir
  quiz:
    Le multiplicateur: Ce que dit
    séparables: Le rôle
    Qu'essayez-vous: Choisir
  problemes:
    ressorts: Payer
    trois-regimes: [Ce que dit, Ce que dit, Ce que dit, Le biais]
    prix-de-bascule: Le rôle

13-charniere:
  objectifs:
    éliminer: Le prix
    passer: Le prix
    comparer: Une perte
    sous-gradient: [Une pente, La descente]
    choisir: données réelles
  quiz:
    Est-il bien classé: Le prix
    remonte: La descente
    dupliquez: Le prix
  problemes:
    sous-gradient: [Le prix, Une pente, Une pente]
    charniere: [Le prix, Le prix, Une perte]

14-regression:
  objectifs:
    définir: Un tube
    établir: [Le primal, Le dual]
    situer: Où sont
    régler: [Ce que règlent, diabète]
  quiz:
    prédit exactement: Où sont
    en euros: diabète
    un nouvel exemple: Ce que règlent
  problemes:
    tube: [Un tube, Le primal, Où sont]
    droite-plate: [Le primal, Le primal, Ce que règlent]

15-smo:
  objectifs:
    chiffrer: Le coût
    établir: deux variables
    tirer: [s'arrêter, Choisir la paire]
    programmer: pas à pas
    comprendre: [solveur rapide, tout recommencer]
  quiz:
    D'un pas au suivant: pas à pas
    tol: s'arrêter
  problemes:
    pas-de-smo: deux variables
    arret-de-smo: s'arrêter

16-facteur-deux:
  objectifs:
    mesurer: [Une forêt, par paires]
    démontrer: Coiffer
    les estimer: [Des moments, Ne rien mettre]
    savoir quand: gagne-t-il
    apprendre: Apprendre
  quiz:
    Deux ensembles: Coiffer
    pile ou face: Coiffer
    gaspiller: Des moments
  problemes:
    moments-du-vote: [par paires, par paires, Coiffer, gagne-t-il]
    borne-tandem: [par paires, Des moments, Des moments]

17-minimiser-borne:
  objectifs:
    calculer: [Un nuage, Deux formules, La norme]
    déduire: grande marge
    minimiser: PBGD1
    distinguer: [PBGD1, PBGD2, PBGD3]
    savoir quand: le droit
  quiz:
    interrompue: PBGD1
    par 10: La norme
    Vous essayez: le droit
  problemes:
    gibbs-gaussien: [Deux formules, Deux formules, La norme]

18-etudes-de-cas:
  objectifs:
    refaire: Refaire
    comparer: Resserrer
    matrice de confusion: [Vingt-six, Le diagnostic]
    borner: [par classe, Le diagnostic]
    reconnaître: [jumeaux, champignons]
  quiz:
    Un article: Resserrer
    Une maladie: Le diagnostic
    sporée: champignons
  problemes:
    borne-par-classe: par classe
    borne-de-precision: Le diagnostic

19-vos-donnees:
  objectifs:
    lire un fichier: [Du tableur, Sans écrire]
    chaîne de traitement: [toute la chaîne, Le chemin]
    lire un certificat: toute la chaîne
    payer: finalistes
    traiter: [fichier trié, Plusieurs lignes]
    reconnaître: [Quatre façons, le monde change]
  quiz:
    Votre chaîne: toute la chaîne
    fraudes: toute la chaîne
    valeurs manquantes: Les fuites
  problemes:
    patients: Plusieurs lignes
    clientele: le monde change

20-plusieurs-classes:
  objectifs:
    construire: Trois cépages
    calculer: taux d'erreur ment
    donner un prix: [Premier remède, Second remède]
    garantir: Une garantie
    régler: La recette
  quiz:
    dix classes: Trois cépages
    fraudes: Un test composé
    plus haut seuil: Une garantie
  problemes:
    rappel-precision: taux d'erreur ment
    un-contre-un: Trois cépages
    classe-rare: Premier remède

21-probabilites:
  objectifs:
    ce qu'estiment: [Ce que cache, La perte logistique]
    programmer: à noyau
    calibrer: Calibrer
    lire un diagramme: [Calibrer, vraie probabilité]
    construire: un ensemble
  quiz:
    Platt: Calibrer
    Vous retirez: à noyau
    conforme: un ensemble
  problemes:
    score-et-decision: [La perte logistique, à noyau, Ce que cache, à noyau]
    ensemble-conforme: un ensemble

22-autres-noyaux:
  objectifs:
    construire: des chaînes
    classer: des textes
    définir: L'espace
    démontrer: [L'espace, Le primal]
    Mercer: Combien
    approcher: Plus de données
  quiz:
    Vous inventez: des chaînes
    représentant: L'espace
    Nyström: Plus de données
  problemes:
    noyau-spectral: des chaînes
    nystrom: Plus de données

23-compression:
  objectifs:
    reconnaître: test caché
    démontrer: Littlestone
    stabilité: La stabilité
    certifier une SVM: [La SVM, Pick-to-Learn]
    comparer: Toutes les garanties
    tous les exemples: entraîné sur tout
  quiz:
    marge souple: La SVM
    réseau de neurones: Pick-to-Learn
    Vous réentraînez: Pick-to-Learn
  problemes:
    compression: [Littlestone, Littlestone, test caché]
    toute-la-bande: La SVM

24-dimension-vc:
  objectifs:
    comprendre: Tout expliquer
    dimension VC: Compter
    Sauer: Compter
    Rademacher: au bruit
    borne de marge: La marge
    situer: Toutes les bornes
  quiz:
    points alignés: Compter
    gaussiennes: Compter
    Rademacher: au bruit
  problemes:
    etiquetages: Compter
    borne-vc: [Compter, Compter, La marge]

annexe-a-lagrange:
  objectifs:
    écrire: [Une bille, des amendes]
    établir: [des amendes, Farkas, Les conditions]
    certifier: Résoudre
    lire: un prix
  quiz:
    Un solveur: Résoudre
    est active: Les conditions
    Vous remplacez: un prix
