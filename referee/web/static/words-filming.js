// The words about a phone that films: on its own page, and on the laptop's.

// prettier-ignore
export const words = (t) => ({
  filming: {
    setup: t("Prop the phone up", "Calez le téléphone", "Stellt das Handy auf"),
    play: t("Filming the game", "La partie est filmée", "Das Spiel wird gefilmt"),
    paused: t("The game is paused", "La partie est en pause", "Das Spiel pausiert"),
    end: t("The game is over", "La partie est finie", "Das Spiel ist aus"),
  },
  allowCamera: t("Allow the camera and the microphone", "Autorisez la caméra et le micro", "Erlaubt Kamera und Mikrofon"),
  otherLens: (number, count) => t(`Change lens (${number} of ${count})`, `Changer d’objectif (${number} sur ${count})`, `Objektiv wechseln (${number} von ${count})`),
  askAgain: t("Ask again", "Redemander", "Noch einmal fragen"),
  filmInstead: t("Film with this phone instead", "Filmer plutôt avec ce téléphone", "Stattdessen mit diesem Handy filmen"),
  tapToStayAwake: t("Tap to keep filming", "Touchez pour continuer à filmer", "Tippen, um weiterzufilmen"),
  noAutoLock: t("If the screen goes dark, filming stops. You can switch off auto-lock in the phone's settings.", "Si l’écran s’éteint, la caméra s’arrête. Vous pouvez désactiver le verrouillage automatique dans les réglages.", "Geht der Bildschirm aus, endet die Aufnahme. Die automatische Sperre lässt sich in den Einstellungen abschalten."),
  phoneTroubles: {
    phone_waiting: t("No phone is filming yet.", "Aucun téléphone ne filme encore.", "Noch filmt kein Handy."),
    phone_stalled: t("The pictures are not getting through. They are judged when they do. Check the Wi-Fi, and that referee and the phone's page are open.", "Les images n’arrivent pas. Elles seront jugées dès leur arrivée. Vérifiez le Wi-Fi, et que referee et la page du téléphone sont ouverts.", "Die Bilder kommen nicht an. Sie werden nachträglich ausgewertet. Prüft das WLAN und ob referee und die Seite auf dem Handy offen sind."),
    phone_gap: t("Some pictures are missing. If a round was played meanwhile, add it from the laptop's menu.", "Il manque des images. Si une manche a été jouée entre-temps, ajoutez-la par le menu de l’ordinateur.", "Einige Bilder fehlen. Wurde inzwischen eine Runde gespielt, tragt sie im Menü am Laptop nach."),
    phone_hidden: t("The phone is locked, or shows another app. Bring its page back.", "Le téléphone est verrouillé, ou affiche une autre appli. Revenez à sa page.", "Das Handy ist gesperrt oder zeigt eine andere App. Holt seine Seite zurück."),
    phone_closed: t("The phone's page was closed. Open it again, or scan the QR code.", "La page du téléphone a été fermée. Rouvrez-la, ou scannez le code QR.", "Die Seite auf dem Handy wurde geschlossen. Öffnet sie wieder oder scannt den QR-Code."),
    phone_interrupted: t("A call or another app has the phone's camera. It films again when that is over.", "Un appel ou une autre appli utilise la caméra du téléphone. Il filmera de nouveau ensuite.", "Ein Anruf oder eine andere App belegt die Kamera des Handys. Danach filmt es weiter."),
    phone_refused: t("The phone's browser may not use the camera. Allow it in the site's settings, beside the address, and reload the page.", "Le navigateur du téléphone n’a pas accès à la caméra. Autorisez-la dans les réglages du site, près de l’adresse, puis rechargez la page.", "Der Browser des Handys darf die Kamera nicht benutzen. Erlaubt es in den Website-Einstellungen neben der Adresse und ladet die Seite neu."),
    phone_turned: t("The phone was turned or changed, so the seats may no longer fit. Put it back as it was. If the players still sit where they did in the picture, play on from the laptop.", "Le téléphone a été tourné ou changé : les places ne correspondent peut-être plus. Remettez-le comme avant. Si les joueurs sont au même endroit dans l’image, reprenez sur l’ordinateur.", "Das Handy wurde gedreht oder gewechselt, die Plätze stimmen vielleicht nicht mehr. Stellt es wieder hin wie zuvor. Sitzen alle im Bild noch am selben Ort, spielt am Laptop weiter."),
    phone_dismissed: t("This phone is no longer the camera. To film again, scan the QR code on the laptop.", "Ce téléphone n’est plus la caméra. Pour filmer de nouveau, scannez le code QR de l’ordinateur.", "Dieses Handy ist nicht mehr die Kamera. Scannt zum erneuten Filmen den QR-Code am Laptop."),
    phone_unanswered: t("The pictures are not getting through. If referee has stopped or uses another camera, scan its QR code again. If not, check the Wi-Fi.", "Les images n’arrivent pas. Si referee est arrêté ou utilise une autre caméra, scannez de nouveau son code QR. Sinon, vérifiez le Wi-Fi.", "Die Bilder kommen nicht an. Ist referee beendet oder nutzt es eine andere Kamera, scannt den QR-Code neu. Prüft sonst das WLAN."),
    phone_occupied: t("Another phone is filming.", "Un autre téléphone filme.", "Ein anderes Handy filmt."),
    phone_uninvited: t("This link has expired. Scan the QR code on the laptop again.", "Ce lien a expiré. Scannez de nouveau le code QR de l’ordinateur.", "Dieser Link gilt nicht mehr. Scannt den QR-Code am Laptop noch einmal."),
    phone_deaf: t("Shouts cannot be heard. Allow the microphone, and reload the page.", "L’arbitre n’entend pas les cris. Autorisez le micro, puis rechargez la page.", "Rufe sind nicht zu hören. Erlaubt das Mikrofon und ladet die Seite neu."),
    phone_old: t("This browser cannot film. Open the link in an up-to-date Safari, Chrome or Firefox.", "Ce navigateur ne peut pas filmer. Ouvrez le lien dans un Safari, Chrome ou Firefox à jour.", "Dieser Browser kann nicht filmen. Öffnet den Link in einem aktuellen Safari, Chrome oder Firefox."),
  },

  filmWithPhone: t("Film with a phone", "Filmer avec un téléphone", "Mit einem Handy filmen"),
  showCode: t("Show the QR code", "Afficher le code QR", "QR-Code zeigen"),
  phoneSteps: [
    t("Scan this code with a phone on the same Wi-Fi.", "Scannez ce code avec un téléphone sur le même Wi-Fi.", "Scannt diesen Code mit einem Handy im selben WLAN."),
    t("Its browser will warn that the connection is not private. That is expected: this computer made its own certificate, and the pictures go to it alone.", "Son navigateur dira que la connexion n’est pas privée. C’est normal : cet ordinateur a créé son propre certificat, et les images ne vont qu’à lui.", "Sein Browser warnt, die Verbindung sei nicht privat. Das ist normal: Dieser Computer hat sein Zertifikat selbst erstellt, und die Bilder gehen nur an ihn."),
    t("On an iPhone, tap Show Details, then “visit this website”. On Android, tap Advanced, then Proceed.", "Sur iPhone, touchez Afficher les détails, puis « visiter ce site web ». Sur Android, Paramètres avancés, puis Continuer.", "Auf dem iPhone: Details einblenden, dann „öffne diese Website“. Auf Android: Erweitert, dann Weiter."),
    t("Allow the camera and the microphone, and prop the phone up above the table.", "Autorisez la caméra et le micro, puis calez le téléphone au-dessus de la table.", "Erlaubt Kamera und Mikrofon und stellt das Handy über dem Tisch auf."),
  ],
  pageDoesNotOpen: t("The page does not open?", "La page ne s’ouvre pas ?", "Die Seite öffnet sich nicht?"),
  letPhoneThrough: t("Let Python, which runs referee, through this computer's firewall, and switch off any VPN. A guest Wi-Fi keeps devices apart.", "Autorisez Python, qui fait tourner referee, dans le pare-feu de cet ordinateur, et coupez tout VPN. Un Wi-Fi invité isole les appareils.", "Lasst Python, mit dem referee läuft, durch die Firewall dieses Computers und schaltet jedes VPN aus. Ein Gäste-WLAN trennt die Geräte."),
  tryOtherAddress: t("Or try another address of this computer", "Ou essayez une autre adresse de cet ordinateur", "Oder versucht eine andere Adresse dieses Computers"),
});
