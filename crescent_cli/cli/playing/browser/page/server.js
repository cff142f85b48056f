// ---- Requests. They go one at a time, so that no reply overtakes another.

const POLL = { busy: 60, idle: 1000 }; // milliseconds: while advice is on its way, and for another tab's moves
const PATIENCE = 20_000;
const GONE = "The server has gone.";
const HOW_TO_RESUME = "Its terminal has the command that resumes this game. If it was killed, run the same command again.";

let table; // the latest reply
let lastRequest = Promise.resolve();
let unanswered = 0;
let pollTimer;

/** Resolves to the reply, once it is drawn, or to nothing if the server has gone. */
function request(address, options) {
  lastRequest = lastRequest.then(async () => {
    const reply = await fetchReply(address(), options);
    document.body.classList.toggle("gone", !reply);
    setText("warning", reply ? reply.warning : table?.isUnsaved ? `${GONE} ${HOW_TO_RESUME}` : GONE);
    clearTimeout(pollTimer);
    pollTimer = setTimeout(poll, reply?.isBusy ? POLL.busy : POLL.idle);
    if (reply) drawTable((table = reply));
    if (reply?.download) download(reply.download);
    return reply;
  }).catch(reportError);
  return lastRequest;
}

async function fetchReply(address, options) {
  try {
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE) });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}

const poll = () => request(() => "table");

/** It says which position was drawn, so that the server can refuse a move that was meant for another. */
async function post(action, body = "", fields = {}) {
  byId("board").ariaBusy = ++unanswered > 0;
  const address = () => `${action}?${new URLSearchParams({ ...fields, position: table?.position })}`;
  const reply = await request(address, { method: "POST", body });
  byId("board").ariaBusy = --unanswered > 0;
  return reply;
}

function download({ name, text }) {
  const link = Object.assign(element("a"), { download: name, href: URL.createObjectURL(new Blob([text], { type: "text/plain" })) });
  link.click();
}
