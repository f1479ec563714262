-- Cases from a file that the office keeps, to compare new ones with and to add to the model. charges is a JSON list.
CREATE TABLE decided_cases (
    id TEXT PRIMARY KEY, unit TEXT NOT NULL, source TEXT NOT NULL, row INTEGER NOT NULL, charges TEXT NOT NULL,
    facts TEXT NOT NULL
) STRICT;
CREATE INDEX decided_cases_by_source ON decided_cases (source, unit);
