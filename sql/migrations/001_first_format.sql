-- Format 1. A new index runs every file in this folder in order; an older one runs those that it lacks.
--
-- Columns that are fetched a few rows at a time are left uncompressed. DuckDB would otherwise unpack a whole block
-- or dictionary to give one row.

CREATE TABLE meta (
    key VARCHAR NOT NULL,    -- format, choices, compiler, encoder, terminology, indexed
    value VARCHAR NOT NULL
);

-- Each trial as its source gave it, which is enough to compile it again.
CREATE TABLE trials (
    trial VARCHAR NOT NULL USING COMPRESSION uncompressed,
    position INTEGER,        -- Its place, by id, in the search arrays.
    digest VARCHAR NOT NULL, -- Of the whole record.
    content VARCHAR NOT NULL, -- Of the fields that the compiler reads.
    status VARCHAR,
    study_type VARCHAR,
    phases VARCHAR[],
    updated DATE,
    data_date DATE,
    record VARCHAR NOT NULL USING COMPRESSION uncompressed -- JSON.
);

CREATE TABLE sites (
    trial VARCHAR NOT NULL,
    position INTEGER,
    status VARCHAR,
    city VARCHAR,
    state VARCHAR,
    country VARCHAR,
    latitude DOUBLE,
    longitude DOUBLE
);

CREATE TABLE compilations (
    trial VARCHAR NOT NULL,
    recipe VARCHAR NOT NULL, -- Digest of the content and of all that read it. Another recipe means compile again.
    tally VARCHAR NOT NULL,  -- JSON: requirements by formality and by reader.
    words VARCHAR[] NOT NULL,
    word_counts INTEGER[] NOT NULL,
    concepts VARCHAR[] NOT NULL,
    concept_weights FLOAT[] NOT NULL,
    vector BLOB              -- Little-endian half-precision floats.
);

CREATE TABLE programs (
    trial VARCHAR NOT NULL USING COMPRESSION uncompressed,
    cohort INTEGER NOT NULL,
    reading BLOB NOT NULL USING COMPRESSION uncompressed, -- JSON under zlib: the requirements as typed formulas.
    smt VARCHAR NOT NULL USING COMPRESSION uncompressed
);

-- Clauses that each program implies. A row is one arm: its variable lies in [low, high], with true as 1.
CREATE TABLE gate (
    trial VARCHAR NOT NULL,
    position INTEGER,
    cohorts INTEGER NOT NULL, -- How many the trial has.
    cohort INTEGER NOT NULL,
    clause INTEGER NOT NULL,
    arms INTEGER NOT NULL,    -- How many the clause has.
    concept VARCHAR NOT NULL,
    variable VARCHAR NOT NULL, -- JSON.
    low DOUBLE NOT NULL,
    high DOUBLE NOT NULL
);

CREATE TABLE targets (
    trial VARCHAR NOT NULL USING COMPRESSION uncompressed,
    concept VARCHAR NOT NULL USING COMPRESSION uncompressed,
    aim VARCHAR NOT NULL USING COMPRESSION uncompressed,
    weight DOUBLE NOT NULL USING COMPRESSION uncompressed
);

-- Postings and the FAISS index, made from `compilations` and stored in parts.
CREATE TABLE arrays (
    name VARCHAR NOT NULL,
    part INTEGER NOT NULL,   -- Counted over the whole table.
    size BIGINT NOT NULL,
    bytes BLOB NOT NULL USING COMPRESSION uncompressed
);
