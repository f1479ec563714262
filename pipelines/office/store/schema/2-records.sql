-- number is the office's own ID, or '' if the roster gave none.
CREATE TABLE people (id TEXT PRIMARY KEY, number TEXT NOT NULL, name TEXT NOT NULL, unit TEXT NOT NULL) STRICT;
CREATE INDEX people_by_number ON people (number);
-- A hash of another ID and name that the person is known by: a second ID column, or what was corrected.
CREATE TABLE aliases (key TEXT PRIMARY KEY, person TEXT NOT NULL REFERENCES people ON DELETE CASCADE) STRICT;
CREATE INDEX aliases_by_person ON aliases (person);

-- model has no foreign key, because format 1 could lose a model that a record cited.
-- decision, final and direction follow from the decisions; standing.py keeps them current.
CREATE TABLE records (
    id TEXT PRIMARY KEY, job TEXT NOT NULL, person TEXT REFERENCES people ON DELETE CASCADE, number TEXT NOT NULL,
    name TEXT NOT NULL, unit TEXT NOT NULL, plan TEXT NOT NULL, day TEXT NOT NULL, saved_at TEXT NOT NULL,
    author TEXT NOT NULL, model TEXT NOT NULL, result TEXT, score REAL, search_key TEXT NOT NULL,
    decision TEXT, final TEXT, direction INTEGER NOT NULL DEFAULT 0, basis TEXT NOT NULL, details TEXT NOT NULL
) STRICT;
CREATE INDEX records_by_person ON records (person, day);
CREATE INDEX records_by_model ON records (model);
CREATE INDEX records_by_final ON records (job, final, day);
CREATE INDEX records_by_unit ON records (job, unit, day);
CREATE INDEX records_by_author ON records (author COLLATE NOCASE) WHERE author != '';
CREATE INDEX records_by_decision ON records (decision) WHERE decision IS NOT NULL;
-- A broad search reads this narrow index, and not the records.
CREATE INDEX records_by_day ON records (job, day, saved_at, search_key, unit, final);

CREATE TABLE decisions (
    id TEXT PRIMARY KEY, record TEXT NOT NULL REFERENCES records ON DELETE CASCADE, made_at TEXT NOT NULL,
    author TEXT NOT NULL, computed TEXT, override TEXT, direction INTEGER NOT NULL, reason TEXT NOT NULL
) STRICT;
CREATE INDEX decisions_by_record ON decisions (record);

CREATE TABLE actions (
    id TEXT PRIMARY KEY, record TEXT NOT NULL REFERENCES records ON DELETE CASCADE, problem TEXT NOT NULL,
    action TEXT NOT NULL, owner TEXT NOT NULL, deadline TEXT, status TEXT NOT NULL
) STRICT;
CREATE INDEX actions_by_record ON actions (record);

-- Counting records would take longer every year.
CREATE TABLE totals (
    job TEXT NOT NULL, unit TEXT NOT NULL, final TEXT NOT NULL, direction INTEGER NOT NULL, overridden INTEGER NOT NULL,
    count INTEGER NOT NULL, PRIMARY KEY (job, unit, final, direction, overridden)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER totals_after_insert AFTER INSERT ON records BEGIN
    INSERT INTO totals VALUES (new.job, new.unit, coalesce(new.final, ''), new.direction, new.final IS NOT new.result, 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER totals_after_delete AFTER DELETE ON records BEGIN
    UPDATE totals SET count = count - 1 WHERE (job, unit, final, direction, overridden)
        = (old.job, old.unit, coalesce(old.final, ''), old.direction, old.final IS NOT old.result);
END;
CREATE TRIGGER totals_after_update AFTER UPDATE OF unit, result, final, direction ON records BEGIN
    UPDATE totals SET count = count - 1 WHERE (job, unit, final, direction, overridden)
        = (old.job, old.unit, coalesce(old.final, ''), old.direction, old.final IS NOT old.result);
    INSERT INTO totals VALUES (new.job, new.unit, coalesce(new.final, ''), new.direction, new.final IS NOT new.result, 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;

-- A person has many records, so a search for a rare name looks through each name once, here.
CREATE TABLE search_keys (search_key TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE INDEX records_by_search_key ON records (search_key);
CREATE TRIGGER search_keys_after_insert AFTER INSERT ON records BEGIN
    INSERT INTO search_keys VALUES (new.search_key) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_keys_after_delete AFTER DELETE ON records BEGIN
    DELETE FROM search_keys WHERE search_key = old.search_key
        AND NOT EXISTS (SELECT 1 FROM records WHERE search_key = old.search_key);
END;
CREATE TRIGGER search_keys_after_update AFTER UPDATE OF search_key ON records WHEN new.search_key != old.search_key BEGIN
    INSERT INTO search_keys VALUES (new.search_key) ON CONFLICT DO NOTHING;
    DELETE FROM search_keys WHERE search_key = old.search_key
        AND NOT EXISTS (SELECT 1 FROM records WHERE search_key = old.search_key);
END;
