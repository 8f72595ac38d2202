"""What the cogs share: messages, controls, delivery and the error handler."""
