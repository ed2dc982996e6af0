CREATE OR REPLACE TEMP VIEW postings AS
SELECT unnest(concepts) AS term, position, unnest(concept_weights) AS weight
FROM new.compilations JOIN wanted USING (trial);
