// The words of the league.

// prettier-ignore
export function words(t, language) {
  const count = (number, one, many) => `${number.toLocaleString(language)} ${number === 1 ? one : many}`;
  const games = (number) => count(number, t("game", "partie", "Spiel"), t("games", "parties", "Spiele"));
  const dates = { game: { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" }, month: { month: "short", year: "numeric" }, year: { year: "numeric" } };
  return {
    league: t("League", "Classement", "Liga"),
    spans: { all: t("All time", "Toujours", "Gesamt"), month: t("30 days", "30 jours", "30 Tage"), evening: t("Last evening", "Dernière soirée", "Letzter Abend") },
    played: (league) => [games(league.games), count(league.evenings, t("evening", "soirée", "Abend"), t("evenings", "soirées", "Abende")), count(league.rounds, t("round", "manche", "Runde"), t("rounds", "manches", "Runden"))].join(" · "),
    noGames: t("No games yet. Play one, or open a video, and it will count here.", "Pas encore de partie. Jouez-en une, ou ouvrez une vidéo : elle comptera ici.", "Noch keine Spiele. Spielt eins oder öffnet ein Video, dann zählt es hier."),
    noneThen: t("No named player has played in this time.", "Aucun joueur nommé n’a joué sur cette période.", "In dieser Zeit hat niemand mit Namen gespielt."),
    reading: (number) => t(`Counting ${games(number)} more…`, `Encore ${games(number)} à compter…`, `Noch ${games(number)} zu zählen…`),
    unnamed: (number) => t(`Players without names are left out. Name them in ${games(number)}:`, `Les joueurs sans nom ne comptent pas. Nommez-les dans ${games(number)} :`, `Spieler ohne Namen zählen nicht mit. Das betrifft ${games(number)}:`),
    unchecked: (number) => t(`Rounds still to check, which count for now: ${number}.`, `Manches à vérifier, comptées pour l’instant : ${number}.`, `Noch zu prüfende Runden, die vorläufig zählen: ${number}.`),
    pickPlayer: t("Tap a name to see that player alone.", "Touchez un nom pour ne voir que ce joueur.", "Tippt auf einen Namen, um nur ihn zu sehen."),
    dated: (date, period) => new Date(date).toLocaleString(language, dates[period] ?? { day: "numeric", month: "short" }),
    by: (period) => ({ game: t("by game", "par partie", "pro Spiel"), evening: t("by evening", "par soirée", "pro Abend"), week: t("by week", "par semaine", "pro Woche"), month: t("by month", "par mois", "pro Monat"), year: t("by year", "par année", "pro Jahr") })[period],
    amount: (value) => value.toLocaleString(language, { maximumFractionDigits: 2 }),

    winsTitle: t("Wins", "Victoires", "Siege"),
    winColumns: [t("Won", "Gagnées", "Siege"), t("Games", "Parties", "Spiele"), t("Cards", "Cartes", "Karten")],
    winsPlot: t("Games won so far", "Parties gagnées en tout", "Gewonnene Spiele bisher"),

    timesTitle: t("Reaction times", "Temps de réaction", "Reaktionszeiten"),
    attemptsCsv: t("Download every attempt (CSV)", "Télécharger tous les essais (CSV)", "Alle Versuche herunterladen (CSV)"),
    fastest: (time) => t(`best ${time}`, `record ${time}`, `beste ${time}`),
    timesPlot: t("Median seconds to the right answer", "Temps médian de la bonne réponse, en secondes", "Sekunden bis zur richtigen Antwort (Median)"),

    mistakesTitle: t("Mistakes", "Erreurs", "Fehler"),
    mistakeColumns: [t("Faults", "Fautes", "Fehler"), t("In 100 rounds", "Sur 100 manches", "In 100 Runden")],
    mistakesPlot: t("Faults of a player in 100 rounds", "Fautes d’un joueur sur 100 manches", "Fehler eines Spielers in 100 Runden"),
    mistakes: {
      shape: t("Fooled by the shape", "Piégé par la forme", "Von der Form getäuscht"),
      colour: t("Fooled by the colour", "Piégé par la couleur", "Von der Farbe getäuscht"),
      stray: t("Another wrong figure", "Un autre mauvais objet", "Eine andere falsche Figur"),
      means: t("Grab and shout mixed up", "Cri et prise confondus", "Greifen und Rufen verwechselt"),
      two_figures: t("Two figures at once", "Deux objets à la fois", "Zwei Figuren zugleich"),
      early: t("Did not wait", "N’a pas attendu", "Nicht gewartet"),
      unseen: t("Added by hand", "Ajoutée à la main", "Von Hand nachgetragen"),
    },
    noMistakes: t("Not a single mistake.", "Pas une seule erreur.", "Kein einziger Fehler."),
  };
}
