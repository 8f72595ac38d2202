-- Replies that show a job's progress, so that the next start can mend those that a crash left behind.
CREATE TABLE progress_messages (
    message_id INTEGER PRIMARY KEY,
    guild_id INTEGER,
    channel_id INTEGER NOT NULL,
    public INTEGER NOT NULL,
    token TEXT NOT NULL  -- the interaction's, which can edit the message for 15 minutes
) STRICT;

-- Every deletion notes, in its own transaction, that the file must be rewritten. Earlier formats missed some.
INSERT OR IGNORE INTO meta SELECT 'scrub due', unixepoch() WHERE EXISTS (SELECT 1 FROM sqlite_sequence WHERE seq);
CREATE TRIGGER scrub_after_runs AFTER DELETE ON runs BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
CREATE TRIGGER scrub_after_shares AFTER DELETE ON shares BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
CREATE TRIGGER scrub_after_stars AFTER DELETE ON stars BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
CREATE TRIGGER scrub_after_reports AFTER DELETE ON reports BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
CREATE TRIGGER scrub_after_explorations AFTER DELETE ON explorations BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
CREATE TRIGGER scrub_after_public_messages AFTER DELETE ON public_messages BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
CREATE TRIGGER scrub_after_blocks AFTER DELETE ON blocks BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
CREATE TRIGGER scrub_after_guilds AFTER DELETE ON guilds BEGIN
    INSERT INTO meta SELECT 'scrub due', unixepoch() WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = 'scrub due');
END;
