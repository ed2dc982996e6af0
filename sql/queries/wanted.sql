-- The trials that the next index will hold, and whether the record of each is the staged one or the old one.
CREATE OR REPLACE TEMP TABLE wanted AS
SELECT trial, content, staged, (row_number() OVER (ORDER BY trial) - 1)::INTEGER AS position
FROM (
    SELECT trial, content, true AS staged FROM stage.trials
    UNION ALL
    SELECT trial, content, false FROM old.trials ANTI JOIN stage.trials USING (trial)
)
WHERE trial NOT IN (SELECT unnest($removed::VARCHAR[]));
