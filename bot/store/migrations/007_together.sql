-- A list of finds or leaders that a member posted. It is drawn from the entries that are left, with their stars then.
CREATE TABLE posted_lists (
    message_id INTEGER PRIMARY KEY REFERENCES public_messages ON DELETE CASCADE,
    listing INTEGER NOT NULL,
    of_leaders INTEGER NOT NULL
) STRICT;
CREATE TABLE posted_list_entries (
    message_id INTEGER NOT NULL REFERENCES posted_lists ON DELETE CASCADE,
    run_id INTEGER NOT NULL REFERENCES shares ON DELETE CASCADE,
    author_id INTEGER NOT NULL,
    stars INTEGER NOT NULL,
    PRIMARY KEY (message_id, run_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX posted_list_entries_by_run ON posted_list_entries (run_id);

CREATE TABLE games (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner_id INTEGER NOT NULL,
    guild_id INTEGER,
    message_id INTEGER UNIQUE REFERENCES public_messages ON DELETE CASCADE,  -- NULL for a private game
    least_likely INTEGER NOT NULL,
    question INTEGER NOT NULL,
    options TEXT NOT NULL,
    revealed INTEGER NOT NULL,
    moved_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL DEFAULT (unixepoch()),
    model_id INTEGER NOT NULL REFERENCES models,
    prompt BLOB NOT NULL,
    prompt_ids BLOB NOT NULL,
    chosen BLOB NOT NULL,
    sampler TEXT NOT NULL,
    seed INTEGER NOT NULL,
    max_new_tokens INTEGER NOT NULL
) STRICT;
CREATE INDEX games_by_owner ON games (owner_id);

CREATE TABLE votes (
    game_id INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    question INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    option INTEGER NOT NULL,
    correct INTEGER NOT NULL,
    PRIMARY KEY (game_id, question, user_id)
) STRICT;
CREATE INDEX votes_by_user ON votes (user_id);

-- A post whose message is a list or a game that still exists is edited, not deleted. Each is replaced by a new row, so
-- that an edit already under way cannot pass for this one.
CREATE TRIGGER list_entry_deleted AFTER DELETE ON posted_list_entries
WHEN EXISTS (SELECT 1 FROM posted_lists WHERE message_id = OLD.message_id) BEGIN
    DELETE FROM posts WHERE message_id = OLD.message_id AND author_id = OLD.author_id;
    INSERT INTO posts (guild_id, channel_id, message_id, author_id, shown_run_id)
    SELECT guild_id, channel_id, message_id, OLD.author_id, OLD.run_id FROM public_messages
    WHERE message_id = OLD.message_id;
END;
CREATE TRIGGER vote_deleted AFTER DELETE ON votes BEGIN
    DELETE FROM posts WHERE message_id = (SELECT message_id FROM games WHERE id = OLD.game_id) AND author_id = OLD.user_id;
    INSERT INTO posts (guild_id, channel_id, message_id, author_id)
    SELECT public_messages.guild_id, channel_id, message_id, OLD.user_id
    FROM games JOIN public_messages USING (message_id) WHERE id = OLD.game_id;
END;

CREATE TRIGGER scrub_after_games AFTER DELETE ON games BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
CREATE TRIGGER scrub_after_votes AFTER DELETE ON votes BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
