// The words of the page that teaches the game. Each lesson is its title and then its paragraphs.

// prettier-ignore
export function words(t) {
  return {
    tryIt: t("Try it", "À vous", "Probiert es aus"),
    tapAnswer: t("Tap the figure that this card asks for.", "Touchez l’objet que cette carte demande.", "Tippt auf die Figur, die diese Karte verlangt."),
    yesRight: t("Yes!", "Oui !", "Ja!"),
    notQuite: t("Not quite.", "Pas tout à fait.", "Nicht ganz."),
    nextCard: t("Next card", "Carte suivante", "Nächste Karte"),
    lesson: {
      table: [
        t("Five figures, one answer", "Cinq objets, une réponse", "Fünf Figuren, eine Antwort"),
        t("Stand the five figures in a circle, with the cards face down beside them. One player flips a card, and everybody races to grab the one figure that it asks for.", "Placez les cinq objets en cercle, et les cartes à côté, face cachée. Un joueur retourne une carte, et tous se ruent sur le seul objet qu’elle demande.", "Stellt die fünf Figuren im Kreis auf und legt die Karten verdeckt daneben. Jemand deckt eine Karte auf, und alle greifen nach der einen Figur, die sie verlangt."),
      ],
      direct: [
        t("Is something in its own colour? Grab it", "Un objet a sa vraie couleur ? Attrapez-le", "Hat etwas die richtige Farbe? Greift zu"),
        t("This ghost is white, like the figure on the table. So grab the ghost.", "Ce fantôme est blanc, comme celui de la table. Attrapez donc le fantôme.", "Dieser Geist ist weiß, wie die Figur auf dem Tisch. Greift also den Geist."),
      ],
      exclusion: [
        t("If not, grab what is missing", "Sinon, attrapez ce qui manque", "Wenn nicht, greift, was fehlt"),
        t("Cross out both shapes and both colours on the card. The ghost and the mouse go, then the blue book and the red chair. The bottle is left.", "Éliminez les deux formes et les deux couleurs de la carte. Le fantôme et la souris s’en vont, puis le livre bleu et le fauteuil rouge. Il reste la bouteille.", "Streicht beide Formen und beide Farben der Karte. Geist und Maus fallen weg, dann das blaue Buch und der rote Sessel. Übrig bleibt die Flasche."),
      ],
      winning: [
        t("Winning and paying", "Gagner et payer", "Gewinnen und zahlen"),
        t("The first hand to grip the right figure and keep it wins the card. Put the figure back, and flip the next. Touching a figure or knocking it over counts for nothing.", "La première main qui saisit le bon objet et le garde gagne la carte. Reposez l’objet, et retournez la suivante. Toucher ou renverser un objet ne compte pas.", "Die erste Hand, die die richtige Figur greift und behält, gewinnt die Karte. Stellt die Figur zurück und deckt die nächste auf. Berühren oder Umwerfen zählt nicht."),
        t("Take a wrong figure, or two at once, and you give one of your cards to the winner. When the pile is empty, whoever has most cards wins.", "Qui prend un mauvais objet, ou deux à la fois, donne une de ses cartes au gagnant. Quand la pioche est vide, celui qui a le plus de cartes l’emporte.", "Wer eine falsche Figur nimmt oder zwei zugleich, gibt dem Gewinner eine Karte ab. Ist der Stapel leer, gewinnt, wer die meisten Karten hat."),
      ],
      fair: [
        t("A fair game for the youngest", "Une chance pour les plus jeunes", "Ein faires Spiel für die Jüngsten"),
        t("Under House rules, give the quicker players a wait. They may answer only when the scoreboard says Go; any sooner is a fault. Anybody can also practise alone against the clock.", "Dans les règles maison, donnez une attente aux plus rapides. Ils ne peuvent répondre qu’au signal du tableau ; avant, c’est une faute. Chacun peut aussi s’entraîner seul contre la montre.", "Gebt den Schnelleren unter Hausregeln eine Wartezeit. Sie dürfen erst antworten, wenn die Anzeige „Los“ sagt; früher ist es ein Fehler. Jeder kann auch allein gegen die Uhr üben."),
      ],
      shouting: [
        t("Harder: grab or shout", "Plus dur : attraper ou crier", "Schwerer: greifen oder rufen"),
        t("Shout an object that is in its own colour, and grab only what is missing. You have one try, and mixing the two up is a fault. In the book variant, shout whenever the card shows a book.", "Criez le nom d’un objet qui a sa vraie couleur, et n’attrapez que ce qui manque. Vous n’avez qu’un essai, et confondre les deux est une faute. Dans la variante du livre, on crie dès que la carte montre un livre.", "Ruft ein Ding in der richtigen Farbe, und greift nur, was fehlt. Ihr habt einen Versuch, und beides zu verwechseln ist ein Fehler. In der Buch-Variante wird gerufen, sobald die Karte ein Buch zeigt."),
      ],
      boxes: [
        t("Which boxes the referee knows", "Les boîtes que l’arbitre connaît", "Welche Schachteln der Schiedsrichter kennt"),
        t("The original Geistesblitz by Zoch, also sold as Ghost Blitz and Bazar Bizarre: 60 cards and these five figures. It does not know the editions with other figures, such as 2.0, 5 to 12 or Junior. The drawings on this page are our own.", "Le Geistesblitz d’origine de Zoch, vendu aussi sous les noms Bazar Bizarre et Ghost Blitz : 60 cartes et ces cinq objets. Il ne connaît pas les éditions à d’autres objets, comme 2.0 ou Junior. Les dessins de cette page sont les nôtres.", "Das ursprüngliche Geistesblitz von Zoch, auch als Ghost Blitz und Bazar Bizarre verkauft: 60 Karten und diese fünf Figuren. Ausgaben mit anderen Figuren wie 2.0, 5 vor 12 oder Junior kennt er nicht. Die Zeichnungen auf dieser Seite sind unsere eigenen."),
      ],
    },
  };
}
