// A sign-in that has ended must not leave its page on the screen: loading it again shows the way back in.
window.mingjianWatch ??= setInterval(async () => {
  const answer = await fetch("/_stcore/health").catch(() => null);
  if (answer?.status === 401) location.reload();
}, 5000);
document.addEventListener("click", window.mingjianSignOut ??= async (event) => {
  if (!event.target.closest(".mj-sign-out")) return;
  await fetch("/sign-out", { method: "POST" });
  location.assign("/");
});
// After a restart the server knows nothing of this page's widgets, and would miss the first click. So make one.
window.mingjianWake ??= new MutationObserver((changes) => {
  if (changes.at(-1).target.dataset.testConnectionState !== "CONNECTED") return;
  setTimeout(() => document.querySelector(".st-key-script button")?.click(), 100);
});
window.mingjianWake.observe(document.querySelector('[data-testid="stApp"]'), {
  attributeFilter: ["data-test-connection-state"],
});
