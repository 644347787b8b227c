// With sign-in, every page loads this, so that a tab stops showing a team's words once its session is over.

const EVERY_MS = 2000;

async function check() {
  if (document.hidden) return;
  const response = await fetch(new URL("../../../signed-in", import.meta.url), { cache: "no-store" }).catch(() => null);
  if (response?.status === 403) location.reload();
}

setInterval(check, EVERY_MS);
document.addEventListener("visibilitychange", check);
