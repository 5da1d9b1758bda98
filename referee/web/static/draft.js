// What has been typed at set-up, kept in the browser so that a reload loses none of it.

const FEWEST_ROWS = 2;

/** The players and the rules: as they were left, if the server still starts from that `form`, or else the form's. */
export function readDraft(form) {
  try {
    const { from, players, rules } = JSON.parse(localStorage.setup);
    if (from === JSON.stringify(form)) return { players, rules };
  } catch {
    // There is none.
  }
  const { players: names, seats, starting_scores, exempt, waits, ...rules } = form;
  const own = (map, name) => (Object.hasOwn(map, name) ? map[name] : null);
  const players = names.map((name) => ({
    name,
    seat: own(seats, name),
    score: own(starting_scores, name),
    exempt: exempt.includes(name),
    wait: own(waits, name),
  }));
  while (players.length < FEWEST_ROWS) players.push({ name: "" });
  return { players, rules };
}

export function keepDraft(form, { players, rules }) {
  localStorage.setup = JSON.stringify({ from: JSON.stringify(form), players, rules });
}

export const dropDraft = () => localStorage.removeItem("setup");

/** As the header of a record. */
export function formOf(named, rules) {
  const players = named.map((player) => ({ ...player, name: player.name.trim().normalize() }));
  const byName = (key) => Object.fromEntries(players.map((player) => [player.name, player[key] ?? 0]));
  return {
    ...rules,
    players: players.map(({ name }) => name),
    seats: byName("seat"),
    starting_scores: byName("score"),
    waits: byName("wait"),
    exempt: players.filter(({ exempt }) => exempt).map(({ name }) => name),
  };
}
