// The words for what the server refuses, by the cause that it gives.

// prettier-ignore
export const words = (t) => ({
  failed: t("That did not work.", "Cela n’a pas marché. Le détail, en anglais :", "Das hat nicht geklappt. Näheres auf Englisch:"),
  errors: {
    no_such_game: () => t("This game is no longer kept. Choose another on the home page.", "Cette partie n’existe plus. Choisissez-en une autre à l’accueil.", "Dieses Spiel gibt es nicht mehr. Wählt auf der Startseite ein anderes."),
  },
});
