-- Each word's BM25 weight in each trial (k1 = 1.5, b = 0.75), before its rarity is counted.
CREATE OR REPLACE TEMP VIEW postings AS
SELECT term, position, count / (count + 1.5 * (0.25 + 0.75 * length / mean_length)) AS weight
FROM (
    SELECT unnest(words) AS term, unnest(word_counts) AS count, list_sum(word_counts) AS length, position
    FROM new.compilations JOIN wanted USING (trial)
), (SELECT avg(list_sum(word_counts)) AS mean_length FROM new.compilations);
