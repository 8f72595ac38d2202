-- A model can have a start token of its own, and several ends. Before this format one token did for both.
ALTER TABLE models RENAME COLUMN end_id TO start_id;
ALTER TABLE models ADD COLUMN end_ids TEXT NOT NULL DEFAULT '[]';
UPDATE models SET end_ids = json_array(start_id) WHERE start_id NOTNULL;
