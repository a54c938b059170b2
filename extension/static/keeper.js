// Nothing else wakes a stopped worker at once, and commands cannot arrive while it is stopped.
function hold() {
  chrome.runtime.connect({ name: "keeper" }).onDisconnect.addListener(() => {
    setTimeout(hold, chrome.runtime.lastError ? 500 : 10);
  });
}

hold();
