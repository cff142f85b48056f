"use strict";

// The selector keeps phones from drawing a suit as an emoji.
const SYMBOLS = { C: "\u2663\ufe0e", D: "\u2666\ufe0e", H: "\u2665\ufe0e", S: "\u2660\ufe0e" };
const PILES = Array.from({ length: 16 }, (_, index) => String(index + 1));
const FOUNDATIONS = ["up", "down"].flatMap((way) => Object.keys(SYMBOLS).map((suit) => way + suit));
const RESHUFFLE = "reshuffle";
const PAGE = 10;
const AUTOPLAY_MILLISECONDS = 600;

const byId = (id) => document.getElementById(id);
const games = JSON.parse(byId("games").textContent);
let game, places, reshuffles, played, timer;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const withSymbols = (text) =>
  text.replace(/\b([2-9ATJQK])([CDHS])\b/g, (_, rank, suit) => rank.replace("T", "10") + SYMBOLS[suit]);

// ---- The position

function apply(move, forward) {
  if (move === RESHUFFLE) {
    reshuffles += forward ? -1 : 1;
    for (const pile of PILES.map((name) => places[name]).filter((cards) => cards.length)) {
      if (forward) pile.push(pile.shift());
      else pile.unshift(pile.pop());
    }
  } else {
    const [source, target] = forward ? move.split("-") : move.split("-").reverse();
    places[target].push(places[source].pop());
  }
}

function goTo(wanted) {
  const goal = Math.max(0, Math.min(game.moves.length, wanted));
  while (played < goal) apply(game.moves[played++][0], true);
  while (played > goal) apply(game.moves[--played][0], false);
  draw();
}

// ---- Drawing

function drawPlace(name, lastMove) {
  const isPile = PILES.includes(name);
  const [source, target] = lastMove.split("-");
  const cards = (isPile ? places[name] : places[name].slice(-1)).map((card) => {
    const face = element("div", `card suit-${card[1]}`, withSymbols(card));
    face.dataset.card = card;
    return face;
  });
  if (name === target || (lastMove === RESHUFFLE && isPile && cards.length > 1)) {
    cards.at(-1).classList.add("moved");
  }
  const place = element("div", name === source ? "place source" : "place", element("h2", "", name), ...cards);
  if (!cards.length) place.append(element("div", "empty"));
  place.dataset.place = name;
  return place;
}

function drawStatus(move, description) {
  const total = game.moves.length;
  const cards = PILES.reduce((sum, name) => sum + places[name].length, 0);
  const facts = [cards ? `${counted(cards, "card")} left` : "Won", `${counted(reshuffles, "reshuffle")} left`];
  if (!game.transfer) facts.push("no transfer");
  if (!game.takeback) facts.push("no take-back");
  byId("left").textContent = facts.join(", ");
  byId("move").textContent = played
    ? `Move ${played} of ${total}: ${move} (${withSymbols(description)})`
    : `Start: ${counted(total, "move")} to come`;
}

function drawControls() {
  byId("slider").value = played;
  // Not `disabled`, which would take the keyboard's focus away from the button.
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", played === 0);
  for (const id of ["forward", "last"]) byId(id).setAttribute("aria-disabled", played === game.moves.length);
  const list = byId("moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = list.children[played - 1];
  current?.setAttribute("aria-current", "step");
  list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
}

function draw() {
  const [move, description] = game.moves[played - 1] ?? ["", ""];
  byId("foundations").replaceChildren(...FOUNDATIONS.map((name) => drawPlace(name, move)));
  byId("piles").replaceChildren(...PILES.map((name) => drawPlace(name, move)));
  drawStatus(move, description);
  drawControls();
}

function listMoves() {
  const items = document.createDocumentFragment();
  game.moves.forEach(([move, description], index) => {
    const cells = [String(index + 1), move, withSymbols(description)].map((text) => element("span", "", text));
    const item = element("li", move === RESHUFFLE ? RESHUFFLE : "", ...cells);
    item.onclick = () => jumpTo(index + 1);
    items.append(item);
  });
  byId("moves").replaceChildren(items);
}

// ---- Controls

function pause() {
  clearInterval(timer);
  timer = undefined;
  byId("autoplay").textContent = "Play";
}

function toggleAutoplay() {
  if (timer) return pause();
  if (played === game.moves.length) goTo(0);
  byId("autoplay").textContent = "Pause";
  timer = setInterval(() => {
    goTo(played + 1);
    if (played === game.moves.length) pause();
  }, AUTOPLAY_MILLISECONDS);
}

function jumpTo(wanted) {
  pause();
  goTo(wanted);
}

function openGame() {
  game = games[byId("game").selectedIndex];
  places = structuredClone(game.places);
  reshuffles = game.reshuffles;
  played = 0;
  byId("title").textContent = game.title;
  byId("note").textContent = game.note;
  byId("slider").max = game.moves.length;
  listMoves();
  jumpTo(0);
}

const KEYS = {
  ArrowLeft: () => jumpTo(played - 1),
  ArrowRight: () => jumpTo(played + 1),
  PageUp: () => jumpTo(played - PAGE),
  PageDown: () => jumpTo(played + PAGE),
  Home: () => jumpTo(0),
  End: () => jumpTo(Infinity),
  " ": toggleAutoplay,
};

document.addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  const pressesAControl = event.key === " " && event.target.matches("button, select");
  if (modified || pressesAControl || !(event.key in KEYS)) return;
  event.preventDefault();
  KEYS[event.key]();
});
byId("first").onclick = KEYS.Home;
byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;
byId("last").onclick = KEYS.End;
byId("autoplay").onclick = toggleAutoplay;
byId("slider").oninput = (event) => jumpTo(Number(event.target.value));
byId("game").onchange = openGame;
openGame();
