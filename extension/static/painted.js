// Injected to learn when a change of style has reached the screen.
new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
