// ---- Naming a turned card

const HAS_A_MOUSE = matchMedia("(pointer: fine)");

/** The keypad takes the buttons' place, so that the board keeps its room. */
function drawNaming() {
  const isWanted = table.isAsking || (table.isCompanion && byId("correct").ariaPressed === "true");
  if (byId("naming").hidden === !isWanted) return;
  const hadFocus = byId("naming").contains(document.activeElement);
  byId("naming").hidden = !isWanted;
  byId("controls").hidden = isWanted;
  if (isWanted && HAS_A_MOUSE.matches) byId("named").focus(); // on a phone, that would cover the keypad
  if (hadFocus) currentStop().focus({ preventScroll: true });
}

async function nameCards(event) {
  event?.preventDefault();
  const typed = byId("named").value;
  byId("named").value = "";
  const before = table.position;
  const reply = await post("name", typed);
  if (reply?.position === before) byId("named").value ||= typed; // it was refused, so it can be mended
  else setCorrecting(false);
}

function onKeypad({ target }) {
  const { rank, suit } = target.dataset;
  const pile = byId("named").value.match(/^\d+=/)?.[0] ?? "";
  if (rank) byId("named").value = pile + rank;
  if (suit) {
    byId("named").value += suit;
    nameCards();
  }
}

function setCorrecting(wanted) {
  byId("correct").ariaPressed = wanted;
  drawNaming();
}
