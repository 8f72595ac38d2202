ALTER TABLE runs ADD COLUMN author_name TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN flagged INTEGER NOT NULL DEFAULT 0;

-- A server's words match whole words from this format on. The wildcards keep the stored ones matching inside words.
UPDATE guilds SET settings = json_set(
    settings, '$.masked_words', json((SELECT json_group_array('*' || value || '*') FROM json_each(settings, '$.masked_words')))
) WHERE settings != '{}';

-- The public messages that show a score or an exploration. It holds no text.
CREATE TABLE public_messages (
    message_id INTEGER PRIMARY KEY,
    guild_id INTEGER,
    channel_id INTEGER NOT NULL,
    author_id INTEGER NOT NULL,
    author_name TEXT NOT NULL,
    age_restricted INTEGER NOT NULL,
    exploration_id INTEGER
) STRICT;
CREATE INDEX public_messages_by_author ON public_messages (author_id);

CREATE TABLE blocks (
    guild_id INTEGER NOT NULL,  -- 0 for a block by the operator
    user_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    PRIMARY KEY (guild_id, user_id)
) STRICT, WITHOUT ROWID;

-- A report outlives its subject, so it has no foreign key and copies what a moderator needs.
CREATE TABLE new_reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    guild_id INTEGER,  -- whose moderators get it; NULL for the operator
    reporter_id INTEGER NOT NULL,
    reporter_name TEXT NOT NULL,
    reason TEXT NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    copied_at INTEGER NOT NULL DEFAULT (unixepoch()),
    text BLOB NOT NULL,
    author_id INTEGER NOT NULL,
    author_name TEXT NOT NULL,
    subject_guild_id INTEGER,
    channel_id INTEGER NOT NULL,
    message_id INTEGER,
    run_id INTEGER,
    age_restricted INTEGER NOT NULL
) STRICT;
INSERT INTO sqlite_sequence SELECT 'new_reports', seq FROM sqlite_sequence WHERE name = 'reports';
INSERT INTO new_reports
SELECT
    reports.id, reports.guild_id, reporter_id, '', reason, reports.created_at, unixepoch(),
    (
        SELECT report_text(title, prompt, tokens, pieces)
        FROM generations JOIN models ON models.id = model_id LEFT JOIN shares USING (run_id)
        WHERE run_id = runs.id
    ),
    author_id, '', runs.guild_id, channel_id, iif(private, NULL, message_id), runs.id, age_restricted
FROM reports JOIN runs ON runs.id = reports.run_id;
DROP TABLE reports;
ALTER TABLE new_reports RENAME TO reports;
CREATE INDEX reports_by_guild ON reports (guild_id);
CREATE UNIQUE INDEX one_report_each ON reports (reporter_id, run_id IS NULL, coalesce(run_id, message_id));

ALTER TABLE posts ADD COLUMN note TEXT;
ALTER TABLE posts ADD COLUMN abandoned INTEGER NOT NULL DEFAULT 0;
-- Whose text a post shows, and from which run. These outlast the run, so that a later deletion knows what is still up.
ALTER TABLE posts ADD COLUMN author_id INTEGER;
ALTER TABLE posts ADD COLUMN shown_run_id INTEGER;
UPDATE posts SET shown_run_id = run_id, author_id = (SELECT author_id FROM runs WHERE id = run_id);
CREATE INDEX posts_by_message ON posts (message_id);

-- However something public is deleted, the outbox learns that its message is to be taken down.
CREATE TRIGGER public_run_deleted AFTER DELETE ON runs WHEN NOT OLD.private AND OLD.message_id NOTNULL BEGIN
    INSERT INTO posts (guild_id, channel_id, message_id, author_id, shown_run_id)
    SELECT OLD.guild_id, OLD.channel_id, OLD.message_id, OLD.author_id, OLD.id
    WHERE NOT EXISTS (SELECT 1 FROM posts WHERE message_id = OLD.message_id);
    DELETE FROM public_messages WHERE message_id = OLD.message_id;
END;
CREATE TRIGGER public_message_deleted AFTER DELETE ON public_messages BEGIN
    INSERT INTO posts (guild_id, channel_id, message_id, author_id)
    SELECT OLD.guild_id, OLD.channel_id, OLD.message_id, OLD.author_id
    WHERE NOT EXISTS (SELECT 1 FROM posts WHERE message_id = OLD.message_id);
    DELETE FROM explorations WHERE id = OLD.exploration_id;
END;
