-- One unit's people in one month. counts is a summary of its listings, and is NULL once any of them has changed.
CREATE TABLE rosters (
    id TEXT PRIMARY KEY, unit TEXT NOT NULL, month TEXT NOT NULL, day TEXT NOT NULL, saved_at TEXT NOT NULL,
    counts TEXT, UNIQUE (unit, month)
) STRICT;

-- A person in a roster, or one who was in the unit's roster before and is gone. It stands from the roster's day (since)
-- until the unit's next roster. The columns from record on follow from the person's assessments, by the triggers below,
-- so that a month is read without the records: record is the latest before until, and was_record the latest before since.
CREATE TABLE listings (
    roster TEXT NOT NULL REFERENCES rosters ON DELETE CASCADE, person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    change TEXT NOT NULL, since TEXT NOT NULL, until TEXT NOT NULL,
    record TEXT, model TEXT, level TEXT, score REAL, lacking INTEGER, assessed_on TEXT, was_record TEXT, was TEXT,
    PRIMARY KEY (roster, person)
) STRICT, WITHOUT ROWID;
CREATE INDEX listings_by_person ON listings (person, until);

CREATE TABLE outcomes (
    id TEXT PRIMARY KEY, person TEXT NOT NULL REFERENCES people ON DELETE CASCADE, day TEXT NOT NULL, kind TEXT NOT NULL,
    note TEXT NOT NULL, author TEXT NOT NULL, saved_at TEXT NOT NULL
) STRICT;
CREATE INDEX outcomes_by_person ON outcomes (person, day);
CREATE INDEX outcomes_by_day ON outcomes (day);

-- Setting until, even to itself, works a listing out again.
CREATE TRIGGER listing_follows_records AFTER UPDATE OF until ON listings BEGIN
    UPDATE listings SET
        (record, model, level, score, lacking) = (
            SELECT id, model, final, score, details ->> 'lacking' FROM records
            WHERE person = new.person AND day < new.until ORDER BY day DESC, saved_at DESC LIMIT 1),
        assessed_on = (
            SELECT day FROM records WHERE person = new.person AND day < new.until AND details ->> 'carried' IS NULL
            ORDER BY day DESC LIMIT 1),
        (was_record, was) = (
            SELECT id, final FROM records
            WHERE person = new.person AND day < new.since ORDER BY day DESC, saved_at DESC LIMIT 1)
    WHERE roster = new.roster AND person = new.person;
    UPDATE rosters SET counts = NULL WHERE id = new.roster AND counts IS NOT NULL;
END;
CREATE TRIGGER listing_added AFTER INSERT ON listings BEGIN
    UPDATE listings SET until = until WHERE roster = new.roster AND person = new.person;
END;
CREATE TRIGGER listing_removed AFTER DELETE ON listings BEGIN
    UPDATE rosters SET counts = NULL WHERE id = old.roster AND counts IS NOT NULL;
END;

CREATE TRIGGER assessment_added AFTER INSERT ON records WHEN new.person IS NOT NULL BEGIN
    UPDATE listings SET until = until WHERE person = new.person AND until > new.day;
END;
CREATE TRIGGER assessment_changed AFTER UPDATE OF final, details, person ON records
WHEN new.person IS NOT NULL
    AND (new.final IS NOT old.final OR new.details != old.details OR new.person IS NOT old.person) BEGIN
    UPDATE listings SET until = until WHERE person IN (new.person, old.person) AND until > new.day;
END;
CREATE TRIGGER assessment_removed AFTER DELETE ON records WHEN old.person IS NOT NULL BEGIN
    UPDATE listings SET until = until WHERE person = old.person AND until > old.day;
END;

-- Those who are gone keep the until that they were given, which is their since.
CREATE TRIGGER roster_added AFTER INSERT ON rosters BEGIN
    UPDATE listings SET until = new.day WHERE until > new.day
        AND roster = (SELECT id FROM rosters WHERE unit = new.unit AND month < new.month ORDER BY month DESC LIMIT 1);
END;
CREATE TRIGGER roster_removed AFTER DELETE ON rosters BEGIN
    UPDATE listings SET until = '9999' WHERE until = old.day
        AND roster = (SELECT id FROM rosters WHERE unit = old.unit AND month < old.month ORDER BY month DESC LIMIT 1);
END;
