// The words for what the server refuses, by the cause that it gives. Where the English is null, the server's is shown.

// prettier-ignore
export function words(t, language) {
  const gb = (value) => value.toLocaleString(language, { style: "unit", unit: "gigabyte", maximumFractionDigits: 1 });
  return {
    failed: t("That did not work.", "Cela n’a pas marché. Le détail, en anglais :", "Das hat nicht geklappt. Näheres auf Englisch:"),
    errors: {
      fault: () => t(null, "referee a un défaut ici. Les détails sont dans son terminal.", "referee hat hier einen Fehler. Näheres steht im Terminal."),
      stopped: () => t(null, "referee est arrêté. Relancez-le, puis ouvrez son lien.", "referee ist beendet. Startet es neu und öffnet dann seinen Link."),
      not_invited: () => t(null, "Ouvrez le lien affiché par referee, ou sur un téléphone scannez le code QR de l’ordinateur. Ils changent à chaque lancement.", "Öffnet den Link, den referee ausgegeben hat, oder scannt am Handy den QR-Code des Computers. Beide ändern sich bei jedem Start."),
      watch_only: () => t(null, "Ce lien permet seulement de regarder. Pour corriger ou envoyer une vidéo, demandez le second code QR sur l’ordinateur.", "Mit diesem Link kann man nur zuschauen. Lasst euch zum Korrigieren oder Senden am Computer den zweiten QR-Code zeigen."),
      no_room: () => t(null, "Le disque de l’ordinateur est plein, donc ceci n’est pas enregistré. Libérez de l’espace, puis recommencez.", "Der Speicher des Computers ist voll, darum ist dies nicht gespeichert. Schafft Platz und wiederholt es dann."),
      no_such_game: () => t(null, "Cette partie n’existe plus. Choisissez-en une autre à l’accueil.", "Dieses Spiel gibt es nicht mehr. Wählt auf der Startseite ein anderes."),
      unreadable_game: () => t(null, "Cette partie est illisible. Pour le détail, passez la page d’accueil en anglais.", "Dieses Spiel ist nicht lesbar. Näheres steht hier, wenn die Startseite auf Englisch gestellt ist."),

      // Setting up and playing
      playing: () => t("A game is being played. End it first.", "Une partie est en cours. Terminez-la d’abord.", "Ein Spiel läuft noch. Beendet es zuerst."),
      not_playing: () => t(null, "Aucune partie n’est en cours. Commencez-en une.", "Es läuft kein Spiel. Startet eins."),
      choose_camera: () => t(null, "Il n’y a pas encore de caméra. Choisissez-en une.", "Es gibt noch keine Kamera. Wählt zuerst eine."),
      not_a_stream: () => t(null, "Ce n’est pas l’adresse d’un flux. Copiez-la depuis l’appli caméra, avec son http:// ou rtsp://.", "Das ist keine Stream-Adresse. Übernehmt sie aus der Kamera-App, mit http:// oder rtsp://."),
      no_pictures: ({ camera }) => t(null, `${camera} n’envoie pas d’image. Vérifiez son câble, ou son appli et le Wi-Fi, et fermez les autres programmes qui s’en servent.`, `${camera} sendet kein Bild. Prüft das Kabel oder die App und das WLAN, und schließt andere Programme, die sie nutzen.`),
      no_network: () => t(null, "Cet ordinateur n’est sur aucun réseau domestique. Connectez-le au Wi-Fi du téléphone.", "Dieser Computer ist in keinem Heimnetz. Verbindet ihn mit dem WLAN des Handys."),
      view_turned: () => t("The picture has turned since that game, and the seats have been turned with it. Check them, then press Carry on again.", "L’image a tourné depuis cette partie, et les places avec elle. Vérifiez-les, puis reprenez la partie.", "Das Bild hat sich seit dem Spiel gedreht, und die Plätze mit ihm. Prüft sie und setzt das Spiel dann fort."),
      same_name: ({ name }) => t(`Two players are called ${name}. Give each a different name.`, `Deux joueurs s’appellent ${name}. Donnez à chacun un nom différent.`, `Zwei Spieler heißen ${name}. Gebt jedem einen eigenen Namen.`),
      blank_name: () => t("A name is empty, or cannot be printed. Type it again.", "Un nom est vide ou illisible. Tapez-le à nouveau.", "Ein Name ist leer oder nicht darstellbar. Tippt ihn neu."),
      player_count: () => t("A game has 1 to 8 players.", "Une partie se joue de 1 à 8.", "Ein Spiel hat 1 bis 8 Spieler."),
      bad_wait: ({ most }) => t(`Give each wait in seconds, from 0 to ${most}.`, `Donnez chaque attente en secondes, de 0 à ${most}.`, `Gebt jede Wartezeit in Sekunden an, von 0 bis ${most}.`),
      no_seat: () => t(null, "Chaque joueur doit avoir sa place.", "Jeder Spieler braucht einen Platz."),
      same_seat: ({ players: names }) => t(`${names[0]} and ${names[1]} have the same seat. Give each their own.`, `${names[0]} et ${names[1]} ont la même place. Donnez à chacun la sienne.`, `${names[0]} und ${names[1]} haben denselben Platz. Gebt jedem einen eigenen.`),
      bad_players: () => t(null, "Écrivez chaque joueur avec sa place de 1 à 12, comme dans Ana@6, Ben@12.", "Schreibt jeden Spieler mit seinem Platz von 1 bis 12, wie in Ana@6, Ben@12."),
      scores_too_high: ({ cards }) => t(`The starting cards do not fit a deck of ${cards}. Leave at least one in the pile.`, `Les cartes de départ dépassent un jeu de ${cards}. Laissez-en au moins une dans la pioche.`, `Die Karten zu Beginn passen nicht zu ${cards} Karten im Spiel. Lasst mindestens eine im Stapel.`),

      // Correcting
      stale: () => t(null, "La partie a été modifiée ailleurs, donc ceci n’est pas enregistré. Regardez à nouveau, puis recommencez.", "Das Spiel wurde woanders geändert, darum ist dies nicht gespeichert. Seht nach und wiederholt es dann."),
      in_play: () => t(null, "Cette manche est encore en jeu. Attendez le verdict.", "Diese Runde läuft noch. Wartet das Urteil ab."),
      not_saved: () => t(null, "La partie ne peut pas être enregistrée. Libérez de l’espace, puis recommencez.", "Das Spiel kann nicht gespeichert werden. Schafft Platz und wiederholt es dann."),
      bad_time: ({ typed }) => t(null, `« ${typed} » n’est pas un temps. Écrivez par exemple 1:23 ou 83.`, `„${typed}“ ist keine Zeit. Schreibt zum Beispiel 1:23 oder 83.`),
      round_exists: () => t(null, "Il y a déjà une manche à ce moment. Corrigez-la, ou choisissez un autre moment.", "Zu dieser Zeit gibt es schon eine Runde. Korrigiert sie oder wählt eine andere Zeit."),
      after_the_game: () => t(null, "La partie ne va pas jusque-là. Choisissez un moment plus tôt.", "So weit geht das Spiel nicht. Wählt eine frühere Zeit."),
      nothing_to_undo: () => t(null, "Cette manche n’a pas de correction à annuler.", "In dieser Runde gibt es nichts rückgängig zu machen."),

      // Opening a video
      too_large: (file) => t(null, `${file.name} fait ${gb(file.gb)}, et la limite est de ${gb(file.limit_gb)}. Coupez la vidéo, ou filmez en plus basse résolution.`, `${file.name} hat ${gb(file.gb)}, erlaubt sind ${gb(file.limit_gb)}. Kürzt das Video oder filmt mit weniger Auflösung.`),
      disk_full: (file) => t(null, `Le disque de l’ordinateur n’a pas de place pour ${file.name}. Libérez ${gb(file.gb)}, puis choisissez-la à nouveau.`, `Auf dem Computer ist kein Platz für ${file.name}. Macht ${gb(file.gb)} frei und wählt es dann noch einmal.`),
      not_a_video: ({ name }) => t(null, `${name} n’est pas une vidéo lisible. Choisissez un enregistrement complet, par exemple un fichier MP4 ou MOV.`, `${name} ist kein lesbares Video. Wählt eine vollständige Aufnahme, etwa eine MP4- oder MOV-Datei.`),
      upload_broke_off: () => t(null, "L’envoi s’est interrompu. Choisissez le fichier à nouveau.", "Das Senden ist abgebrochen. Wählt die Datei noch einmal."),
      no_such_video: () => t(null, "Cette vidéo n’existe plus. Choisissez son fichier à nouveau.", "Dieses Video gibt es nicht mehr. Wählt seine Datei noch einmal."),
      cut_off: () => t(null, "referee a été arrêté avant d’avoir arbitré cette vidéo.", "referee wurde beendet, bevor dieses Video ausgewertet war."),
      bad_date: () => t("That is not a possible date. Choose another.", "Cette date est impossible. Choisissez-en une autre.", "Dieses Datum ist nicht möglich. Wählt ein anderes."),
      same_chapter: () => t(null, "Deux de ces fichiers sont la même vidéo. Choisissez chacun une seule fois.", "Zwei dieser Dateien sind dasselbe Video. Wählt jede nur einmal."),
      turned_chapter: () => t(null, "Un fichier est filmé en hauteur et un autre en largeur. Ouvrez-les séparément.", "Eine Datei ist hochkant gefilmt und eine andere quer. Öffnet sie einzeln."),
      bad_slow_motion: () => t(null, "Écrivez combien de fois la vidéo est ralentie, par exemple 4, ou avec le passage ralenti, par exemple 8@0:03-0:41.", "Schreibt, wievielfach das Video verlangsamt ist, etwa 4, oder mit dem langsamen Abschnitt, etwa 8@0:03-0:41."),
      empty_part: () => t("The part to judge is empty. Put its end after its start.", "Le passage à arbitrer est vide. Mettez sa fin après son début.", "Der Abschnitt ist leer. Setzt sein Ende hinter den Anfang."),
      part_after_end: () => t("The video ends before that part begins. Give an earlier time.", "La vidéo s’arrête avant ce passage. Donnez un moment plus tôt.", "Das Video endet vor diesem Abschnitt. Gebt eine frühere Zeit an."),
      no_figures: () => t("The video shows no game: the five figures are not in view. Film the table from above, in good light.", "La vidéo ne montre pas de partie : les cinq objets ne sont pas en vue. Filmez la table d’en haut, bien éclairée.", "Das Video zeigt kein Spiel: Die fünf Figuren sind nicht im Bild. Filmt den Tisch von oben, bei gutem Licht."),
      no_colour: () => t("The video is black and white, and the game is played by colour. Film in colour, with no filter or night mode.", "La vidéo est en noir et blanc, or le jeu repose sur les couleurs. Filmez en couleur, sans filtre ni mode nuit.", "Das Video ist schwarz-weiß, gespielt wird aber nach Farben. Filmt in Farbe, ohne Filter oder Nachtmodus."),
      no_flip: () => t("The figures are there, but no card is flipped. Keep the pile and the flipped card in view.", "Les objets sont là, mais aucune carte n’est retournée. Gardez la pioche et la carte en vue.", "Die Figuren sind da, aber keine Karte wird aufgedeckt. Stapel und Karte müssen im Bild sein."),
    },
  };
}
