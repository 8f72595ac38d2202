CREATE TABLE explorations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner_id INTEGER NOT NULL,
    guild_id INTEGER,
    private INTEGER NOT NULL,
    model_id INTEGER NOT NULL REFERENCES models,
    prompt BLOB NOT NULL,
    prompt_ids BLOB NOT NULL,
    chosen BLOB NOT NULL,
    sampler TEXT NOT NULL,
    seed INTEGER NOT NULL,
    max_new_tokens INTEGER NOT NULL,
    flipped INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    updated_at INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;
CREATE INDEX explorations_by_owner ON explorations (owner_id);
