"""The service that a Discord server talks to, built on the `antilang` library."""
