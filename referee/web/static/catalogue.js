// What the live page shows and says, in English, French and German side by side.

export const LANGUAGES = { en: "English", fr: "Français", de: "Deutsch" };

// The causes of doubts and of advice, which sheets and replays say too.
const load = async (language) => [language, await (await fetch(`/static/${language}.json`)).json()];
const SHARED = Object.fromEntries(await Promise.all(Object.keys(LANGUAGES).map(load)));

const capital = (words) => `${words[0].toUpperCase()}${words.slice(1)}`;
export const sentence = (clause) => `${capital(clause)}${/[.?!…][\s"”»“)]*$/.test(clause) ? "" : "."}`;

/** French sets a space inside these signs, at which no line may break. */
const spaced = (words) => words.replace(/ (?=[:;?!»])|(?<=«) /g, "\u00a0");

/** `t(english, french, german)`, which gives the one of that language. */
export const chooser = (language) => (english, french, german) =>
  ({ en: english, fr: typeof french === "string" ? spaced(french) : french, de: german })[language];

/** The French "de" or "que" before a name. It loses its last letter before a vowel. */
export const elided = (word, name) => (/^[aeiouœæ]/i.test(name.normalize("NFD")) ? `${word.slice(0, -1)}’${name}` : `${word} ${name}`);

// prettier-ignore
export function catalogue(language) {
  const t = chooser(language);
  const questionMark = t("?", " ?", "?");
  const colon = t(":", "\u00a0:", ":");
  const listed = (names) => new Intl.ListFormat(language).format(names);
  const decimal = (value) => value.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
  const cards = (n) => `${n} ${n === 1 || (n === 0 && language === "fr") ? t("card", "carte", "Karte") : t("cards", "cartes", "Karten")}`;

  const figures = { ghost: t("ghost", "fantôme", "Geist"), bottle: t("bottle", "bouteille", "Flasche"), mouse: t("mouse", "souris", "Maus"), book: t("book", "livre", "Buch"), chair: t("chair", "fauteuil", "Sessel") };
  const colours = { white: t("white", "blanc", "weiß"), green: t("green", "vert", "grün"), grey: t("grey", "gris", "grau"), blue: t("blue", "bleu", "blau"), red: t("red", "rouge", "rot") };
  const feminine = (shape) => shape === "bottle" || shape === "mouse";
  const german = (shape, masculine, female, neuter) => (feminine(shape) ? female : shape === "book" ? neuter : masculine);
  const the = (shape, masculine = "der") => `${t("the", feminine(shape) ? "la" : "le", german(shape, masculine, "die", "das"))} ${figures[shape]}`;
  const theObject = (shape) => the(shape, "den");
  const item = ({ shape, colour }) => t(
    `${colour} ${shape}`,
    `${figures[shape]} ${colours[colour]}${feminine(shape) ? ({ white: "he", red: "" }[colour] ?? "e") : ""}`,
    `${colours[colour]}${german(shape, "er", "e", "es")} ${figures[shape]}`,
  );
  const card = (items) => (items ? items.map(item).join(", ") : t("card unread", "carte illisible", "Karte nicht erkannt"));
  const nobody = t("Nobody", "Personne", "Niemand");
  const either = (names) => new Intl.ListFormat(language, { type: "disjunction" }).format(names);
  const tenths = (value) => value.toLocaleString(language, { maximumFractionDigits: 1 });

  /** A phrase of the server's catalogue, with its blanks filled in as `referee.languages` does. */
  const filled = (phrase, details) => t(phrase, phrase, phrase).replace(/(?:\b(de|que) )?\{(\w+)(?:\.(\w+))?\}/g, (_, word, key, form = "name") => {
    const words = blank(key, form, details[key]);
    return word ? t(`${word} ${words}`, elided(word, words), `${word} ${words}`) : words;
  });
  function blank(key, form, value) {
    if (!key.endsWith("figure")) return Array.isArray(value) ? either(value) : typeof value === "number" ? tenths(value) : `${value}`;
    const words = SHARED[language].figures[value][form.toLowerCase()];
    return form === capital(form) ? capital(words) : words;
  }

  const why = ({ card, answer }) => sentence(card.some(({ shape }) => shape === answer)
    ? t(`the ${answer} is in its own colour`, `${the(answer)} a sa vraie couleur`, `${the(answer)} hat die richtige Farbe`)
    : t("neither its shape nor its colour is on the card", "ni sa forme ni sa couleur ne sont sur la carte", "weder Form noch Farbe sind auf der Karte"));
  const winsCard = (name) => name
    ? t(`${name} wins the card.`, `${name} gagne la carte.`, `${name} gewinnt die Karte.`)
    : t("The card goes under the pile.", "La carte va sous la pioche.", "Die Karte kommt unter den Stapel.");
  const penalty = (round, name) => `${round.early?.includes(name) ? t("Too early! ", "Trop tôt ! ", "Zu früh! ") : ""}${payment(round, name)}`;
  function payment({ payments }, name) {
    const { to } = payments.find(({ from }) => from === name) ?? {};
    if (to) return t(`${name} pays ${to} a card.`, `${name} donne une carte à ${to}.`, `${name} gibt ${to} eine Karte.`);
    if (to === null) return t(`${name} puts a card under the pile.`, `${name} met une carte sous la pioche.`, `${name} legt eine Karte unter den Stapel.`);
    return t(`${name} is at fault, but pays nothing.`, `Faute ${elided("de", name)}, qui ne paie rien.`, `Fehler von ${name}, aber keine Strafe.`);
  }
  const ruling = (round) => [winsCard(round.winner), ...round.faults.map((name) => penalty(round, name)), ...(round.cut_short ? [SHARED[language].words.cut_short] : [])].join(" ");
  const flips = (name) => t(`${name} flips`, `${name} retourne`, `${name} deckt auf`);
  const check = t("Please check.", "À vérifier.", "Bitte prüfen.");
  const cardKinds = { direct: t("On the card", "Sur la carte", "Auf der Karte"), exclusion: t("Worked out", "À déduire", "Erschlossen") };
  const waitsFor = (wait) => `${t("waits", "attend", "wartet")} ${wait.toLocaleString(language)}\u00a0s`;
  const waitList = (waits) => sentence(listed(waits.map(([name, wait]) => `${name} ${waitsFor(wait)}`)));
  const voidRound = t("Void round", "Manche annulée", "Ungültige Runde");

  return {
    offline: t("referee did not answer. Check that it is running, and on a phone the Wi-Fi. Then see whether your change is there.", "referee n’a pas répondu. Vérifiez qu’il tourne, et le Wi-Fi sur un téléphone. Regardez ensuite si votre changement y est.", "referee hat nicht geantwortet. Prüft, ob es läuft, und am Handy das WLAN. Seht dann nach, ob eure Änderung da ist."),
    home: t("Home", "Accueil", "Startseite"),
    dismiss: t("Dismiss", "Fermer", "Schließen"),
    seconds: (value) => `${decimal(value)} s`,
    figures, colours, item, card, nobody, penalty, flips, colon, questionMark,
    briefRuling: ruling,
    briefWhy: why,
    why: (round) => (language === "en" ? sentence(round.answer_reason) : why(round)),
    figure: (shape) => capital(figures[shape]),
    scores: t("Scores", "Scores", "Spielstand"),
    wins: (names) => `${listed(names)} ${names.length === 1 ? t("wins", "gagne", "gewinnt") : t("share the win", "gagnent ex æquo", "teilen sich den Sieg")}`,
    leads: (names) => `${listed(names)} ${names.length === 1 ? t("leads", "est en tête", "führt") : t("are level", "sont à égalité", "liegen gleichauf")}`,

    // A round
    round: (number) => (number ? `${t("Round", "Manche", "Runde")} ${number}` : voidRound),
    statuses: { review: t("To check", "À vérifier", "Zu prüfen"), decided: t("Decided", "Décidée", "Entschieden"), corrected: t("Corrected", "Corrigée", "Korrigiert"), confirmed: t("Confirmed", "Confirmée", "Bestätigt"), void: t("Void", "Annulée", "Ungültig") },
    answerIs: (shape) => `${t("Answer:", "Réponse :", "Antwort:")} ${the(shape)}`,
    flipped: t("Card flipped", "Carte retournée", "Karte aufgedeckt"),
    lying: t("Card already face up", "Carte déjà retournée", "Karte lag schon offen"),
    took: (name, shape) => `${name} ${t("took", "a pris", "nahm")} ${theObject(shape)}`,
    shouted: (name, shape) => t(`${name} shouted “${shape}”`, `${name} a crié « ${figures[shape]} »`, `${name} rief „${figures[shape]}“`),
    after: (seconds) => `+${decimal(seconds)} s`,
    giveOrTake: (seconds) => `± ${Math.round(seconds * 1000)} ms`,
    ruling: (round) => (language === "en" ? round.reason : round.number ? ruling(round) : sentence(voidRound)),
    reason: ({ text, cause, details }) => (SHARED[language].causes[cause] ? filled(SHARED[language].causes[cause], details) : sentence(text)),
    cameraCall: ({ card: items, winner, faults }) => t(
      `The camera's call: ${card(items)}; ${winner ?? "nobody"} wins; ${faults.length ? `${listed(faults)} at fault` : "no faults"}.`,
      `Selon la caméra : ${card(items)} ; ${winner ?? "personne ne"} gagne ; ${faults.length ? `faute ${elided("de", listed(faults))}` : "aucune faute"}.`,
      `Laut Kamera: ${card(items)}; ${winner ?? "niemand"} gewinnt; ${faults.length ? `Fehler von ${listed(faults)}` : "keine Fehler"}.`,
    ),
    addedByHand: t("The camera saw no round here.", "La caméra n’a pas vu cette manche.", "Die Kamera hat hier keine Runde gesehen."),

    // The scoreboard
    flipsFirst: (name) => t(`${name} flips first`, `${name} commence`, `${name} fängt an`),
    cellar: t("Whoever was last in a cellar flips first.", "La dernière personne descendue à la cave commence.", "Wer zuletzt im Keller war, fängt an."),
    inPlay: t("In play", "En jeu", "Im Spiel"),
    checking: t("Checking…", "Vérification…", "Wird geprüft…"),
    left: (count) => t(`${cards(count)} left`, `Encore ${cards(count)}`, `Noch ${cards(count)}`),
    ahead: ({ rival, seconds, measured }) => `${measured ? "" : t("at least ", "au moins ", "mindestens ")}${Math.round(seconds * 1000)} ms ${t("ahead of", "avant", "vor")} ${rival}`,
    photoFinish: ({ rival }) => t(`Photo finish with ${rival}`, `Photo-finish avec ${rival}`, `Fotofinish mit ${rival}`),
    within: (seconds) => `${t("in", "en", "in")} ${decimal(seconds)} s`,
    underPile: winsCard(null),
    putBack: (shapes) => t(`Put ${listed(shapes.map(theObject))} back.`, `Remettez ${listed(shapes.map(theObject))} en place.`, `Stellt ${listed(shapes.map(theObject))} zurück.`),
    whoWon: (number) => t(`Who won round ${number}?`, `Qui a gagné la manche ${number} ?`, `Wer hat Runde ${number} gewonnen?`),
    whoShoutedFirst: (number) => t(`Who shouted first in round ${number}?`, `Qui a crié en premier à la manche ${number} ?`, `Wer hat in Runde ${number} zuerst gerufen?`),
    whoShouted: (number) => t(`Who shouted in round ${number}?`, `Qui a crié à la manche ${number} ?`, `Wer hat in Runde ${number} gerufen?`),
    shoutedFirst: (name) => (name ? t(`${name} shouted first.`, `${name} a crié en premier.`, `${name} hat zuerst gerufen.`) : t("Nobody shouted.", "Personne n’a crié.", "Niemand hat gerufen.")),
    whoTook: (shape, number) => t(`Who took ${theObject(shape)} before round ${number} closed?`, `Qui a pris ${theObject(shape)} avant la fin de la manche ${number} ?`, `Wer nahm ${theObject(shape)}, bevor Runde ${number} vorbei war?`),
    didWait: (name, number) => t(`Did ${name} wait long enough in round ${number}?`, `Est-ce ${elided("que", name)} a assez attendu à la manche ${number} ?`, `Hat ${name} in Runde ${number} lange genug gewartet?`),
    yes: t("Yes", "Oui", "Ja"),
    no: t("No", "Non", "Nein"),
    penaltyInDoubt: SHARED[language].words.penalty_in_doubt,
    instantReplay: t("Instant replay", "Ralenti", "Wiederholung"),
    sounds: t("Sounds", "Sons", "Töne"),
    soundChoices: { on: t("On", "Activés", "An"), off: t("Off", "Coupés", "Aus") },
    wakeSounds: t("Turn on the sounds", "Activer les sons", "Töne einschalten"),
    howToPlay: t("How to play", "Comment jouer", "So wird gespielt"),
    join: t("Join the game", "Rejoindre la partie", "Mitspielen"),
    whereSeated: t("Where do they sit?", "Où est sa place ?", "Wo ist der Platz?"),
    listen: t("Listen", "Écouter", "Anhören"),
    noSound: t("No sound of this round is kept.", "Le son de cette manche n’est pas en mémoire.", "Von dieser Runde ist kein Ton gespeichert."),
    carried: (name) => t(`${name} took the card away.`, `${name} a emporté la carte.`, `${name} hat die Karte genommen.`),
    moreQuestions: (count) => t(`${count} more to check`, `Encore ${count} à vérifier`, `Noch ${count} zu prüfen`),
    watch: t("Look", "Revoir", "Ansehen"),
    challenge: t("Challenge", "Contester", "Einspruch"),
    pause: t("Pause", "Pause", "Pause"),
    paused: t("Paused", "En pause", "Pause"),
    resume: t("Play on", "Reprendre", "Weiterspielen"),
    notFinal: t("Provisional, until every round is checked", "Provisoire, tant qu’il reste des manches à vérifier", "Vorläufig, bis alle Runden geprüft sind"),
    stillOpen: (number) => t(`Round ${number} has no answer yet, and stays hidden.`, `La manche ${number} n’a pas encore de réponse, et reste cachée.`, `Runde ${number} hat noch keine Antwort und bleibt verdeckt.`),
    lastGame: t("From an earlier game", "D’une partie précédente", "Aus einem früheren Spiel"),
    lookBack: t("Review the game", "Revoir la partie", "Spiel ansehen"),
    rematch: t("Rematch", "Revanche", "Revanche"),
    newTable: t("Change players or rules", "Changer de joueurs ou de règles", "Spieler oder Regeln ändern"),
    endGame: t("End the game", "Terminer la partie", "Spiel beenden"),
    menu: t("Menu", "Menu", "Menü"),
    language: t("Language", "Langue", "Sprache"),
    voice: t("Voice", "Voix", "Stimme"),
    speeches: { short: t("Short", "Brève", "Kurz"), long: t("Long", "Détaillée", "Ausführlich"), off: t("Silent", "Muette", "Stumm") },
    noVoice: t("This browser has no offline English voice, so it stays silent. Install one in the system's speech settings.", "Ce navigateur n’a pas de voix française hors ligne et reste muet. Installez-en une dans les réglages du système.", "Dieser Browser hat keine deutsche Offline-Stimme und bleibt stumm. Installiert eine in den Systemeinstellungen."),
    wakeVoice: t("Turn on the voice", "Activer la voix", "Stimme einschalten"),
    usePhone: t("Use a phone", "Sur un téléphone", "Handy verbinden"),
    otherAddress: t("If the phone finds nothing, try another address", "Si le téléphone ne trouve rien, essayez une autre adresse", "Findet das Handy nichts, versucht eine andere Adresse"),
    shutPhonesOut: t("Disconnect all phones", "Déconnecter les téléphones", "Alle Handys trennen"),
    phoneRoles: { watch: t("Watch", "Regarder", "Zuschauen"), edit: t("Correct too", "Corriger aussi", "Auch korrigieren") },
    phoneNotes: {
      watch: t("Scan this on the same Wi-Fi to follow the scores. It changes nothing, and sees only close-up replays.", "Scannez ce code sur le même Wi-Fi pour suivre les scores. Il ne modifie rien et ne voit que les ralentis en gros plan.", "Im selben WLAN scannen, um den Spielstand zu verfolgen. Das Handy ändert nichts und sieht nur Wiederholungen in Nahaufnahme."),
      edit: t("Whoever scans this can correct, pause and end games, and in the app send videos. Only this computer can remove them.", "Ce code permet de corriger, suspendre et terminer les parties, et dans l’appli d’envoyer des vidéos. Seul cet ordinateur peut en supprimer.", "Wer dies scannt, kann Spiele korrigieren, pausieren und beenden und in der App Videos senden. Löschen kann nur dieser Computer."),
    },
    letPhoneCorrect: t("Let a phone correct", "Laisser un téléphone corriger", "Ein Handy korrigieren lassen"),
    setUpElsewhere: t("The table is being set up on the laptop.", "La table se prépare sur l’ordinateur.", "Der Tisch wird am Laptop eingerichtet."),
    troubles: {
      camera: t("The camera is away. Reconnecting…", "La caméra ne répond plus. Reconnexion…", "Die Kamera ist weg. Neuer Versuch…"),
      record: t("The game cannot be saved. Verdicts wait until it can.", "La partie ne peut pas être enregistrée. Libérez de l’espace : les verdicts attendent.", "Das Spiel kann nicht gespeichert werden. Schafft Platz: Die Urteile warten so lange."),
      video: t("The game goes on without its video.", "La vidéo n’est plus enregistrée. La partie continue.", "Das Video wird nicht mehr gespeichert. Das Spiel geht weiter."),
      microphone: t("Shouts cannot be heard.", "L’arbitre n’entend pas les cris.", "Rufe sind nicht zu hören."),
      voices: t("Some shouts will need checking.", "Certains cris seront à vérifier.", "Manche Rufe werden zu prüfen sein."),
      late: t("This computer is slow.", "Cet ordinateur est lent : l’arbitre regarde moins souvent, ou prend du retard. Fermez d’autres programmes et branchez-le.", "Dieser Computer ist langsam: Der Schiedsrichter schaut seltener hin oder ist spät dran. Beendet andere Programme und schließt das Netzteil an."),
      engine: t("A warning", "Avertissement", "Ein Hinweis"),
      table: t("The players and the table could not be saved for next time.", "Les joueurs et la table n’ont pas pu être gardés pour la prochaine fois.", "Spieler und Tisch konnten nicht fürs nächste Mal gespeichert werden."),
      set_aside: t("The saved table could not be read. It is set aside, with its voices, as:", "La table enregistrée était illisible. Elle est mise de côté, avec ses voix, sous :", "Der gespeicherte Tisch war nicht lesbar. Er liegt nun samt Stimmen unter:"),
      unreachable: t("No connection to referee. Trying again…", "Pas de connexion à referee. Nouvel essai…", "Keine Verbindung zu referee. Neuer Versuch…"),
      refused: t("This page is not connected.", "Cette page n’est pas connectée.", "Diese Seite ist nicht verbunden."),
      finished: t("The video is over, and referee has stopped. To look back, correct or share, run:", "La vidéo est finie, et referee est arrêté. Pour revoir, corriger ou partager, lancez :", "Das Video ist zu Ende, und referee ist beendet. Zum Ansehen, Korrigieren oder Teilen:"),
      stopped: t("referee has stopped. Start it again to play on.", "referee est arrêté. Relancez-le pour continuer.", "referee ist beendet. Startet es neu, um weiterzuspielen."),
    },

    // Waits and practice
    tenths: (value) => `${value.toLocaleString(language, { minimumFractionDigits: 1, maximumFractionDigits: 1 })} s`,
    wait: t("Wait…", "Attends…", "Warte…"),
    go: t("Go!", "Vas-y !", "Los!"),
    tooEarly: t("Too early! Put it back.", "Trop tôt ! Repose-le.", "Zu früh! Stell es zurück."),
    waitsSeconds: t("Waits (seconds)", "Attente (secondes)", "Wartet (Sekunden)"),
    waitsFor, waitList,
    suggestWaits: (waits) => `${t("For an even game, by your league's times:", "Pour une partie équilibrée, d’après vos temps :", "Für ein faires Spiel, nach euren Zeiten:")} ${waitList(waits)}`,
    useWaits: t("Use these waits", "Appliquer", "Übernehmen"),
    noWaits: t("No waits", "Sans attente", "Ohne Warten"),
    practise: t("Practise alone", "S’entraîner seul", "Allein üben"),
    whoPractises: t("Who practises?", "Qui s’entraîne ?", "Wer übt?"),
    practiseAgain: t("Practise again", "Recommencer", "Noch einmal üben"),
    cardKinds,
    wrong: t("Wrong", "Raté", "Falsch"),
    firstTime: t("Your first time on this kind of card", "Ton premier temps sur ce type de carte", "Deine erste Zeit bei dieser Kartenart"),
    yourBest: (best) => `${t("Your best on this kind of card:", "Ton record sur ce type de carte :", "Deine Bestzeit bei dieser Kartenart:")} ${decimal(best)}\u00a0s`,
    newBest: (old) => `${t("A new best! It was", "Nouveau record ! Avant :", "Neue Bestzeit! Vorher:")} ${decimal(old)}\u00a0s`,
    bestEver: (best) => `${t("ever:", "record :", "bisher:")} ${decimal(best)}\u00a0s`,
    practised: (right, count, usual) => `${t(`${right} of ${count} right`, `${right} sur ${count}`, `${right} von ${count} richtig`)}${usual === null ? "" : ` · ${decimal(usual)}\u00a0s`}`,
    practiceColumns: [t("Answer", "Réponse", "Antwort"), t("Cards", "Cartes", "Karten"), t("Wrong", "Ratées", "Falsch"), t("Median", "Médiane", "Median"), t("Best", "Record", "Beste")],
    toPractise: t("Wrong, or slowest", "Ratées, ou les plus lentes", "Falsch oder am langsamsten"),

    // The voice
    sayShort: ({ answer, winner, payments, status, in_doubt }) => [
      `${answer ? `${capital(figures[answer])}, ` : ""}${winner ?? nobody.toLowerCase()}${status === "review" && in_doubt !== "penalty" ? "?" : "."}`,
      status === "review" ? check : payments.length > 0 && `${listed(payments.map(({ from }) => from))} ${payments.length === 1 ? t("pays", "paie", "zahlt") : t("pay", "paient", "zahlen")}.`,
    ].filter(Boolean).join(" "),
    sayLong: (round, flipper) => [
      round.answer && `${sentence(figures[round.answer])} ${why(round)}`,
      round.status === "review" ? `${round.winner ?? nobody}? ${check}` : ruling(round),
      flipper && `${flips(flipper)}.`,
    ].filter(Boolean).join(" "),
    sayRevised: t("Correction.", "Correction.", "Korrektur."),

    // Challenges and corrections
    video: t("Video", "Vidéo", "Video"),
    replay: t("Replay slowly", "Revoir au ralenti", "Zeitlupe"),
    frameBack: t("Previous frame", "Image précédente", "Voriges Bild"),
    frameOn: t("Next frame", "Image suivante", "Nächstes Bild"),
    earlier: t("Earlier round", "Manche précédente", "Vorige Runde"),
    later: t("Later round", "Manche suivante", "Nächste Runde"),
    noPictures: t("The pictures of this round are no longer kept.", "Les images de cette manche ne sont plus en mémoire.", "Die Bilder dieser Runde sind nicht mehr gespeichert."),
    winner: t("Winner", "Gagnant", "Gewinner"),
    faults: t("At fault", "En faute", "Fehler"),
    note: t("Why? A note for the sheet", "Pourquoi ? Un mot pour la fiche", "Warum? Eine Anmerkung fürs Blatt"),
    confirm: t("Confirm", "Confirmer", "Bestätigen"),
    changeCard: t("Change card", "Changer la carte", "Karte ändern"),
    void: t("Void", "Invalider", "Streichen"),
    undo: t("Undo", "Annuler", "Rückgängig"),
    undoes: (type) => t(`Undo ${{ confirm: "confirmation", set_card: "card", set_winner: "winner", set_shouter: "shout", set_faults: "faults", void: "void", add_round: "added round" }[type]}`, "Annuler", "Rückgängig"),
    addRound: t("Add a missed round", "Ajouter une manche manquée", "Verpasste Runde nachtragen"),
    flipTime: t("When was the card flipped? (such as 1:23)", "Quand la carte a-t-elle été retournée ? (par exemple 1:23)", "Wann wurde die Karte aufgedeckt? (zum Beispiel 1:23)"),
    pickCard: t("Which two objects are on the card?", "Quels sont les deux objets de la carte ?", "Welche zwei Dinge zeigt die Karte?"),
    pickOrNot: t("Pick two objects, or none if you cannot tell.", "Choisissez deux objets, ou aucun si vous ne savez plus.", "Wählt zwei Dinge, oder keins, wenn ihr es nicht wisst."),
    pickTwo: t("Pick two objects.", "Choisissez deux objets.", "Wählt zwei Dinge."),
    asksFor: (items, answer) => sentence(`${card(items)}${t(": the answer is", " : la réponse est", ": Die Antwort ist")} ${the(answer)}`),
    save: t("Save", "Enregistrer", "Speichern"),
    cancel: t("Cancel", "Annuler", "Abbrechen"),

    // Statistics
    notInLeague: t("Not in the league", "Hors classement", "Nicht in der Liga"),
    statistics: t("Statistics", "Statistiques", "Statistik"),
    csv: t("Download CSV", "Télécharger le CSV", "CSV herunterladen"),
    scoreOverTime: t("Score after each round", "Score après chaque manche", "Stand nach jeder Runde"),
    standing: (name, round, score) => `${name}, ${t("round", "manche", "Runde")} ${round}${colon} ${cards(score)}`,
    columns: { name: t("Player", "Joueur", "Spieler"), wins: t("Wins", "Gains", "Siege"), faults: t("Faults", "Fautes", "Fehler"), direct: t("Direct", "Directe", "Direkt"), exclusion: t("Exclusion", "Exclusion", "Ausschluss") },
    best: (seconds, count) => t(`best ${decimal(seconds)} of ${count}`, `record ${decimal(seconds)} sur ${count}`, `beste ${decimal(seconds)} von ${count}`),
    none: "–",
    timesNote: t("Median time from the flip to a right answer. Rounds to check are scored but not timed.", "Temps médian jusqu’à la bonne réponse. Les manches à vérifier comptent, sans être chronométrées.", "Median der Zeit bis zur richtigen Antwort. Zu prüfende Runden zählen, aber ohne Zeit."),

    // Set-up
    table: t("The table", "La table", "Der Tisch"),
    livePicture: t("Live picture", "Image en direct", "Livebild"),
    found: (shape, found) => `${capital(figures[shape])}${colon} ${found ? t("found", "en vue", "gefunden") : t("not found", "introuvable", "nicht gefunden")}`,
    aim: t("Stand the figures in a circle, and point the camera at them from above.", "Placez les objets en cercle, et visez-les d’en haut avec la caméra.", "Stellt die Figuren im Kreis auf und richtet die Kamera von oben darauf."),
    ready: t("The table is ready.", "La table est prête.", "Der Tisch ist bereit."),
    changeCamera: t("Change camera", "Changer de caméra", "Kamera wechseln"),
    changeCameraOrSeats: t("Change camera or seats", "Changer de caméra ou de places", "Kamera oder Plätze ändern"),
    noPicture: t("No picture is coming from the camera.", "La caméra n’envoie pas d’image.", "Von der Kamera kommt kein Bild."),
    checkSeats: t("These are that game's players. Check their seats, then press Carry on again.", "Voici les joueurs de cette partie. Vérifiez leurs places, puis reprenez-la.", "Das sind die Spieler dieses Spiels. Prüft ihre Plätze und setzt es dann fort."),
    streamAddress: t("Or the address that a phone's camera app shows", "Ou l’adresse qu’affiche l’appli caméra d’un téléphone", "Oder die Adresse aus der Kamera-App eines Handys"),
    wakingCamera: t("Turning on the camera…", "Allumage de la caméra…", "Die Kamera wird eingeschaltet…"),
    noCamera: t("What should the referee look at?", "Que doit regarder l’arbitre ?", "Was soll der Schiedsrichter sehen?"),
    noCameraNote: t("No camera of this computer gives a picture.", "Aucune caméra de cet ordinateur ne donne d’image.", "Keine Kamera dieses Computers liefert ein Bild."),
    tryAgain: t("I have plugged one in", "J’en ai branché une", "Ich habe eine angeschlossen"),
    playVideo: t("Or play a video as if it were live", "Ou jouez une vidéo comme en direct", "Oder ein Video wie live abspielen"),
    sampleGame: t("The sample game", "La partie d’exemple", "Das Beispielspiel"),
    videoFile: t("A video file", "Un fichier vidéo", "Eine Videodatei"),
    sending: t("Sending…", "Envoi…", "Wird gesendet…"),
    connect: t("Connect", "Connecter", "Verbinden"),
    players: t("Players", "Joueurs", "Spieler"),
    name: t("Name", "Prénom", "Name"),
    addPlayer: t("Add a player", "Ajouter un joueur", "Spieler hinzufügen"),
    removePlayer: (name) => t(`Remove ${name}`, `Retirer ${name}`, `${name} entfernen`),
    moveFirst: (name) => t(`Let ${name} flip first`, `Laisser ${name} commencer`, `${name} anfangen lassen`),
    seat: (hour) => (hour ? t(`${hour} o'clock`, `${hour} h`, `${hour} Uhr`) : t("Seat", "Place", "Platz")),
    takeSeat: (name) => t(`${name}, put a hand among the figures, or choose where you sit.`, `${name}, posez une main parmi les objets, ou choisissez votre place.`, `${name}, leg eine Hand zwischen die Figuren oder wähle deinen Platz.`),
    seatTaken: (name) => t(`That is ${name}'s seat.`, `C’est la place ${elided("de", name)}.`, `Da sitzt schon ${name}.`),
    variant: t("Variant", "Variante", "Variante"),
    variants: { 1: t("Grab", "Attraper", "Greifen"), 2: t("Grab or shout", "Attraper ou crier", "Greifen oder rufen"), book: t("Book", "Livre", "Buch") },
    variantNotes: {
      1: t("Always grab the answer.", "On attrape toujours la réponse.", "Die Antwort wird immer gegriffen."),
      2: t("Shout an object that is in its own colour. Grab any other answer.", "On crie un objet qui a sa vraie couleur, on attrape les autres réponses.", "Ein Ding in der richtigen Farbe wird gerufen, jede andere Antwort gegriffen."),
      book: t("Shout when the card shows a book. Otherwise grab.", "On crie quand la carte montre un livre, sinon on attrape.", "Zeigt die Karte ein Buch, wird gerufen, sonst gegriffen."),
    },
    voices: t("Voices", "Voix des joueurs", "Stimmen"),
    voicesNote: t("The game starts with a roll call: everybody calls the five names once, in any words. The voices stay on this computer.", "La partie commence par l’appel : chacun dit une fois les cinq noms, avec ses propres mots. Les voix restent sur cet ordinateur.", "Das Spiel beginnt mit einer Stimmprobe: Alle rufen einmal die fünf Namen, mit eigenen Wörtern. Die Stimmen bleiben auf diesem Computer."),
    rollCall: t("Roll call, so that the referee knows who shouts", "L’appel, pour que l’arbitre sache qui crie", "Stimmprobe, damit der Schiedsrichter weiß, wer ruft"),
    skipPlayer: t("Skip this player", "Passer ce joueur", "Diesen Spieler auslassen"),
    skipRollCall: t("Start without a roll call", "Commencer sans l’appel", "Ohne Stimmprobe anfangen"),
    record: t("Record", "Enregistrer", "Aufnehmen"),
    recordAgain: t("Again", "Refaire", "Noch mal"),
    recordVoice: (name) => t(`Record ${name}'s voice`, `Enregistrer la voix ${elided("de", name)}`, `Stimme von ${name} aufnehmen`),
    deleteVoice: (name) => t(`Delete ${name}'s voice`, `Effacer la voix ${elided("de", name)}`, `Stimme von ${name} löschen`),
    sayWord: (name) => t(`${name}, from your seat, call out:`, `${name}, depuis votre place, dites bien fort :`, `${name}, ruf von deinem Platz aus:`),
    anyWord: t("Or whatever you call it in the game. Everybody else keeps quiet.", "Ou le mot que vous employez en jouant. Les autres se taisent.", "Oder wie du es im Spiel nennst. Alle anderen sind still."),
    sayAgain: t("Once more, please.", "Encore une fois.", "Bitte noch einmal."),
    houseRules: t("House rules", "Règles maison", "Hausregeln"),
    deckSize: t("Cards in the game", "Cartes en jeu", "Karten im Spiel"),
    oneTry: t("One try only", "Un seul essai", "Nur ein Versuch"),
    startsWith: t("Starts with", "Cartes au départ", "Karten zu Beginn"),
    noPenalties: t("No penalties", "Sans pénalité", "Keine Strafen"),
    keepVoices: t("Keep our voices on this computer for next time", "Garder nos voix sur cet ordinateur pour la prochaine fois", "Unsere Stimmen fürs nächste Mal auf diesem Computer behalten"),
    saveVideo: t("Save the video on this computer", "Enregistrer la vidéo sur cet ordinateur", "Video auf diesem Computer speichern"),
    start: t("Start", "Commencer", "Los geht’s"),
    needPlayers: t("Name and seat at least two players.", "Nommez et placez au moins deux joueurs.", "Mindestens zwei Spieler brauchen Namen und Platz."),
    needCamera: t("Choose a camera first.", "Choisissez d’abord une caméra.", "Wählt zuerst eine Kamera."),
    needCounts: (most) => t(`Count cards in whole numbers up to ${most}, with at least one in the game.`, `Comptez les cartes en nombres entiers jusqu’à ${most}, avec au moins une en jeu.`, `Zählt Karten in ganzen Zahlen bis ${most}, mit mindestens einer im Spiel.`),
    thisPlayer: t("this player", "ce joueur", "diesen Spieler"),
    afterRound: (number) => t(`after round ${number}`, `après la manche ${number}`, `nach Runde ${number}`),
    needFigures: t("Waiting for the figures to be in view.", "Les objets ne sont pas encore en vue.", "Die Figuren sind noch nicht im Bild."),
    carryOn: (names) => t(`Carry on the game of ${listed(names)}`, `Reprendre la partie ${elided("de", listed(names))}`, `Spiel von ${listed(names)} fortsetzen`),
  };
}
