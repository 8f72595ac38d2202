CREATE TABLE meta (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- Kept so that a run still opens when its model is no longer offered.
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    context_length INTEGER NOT NULL,
    size INTEGER NOT NULL,
    end_id INTEGER,
    counts_words INTEGER NOT NULL,
    pieces BLOB NOT NULL,
    undertrained BLOB NOT NULL
) STRICT;

-- AUTOINCREMENT: if an id were reused, an old button would open someone else's result.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    author_id INTEGER NOT NULL,
    guild_id INTEGER,
    channel_id INTEGER NOT NULL,
    message_id INTEGER,
    private INTEGER NOT NULL,
    age_restricted INTEGER NOT NULL,
    origin TEXT NOT NULL,
    parent_id INTEGER,  -- only a number to show: the parent may be gone
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX runs_by_author ON runs (author_id);
CREATE INDEX runs_by_guild ON runs (guild_id);

CREATE TABLE generations (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    model_id INTEGER NOT NULL REFERENCES models,
    prompt BLOB NOT NULL,
    prompt_ids BLOB NOT NULL,
    chosen BLOB NOT NULL,
    sampler TEXT NOT NULL,
    seed INTEGER NOT NULL,
    max_new_tokens INTEGER NOT NULL,
    finish TEXT NOT NULL,
    tokens BLOB NOT NULL,
    PRIMARY KEY (run_id, position)
) STRICT;
