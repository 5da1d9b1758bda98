// The words for sharing a game, and for naming its players.

// prettier-ignore
export function words(t, language) {
  const size = (bytes, unit, scale) => (bytes / scale).toLocaleString(language, { style: "unit", unit, maximumFractionDigits: bytes < 10 * scale ? 1 : 0 });
  return {
    share: t("Share", "Partager", "Teilen"),
    shareRound: t("Share this round", "Partager cette manche", "Diese Runde teilen"),
    shareLanguage: t("Language of the pictures", "Langue des images", "Sprache in den Bildern"),
    exports: {
      round: [t("Photo finish", "Photo-finish", "Fotofinish"), t("One round’s proof on a sheet, and in slow motion.", "Les preuves d’une manche sur une fiche, et au ralenti.", "Der Beweis für eine Runde auf einem Blatt und in Zeitlupe.")],
      highlights: [t("Highlights", "Temps forts", "Höhepunkte"), t("The closest rounds, each again in slow motion.", "Les manches les plus serrées, revues au ralenti.", "Die knappsten Runden, jede noch einmal in Zeitlupe.")],
      replay: [t("The whole game", "Toute la partie", "Das ganze Spiel"), t("The video, with names, calls and scores drawn in.", "La vidéo, avec les noms, les verdicts et les scores.", "Das Video mit Namen, Urteilen und Spielstand.")],
    },
    onlyKept: t("The video was not saved, so only the deciding seconds of each round can be shown.", "La vidéo n’a pas été enregistrée : il ne reste que les secondes décisives de chaque manche.", "Das Video wurde nicht gespeichert. Es gibt nur die entscheidenden Sekunden jeder Runde."),
    whichRound: t("Round", "Manche", "Runde"),
    make: t("Make it", "Créer", "Erstellen"),
    making: t("You can close this and carry on meanwhile.", "Vous pouvez fermer et continuer en attendant.", "Ihr könnt das schließen und inzwischen weitermachen."),
    made: (title) => t(`${title}: ready to save.`, `${title} : prêt à enregistrer.`, `${title}: fertig zum Speichern.`),
    saveFile: {
      png: t("Save the sheet", "Enregistrer la fiche", "Blatt speichern"),
      mp4: t("Save the video", "Enregistrer la vidéo", "Video speichern"),
      vtt: t("Save the subtitles", "Enregistrer les sous-titres", "Untertitel speichern"),
    },
    sheetOf: t("The sheet", "La fiche", "Das Blatt"),
    fileSize: (bytes) => (bytes < 1e6 ? size(bytes, "kilobyte", 1e3) : size(bytes, "megabyte", 1e6)),

    namePlayers: t("Name the players", "Nommer les joueurs", "Spieler benennen"),
    whoseArm: t("Whose arm is this? Tap a picture for another. If two are the same person, give them the same name.", "À qui est ce bras ? Touchez une image pour en voir une autre. Si deux sont la même personne, donnez-leur le même nom.", "Wessen Arm ist das? Tippt auf ein Bild für ein anderes. Sind zwei dieselbe Person, gebt ihnen denselben Namen."),
    sameName: t("If two are the same person, give them the same name.", "Si deux sont la même personne, donnez-leur le même nom.", "Sind zwei dieselbe Person, gebt ihnen denselben Namen."),
    otherPicture: (name) => t(`Another picture of ${name}`, `Une autre image : ${name}`, `Ein anderes Bild von ${name}`),
    seatLabel: t("Seat (12 is at the top)", "Place (12 h est en haut)", "Platz (12 ist oben)"),
    attemptCount: (count) => t(`Answers: ${count}`, `Réponses : ${count}`, `Versuche: ${count}`),
    becomeOne: (name, count) => t(`The ${count} called ${name} become one player, with all their cards.`, `Les ${count} « ${name} » deviennent un seul joueur, avec toutes leurs cartes.`, `Die ${count} namens ${name} werden ein Spieler, mit allen Karten.`),
    judgeAgain: t("Judge the video again with these seats. Corrections are kept.", "Rejuger la vidéo avec ces places. Les corrections sont gardées.", "Das Video mit diesen Plätzen neu auswerten. Korrekturen bleiben."),
    judgingAgain: t("Judging again with the new seats…", "Nouvel arbitrage avec ces places…", "Wird mit den neuen Plätzen ausgewertet…"),
    undoPlayers: t("Undo the last change", "Annuler le dernier changement", "Letzte Änderung zurücknehmen"),

    errors: {
      none_close: () => t("No round of this game had a rival, so none was close.", "Aucune manche n’a été disputée à deux, aucune n’est donc serrée.", "In keiner Runde gab es einen Gegner, also war keine knapp."),
      round_not_filmed: () => t("There are no pictures of this.", "Il n’y en a pas d’images.", "Davon gibt es keine Bilder."),
      busy_sharing: () => t(null, "Plusieurs fichiers sont déjà en cours. Attendez la fin de l’un d’eux.", "Es werden schon mehrere Dateien erstellt. Wartet, bis eine fertig ist."),
      no_such_export: () => t(null, "Ce fichier n’existe plus. Créez-le de nouveau.", "Diese Datei gibt es nicht mehr. Erstellt sie neu."),
      stale_players: () => t(null, "Les joueurs ont été modifiés entre-temps. Regardez de nouveau.", "Die Spieler wurden inzwischen geändert. Seht noch einmal nach."),
      too_late_to_undo: () => t(null, "La partie a changé depuis : on ne peut plus annuler.", "Das Spiel wurde seitdem geändert, das geht nicht mehr zurück."),
      uncorrected: () => t(null, "Corrigez d’abord cette manche.", "Korrigiert diese Runde zuerst."),
    },
  };
}
