// Injected to learn whose a document is, where its address does not say.
self.origin;
