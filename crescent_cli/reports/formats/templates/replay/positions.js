// ---- The positions of a game

const PILES_PER_ROW = 8;
const ROW_EXTRA = 2.5; // a pile's label and the rest of its top card, in covered cards

/** The position before each move and after the last. They share the piles that a move leaves alone. */
function positionsOf(game, moves) {
  const places = {};
  for (const [place, names] of Object.entries(game.places)) {
    places[place] = names.map((name, height) => ({ id: `${place}:${height}`, name, seen: height >= (game.unseen[place - 1] ?? 0) }));
  }
  const positions = [{ places, reshuffles: game.reshuffles }];
  for (const move of moves) positions.push(after(positions.at(-1), move));
  return positions;
}

function after(position, move) {
  const places = { ...position.places };
  const turned = (cards) => cards.map((card, height) => (height < cards.length - 1 ? card : { ...card, seen: true }));
  if (move === RESHUFFLE) {
    for (const pile of PILES) places[pile] = turned([...places[pile].slice(1), ...places[pile].slice(0, 1)]);
    return { places, reshuffles: position.reshuffles - 1 };
  }
  const [source, target] = move.split("-");
  places[target] = [...places[target], places[source].at(-1)];
  places[source] = turned(places[source].slice(0, -1));
  return { places, reshuffles: position.reshuffles };
}

/** Shares the height between the two rows of piles once for a whole game, so that only a pile that needs more moves them. */
function fitRows(positions) {
  const rows = [PILES.slice(0, PILES_PER_ROW), PILES.slice(PILES_PER_ROW)].map((piles) => {
    const tallestIn = ({ places }) => Math.max(...piles.map((pile) => places[pile].length));
    const tallest = positions.reduce((most, position) => Math.max(most, tallestIn(position)), 0);
    return `minmax(min-content, ${tallest + ROW_EXTRA}fr)`;
  });
  byId("piles").style.setProperty("--rows", rows.join(" "));
}

/** The ids of the cards that the reason for a loss names, by which the marks follow them from move to move. */
function namedIn(game) {
  const { places } = game.lines[0].positions[game.review?.firstLost ?? 0];
  return game.named.map(([pile, height]) => places[pile][height].id);
}

/** Marks the cards of `move`, which is still to be played. `named` holds ids. */
function drawPosition({ places }, move, peeking, named) {
  const shown = ({ id, name, seen }) => ({
    name: seen || peeking || named.includes(id) ? name : "??", // the reason gives a named card away
    marks: [...(seen ? [] : ["unseen"]), ...(named.includes(id) ? ["named"] : [])],
  });
  drawBoard(Object.fromEntries(Object.entries(places).map(([place, cards]) => [place, cards.map(shown)])), move);
  byId("legend").style.visibility = named.length ? "" : "hidden";
}
