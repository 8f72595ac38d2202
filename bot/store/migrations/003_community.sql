CREATE TABLE guilds (
    id INTEGER PRIMARY KEY,
    settings TEXT NOT NULL DEFAULT '{}',
    removed_at INTEGER
) STRICT;

-- Some of the run's columns are repeated here, so that sorting and searching need not read the runs.
CREATE TABLE shares (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    guild_id INTEGER NOT NULL,
    author_id INTEGER NOT NULL,
    age_restricted INTEGER NOT NULL,
    shared_at INTEGER NOT NULL,
    stars INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL,
    folded BLOB NOT NULL  -- title and text in lower case; a blob, because SQLite's text functions stop at NUL
) STRICT;
CREATE INDEX shares_by_stars ON shares (guild_id, stars, shared_at, age_restricted, author_id);
CREATE INDEX shares_by_time ON shares (guild_id, shared_at, age_restricted);

CREATE TABLE stars (
    run_id INTEGER NOT NULL REFERENCES shares ON DELETE CASCADE,
    user_id INTEGER NOT NULL,
    PRIMARY KEY (run_id, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX stars_by_user ON stars (user_id);

CREATE TRIGGER star_given AFTER INSERT ON stars BEGIN
    UPDATE shares SET stars = stars + 1 WHERE run_id = NEW.run_id;
END;
CREATE TRIGGER star_taken_back AFTER DELETE ON stars BEGIN
    UPDATE shares SET stars = stars - 1 WHERE run_id = OLD.run_id;
END;

CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    guild_id INTEGER,
    reporter_id INTEGER NOT NULL,
    reason TEXT NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    UNIQUE (run_id, reporter_id)
) STRICT;
CREATE INDEX reports_by_guild ON reports (guild_id);

-- An outbox. A row is written with its share or report, and outlives it until the message is gone from Discord.
CREATE TABLE posts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    guild_id INTEGER,
    channel_id INTEGER NOT NULL,
    run_id INTEGER UNIQUE REFERENCES shares ON DELETE SET NULL,
    report_id INTEGER UNIQUE REFERENCES reports ON DELETE SET NULL,
    message_id INTEGER,
    attempted_at INTEGER,
    shown_stars INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX posts_by_guild ON posts (guild_id);
