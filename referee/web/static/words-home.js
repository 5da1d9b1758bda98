// The words that only the home page has.

// prettier-ignore
export function words(t, language) {
  const listed = (names) => new Intl.ListFormat(language).format(names);
  const rounds = (n) => `${n} ${new Intl.PluralRules(language).select(n) === "one" ? t("round", "manche", "Runde") : t("rounds", "manches", "Runden")}`;
  const [unit, size] = [(bytes) => (bytes < 1e9 ? ["megabyte", 1e6] : ["gigabyte", 1e9]), (bytes) => Math.max(bytes / unit(bytes)[1], 0.1)];
  const bytes = (count) => size(count).toLocaleString(language, { style: "unit", unit: unit(count)[0], maximumFractionDigits: 1 });
  return {
    playNow: t("Play", "Jouer", "Spielen"),
    playNote: t("Point a camera at the table. Every round is called as you play.", "Visez la table avec une caméra. Chaque manche est arbitrée en direct.", "Richtet eine Kamera auf den Tisch. Jede Runde wird sofort entschieden."),
    followNote: t("Follow the scores of the game that the computer referees.", "Suivez les scores de la partie qu’arbitre l’ordinateur.", "Verfolgt den Stand des Spiels, das der Computer leitet."),
    backToGame: t("Back to the game", "Retour à la partie", "Zurück zum Spiel"),
    openVideo: t("Open a video", "Ouvrir une vidéo", "Video öffnen"),
    videoNote: t("A whole game, or just the round that you disagree on.", "Une partie entière, ou juste la manche qui vous divise.", "Ein ganzes Spiel oder nur die Runde, über die ihr streitet."),
    leagueLink: t("League", "Classement", "Liga"),

    pastGames: t("Past games", "Parties passées", "Bisherige Spiele"),
    noGames: t("Your games will be kept here. For a first look, open the sample video.", "Vos parties seront gardées ici. Pour un aperçu, ouvrez la vidéo d’exemple.", "Hier bleiben eure Spiele. Öffnet zum Ausprobieren das Beispielvideo."),
    olderGames: (count) => t(`Older games (${count})`, `Parties plus anciennes (${count})`, `Ältere Spiele (${count})`),
    roundCount: rounds,
    gameOf: (names, count) => [listed(names), rounds(count)].filter(Boolean).join(" · "),
    led: (names) => `${listed(names)} ${t("ahead", "en tête", "vorn")}`,
    toCheck: (count) => t(`${count} to check`, `${count} à vérifier`, `${count} zu prüfen`),
    practice: t("Practice", "Entraînement", "Übung"),
    unfinished: t("Unfinished", "Inachevée", "Nicht beendet"),
    damaged: t("This record cannot be read", "Cette partie est illisible", "Dieses Spiel ist nicht lesbar"),
    cutOff: t("A game was cut off", "Une partie a été interrompue", "Ein Spiel wurde unterbrochen"),
    carryOnShort: t("Carry on", "Reprendre", "Fortsetzen"),
    removeGame: t("Remove this game", "Supprimer cette partie", "Dieses Spiel löschen"),
    removeNote: t("Its rounds, its corrections and referee's own copy of its video go to this computer's bin.", "Ses manches, ses corrections et la copie de sa vidéo faite par referee iront à la corbeille de cet ordinateur.", "Seine Runden, die Korrekturen und die Kopie des Videos in referee kommen in den Papierkorb dieses Computers."),
    remove: t("Remove", "Supprimer", "Löschen"),

    bytes,
    chooseFiles: t("Choose a video", "Choisir une vidéo", "Video auswählen"),
    filesNote: (most) => t(`Up to ${bytes(most)} a file. Several files are the chapters of one game.`, `Jusqu’à ${bytes(most)} par fichier. Plusieurs fichiers font une seule partie.`, `Bis ${bytes(most)} je Datei. Mehrere Dateien ergeben ein Spiel.`),
    orChoose: t("Already on the computer", "Déjà sur l’ordinateur", "Schon auf dem Computer"),
    removeFile: (name) => t(`Remove ${name}`, `Retirer ${name}`, `${name} entfernen`),
    voicesInVideo: t("Name the players under “More options”, so that the voices they recorded at the table are used.", "Nommez les joueurs sous « Plus d’options » pour utiliser les voix enregistrées à la table.", "Nennt die Spieler unter „Mehr Optionen“, damit ihre am Tisch aufgenommenen Stimmen genutzt werden."),
    moreOptions: t("More options", "Plus d’options", "Mehr Optionen"),
    playersAndSeats: t("Players and their clock positions in the picture. They can also be named afterwards.", "Joueurs et leur place sur le cadran, dans l’image. On peut aussi les nommer après.", "Spieler und ihre Uhrposition im Bild. Die Namen gehen auch nachher."),
    from: t("From", "De", "Von"),
    to: t("To", "À", "Bis"),
    timesSlower: t("Slow motion: times slower", "Ralenti : combien de fois", "Zeitlupe: wievielfach"),
    judge: t("Judge", "Arbitrer", "Auswerten"),
    stages: { waiting: t("Waiting for its turn", "En attente", "Wartet"), judging: t("Judging…", "Arbitrage…", "Wird ausgewertet…"), done: t("Judged", "Arbitrée", "Ausgewertet") },
    judgeAgain: t("Judge again", "Arbitrer à nouveau", "Neu auswerten"),
    open: t("Open", "Ouvrir", "Öffnen"),
    secondGame: (time) => t(`A second game seems to begin at ${time}.`, `Une deuxième partie semble commencer à ${time}.`, `Bei ${time} scheint ein zweites Spiel zu beginnen.`),
    judgeApart: t("Judge them apart", "Les arbitrer séparément", "Getrennt auswerten"),
    keepAsOne: t("It is one game", "C’est une seule partie", "Es ist ein Spiel"),
  };
}
